"""Chooses how a project's wide runs spare tests, and which of them may."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property

from provediff.change import Snapshot
from provediff.execution.attempt import Attempt, Job
from provediff.execution.reuse.by_file.reusing import ReuseByFile
from provediff.execution.reuse.by_test.reusing import ReuseByTest
from provediff.execution.reuse.probes import KeptProbes, ProbeMemory
from provediff.execution.reuse.versions import versions_of
from provediff.execution.run_cache import RunCache
from provediff.execution.sides import Sides
from provediff.model.assignment import Assignment
from provediff.model.scenario import Scenario
from provediff.toolchains import runner_named

_WIDE = ("suite", "proofs", "old-tests")


class Reuse:
    """Starts one project's jobs, with as many tests spared as its memory allows."""

    def __init__(self, assignment: Assignment, snapshot: Snapshot, sides: Sides, cache: RunCache) -> None:
        self._assignment, self._snapshot, self._sides, self._cache = assignment, snapshot, sides, cache

    def carry_out(self, scenario: Scenario, job: Job, start: Callable[[Job], Attempt]) -> Attempt:
        """Starts the job. Each run of head's suite renews the memory."""
        if scenario.purpose not in _WIDE or not self._is_fit(job) or not (way := self._way):
            return start(job)
        is_suite = scenario.purpose == "suite"
        if self._cache.may_reuse:
            tree = self._snapshot.arranged(job.code, job.overlay.borrowed, job.overlay.written)
            return way.carry_out(job, tree, start, is_suite)
        attempt = start(job)
        # What a run without the cache saw must not be overruled by an older pass.
        if is_suite and attempt.exit_code != 0 and way.remembers_passing(attempt.report.failing):
            way.forget()
        return attempt

    @contextmanager
    def probe_memory(self) -> Iterator[ProbeMemory | None]:
        """Gives the memory of probes, which only a quick verification trusts, and keeps it afterwards."""
        is_due = self._assignment.quick and self._assignment.changed_edits.edits and self._cache.may_reuse
        if not is_due or not self._assignment.invocations["head"].settings.is_self_contained or not self._way:
            yield None
            return
        kept = self._cache.kept(self._assignment, KeptProbes)
        versions = versions_of(self._snapshot.arranged("head", (), {}).files)
        memory = ProbeMemory(kept, self._way.versions, versions, self._sides.layouts)
        yield memory
        if memory.for_next_time.runs or memory.for_next_time.searches:
            self._cache.keep(self._assignment, KeptProbes, memory.for_next_time)

    def _is_fit(self, job: Job) -> bool:
        invocation = job.invocation
        is_usual = invocation == self._assignment.invocations["head"] and not job.defaults
        return is_usual and invocation.settings.is_self_contained

    @cached_property
    def _way(self) -> ReuseByTest | ReuseByFile | None:
        """No part of a suite can show whether all of it covers enough."""
        assignment, layouts = self._assignment, self._sides.layouts
        plan = assignment.invocations["head"].plan
        runner = runner_named(plan.runner)
        if not runner.ecosystem or runner.gates_on_coverage(plan, assignment.project, layouts["head"].tree):
            return None
        if "footprints" in runner.capabilities:
            return ReuseByTest(assignment, layouts, self._cache)
        return (
            ReuseByFile(assignment, layouts, self._cache) if "select-files" in runner.capabilities else None
        )
