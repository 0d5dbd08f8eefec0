"""Starts a project's wide runs with as many tests spared as its memory allows."""

import threading
import time
from collections.abc import Callable
from functools import cached_property

from msgspec.structs import replace

from provediff.change import Snapshot
from provediff.execution.attempt import Attempt, Job
from provediff.execution.reuse.changes import Changes
from provediff.execution.reuse.learning import completed, memory_after
from provediff.execution.reuse.memory import Memory
from provediff.execution.reuse.sparing import Sparing
from provediff.execution.run_cache import RunCache
from provediff.execution.sides import Sides
from provediff.host.memo import LIFETIME_SECONDS
from provediff.model.assignment import Assignment
from provediff.model.run import TestId, Tracing
from provediff.model.scenario import Scenario
from provediff.toolchains import runner_named

_WIDE = ("suite", "proofs", "old-tests")
_MOST_SPARING_TRIES = 2


class Reuse:
    """Keeps one project's memory, which each run of head's suite renews."""

    def __init__(self, assignment: Assignment, snapshot: Snapshot, sides: Sides, cache: RunCache) -> None:
        self._assignment, self._snapshot, self._sides, self._cache = assignment, snapshot, sides, cache
        self._thinking = threading.Lock()

    def carry_out(self, scenario: Scenario, job: Job, start: Callable[[Job], Attempt]) -> Attempt:
        """Starts the job, and again with fewer tests spared for as long as that is in doubt."""
        if scenario.purpose not in _WIDE or not self._is_fit(job):
            return start(job)
        if not self._cache.may_reuse:
            return self._forgetting_on_failure(scenario, start(job))
        tree = self._snapshot.arranged(job.code, job.overlay.borrowed, job.overlay.written)
        with self._thinking:
            memory = self._memory
            layouts = self._sides.layouts
            sparing = Sparing(memory, Changes(memory, tree, layouts), job.watch) if memory else None
        attempt = self._settled(scenario, job, start, sparing)
        report = completed(attempt.report, sparing) if sparing else attempt.report
        is_sound = report.finished and not (report.canary == "passed" or report.forged or report.problem)
        if scenario.purpose == "suite" and report.footprints and is_sound:
            with self._thinking:
                self._memory = memory_after(report, report.footprints, tree, job.watch, sparing)
                self._cache.keep(self._assignment, self._memory)
        return replace(attempt, report=replace(report, footprints=None))

    def _settled(
        self, scenario: Scenario, job: Job, start: Callable[[Job], Attempt], sparing: Sparing | None
    ) -> Attempt:
        for _ in range(_MOST_SPARING_TRIES):
            if not sparing or not (spared := frozenset(filter(_due_in(job), sparing.tests))):
                break
            attempt = start(replace(job, tracing=Tracing(spared, frozenset(sparing.changes.suspects))))
            with self._thinking:
                if not sparing.withdraw_doubtful(attempt, expects_failures=job.code == "base"):
                    return attempt
        return start(replace(job, tracing=Tracing() if scenario.purpose == "suite" else None))

    @cached_property
    def _memory(self) -> Memory | None:
        memory = self._cache.kept(self._assignment, Memory)
        return memory if memory and time.time() - memory.since < LIFETIME_SECONDS else None

    def _is_fit(self, job: Job) -> bool:
        invocation = job.invocation
        is_usual = invocation == self._assignment.invocations["head"] and not job.defaults
        return is_usual and invocation.settings.is_self_contained and self._can_spare

    @cached_property
    def _can_spare(self) -> bool:
        """No part of a suite can show whether all of it covers enough."""
        plan, tree = self._assignment.invocations["head"].plan, self._sides.layouts["head"].tree
        runner = runner_named(plan.runner)
        return "footprints" in runner.capabilities and not runner.gates_on_coverage(
            plan, self._assignment.project, tree
        )

    def _forgetting_on_failure(self, scenario: Scenario, attempt: Attempt) -> Attempt:
        """What a run without the cache saw must not be overruled by an older pass."""
        if scenario.purpose == "suite" and attempt.exit_code != 0 and (memory := self._memory):
            failing = {each.id for each in attempt.report.results if each.outcome in ("fail", "error")}
            if any(each.test in failing for each in memory.passed):
                self._cache.keep(self._assignment, None)
        return attempt


def _due_in(job: Job) -> Callable[[TestId], bool]:
    return job.selection.covers if job.selection else lambda _: True
