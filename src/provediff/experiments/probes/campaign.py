"""All the probes of one project: what they say of the changed code, and of the proofs."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from provediff.experiments.matrix import Matrix
from provediff.experiments.probes.inquiries import Inquiries
from provediff.experiments.probes.prober import Outcome, Probe, Prober, patched
from provediff.experiments.probes.reach import Reach
from provediff.experiments.probes.rounds import Inquiry, run_inquiries
from provediff.experiments.proofs import OnBase
from provediff.experiments.trial import Trial
from provediff.model.edits import Edit, Statement
from provediff.model.evidence import HeadTest, ProjectEvidence, Region
from provediff.model.run import TestId


def probe(matrix: Matrix, suite: Trial, on_base: OnBase, evidence: ProjectEvidence) -> ProjectEvidence:
    lab, assignment = matrix.lab, matrix.assignment
    edits = assignment.changed_edits.edits
    statements = [statement for edit in edits for statement in edit.statements]
    reach = Reach(suite, set(assignment.reaching))
    running = reach.surely_run(statements)
    tests = tuple(replace(test, runs_change=test.id in running) for test in evidence.tests)
    if reason := _why_not(matrix, evidence, reach):
        regions = tuple(Region(statement, "unknown", reason=reason) for statement in statements)
        return replace(evidence, tests=tests, regions=regions)
    proofs = [test.id for test in tests if test.proves and test.on_base.cause != "name"]
    by_name = [test.id for test in tests if test.proves and test.on_base.cause == "name"]
    changed = [
        test.id for test in tests if test.novelty in ("new", "changed") and test.head.outcome == "pass"
    ]
    prober = Prober(matrix, [*proofs, *by_name, *changed], proofs)
    indifferent: set[TestId] = set()
    run_inquiries(matrix, prober, [_trap_all(matrix, frozenset(proofs), indifferent)])
    proofs = [test for test in proofs if test not in indifferent]
    reach.leave_out(indifferent)
    inquiries = Inquiries(suite.tests.tree, reach, frozenset(proofs), frozenset(by_name))
    # An earlier project's tests may have proven an edit already.
    open_edits = [edit for edit in edits if not lab.proven.issuperset(edit.statements)]
    known = _shown_by_base(matrix, on_base, reach, proofs, by_name)
    run_inquiries(matrix, prober, list(_in_order(inquiries, open_edits, known, bool(proofs))))
    lab.proven.update(
        statement for statement, region in inquiries.regions.items() if region.status == "proven"
    )
    touching = reach.tests(statements)

    def weighed(test: HeadTest) -> HeadTest:
        if test.id in indifferent:
            return replace(test, hollow="it still passes when every changed function raises")
        if test.id in inquiries.noticed:
            return replace(test, caught_break=True)
        if test.id in by_name and statements and test.id not in touching:
            return replace(test, hollow="it runs none of the new code")
        if test.id in inquiries.tried and not inquiries.is_undecided:
            return replace(test, hollow="it still passes when the new code is broken")
        return test

    return replace(evidence, tests=tuple(map(weighed, tests)), regions=tuple(inquiries.regions.values()))


def _why_not(matrix: Matrix, evidence: ProjectEvidence, reach: Reach) -> str:
    if not matrix.lab.probes.budget:
        return "probes are off"
    if not evidence.suite or evidence.suite.status not in ("finished", "unblamed") or not reach.has_tests:
        return "the suite gave no results"
    if evidence.suite.canary == "passed" or evidence.suite.forged:
        return "the results are unreliable"
    if any(test.head.failed and test.before.outcome == "pass" for test in evidence.tests):
        return "the change breaks tests"
    return ""


def _trap_all(matrix: Matrix, proofs: frozenset[TestId], indifferent: set[TestId]) -> Inquiry:
    """A proof that passes when all changed functions raise depends on their text, not on what they do."""
    trapped = matrix.assignment.changed_edits.trapped
    if trapped and proofs and not matrix.lab.analysis.dependencies:
        (outcome,) = yield [Probe("trap", patched(matrix.lab.layouts["head"].tree, trapped), proofs, proofs)]
        indifferent |= outcome.passed


def _shown_by_base(
    matrix: Matrix, on_base: OnBase, reach: Reach, proofs: Sequence[TestId], by_name: Sequence[TestId]
) -> Outcome | None:
    """When the change is one edit, undoing it gives base, and that has been run."""
    lab, edits = matrix.lab, matrix.assignment.changed_edits.edits
    files = {source.file for source in lab.analysis.sources if source.behaviour}
    if len(edits) != 1 or lab.analysis.dependencies or not files <= {s.file for s in edits[0].statements}:
        return None
    if proofs:
        return Outcome("caught", proofs[0])
    if by_name:
        return Outcome("names")
    tests = reach.tests(edits[0].statements)
    return Outcome("missed") if all(on_base.observe(test).outcome == "pass" for test in tests) else None


def _in_order(
    inquiries: Inquiries, edits: Sequence[Edit], known: Outcome | None, has_proof: bool
) -> Iterator[Inquiry]:
    """Larger edits first. New code leads unless a proof stands, since then the verdict hangs on it."""
    functions: dict[object, list[Statement]] = defaultdict(list)
    old = []
    for edit in sorted(edits, key=lambda edit: -len(edit.statements)):
        for statement in edit.statements:
            if statement.is_new:
                functions[statement.file, statement.function].append(statement)
        if not all(statement.is_new for statement in edit.statements):
            old.append(inquiries.old_code(edit, known))
    new = [inquiries.new_code(statements) for statements in functions.values()]
    yield from (*old, *new) if has_proof else (*new, *old)
