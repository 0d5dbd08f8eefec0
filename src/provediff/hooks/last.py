"""Stores and loads the hook's latest result in a repository."""

import msgspec
from msgspec import Struct

from provediff.hooks.state import State
from provediff.model.change import FileDiff
from provediff.model.options import Options
from provediff.model.receipt import Receipt


class LastRun(Struct, frozen=True):
    """What the hook last verified and what came of it, for `provediff last`."""

    moment: float
    folder: str
    options: Options
    receipt: Receipt | None  # without acceptances, which may come and go afterwards
    line: str  # what the user was told, if there is no receipt
    tree: str = ""  # the digest of the files that were verified
    takes_trailers: bool = True


def save_last(state: State, last: LastRun) -> None:
    state.write(msgspec.json.encode(last), "last.json")


def load_last(state: State) -> LastRun | None:
    try:
        return msgspec.json.decode(state.read("last.json"), type=LastRun)
    except (UnicodeDecodeError, msgspec.DecodeError):
        return None


def save_diffs(state: State, tree: str, diffs: tuple[FileDiff, ...]) -> None:
    """Keeps the change that led to `tree`, for the receipt's page."""
    state.write(msgspec.json.encode({tree: diffs}), "last-diff.json")


def load_diffs(state: State, last: LastRun) -> tuple[FileDiff, ...]:
    """Gives the change of the last run, or nothing if it was not kept."""
    try:
        kept = msgspec.json.decode(state.read("last-diff.json"), type=dict[str, tuple[FileDiff, ...]])
    except (UnicodeDecodeError, msgspec.DecodeError):
        return ()
    return kept.get(last.tree, ())
