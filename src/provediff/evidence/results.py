"""Reads from a run what each test did, including the tests that have no result of their own."""

from collections.abc import Iterable, Mapping, Set
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, Self

import msgspec

from provediff.evidence.causes import cause_of
from provediff.model.evidence import Observation
from provediff.model.run import TestId, TestResult
from provediff.model.scenario import Failure, Run

_CLEARLY_SLOWER = 5


@dataclass(frozen=True, eq=False)
class Results:
    """A view of one run. What later runs add or put in doubt gives a new view, and the run stays as it is."""

    run: Run
    absent: Set[str]  # names that the code lacks and the other side has
    by_test: Mapping[TestId, TestResult]
    failures: Mapping[TestId, Failure]
    doubted: Mapping[TestId, Observation] = field(default_factory=dict)  # failures that are no evidence

    @classmethod
    def of(cls, run: Run, absent: Set[str]) -> Self:
        """Reads a run by itself."""
        by_test = {result.id: result for result in run.results}
        return cls(run, absent, by_test, {failure.test: failure for failure in run.failures})

    def updated_by(self, later: "Results", only: Iterable[TestId] | None = None) -> Self:
        """Takes the results of these tests, or of all, from another run that has them."""
        taken = later.by_test if only is None else {t: later.by_test[t] for t in only if t in later.by_test}
        failures = {test: failure for test, failure in later.failures.items() if test in taken}
        return replace(self, by_test={**self.by_test, **taken}, failures={**self.failures, **failures})

    def filled_from(self, earlier: "Results") -> Self:
        """Takes the results of the tests that this run lacks from another run."""
        both = earlier.updated_by(self)
        return replace(self, by_test=both.by_test, failures=both.failures)

    def without(self, tests: Set[TestId]) -> Self:
        """Leaves these tests with no result."""
        return replace(self, by_test={t: result for t, result in self.by_test.items() if t not in tests})

    def doubting(self, tests: Iterable[TestId], outcome: Literal["flaky", "unknown"]) -> Self:
        """Gives these failures another outcome, and keeps their messages."""
        doubted = {test: msgspec.structs.replace(self.observe(test), outcome=outcome) for test in tests}
        return replace(self, doubted={**self.doubted, **doubted}) if doubted else self

    @cached_property
    def unloaded(self) -> dict[str, Failure]:
        """The files of which nothing ran."""
        return {failure.test.file: failure for failure in self.run.unloaded}

    @cached_property
    def pruned(self) -> dict[str, Failure]:
        """The files that ran without the tests that kept them from loading."""
        return {failure.test.file: failure for failure in self.run.pruned}

    @property
    def gave_no_answer(self) -> bool:
        """Whether the run started, and ended without a word about any test or file."""
        return self.run.started and not self.run.finished and not self.by_test and not self.unloaded

    def failing(self) -> list[TestId]:
        """Lists the failures that are not in doubt. A file that did not load has an empty name."""
        tests = [test for test, result in self.by_test.items() if result.has_failed]
        return [t for t in (*tests, *(TestId(file, "") for file in self.unloaded)) if t not in self.doubted]

    def passing(self) -> list[TestId]:
        """Lists the tests that passed."""
        return [test for test, result in self.by_test.items() if result.outcome == "pass"]

    def covers(self, test: TestId) -> bool:
        """Says whether the run was asked for this test."""
        selection = self.run.scenario.selection
        return selection is None or selection.covers(test)

    def just_timed_out(self, test: TestId, passed: TestResult | None) -> bool:
        """Says whether a test hit its own time limit, having been near it where it passed.

        A busy machine does that.
        """
        result, failure = self.by_test.get(test), self.failures.get(test)
        if not result or not failure or not passed or passed.outcome != "pass":
            return False
        return failure.diagnosis.kind == "timeout" and 0 < result.seconds < _CLEARLY_SLOWER * passed.seconds

    def observe(self, test: TestId) -> Observation:
        """Says what the test did, from its own result or from whatever speaks for it."""
        whole_file = TestId(test.file, "")
        if doubted := self.doubted.get(test) or self.doubted.get(whole_file):
            return doubted
        if result := self.by_test.get(test) or self.by_test.get(whole_file) or self._relative_of(test):
            if result.outcome == "fail" or result.outcome == "error":
                return self._observation(self.failures[result.id], result.outcome, loaded=True)
            return Observation(result.outcome, result.message)
        if test.file in self.run.absent_files:
            return Observation("error", f"{test.file} does not exist on this side.", "name", loaded=False)
        if failure := self._load_failure(test.file):
            return self._observation(failure, "error", loaded=False)
        return (
            Observation("missing") if self.run.finished else Observation("unknown", self.run.trouble.message)
        )

    def _relative_of(self, test: TestId) -> TestResult | None:
        """A test that stops before its rows speaks for them, and they speak for one that did not."""
        name, mark = test.name, self.run.row_separator
        if not mark:
            return None
        while name := name.rpartition(mark)[0]:
            if (above := self.by_test.get(TestId(test.file, name))) and above.outcome != "pass":
                return above
        start = test.name + mark
        below = (r for t, r in self.by_test.items() if t.file == test.file and t.name.startswith(start))
        return min(below, key=lambda result: result.outcome, default=None)  # a failure comes first

    def _load_failure(self, file: str) -> Failure | None:
        if own := self.unloaded.get(file) or (self.pruned.get(file) if self.run.finished else None):
            return own
        # A set-up file that did not load keeps every test from running.
        blocking = (failure for failure in self.run.unloaded if failure.file_role != "test")
        return None if self.by_test else next(blocking, None)

    def _observation(self, failure: Failure, outcome: Literal["fail", "error"], loaded: bool) -> Observation:
        return Observation(
            outcome,
            failure.message,
            cause_of(failure.diagnosis, self.absent, failure.is_local),
            failure.place,
            failure.code,
            failure.frames,
            loaded,
            failure.diagnosis.kind,
            failure.raised_in_source,
            ignored_file=failure.ignored_file,
        )


def line_of(result: TestResult) -> int | None:
    """Gives a line of the test's definition, if that is in the test's own file."""
    return result.defined_at.line if result.defined_at and result.defined_at.file == result.id.file else None
