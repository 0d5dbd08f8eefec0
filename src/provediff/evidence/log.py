"""The log of one project's runs. Entries are added to its end, and never changed or removed."""

from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

from provediff.model.evidence import Stage
from provediff.model.probes import Probe
from provediff.model.scenario import Purpose, Run
from provediff.model.search import SearchOutcome

RestartReason = Literal["contention", "example-variables", "late"]


class Restart(Struct, frozen=True, tag=True):
    """Marks where the experiments started over. The runs before it are no evidence."""

    reason: RestartReason


class ProbeRequest(Struct, frozen=True, tag=True):
    """Notes that a probe was wanted, and whether the budget allowed it."""

    probe: Probe
    is_granted: bool


class OutOfTime(Struct, frozen=True, tag=True):
    """Ends a log at the time limit. Runs whose doubts were still to be settled are no evidence."""

    stage: Stage


Entry = Run | Restart | ProbeRequest | SearchOutcome | OutOfTime


class RunLog:
    """Holds the entries in the order in which they were made. Threads may share it."""

    def __init__(self, entries: Iterable[Entry] = ()) -> None:
        self._entries = list(entries)

    def append(self, entry: Entry) -> None:
        """Adds an entry to the end."""
        self._entries.append(entry)

    @property
    def entries(self) -> tuple[Entry, ...]:
        """Everything so far."""
        return tuple(self._entries)

    def has_restarted_for(self, reason: RestartReason) -> bool:
        """Says whether the experiments started over for this reason."""
        return any(isinstance(entry, Restart) and entry.reason == reason for entry in self.entries)

    def runs(self, *purposes: Purpose) -> tuple[Run, ...]:
        """Gives the runs since the last restart that have one of these purposes, or all if none is given."""
        runs = (entry for entry in self._since_restart() if isinstance(entry, Run))
        return tuple(run for run in runs if not purposes or run.scenario.purpose in purposes)

    def first(self, purpose: Purpose) -> Run | None:
        """Gives the first run since the last restart that has this purpose."""
        return next(iter(self.runs(purpose)), None)

    def probe_requests(self) -> list[ProbeRequest]:
        """Gives the probes that were wanted since the last restart."""
        return [entry for entry in self._since_restart() if isinstance(entry, ProbeRequest)]

    def search(self) -> SearchOutcome | None:
        """Gives the outcome of the search for witnesses, if one was made since the last restart."""
        return next((entry for entry in self._since_restart() if isinstance(entry, SearchOutcome)), None)

    def unfinished(self) -> tuple[Stage, tuple[Run, ...]] | None:
        """Gives the stage in which the time ran out, if it did, and that stage's runs which had ended."""
        entries = self._after_the_last_restart()
        if not entries or not isinstance(end := entries[-1], OutOfTime):
            return None
        return end.stage, tuple(
            each for each in entries if isinstance(each, Run) and _stage_of(each) == end.stage
        )

    def _since_restart(self) -> tuple[Entry, ...]:
        entries = self._after_the_last_restart()
        if entries and isinstance(end := entries[-1], OutOfTime):
            return tuple(each for each in entries if _stage_of(each) != end.stage)
        return entries

    def _after_the_last_restart(self) -> tuple[Entry, ...]:
        entries = self.entries
        last = max((index for index, entry in enumerate(entries) if isinstance(entry, Restart)), default=-1)
        return entries[last + 1 :]


def _stage_of(entry: Entry) -> Stage:
    if not isinstance(entry, Run):
        return "probes" if isinstance(entry, ProbeRequest) else "search"
    if entry.scenario.purpose == "pins":
        return "search"
    return "probes" if entry.scenario.is_probing else "tests"
