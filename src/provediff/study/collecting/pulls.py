"""Reads merged pull requests from GitHub. Their list has no cap, where a search stops at 1,000."""

import os
from collections.abc import Iterator
from datetime import datetime
from typing import Any, Literal, TypeVar

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from provediff.github.api import Api, ApiError, RateLimitError
from provediff.model.errors import ProvediffError
from provediff.study.collecting.addresses import CommitId, WebAddress
from provediff.study.collecting.attribution import Marks
from provediff.study.collecting.candidates import (
    EMPTY,
    NO_SOURCE,
    Pool,
    SourceFiles,
    change_id,
    with_attribution,
)
from provediff.study.collecting.sampling import Sample, draw
from provediff.study.records import Change, Sampling

OTHER_BRANCH = "merged into another branch"
NO_BASE = "whose base GitHub cannot give"
UNCLEAR = "whose commits contradict the pull request on who made it"

_T = TypeVar("_T")
_MOST_LISTED_COMMITS = 250


class _User(Struct):
    login: str
    type: str = "User"


class _Repository(Struct):
    default_branch: str
    clone_url: WebAddress


class _Side(Struct):
    ref: str


class _Pull(Struct):
    number: int
    title: str
    head: _Side
    base: _Side
    updated_at: datetime
    user: _User | None = None
    body: str | None = None
    merged_at: datetime | None = None
    merge_commit_sha: CommitId | None = None


class _Author(Struct, frozen=True):
    name: str = ""
    email: str = ""
    date: str = ""


class _Authorship(Struct, frozen=True):
    """What a rebase keeps of a commit, and a squash does not."""

    message: str
    author: _Author | None = None


class _Parent(Struct):
    sha: CommitId


class _Commit(Struct):
    commit: _Authorship
    parents: list[_Parent]


class _File(Struct):
    filename: str


def token() -> str:
    return (os.environ.get("GITHUB_TOKEN") or os.environ.get("GH_TOKEN") or "").strip()


def sample_pulls(api: Api, repo: str, sampling: Sampling) -> Sample:
    try:
        return _Pulls(api, repo, sampling).sample()
    except RateLimitError as error:
        fix = "Run again later" if token() else "Set GITHUB_TOKEN for a higher limit"
        raise ProvediffError(
            f"{repo}: {error.cause}", f"{fix}. `since` in study.toml saves requests."
        ) from None
    except ApiError as error:
        fix = "Check the name, GITHUB_TOKEN (or GH_TOKEN) and GITHUB_API_URL."
        raise ProvediffError(f"{repo}: {error.cause}", fix) from None


class _Pulls:
    def __init__(self, api: Api, repo: str, sampling: Sampling) -> None:
        self._api = api
        self._repo = repo
        self._path = f"/repos/{repo}"
        self._sampling = sampling
        self._sources = SourceFiles()
        self._marks: dict[int | None, Marks] = {}

    def sample(self) -> Sample:
        repository = _typed(self._api.request("GET", self._path), _Repository)
        pool = Pool(self._sampling)
        for pull in self._listed("/pulls?state=closed&sort=updated&direction=desc", _Pull):
            if pull.updated_at.date().isoformat() < self._sampling.since:
                break
            time = int(pull.merged_at.timestamp()) if pull.merged_at else None
            # A pull request that is updated meanwhile moves the others, so one may come twice.
            if time is None or pull.number in self._marks or not pool.is_in_period(time):
                continue
            user = pull.user or _User("ghost")
            self._marks[pull.number] = marks = Marks([_account(user)], [pull.body or ""], pull.head.ref)
            if pull.base.ref != repository.default_branch:
                pool.left_out[OTHER_BRANCH] += 1
            elif not pull.merge_commit_sha:
                pool.left_out[NO_BASE] += 1
            else:
                change = Change(
                    id=change_id(self._repo, pull.number, pull.merge_commit_sha),
                    repo=self._repo,
                    source=repository.clone_url,
                    base="",  # costs requests, so it is found only for those that are drawn
                    head=pull.merge_commit_sha,
                    pr=pull.number,
                    title=pull.title,
                    author=user.login,
                )
                pool.offer(change, time, marks)
        return draw(pool, self._sampling, self._examine)

    def _examine(self, change: Change) -> Change | str:
        try:
            return self._completed(change)
        except ApiError as error:
            if error.status in (404, 422):  # history was rewritten, or the diff is too large
                return NO_BASE
            raise

    def _completed(self, change: Change) -> Change | str:
        paths = [file.filename for file in self._listed(f"/pulls/{change.pr}/files", _File)]
        if not paths:
            return EMPTY
        if self._sampling.only_source and not self._sources.are_among(paths):
            return NO_SOURCE
        commits = list(self._listed(f"/pulls/{change.pr}/commits", _Commit))
        work = [commit.commit for commit in commits if len(commit.parents) == 1]
        listed = self._marks[change.pr]
        authors = [f"{each.author.name} <{each.author.email}>" for each in work if each.author]
        texts = [*listed.texts, *(each.message for each in work)]
        attributed = with_attribution(change, Marks([*listed.authors, *authors], texts, listed.branch))
        if isinstance(attributed, str):
            return attributed
        if attributed.group != change.group:
            return UNCLEAR
        how, base = self._base(change.head, work)
        if not base or (how == "rebase" and len(commits) >= _MOST_LISTED_COMMITS):
            return NO_BASE
        return replace(attributed, how=how, base=base)

    def _base(self, head: str, work: list[_Authorship]) -> tuple[Literal["merge", "squash", "rebase"], str]:
        """A rebase may drop commits, so those that it kept are followed one by one."""
        commit = self._commit(head)
        parents = [parent.sha for parent in commit.parents]
        if len(parents) != 1:
            return "merge", "".join(parents[:1])
        base, rest = parents[0], list(work)
        if commit.commit not in rest:
            return "squash", base
        rest.remove(commit.commit)
        while rest and (commit := self._commit(base)).commit in rest and len(commit.parents) == 1:
            rest.remove(commit.commit)
            base = commit.parents[0].sha
        return "rebase", base

    def _commit(self, sha: str) -> _Commit:
        return _typed(self._api.request("GET", f"{self._path}/commits/{sha}"), _Commit)

    def _listed(self, path: str, kind: type[_T]) -> Iterator[_T]:
        for page in self._api.pages(self._path + path):
            yield from (_typed(item, kind) for item in _typed(page, list))


def _account(user: _User) -> str:
    """Copilot's login alone lacks the suffix that marks a bot."""
    needs_suffix = user.type == "Bot" and user.login != "Copilot" and not user.login.endswith("[bot]")
    return f"{user.login}[bot]" if needs_suffix else user.login


def _typed(answer: Any, kind: type[_T]) -> _T:
    try:
        return msgspec.convert(answer, kind)
    except msgspec.ValidationError as error:
        raise ApiError(0, f"GitHub's answer is not as expected: {error}.") from None
