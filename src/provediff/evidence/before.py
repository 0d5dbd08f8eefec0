"""Reads what base's own version of a test that fails on head did on base's code."""

from functools import cached_property

from provediff.evidence.results import Results
from provediff.model.evidence import Observation
from provediff.model.run import TestId, table_of


class Before:
    """Base's run of those tests, corrected by any run of them with their files or among the others."""

    def __init__(self, alone: Results, with_file: Results | None, among_others: Results | None) -> None:
        self.results = alone
        if with_file:
            doubtful = with_file.run.scenario.about
            lonely = [test for test in doubtful if alone.observe(test).failed]
            tables = {table_of(test) for test in doubtful if not alone.observe(test).failed}
            rows = [test for test in with_file.failing() if table_of(test) in tables]
            self.results = alone.updated_by(with_file, [*lonely, *rows])
        self._failing_among_others: set[TestId] = set()
        if among_others:
            self._failing_among_others = set(among_others.run.scenario.about) & set(among_others.failing())
            self.results = self.results.updated_by(among_others, self._failing_among_others)

    def needs_others_to_fail(self, test: TestId) -> bool:
        """Says whether the test, by its name on base, passed there alone and failed among the others."""
        return test in self._failing_among_others

    def observe(self, test: TestId, on_head: Observation) -> Observation:
        """Says what the test, by its name on base, did there."""
        seen = self.results.observe(test)
        if seen.outcome != "missing":
            return seen
        if not test.name:
            return Observation("pass") if self.results.by_test else seen  # a file passes when it loads
        # Rows that come in a random order, and end their test when one fails, fail under ever new names.
        return self._by_table_and_message.get((table_of(test), on_head.message), seen)

    @cached_property
    def _by_table_and_message(self) -> dict[tuple[TestId, str], Observation]:
        seen = ((test, self.results.observe(test)) for test in self.results.failing())
        return {(table_of(test), failure.message): failure for test, failure in seen}
