"""Reads what commits say of themselves."""

from collections.abc import Iterable

from msgspec import Struct

from provediff.formats.trailers import read_trailers
from provediff.host.git import Git, GitError
from provediff.model.acceptance import Acceptance


class Commit(Struct, frozen=True):
    """A commit's id and message."""

    id: str
    is_merge: bool
    subject: str
    message: str


def list_commits(git: Git, *selection: str) -> list[Commit]:
    """Lists the commits that `git rev-list` selects. A damaged history has none, and stops nothing."""
    try:
        fields = git.records(
            "rev-list", "--encoding=UTF-8", "--format=%x00%H %P%x00%s%x00%B%x00", *selection, "--"
        )
    except GitError:
        return []
    described = zip(map(str.split, fields[1::4]), fields[2::4], fields[3::4], strict=False)
    return [Commit(ids[0], len(ids) > 2, subject, message) for ids, subject, message in described]


def acceptances_in(commits: Iterable[Commit]) -> list[Acceptance]:
    """Gives the acceptances that the commits' messages make."""
    return [
        each for commit in commits for each in read_trailers(commit.message, f"in commit {commit.id[:7]}")
    ]
