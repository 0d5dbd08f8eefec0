"""Which of the suite's passing tests run a changed statement."""

from collections import defaultdict
from collections.abc import Collection, Iterable

from provediff.experiments.trial import Trial
from provediff.model.edits import Statement
from provediff.model.run import ANY_TEST, Place, TestId


class Reach:
    def __init__(self, suite: Trial, reaching_files: Collection[str]) -> None:
        self._coverage = suite.run.report.coverage if suite.run else None
        self._by_file: dict[str, list[TestId]] = defaultdict(list)
        for test in sorted(suite.results):
            if suite.observe(test).outcome == "pass":
                self._by_file[test.file].append(test)
        self._passing = {test for tests in self._by_file.values() for test in tests}
        # A file that the import graph does not know, such as one with doctests, may reach anything.
        known = set(suite.tests.test_files())
        files = (file for file in self._by_file if file in reaching_files or file not in known)
        self.possible = frozenset(test for file in files for test in self._by_file[file])

    @property
    def has_tests(self) -> bool:
        return bool(self._passing)

    def leave_out(self, tests: Collection[TestId]) -> None:
        self._passing.difference_update(tests)
        self.possible = self.possible.difference(tests)

    def hits(self, statement: Statement) -> frozenset[TestId] | None:
        """None where it was not measured."""
        if not self._coverage or statement.file not in self._coverage.files:
            return None
        return self._coverage.hits.get(Place(statement.file, statement.line), frozenset())

    def is_unreached(self, statement: Statement) -> bool:
        hits = self.hits(statement)
        return not statement.stands_for_deletion and hits is not None and not hits

    def tests(self, statements: Iterable[Statement]) -> set[TestId]:
        found: set[TestId] = set()
        for statement in statements:
            hits = self.hits(statement)
            if hits is None or ANY_TEST in hits or (statement.stands_for_deletion and not hits):
                found |= self.possible
            for test in hits or ():
                found.update((test,) if test.name else self._by_file.get(test.file, ()))
        return found & self._passing

    def surely_run(self, statements: Iterable[Statement]) -> set[TestId]:
        """Failing tests too."""
        return {test for statement in statements for test in self.hits(statement) or () if test.name}
