"""Chooses the commit to compare HEAD with, and fetches what the comparison needs."""

import os

from provediff.github.clone import WorkflowClone
from provediff.github.event import Event, PullRequest
from provediff.host.git import GitError
from provediff.model.errors import NoChangeError, ProvediffError


def find_base(clone: WorkflowClone, event: Event, asked: str) -> str:
    try:
        return _base(clone, event, asked)
    except GitError as error:
        raise ProvediffError(
            f"Cannot fetch the base. {error.said}",
            "Check the `base` input and that the job has `contents: read`, "
            "or give actions/checkout `fetch-depth: 0`.",
        ) from None


def _base(clone: WorkflowClone, event: Event, asked: str) -> str:
    pull, default = event.pull_request, event.repository.default_branch
    if pull and asked in ("", pull.base.ref):
        if _is_test_merge(clone, pull):
            return _commit(clone, clone.parents()[0], pull.commits)
        return _branch(clone, pull.base.ref)  # the event's base.sha may be stale
    if asked:
        return _named(clone, asked)
    if event.merge_group:
        return _commit(clone, event.merge_group.base_sha)
    if event.name == "push" and event.ref == f"refs/heads/{default}":
        if not (event.before or "").strip("0"):
            raise NoChangeError("This push created the default branch, so there is nothing to compare with.")
        return _commit(clone, event.before or "")
    return _branch(clone, default) if default else _fetched(clone, "HEAD")


def _is_test_merge(clone: WorkflowClone, pull: PullRequest) -> bool:
    """A pull request's own head may be a merge too, of the base branch into it."""
    head, parents = clone.commit("HEAD"), clone.parents()
    if len(parents) != 2 or head == pull.head.sha:
        return False
    return parents[1] == pull.head.sha or head == os.environ.get("GITHUB_SHA")


def _commit(clone: WorkflowClone, commit: str, merged: int = 0) -> str:
    """`merged` counts the commits that HEAD merges, whose messages may accept or claim something."""
    parents = clone.parents()
    if commit in parents and (merged or len(parents) == 1):
        clone.fetch_ancestors(merged or 1)
        return commit
    clone.fetch_history()
    return clone.commit(commit) or _fetched(clone, commit)


def _branch(clone: WorkflowClone, name: str) -> str:
    clone.fetch_history()
    return clone.commit(f"refs/remotes/origin/{name}") or _fetched(clone, f"refs/heads/{name}")


def _named(clone: WorkflowClone, name: str) -> str:
    if name.startswith(("-", "+")) or set(name) & set(":*\r\n"):  # to `git fetch`, more than a name
        raise ProvediffError(f"The base {name!r} is not a ref.", "Give a branch, tag or commit.")
    clone.fetch_history()
    found = clone.commit(f"refs/remotes/origin/{name}") or clone.commit(name)
    return found or _fetched(clone, name.removeprefix("origin/"))


def _fetched(clone: WorkflowClone, name: str) -> str:
    clone.fetch_history()
    if commit := clone.fetch_commit(name):
        return commit
    raise ProvediffError(f"The base {name} is not a commit.", "Give a branch, tag or commit.")
