"""Chooses which probe to try next on each edit, from the results so far."""

from collections.abc import Generator, Sequence

from provediff.evidence.probing import (
    behind_trap,
    is_as_good_as_new,
    old_statements,
    tests_of_undoing,
)
from provediff.evidence.tries import Try, breaks_of_new_code, breaks_of_refactor, parts_of, telling
from provediff.experiments.probes.rounds import Inquiry
from provediff.model.edits import Break, Edit, Patch, Statement
from provediff.model.evidence import ProbeEvidence
from provediff.model.probes import Probe, ProbeResult, ProbeStatus, break_of, trap_of, undo_of
from provediff.model.run import TestId
from provediff.model.turns import breaks_in_turns

_AT_ONCE = 2  # a constant, and not the number of cores, so that every machine spends the budget alike
_MOST_MISSES = 3  # on one new statement, once another in its function is proven

_Tries = dict[Statement, list[Try]]


class Inquiries:
    """Makes one inquiry for each edit of old code and each new function. They never run at once."""

    def __init__(self, probes: ProbeEvidence) -> None:
        self._probes = probes
        self._reach = probes.reach
        self._trapped: set[Statement] = set()
        self._by_name = frozenset(probes.by_name)
        self._noticed: set[TestId] = set()  # those of them that have caught a wrong value
        self._proven: list[Statement] = []  # by a break

    def old_code(self, index: int, edit: Edit) -> Inquiry:
        """Undoes the edit, unless base has shown what that does, and breaks it if that tells too little."""
        undone = self._probes.results.get(undo_of(index))
        if not undone and (tests := tests_of_undoing(self._probes, edit)):
            (undone,) = yield [Probe(undo_of(index), tuple(edit.undone.items()), tests)]
        reached = [statement for statement in old_statements(edit) if not self._reach.is_unreached(statement)]
        if not undone or undone.status == "missed":
            yield from self._until_missed(reached)
        elif is_as_good_as_new(undone, self._probes):
            yield from self.new_code(reached)

    def new_code(self, statements: Sequence[Statement]) -> Inquiry:
        """Breaks each statement of one function until a test catches it."""
        unexecuted = set(self._reach.unexecuted(statements))
        pending = {s: faults for s in statements if s not in unexecuted and (faults := breaks_of_new_code(s))}
        tries: _Tries = {statement: [] for statement in pending}
        while pending:
            batch = yield from self._next_breaks(pending, tries)
            has_proof = bool(_proven(tries))
            for statement in batch:
                if _may_never_run(tries[statement]):
                    unexecuted.update((yield from self._never_run(statement, statements)))
                pending[statement] = self._worth_trying(
                    statement, pending[statement], tries[statement], has_proof
                )
            pending = {s: faults for s, faults in pending.items() if faults and s not in unexecuted}
        self._proven += _proven(tries)

    def parts(self) -> Inquiry:
        """Leaves out each part of the conditions that a break has proven as a whole."""
        if probes := [self._broken(each, fault) for each in self._proven for fault in parts_of(each)]:
            yield probes

    def _next_breaks(
        self, pending: dict[Statement, list[Break]], tries: _Tries
    ) -> Generator[list[Probe], list[ProbeResult], list[Statement]]:
        """Moves a few breaks from `pending` to `tries`, and gives their statements."""
        # The first break of a statement is usually caught, so a second is not started beside it.
        turns = breaks_in_turns(pending.items())[:_AT_ONCE]
        batch = [(s, fault) for s, fault in turns if tries[s] or fault is pending[s][0]]
        results = yield [self._broken(statement, fault, is_of_new_code=True) for statement, fault in batch]
        for (statement, fault), result in zip(batch, results, strict=True):
            pending[statement].remove(fault)
            tries[statement].append(Try(fault, result))
            self._noticed |= tries[statement][-1].sharp_catchers
        return list(dict(batch))

    def _worth_trying(
        self, statement: Statement, faults: list[Break], tries: Sequence[Try], has_proof: bool
    ) -> list[Break]:
        if self._has_had_enough(statement, [each.result.status for each in telling(tries)], has_proof):
            return []
        has_overlooked = any(each.is_overlooked for each in tries)
        return [fault for fault in faults if not (has_overlooked and fault.harm == "blunt")]

    def _has_had_enough(self, statement: Statement, statuses: Sequence[ProbeStatus], has_proof: bool) -> bool:
        if "no-budget" in statuses or (has_proof and statuses.count("missed") >= _MOST_MISSES):
            return True
        if "caught" not in statuses:
            return False
        # A test that only failed for a name may still be waiting for a break to catch.
        is_awaited = self._waiting(self._reach.tests([statement]))
        return not is_awaited or (bool(self._noticed) and len(statuses) >= _MOST_MISSES)

    def _until_missed(self, statements: Sequence[Statement]) -> Inquiry:
        """Tries the breaks of an edit whose undoing went unnoticed, up to the first that is missed."""
        breaks = ((statement, breaks_of_refactor(statement)) for statement in statements)
        turns = breaks_in_turns(breaks) if self._reach.tests(statements) else []
        caught: set[Statement] = set()
        while turns:
            # The first break is the likeliest to be missed, which would make a second one needless.
            size = _AT_ONCE if caught else 1
            batch, turns = turns[:size], turns[size:]
            results = yield [self._broken(statement, fault) for statement, fault in batch]
            for (statement, _), result in zip(batch, results, strict=True):
                if result.status == "missed" and statement not in caught:
                    yield from self._never_run(statement, statements)
                if result.status in ("missed", "no-budget", "unclear"):
                    return
                if result.status == "caught":
                    caught.add(statement)

    def _never_run(
        self, statement: Statement, around: Sequence[Statement]
    ) -> Generator[list[Probe], list[ProbeResult], Sequence[Statement]]:
        """Without coverage, a trap tells a statement that no test runs from one that no test checks."""
        if self._reach.hits(statement) is not None or not statement.trap or statement in self._trapped:
            return []
        self._trapped.add(statement)
        (result,) = yield [
            Probe(trap_of(statement), ((statement.file, statement.trap),), self._reach.possible)
        ]
        return behind_trap(statement, around) if result.status == "missed" else []

    def _broken(self, statement: Statement, fault: Break, is_of_new_code: bool = False) -> Probe:
        tests = self._reach.tests([statement])
        patches = ((statement.file, (Patch(fault.start, fault.end, fault.replacement),)),)
        waiting = self._waiting(tests) if is_of_new_code else frozenset()
        return Probe(break_of(statement, fault), patches, tests, waiting, is_of_new_code)

    def _waiting(self, tests: frozenset[TestId]) -> frozenset[TestId]:
        return (self._by_name - self._noticed) & tests


def _proven(tries: _Tries) -> list[Statement]:
    return [s for s, own in tries.items() if any(each.result.status == "caught" for each in telling(own))]


def _may_never_run(tries: Sequence[Try]) -> bool:
    statuses = {each.result.status for each in tries}
    return "missed" in statuses and statuses.isdisjoint(("caught", "no-budget"))
