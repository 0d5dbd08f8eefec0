"""Starts a wide run with the tests spared whose footprints have not changed."""

import threading
from collections.abc import Callable, Mapping, Set

from msgspec.structs import replace

from provediff.analysis.layout import Layout
from provediff.change.trees import GitTree
from provediff.execution.attempt import Attempt, Job
from provediff.execution.reuse.by_test.changes import Changes
from provediff.execution.reuse.by_test.learning import completed, memory_after
from provediff.execution.reuse.by_test.memory import Memory
from provediff.execution.reuse.by_test.sparing import Sparing
from provediff.execution.run_cache import RunCache
from provediff.model.assignment import Assignment
from provediff.model.change import Side
from provediff.model.run import TestId, Tracing

_MOST_SPARING_TRIES = 2


class ReuseByTest:
    """Keeps one project's memory of single tests."""

    def __init__(self, assignment: Assignment, layouts: Mapping[Side, Layout], cache: RunCache) -> None:
        self._assignment, self._layouts, self._cache = assignment, layouts, cache
        self._thinking = threading.Lock()
        self._memory = cache.kept(assignment, Memory)
        self.versions = self._memory.versions if self._memory else {}  # of the files, as they were then

    def carry_out(self, job: Job, tree: GitTree, start: Callable[[Job], Attempt], is_suite: bool) -> Attempt:
        """Starts the job, and again with fewer tests spared for as long as that is in doubt."""
        with self._thinking:
            memory = self._memory
            sparing = Sparing(memory, Changes(memory, tree, self._layouts), job.watch) if memory else None
        attempt = self._settled(job, start, sparing) or start(
            replace(job, tracing=Tracing() if is_suite else None)
        )
        report = completed(attempt.report, sparing) if sparing else attempt.report
        if is_suite and report.footprints and report.is_sound:
            with self._thinking:
                self._memory = memory_after(report, report.footprints, tree, job.watch, sparing)
                self._cache.keep(self._assignment, Memory, self._memory)
        return replace(attempt, report=replace(report, footprints=None))

    def forget(self) -> None:
        """Keeps the next verification from sparing any test."""
        self._cache.keep(self._assignment, Memory, None)

    def remembers_passing(self, tests: Set[TestId]) -> bool:
        """Says whether any of these tests could be spared."""
        return bool(self._memory and any(each.test in tests for each in self._memory.passed))

    def _settled(self, job: Job, start: Callable[[Job], Attempt], sparing: Sparing | None) -> Attempt | None:
        for _ in range(_MOST_SPARING_TRIES):
            if not sparing or not (spared := frozenset(filter(_due_in(job), sparing.tests))):
                break
            attempt = start(replace(job, tracing=Tracing(spared, frozenset(sparing.changes.suspects))))
            with self._thinking:
                if not sparing.withdraw_doubtful(attempt, expects_failures=job.code == "base"):
                    return attempt
        return None


def _due_in(job: Job) -> Callable[[TestId], bool]:
    return job.selection.covers if job.selection else lambda _: True
