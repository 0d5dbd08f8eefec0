"""Chooses the tests whose calls become the seeds of a search."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence, Set
from itertools import islice
from posixpath import basename

from provediff.model.assignment import Assignment
from provediff.model.edits import Statement
from provediff.model.evidence import ProbeEvidence
from provediff.model.run import TestId, TestResult, table_of
from provediff.model.turns import in_turns
from provediff.witnesses.seeds import spread_out

_MOST_TESTS = 400
_ENOUGH = 20  # that surely run the change; with fewer, those that may run it are added
_MOST_ADDED_IN_A_HURRY, _MOST_ADDED = 30, 150
_MOST_FILES = 6
_BRISK_SECONDS_IN_A_HURRY, _BRISK_SECONDS, _SLOW_SECONDS = 0.05, 0.25, 1.5
_NAMESAKE = re.compile(r" #\d+$")
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Za-z][a-z]+")


def choose_tests(
    assignment: Assignment,
    probes: ProbeEvidence,
    statements: Sequence[Statement],
    results: Mapping[TestId, TestResult],
    names: Collection[str],
) -> list[TestId]:
    """Gives passing tests, the nearest to the change first. `names` are those of the changed definitions."""
    reach = probes.reach
    quick = {test for test in reach.passing if results[test].seconds < _SLOW_SECONDS} or reach.passing
    own = _words([*names, *(basename(each.file).partition(".")[0] for each in statements)])
    quick -= _needlessly_slow(quick, assignment, probes, statements, results)
    sure = reach.surely_running(statements) & quick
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
        most = _MOST_ADDED_IN_A_HURRY if chosen and _is_hurried(assignment, probes) else _MOST_ADDED
        chosen += islice(_varied(likely - sure, files, own), most)
    return chosen


def _is_hurried(assignment: Assignment, probes: ProbeEvidence) -> bool:
    return assignment.quick and bool(probes.proofs)


def _needlessly_slow(
    tests: Set[TestId],
    assignment: Assignment,
    probes: ProbeEvidence,
    statements: Sequence[Statement],
    results: Mapping[TestId, TestResult],
) -> Set[TestId]:
    """Old tests that take long, such as benchmarks, where enough brisk ones run the same changed code."""
    is_hurried = _is_hurried(assignment, probes)
    limit = _BRISK_SECONDS_IN_A_HURRY if is_hurried else _BRISK_SECONDS
    slow = {test for test in tests if results[test].seconds >= limit}
    brisk = (probes.reach.surely_running(statements) & tests) - slow
    runners = (probes.reach.surely_running([each]) for each in statements)
    slow -= {test for own in runners if brisk.isdisjoint(own) for test in own}
    if is_hurried and brisk:
        return slow.difference(probes.proofs)
    edited = assignment.changed_tests["head"]
    return {test for test in slow if test.file not in edited} if len(brisk) >= _ENOUGH else set()


def _varied(tests: Iterable[TestId], files: Sequence[str], own: set[str]) -> Iterable[TestId]:
    """One row of each test in turn, starting with the tests that are named after the changed code."""
    rows: dict[TestId, list[TestId]] = defaultdict(list)
    for test in sorted(test for test in tests if test.file in files):
        rows[TestId(test.file, _NAMESAKE.sub("", table_of(test).name))].append(test)
    order = sorted(rows, key=lambda test: (-len(own & _words([test.name])), files.index(test.file)))
    return in_turns(spread_out(rows[test]) for test in order)


def _words(names: Iterable[str]) -> set[str]:
    return {word.lower() for name in names for word in _WORD.findall(name)} - {"test", "tests", "index", "is"}
