"""Chooses the tests that one run may spare, and checks that choice against what the run then did."""

from collections.abc import Iterable, Set
from functools import reduce
from operator import or_

from provediff.execution.attempt import Attempt
from provediff.execution.reuse.by_test.changes import Changes
from provediff.execution.reuse.by_test.memory import Memory
from provediff.execution.reuse.kept_coverage import Watch
from provediff.model.run import Footprints, Place, TestId
from provediff.model.steps import READ, UNKNOWN, StepTable
from provediff.toolkit.units import Leftover


class Sparing:
    """The remembered tests that still hold for a tree. `watch` are the statements that need coverage."""

    def __init__(self, memory: Memory, changes: Changes, watch: Watch) -> None:
        self.memory, self.changes = memory, changes
        self._table = StepTable(memory.steps)
        self.masks = {each.test: int(each.mask, 16) for each in memory.passed}
        self.measured_before = memory.coverage.still_holding(watch, changes.files)
        self.tests: frozenset[TestId] = frozenset()
        unmeasured = {file: watch[file] for file in watch.keys() - self.measured_before}
        if not changes.reach_all and (watched := self._functions_around(unmeasured)) is not None:
            self.tests = frozenset(self.masks).difference(self._renewed())
            stale = {UNKNOWN, *changes.old_steps}
            self.tests -= self._taking(self._table.where(stale.__contains__) | self._old_mask(watched))

    def withdraw_doubtful(self, attempt: Attempt, expects_failures: bool) -> bool:
        """Spares no test that the run may have affected, and says whether it must be repeated for that."""
        report = attempt.report
        reused = {result.id for result in report.results if result.is_reused}
        if not reused or attempt.exit_code is None:
            return False
        if (
            not report.footprints
            or not report.finished
            or not self.changes.must_import <= report.footprints.imported
            or not (expects_failures or self._went_as_before(attempt))
        ):
            self.tests = frozenset()
        else:
            self.tests -= self._reached_by_leftovers(report.footprints)
        return not reused <= self.tests

    def _went_as_before(self, attempt: Attempt) -> bool:
        """A test may fail, or skip itself, only for want of one that was spared."""
        report = attempt.report
        failing = report.failing
        skipped = {each.id for each in report.results if each.outcome == "skip"}
        is_unexplained = report.problem or (attempt.exit_code and not failing and not report.load_errors)
        return failing <= self.memory.failing and skipped.isdisjoint(self.masks) and not is_unexplained

    def _reached_by_leftovers(self, fresh: Footprints) -> Set[TestId]:
        """Gives the tests that may see what changed code left behind, without entering that code."""
        table = StepTable(fresh.steps)
        suspects = table.where(self.changes.suspects.__contains__)
        owners = [owner for owner, mask in fresh.masks.items() if mask & suspects]
        callers = {step: self._leftover(step) for step in fresh.callers}
        if {"shared", "result"} & {*callers.values()} or not all(map(self._is_own_affair, owners)):
            return self.tests
        entered = table.members(reduce(or_, (fresh.masks[owner] for owner in owners), 0))
        writers = [step for step in entered if step.line > READ and self._leftover(step) == "shared"]
        if not all(self._old_mask({step}) for step in writers):
            return self.tests
        lazy = (step for step, kind in callers.items() if kind == "attribute")
        return self._taking(self._old_mask({*map(self._outermost, lazy), *self._readers(writers)}))

    def _is_own_affair(self, owner: TestId) -> bool:
        """Whether what ran for this owner serves no spared test."""
        if owner.name:
            return True
        is_spared = any(test.file == owner.file for test in self.tests)
        return self.changes.is_private(owner.file) and not is_spared

    def _leftover(self, step: Place) -> Leftover:
        if not step.file or step.file not in self.changes.versions:
            return "nothing"
        units = self.changes.units(step.file)
        return units.leftover(step.line) if units else "shared"

    def _outermost(self, step: Place) -> Place:
        units = self.changes.units(step.file)
        return Place(step.file, unit.first) if units and (unit := units.at(step.line)) else step

    def _readers(self, writers: Iterable[Place]) -> Iterable[Place]:
        for step in writers:
            units = self.changes.units(step.file)
            yield from (Place(step.file, each.first) for each in (units.readers(step.line) if units else ()))

    def _functions_around(self, watch: Watch) -> set[Place] | None:
        """None if a statement may run outside any function that reports."""
        found = set()
        for file, spans in watch.items():
            units = self.changes.units(file) if file in self.memory.sources else None
            for first, _ in spans:
                if not units or not (unit := units.at(first)):
                    return None
                found.add(Place(file, unit.first))
        return found

    def _old_mask(self, steps: Set[Place]) -> int:
        """Gives the remembered steps that have become these."""
        files = {step.file for step in steps}
        return self._table.where(lambda step: step.file in files and self.changes.moved(step) in steps)

    def _renewed(self) -> Iterable[TestId]:
        files, names = self.changes.whole_files, self.changes.renewed_names
        return (test for test in self.masks if test.file in files or any(name in test.name for name in names))

    def _taking(self, steps: int) -> Set[TestId]:
        """Gives the tests that take one of these steps, themselves or through what they share."""
        files = {file for file, mask in self.memory.shared.items() if int(mask, 16) & steps}
        if not all(map(self.changes.is_private, files)):
            return self.masks.keys()
        return {test for test, mask in self.masks.items() if mask & steps or test.file in files}
