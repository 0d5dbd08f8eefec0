"""Turns --base and --head into commits."""

import os

from msgspec import Struct

from provediff.change.repository import Repository
from provediff.host.git import GitError
from provediff.model.errors import ProvediffError
from provediff.model.options import Options

_DEFAULT_BRANCHES = (
    "refs/remotes/origin/HEAD",
    "refs/remotes/origin/main",
    "refs/heads/main",
    "refs/remotes/origin/master",
    "refs/heads/master",
)
_DEEPEN = "Fetch its history with `git fetch --unshallow` (in GitHub Actions, set `fetch-depth: 0`)."


class Revisions(Struct, frozen=True):
    """The commits that base and head stand for, and what the user calls them."""

    base: str | None  # the merge base. Both are None in a repository with no commits
    head: str | None
    working_base: str | None  # for the files on disk, which hold both parents of a merge under way
    base_name: str
    head_ref: str | None
    head_is_on_disk: bool
    tags: dict[str, str]  # object ids by full name


def resolve(repository: Repository, options: Options) -> Revisions:
    """Finds the commits that the options name. Raises ProvediffError."""
    _check(options)
    head_name = options.head or "HEAD"
    bases = [options.base] if options.base else list(_DEFAULT_BRANCHES)
    commits = _commits(repository, ["HEAD", "MERGE_HEAD", head_name, *bases])
    for flag, name in (("--base", options.base), ("--head", options.head)):
        if name and name not in commits:
            fix = "Check its spelling, or fetch it."
            raise _not_found(repository, f"{flag} {name} names no commit in this repository", fix)
    branch, tags = _branch_and_tags(repository)
    head = commits.get(head_name)
    if options.since:
        return Revisions(options.since.commit, head, None, "the starting point", branch, True, tags)
    if options.reverted:
        return Revisions(head, head, None, "the earlier turns", branch, True, tags)
    if head is None:
        return Revisions(None, None, None, "an empty repository", branch, True, tags)

    base_ref = next((name for name in bases if name in commits), None)
    if base_ref is None:
        cause = "There is no default branch (origin's, main or master) to compare with"
        raise _not_found(repository, cause, "Name the branch or commit with --base.")
    base_name = options.base or base_ref.split("/", 2)[2]
    base = _merge_base(repository, commits[base_ref], head)
    if base is None:
        cause = f"{base_name} and {head_name} have no common ancestor"
        raise _not_found(repository, cause, "Name a commit of this branch's history with --base.")
    merging = commits.get("MERGE_HEAD")
    working_base = _merge_base(repository, commits[base_ref], head, merging) if merging else base
    head_ref = branch if head_name == "HEAD" else head_name
    return Revisions(base, head, working_base, base_name, head_ref, head == commits.get("HEAD"), tags)


def way_back(repository: Repository, options: Options) -> str:
    """Gives advice on what to do when base and head are the same."""
    if _commits(repository, [f"{options.head or 'HEAD'}~1"]):
        return "Name an earlier commit with --base, such as `--base HEAD~1` for the last commit."
    if repository.shallow_file.exists():
        return f"This clone is shallow. {_DEEPEN} Then name an earlier commit with --base."
    return "There is no earlier commit to name with --base. Make a change first."


def _check(options: Options) -> None:
    if options.working and options.head is not None:
        raise ProvediffError("--working and --head both say what head is.", "Give only one of them.")
    for flag, name in (("--base", options.base), ("--head", options.head)):
        if name is not None and (not name or name.startswith("-") or set(name) & set("\r\n\0")):
            fix = "Give a branch, tag or commit. Its name cannot be empty or start with a dash."
            raise ProvediffError(f"{flag} {name!r} is not a ref.", fix)


def _not_found(repository: Repository, cause: str, fix: str) -> ProvediffError:
    if repository.shallow_file.exists():
        return ProvediffError(f"{cause}, and this clone is shallow.", f"{_DEEPEN} {fix}")
    return ProvediffError(f"{cause}.", fix)


def _commits(repository: Repository, names: list[str]) -> dict[str, str]:
    asked = os.fsencode("".join(f"{name}^{{commit}}\n" for name in names))
    try:
        answers = repository.git.lines("cat-file", "--batch-check=%(objectname)", stdin=asked)
    except GitError:  # a name such as @{upstream} stops git when there is none
        if len(names) == 1:
            return {}
        return {name: found for each in names for name, found in _commits(repository, [each]).items()}
    return {name: answer for name, answer in zip(names, answers, strict=True) if " " not in answer}


def _merge_base(repository: Repository, *commits: str) -> str | None:
    if len(set(commits)) == 1:
        return commits[0]
    return next(iter(repository.git.lines("merge-base", *commits, ok=(0, 1))), None)


def _branch_and_tags(repository: Repository) -> tuple[str | None, dict[str, str]]:
    branch, tags = None, {}
    layout = "--format=%(HEAD)%(objectname) %(refname)"
    for line in repository.git.lines("for-each-ref", layout, "refs/heads", "refs/tags"):
        target, name = line[1:].split(" ", 1)
        if line.startswith("*"):
            branch = name.removeprefix("refs/heads/")
        elif name.startswith("refs/tags/"):
            tags[name] = target
    return branch, tags
