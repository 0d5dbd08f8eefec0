"""Chooses the tests whose calls become the seeds of a search."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence, Set
from itertools import islice
from posixpath import basename

from provediff.model.assignment import Assignment
from provediff.model.edits import Statement
from provediff.model.reach import Reach
from provediff.model.run import TestId, TestResult
from provediff.witnesses.seeds import in_turns, spread_out

_MOST_TESTS = 400
_ENOUGH = 20  # that surely run the change; with fewer, those that may run it are added
_MOST_ADDED = 150
_MOST_FILES = 6
_BRISK_SECONDS, _SLOW_SECONDS = 0.25, 1.5
_ROW = re.compile(r"\[.*|/.*| #\d+$", re.DOTALL)
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Za-z][a-z]+")


def choose_tests(
    assignment: Assignment,
    reach: Reach,
    statements: Sequence[Statement],
    results: Mapping[TestId, TestResult],
    names: Collection[str],
) -> list[TestId]:
    """Gives passing tests, the nearest to the change first. `names` are those of the changed definitions."""
    quick = {test for test in reach.passing if results[test].seconds < _SLOW_SECONDS} or reach.passing
    own = _words([*names, *(basename(each.file).partition(".")[0] for each in statements)])
    sure = reach.surely_running(statements) & quick
    sure -= _needlessly_slow(sure, assignment, reach, statements, results)
    likely = (reach.tests(statements) | reach.possible) & quick or quick
    hits = Counter(test.file for test in sure)

    def rank_of_file(file: str) -> tuple[object, ...]:
        is_edited = file in assignment.changed_tests["head"]
        shared = len(own & _words([basename(file)]))
        return not hits[file], not is_edited, -shared, file not in assignment.nearest, -hits[file], file

    files = sorted({test.file for test in sure | likely}, key=rank_of_file)
    files = files[: min(max(len(hits), 0 if len(sure) >= _ENOUGH else 3), _MOST_FILES)]
    chosen = list(islice(_varied(sure, files, own), _MOST_TESTS))
    if len(chosen) < _ENOUGH:
        chosen += islice(_varied(likely - sure, files, own), _MOST_ADDED)
    return chosen


def _needlessly_slow(
    sure: Set[TestId],
    assignment: Assignment,
    reach: Reach,
    statements: Sequence[Statement],
    results: Mapping[TestId, TestResult],
) -> Set[TestId]:
    """Old tests that take long, such as benchmarks, where many brisk ones run the same changed code."""
    brisk = {test for test in sure if results[test].seconds < _BRISK_SECONDS}
    runners = (reach.surely_running([each]) for each in statements)
    needed = {test for tests in runners if brisk.isdisjoint(tests) for test in tests}
    slow = sure - brisk - needed if len(brisk) >= _ENOUGH else set()
    return {test for test in slow if test.file not in assignment.changed_tests["head"]}


def _varied(tests: Iterable[TestId], files: Sequence[str], own: set[str]) -> Iterable[TestId]:
    """One row of each test in turn, starting with the tests that are named after the changed code."""
    rows: dict[TestId, list[TestId]] = defaultdict(list)
    for test in sorted(test for test in tests if test.file in files):
        rows[TestId(test.file, _ROW.sub("", test.name))].append(test)
    order = sorted(rows, key=lambda test: (-len(own & _words([test.name])), files.index(test.file)))
    return in_turns(spread_out(rows[test]) for test in order)


def _words(names: Iterable[str]) -> set[str]:
    return {word.lower() for name in names for word in _WORD.findall(name)} - {"test", "tests", "index", "is"}
