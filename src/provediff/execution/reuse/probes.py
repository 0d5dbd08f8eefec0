"""Keeps the probes' runs and the search's outcome, for a quick verification after the next edit."""

import threading
import time
from collections.abc import Callable, Collection, Mapping, Set
from functools import cached_property
from hashlib import sha256

from msgspec import Struct
from msgspec.structs import replace

from provediff.analysis.affected import Affected
from provediff.analysis.layout import Layout
from provediff.execution.overlay import Overlay
from provediff.execution.reuse.versions import MOST_CHANGED_FILES, differing
from provediff.model.change import Side
from provediff.model.run import TestId
from provediff.model.scenario import Run, Scenario
from provediff.model.search import SearchOutcome

_PURPOSES = ("probe", "probe-again", "probe-control")


class KeptProbes(Struct, frozen=True):
    """What one verification's probes and search showed, each under a digest of its question."""

    since: float  # when the oldest of them was seen, on the wall clock
    tree: str  # a digest of head's files
    runs: dict[str, Run]
    searches: dict[str, SearchOutcome]


class ProbeMemory:
    """Answers from the last verification where its answers still hold, and collects those for the next.

    `earlier` are the files' versions for which the tests' footprints were remembered.
    """

    def __init__(
        self,
        kept: KeptProbes | None,
        earlier: Mapping[str, str],
        versions: Mapping[str, str],
        layouts: Mapping[Side, Layout],
    ) -> None:
        self._changed, self._layouts = differing(earlier, versions), layouts
        # Only then does a spared test say that nothing has happened to it since these runs.
        is_in_step = (
            kept
            and kept.tree == _digest(sorted(earlier.items()))
            and len(self._changed) <= MOST_CHANGED_FILES
        )
        self._kept = kept if kept and is_in_step else KeptProbes(time.time(), "", {}, {})
        self._spared: Set[TestId] = frozenset()
        self._thinking = threading.Lock()
        self.for_next_time = KeptProbes(self._kept.since, _digest(sorted(versions.items())), {}, {})

    def run(self, scenario: Scenario, overlay: Overlay, make: Callable[[], Run]) -> Run:
        """Gives a probe's earlier run if all its tests were spared, and else makes the run."""
        if scenario.purpose not in _PURPOSES or not (selection := scenario.selection):
            run = make()
            if scenario.purpose == "suite":
                self._spared = {each.id for each in run.results if each.is_reused}
            return run
        about = scenario.purpose, sorted(scenario.instruments), scenario.is_undoing
        key = _digest([about, sorted(selection.tests), sorted(overlay.written.items())])
        if (earlier := self._kept.runs.get(key)) and self._holds(selection.tests, overlay):
            run = replace(earlier, scenario=scenario, is_reused=True)
        else:
            run = make()
        if run.ending == "exited":  # a limit on time says as much of the machine as of the code
            self.for_next_time.runs[key] = replace(run, scenario=replace(scenario, probe=None))
        return run

    def search(
        self, question: object, test_files: Collection[str], make: Callable[[], SearchOutcome]
    ) -> SearchOutcome:
        """Gives the earlier outcome if no edit since can reach these files, and else searches.

        Footprints do not tell, since made-up inputs go where no test went.
        """
        key = _digest(question)
        if (outcome := self._kept.searches.get(key)) and not self._reaches(test_files):
            outcome = replace(outcome, is_reused=True)
        else:
            outcome = make()
        if not outcome.was_cut_short and outcome.obstacle != "no-answer":
            self.for_next_time.searches[key] = outcome
        return outcome

    def _holds(self, tests: Collection[TestId], overlay: Overlay) -> bool:
        """A probe may send a test to code outside its footprint, so the probed files must load no edit."""
        with self._thinking:
            return bool(tests) and self._spared >= set(tests) and self._edited.isdisjoint(overlay.written)

    @cached_property
    def _edited(self) -> Set[str]:
        return self._changed.union(*(layout.importers(self._changed) for layout in self._layouts.values()))

    def _reaches(self, test_files: Collection[str]) -> bool:
        affected = Affected(sorted(self._changed), self._layouts)
        is_source_edited = any(self._layouts["head"].role(path) == "source" for path in affected.files)
        reached = affected.files | affected.tests(test_files)
        return is_source_edited or bool(affected.untraceable) or not reached.isdisjoint(test_files)


def _digest(value: object) -> str:
    return sha256(ascii(value).encode()).hexdigest()[:32]
