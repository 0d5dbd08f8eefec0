"""Puts together, for each of head's tests that matters, what it did on both sides."""

from collections.abc import Iterator, Set
from dataclasses import dataclass

from provediff.evidence.before import Before
from provediff.evidence.lineage import Lineage
from provediff.evidence.on_base import OnBase
from provediff.evidence.results import Results, line_of
from provediff.model.evidence import UNKNOWN, HeadTest, Novelty, Observation
from provediff.model.run import TestId


@dataclass(frozen=True)
class HeadTests:
    """Head's suite, beside the runs of its tests on base's code."""

    suite: Results
    on_base: OnBase
    before: Before | None
    lineage: Lineage
    new_files: Set[str]  # that base lacks
    test_side: Set[str]  # changed files that travel with the tests
    running_change: Set[TestId]  # by coverage

    def telling(self, wanted: Set[TestId]) -> Iterator[HeadTest]:
        """Gives the tests that are new, changed or `wanted`, or that fail or flip on either side."""
        for test in sorted({*self.suite.by_test, *(TestId(file, "") for file in self.suite.unloaded)}):
            head = self.suite.observe(test)
            novelty = self.lineage.novelty(test) if test.name else self._file_novelty(test.file)
            on_base = self._on_base(test, head, novelty)
            is_telling = head.outcome not in ("pass", "skip") or on_base.failed or on_base.outcome == "flaky"
            if is_telling or novelty != "old" or test in wanted:
                was = (
                    self.before.observe(self.lineage.origin(test), head)
                    if self.before and head.failed
                    else UNKNOWN
                )
                yield HeadTest(
                    test, novelty, head, on_base, was, self._line(test), test in self.running_change
                )

    def _on_base(self, test: TestId, head: Observation, novelty: Novelty) -> Observation:
        seen = self.on_base.observe(test)
        if not test.name and seen.outcome == "missing":
            return Observation("pass")  # a file as a whole passes when it loads
        if self.before and self.before.needs_others_to_fail(self.lineage.origin(test)):
            return UNKNOWN if novelty == "old" else seen  # this run had only some of the others
        if not seen.failed or head.outcome != "pass":
            return seen
        # A failure on base proves nothing when it comes from how we ran the test there.
        if seen.cause == "package" or (novelty == "old" and not seen.loaded and not seen.frames):
            return Observation("unknown", seen.message, seen.cause)
        return seen

    def _file_novelty(self, file: str) -> Novelty:
        return "new" if file in self.new_files else "changed" if file in self.test_side else "old"

    def _line(self, test: TestId) -> int | None:
        edit, result = self.lineage.head_edit(test), self.suite.by_test.get(test)
        if edit and edit.new and edit.new.file == test.file:
            return edit.new.line
        return line_of(result) if result else None
