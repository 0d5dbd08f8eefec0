"""Reads the event that started the workflow."""

import json
import os
from pathlib import Path

import msgspec
from msgspec import Struct

from provediff.model.errors import ProvediffError

# These run with the base repository's secrets and write access, whoever wrote the code.
_PRIVILEGED = ("pull_request_target", "workflow_run")


class Repository(Struct, frozen=True):
    """A repository, as a workflow's event describes it."""

    full_name: str = ""
    default_branch: str = ""


class Branch(Struct, frozen=True):
    """The base or head of a pull request."""

    ref: str
    sha: str
    repo: Repository | None = None  # None once a fork is deleted


class PullRequest(Struct, frozen=True):
    """The pull request that started the workflow."""

    number: int
    base: Branch
    head: Branch
    body: str | None = None
    commits: int = 0

    @property
    def is_from_fork(self) -> bool:
        return self.head.repo != self.base.repo


class MergeGroup(Struct, frozen=True):
    """The entry of a merge queue that started the workflow."""

    base_sha: str


class Event(Struct, frozen=True):
    """The parts of a workflow's event that we use."""

    name: str
    repository: Repository = Repository()
    pull_request: PullRequest | None = None
    merge_group: MergeGroup | None = None
    ref: str | None = None
    before: str | None = None  # for a push


def read_event() -> Event:
    name = os.environ.get("GITHUB_EVENT_NAME", "")
    if name in _PRIVILEGED:
        raise ProvediffError(
            f"provediff runs the change's code, and the {name} event would give that code your secrets.",
            "Start this workflow on pull_request instead.",
        )
    try:
        payload = json.loads(Path(os.environ["GITHUB_EVENT_PATH"]).read_bytes())
        return msgspec.convert({**payload, "name": name}, Event)
    except (KeyError, OSError, ValueError, TypeError, msgspec.MsgspecError) as error:
        raise ProvediffError(
            f"Cannot read the workflow's event: {error}", "Outside GitHub Actions, use `provediff verify`."
        ) from None
