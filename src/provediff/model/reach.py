"""Which of the suite's passing tests run a changed statement."""

from collections.abc import Iterable, Sequence, Set

from msgspec import Struct
from msgspec.structs import replace

from provediff.model.edits import Statement
from provediff.model.run import ANY_TEST, Coverage, Place, TestId


class Reach(Struct, frozen=True):
    """Answers from the suite's coverage, or from the import graph where there is none."""

    coverage: Coverage | None = None
    by_file: dict[str, list[TestId]] = {}
    passing: frozenset[TestId] = frozenset()
    possible: frozenset[TestId] = frozenset()  # passing tests whose imports can lead to changed code

    def without(self, tests: Set[TestId]) -> "Reach":
        """Leaves these tests out of every answer about passing tests."""
        return replace(self, passing=self.passing - tests, possible=self.possible - tests) if tests else self

    def hits(self, statement: Statement) -> frozenset[TestId] | None:
        """Gives the tests that coverage saw at the statement, or None where it was not measured."""
        if not self.coverage or statement.file not in self.coverage.files:
            return None
        return self.coverage.hits.get(Place(statement.file, statement.line), frozenset())

    def is_unreached(self, statement: Statement) -> bool:
        """Says whether coverage shows that no test ran the statement."""
        hits = self.hits(statement)
        return not statement.stands_for_deletion and hits is not None and not hits

    def unexecuted(self, statements: Sequence[Statement]) -> list[Statement]:
        """Gives those of a function's statements that, by coverage or else by imports, no test runs."""
        has_tests = bool(self.tests(statements))
        return [s for s in statements if self.is_unreached(s) or (not has_tests and self.hits(s) is None)]

    def tests(self, statements: Iterable[Statement]) -> frozenset[TestId]:
        """Gives the passing tests that may run any of the statements."""
        found: set[TestId] = set()
        is_open = False
        for statement in statements:
            hits = self.hits(statement)
            is_open |= hits is None or ANY_TEST in hits or (statement.stands_for_deletion and not hits)
            for test in hits or ():
                found.update((test,) if test.name else self.by_file.get(test.file, ()))
        return self.passing.intersection(found).union(self.possible if is_open else ())

    def is_beside(self, test: TestId, statements: Iterable[Statement]) -> bool:
        """Says whether coverage shows that the test, passing or not, ran none of the statements."""
        own = {test, TestId(test.file, ""), ANY_TEST}
        return all((hits := self.hits(each)) is not None and hits.isdisjoint(own) for each in statements)

    def surely_running(self, statements: Iterable[Statement]) -> set[TestId]:
        """Gives the tests, passing or not, that coverage names at any of the statements."""
        return {test for statement in statements for test in self.hits(statement) or () if test.name}
