"""Decides from the probes which proofs vouch for the change, and how strongly."""

from collections import Counter, defaultdict

from msgspec import Struct

from provediff.evidence.tries import tries_of
from provediff.model.evidence import HeadTest, ProbeEvidence, ProjectEvidence
from provediff.model.probes import TRAP_ALL, UNDO_ALL, undo_of
from provediff.model.receipt import Strength
from provediff.model.run import TestId

_INDIFFERENCE = {
    TRAP_ALL: "it still passes when every changed function raises",
    UNDO_ALL: "only for text or a value that needs no proof: it passes when the changed behaviour is undone",
}


class Weight(Struct, frozen=True):
    """What a test's failure on base is worth."""

    strength: Strength
    hollow: str = ""  # why it vouches for nothing


def weigh_proofs(project: ProjectEvidence) -> dict[HeadTest, Weight]:
    """Weighs each test that fails on base and passes on head."""
    probes = project.probes
    noticed = _noticing(probes) | _missing_an_edit(probes)
    hollow = _hollow(probes, noticed) if not probes.obstacle else {}
    return {
        test: Weight(
            "behaviour" if test.on_base.cause != "name" else "probe" if test.id in noticed else "existence",
            hollow.get(test.id, ""),
        )
        for test in project.tests
        if test.proves
    }


def _missing_an_edit(probes: ProbeEvidence) -> frozenset[TestId]:
    """Gives the tests that find all their names, and a wrong value, when one edit is undone."""
    undoings = (probes.results.get(undo_of(index)) for index in range(len(probes.edits)))
    return frozenset(test for result in undoings if result for test in result.checked)


def _noticing(probes: ProbeEvidence) -> frozenset[TestId]:
    """Gives the tests that check what new code gives or does.

    A blunt break shows that only of a test that overlooks no wrong value: in the same function if it checked
    for the break, and anywhere if it merely could not go on.
    """
    tries = [
        ((statement.file, statement.function), each)
        for edit in probes.edits
        for statement in edit.statements
        for each in tries_of(probes, statement, statement.breaks)
    ]
    overlooked: dict[TestId, set[object]] = defaultdict(set)
    for function, (fault, result) in tries:
        for test in result.passed if fault.harm == "wrong-value" else ():
            overlooked[test].add(function)
    return frozenset(
        test
        for function, each in tries
        for test in each.result.noticed
        if test in each.sharp_catchers
        or not overlooked[test]
        or (test in each.result.checked and function not in overlooked[test])
    )


def _hollow(probes: ProbeEvidence, noticed: frozenset[TestId]) -> dict[TestId, str]:
    reasons = {
        test: reason
        for target, reason in _INDIFFERENCE.items()
        if target in probes.results
        for test in probes.results[target].passed
    }
    statements = [statement for edit in probes.edits for statement in edit.statements]
    if not statements or not probes.by_name:
        return reasons
    touching = probes.reach.tests(statements)
    tally = Counter(result.status for result in probes.of_new_code)
    # Misses do not count if the budget ran out while the tests had caught as many breaks as they had missed.
    is_undecided = tally["no-budget"] and tally["caught"] >= tally["missed"]
    missing = frozenset().union(*(result.passed for result in probes.of_new_code if not is_undecided))
    for test in set(probes.by_name) - noticed:
        if test not in touching:
            reasons[test] = "it runs none of the new code"
        elif test in missing:
            reasons[test] = "it still passes when the new code is broken"
    return reasons
