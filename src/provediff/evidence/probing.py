"""What choosing probes and judging them both go by: the tests that can notice one, and the units of code."""

from collections import defaultdict
from collections.abc import Mapping, Sequence, Set

from provediff.evidence.on_base import OnBase
from provediff.evidence.results import Results
from provediff.model.analysis import Analysis
from provediff.model.assignment import Assignment
from provediff.model.edits import Edit, Statement
from provediff.model.evidence import Obstacle, ProbeEvidence, ProjectEvidence
from provediff.model.probes import TRAP_ALL, UNDO_ALL, ProbeResult, ProbeTarget
from provediff.model.reach import Reach
from provediff.model.run import TestId


def read_reach(assignment: Assignment, suite: Results) -> Reach:
    """Finds out which of the suite's passing tests can run changed code."""
    by_file: dict[str, list[TestId]] = defaultdict(list)
    for test in sorted(suite.passing()):
        if TestId(test.file, "") not in suite.doubted:
            by_file[test.file].append(test)
    # A file that the import graph does not know, such as one with examples in its docs, may reach anything.
    unreaching = set(assignment.test_files).difference(assignment.reaching)
    passing = frozenset(test for tests in by_file.values() for test in tests)
    possible = frozenset(test for file in by_file.keys() - unreaching for test in by_file[file])
    return Reach(suite.run.coverage, dict(by_file), passing, possible)


def before_probes(
    evidence: ProjectEvidence, edits: tuple[Edit, ...], reach: Reach, budget: int
) -> ProbeEvidence:
    """Gives what is known of the edits and their tests before any probe has run."""
    proofs = [test for test in evidence.tests if test.proves]
    return ProbeEvidence(
        edits,
        _obstacle(evidence, reach, budget),
        reach,
        tuple(test.id for test in proofs if test.on_base.cause != "name"),
        tuple(test.id for test in proofs if test.on_base.cause == "name"),
    )


def _obstacle(evidence: ProjectEvidence, reach: Reach, budget: int) -> Obstacle | None:
    """Says why probes could show nothing, if so."""
    suite = evidence.suite
    if not budget:
        return "probes-off"
    if not suite or suite.status not in ("finished", "unblamed"):
        return "no-results"
    if evidence.only_base_compiles or not reach.passing:
        return "no-results"
    if suite.is_unreliable:
        return "unreliable"
    if any(test.head.failed and test.before.outcome == "pass" for test in evidence.tests):
        return "breaks-tests"
    return "fails-its-tests" if _has_a_failing_new_test(evidence) else None


def _has_a_failing_new_test(evidence: ProjectEvidence) -> bool:
    """Whether the verdict is sure to be FAIL for that: no old test's failure on base can excuse it."""
    own = (test for test in evidence.tests if test.novelty in ("new", "changed"))
    is_failing = any(test.head.failed and test.head.kind == "assertion" for test in own)
    return is_failing and not any(test.before.failed for test in evidence.tests if test.novelty == "old")


def indifferent_proofs(results: Mapping[ProbeTarget, ProbeResult]) -> frozenset[TestId]:
    """Gives the proofs that pass without the changed behaviour, and so depend on something else."""
    return frozenset().union(*(results[each].passed for each in (TRAP_ALL, UNDO_ALL) if each in results))


def undoing_shown_by_base(probes: ProbeEvidence, analysis: Analysis, on_base: OnBase) -> ProbeResult | None:
    """Gives the result of undoing a change that is one edit: that gives base, which has been run."""
    edits = probes.edits
    files = {source.file for source in analysis.sources if source.behaviour}
    if len(edits) != 1 or analysis.dependencies or not files <= {s.file for s in edits[0].statements}:
        return None
    if probes.proofs:
        return ProbeResult("caught", probes.proofs[0])
    if probes.by_name:
        return ProbeResult("names")
    tests = probes.reach.tests(edits[0].statements)
    return ProbeResult("missed") if all(on_base.observe(test).outcome == "pass" for test in tests) else None


def open_edits(edits: Sequence[Edit], proven: Set[Statement]) -> dict[int, Edit]:
    """Gives, by index and the larger first, the edits that an earlier project's tests have not proven."""
    unproven = (pair for pair in enumerate(edits) if not all(s in proven for s in pair[1].statements))
    return dict(sorted(unproven, key=lambda pair: -len(pair[1].statements)))


def old_statements(edit: Edit) -> list[Statement]:
    """Gives the statements of an edit that change code which base has too."""
    return [statement for statement in edit.statements if not statement.is_new]


def new_functions(edits: Mapping[int, Edit]) -> list[list[Statement]]:
    """Groups the new statements of the edits by their function."""
    functions: dict[object, list[Statement]] = defaultdict(list)
    for statement in (s for edit in edits.values() for s in edit.statements if s.is_new):
        functions[statement.file, statement.function].append(statement)
    return list(functions.values())


def tests_of_undoing(probes: ProbeEvidence, edit: Edit) -> frozenset[TestId]:
    """Gives the tests that might notice that an edit is undone."""
    return probes.reach.tests(old_statements(edit)).union(probes.proofs)


def is_as_good_as_new(undone: ProbeResult, probes: ProbeEvidence) -> bool:
    """Says whether an edit's tests need its names, so that only breaking it can show what they check."""
    return undone.status == "names" or (undone.status == "unbuilt" and bool(probes.by_name))


def behind_trap(statement: Statement, around: Sequence[Statement]) -> Sequence[Statement]:
    """Gives the statements that never run if no test notices a trap before this one."""
    is_entry = statement.function and statement.function.is_new and statement is around[0]
    return around if is_entry else [statement]
