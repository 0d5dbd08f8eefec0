"""Decides from the probes whether a test holds each changed statement in place."""

from collections.abc import Iterable, Sequence, Set
from typing import Literal

from msgspec import Struct

from provediff.evidence import probing
from provediff.evidence.tries import breaks_of_new_code, breaks_of_refactor, parts_of, telling, tries_of
from provediff.model.edits import Break, Edit, Statement
from provediff.model.evidence import Obstacle, ProbeEvidence, ProjectEvidence
from provediff.model.probes import ProbeResult, ProbeStatus, break_of, trap_of, undo_of
from provediff.model.receipt import Status
from provediff.model.run import TestId
from provediff.model.turns import breaks_in_turns

# Why a statement's status is `unknown`.
Reason = (
    Obstacle
    | ProbeStatus
    | Literal[
        "no-test-ran", "nothing-to-break", "no-passing-test", "only-crude-breaks", "no-coverage", "pattern"
    ]
)
_MOST_TELLING_FIRST: tuple[ProbeStatus, ...] = (
    "caught",
    "no-budget",
    "missed",
    "unclear",
    "timed-out",
    "unbuilt",
)
_NOT_RUN = ProbeResult("no-budget")


class StatementStatus(Struct, frozen=True):
    """Whether a test holds one changed statement in place."""

    statement: Statement
    status: Status
    test: TestId | None = None  # that holds it
    fault: Break | None = None  # that was caught, if not the undoing; for `executed`, that was missed
    reason: Reason | None = None
    parts: tuple[int, int] | None = (
        None  # caught and missed, if its condition is caught whole but not in part
    )

    @property
    def probe(self) -> str:
        """Describes what was caught or missed."""
        return self.fault.description if self.fault else "the edit undone" if self.test else ""

    @property
    def line(self) -> int:
        """The line of the break that was missed, or else the statement's first."""
        return self.fault.line if self.fault and self.status == "executed" else self.statement.line


def statuses_in(projects: Iterable[ProjectEvidence]) -> list[StatementStatus]:
    """Gives each project's word on the statements that it probed. Several may speak of one statement."""
    found: list[StatementStatus] = []
    for project in projects:
        found += _Statuses(project.probes).decide(proven_among(found))
    return found


def proven_among(statuses: Iterable[StatementStatus]) -> set[Statement]:
    """Gives the statements that need no further probe."""
    return {each.statement for each in statuses if each.status == "proven"}


class _Statuses:
    """The first word on a statement stands."""

    def __init__(self, probes: ProbeEvidence) -> None:
        self._probes = probes
        self._reach = probes.reach
        self._found: dict[Statement, StatementStatus] = {}

    def decide(self, proven: Set[Statement]) -> Iterable[StatementStatus]:
        if obstacle := self._probes.obstacle:
            self._unknown((s for edit in self._probes.edits for s in edit.statements), obstacle)
            return self._found.values()
        edits = probing.open_edits(self._probes.edits, proven)
        for index, edit in edits.items():
            if probing.old_statements(edit):
                self._old_code(index, edit)
        for statements in probing.new_functions(edits):
            self._new_code(statements)
        return self._found.values()

    def _old_code(self, index: int, edit: Edit) -> None:
        statements, undone = probing.old_statements(edit), self._probes.results.get(undo_of(index))
        undone = undone or (
            _NOT_RUN if probing.tests_of_undoing(self._probes, edit) else ProbeResult("missed")
        )
        reached = [statement for statement in statements if not self._reach.is_unreached(statement)]
        if undone.status == "caught":
            # Where coverage missed all of an edit that a test holds, coverage is what is wrong.
            self._mark(reached or statements, "proven", undone.test)
        elif undone.status == "missed":
            self._unnoticed_edit(reached, edit.only_adds)
        elif probing.is_as_good_as_new(undone, self._probes):
            self._new_code(reached)
        else:
            self._unknown(reached, undone.status)
        self._mark(statements, "unexecuted")

    def _new_code(self, statements: Sequence[Statement]) -> None:
        """Each of a function's statements is proven by the first break of it that a test catches."""
        self._mark(self._reach.unexecuted(statements), "unexecuted")
        for statement in statements:
            self._mark_if_trap_was_missed(statement, statements)
        for statement in statements:
            self._mark_if_a_part_was_missed(statement)
            if tries := tries_of(self._probes, statement, breaks_of_new_code(statement)):
                best = min(telling(tries) or tries, key=lambda t: _MOST_TELLING_FIRST.index(t.result.status))
                self._mark_by(statement, *best)
        marked = (self._found[statement] for statement in statements if statement in self._found)
        if proven := next((each for each in marked if each.status == "proven"), None):
            unbreakable = (s for s in statements if not s.breaks and not s.is_quiet and self._reach.hits(s))
            self._mark(unbreakable, "proven", proven.test, proven.fault)
        self._unknown(statements, "nothing-to-break")

    def _unnoticed_edit(self, statements: Sequence[Statement], only_adds: bool) -> None:
        """Undoing it went unnoticed. It is a refactor under test only if every break is caught."""
        if not self._reach.tests(statements):
            self._unknown(filter(self._reach.hits, statements), "no-passing-test")
            self._mark(statements, "unexecuted")
            return
        caught: list[tuple[Statement, Break, ProbeResult]] = []
        reason: Reason = "nothing-to-break"
        for statement, fault in breaks_in_turns((s, breaks_of_refactor(s)) for s in statements):
            result = self._result(statement, fault) or _NOT_RUN
            if result.status == "caught":
                caught.append((statement, fault, result))
            elif result.status == "missed":
                self._mark_if_trap_was_missed(statement, statements)
                self._mark_by(statement, fault, result)
                self._mark([*(each[0] for each in caught), *filter(self._reach.hits, statements)], "executed")
                self._unknown(statements, "no-coverage")
                return
            elif result.status in ("no-budget", "unclear"):
                self._unknown(statements, result.status)
                return
            else:
                reason = result.status
        # Added code that can go unnoticed may be a feature with no test. Any code can be made to crash.
        if only_adds and caught and all(fault.is_crude for _, fault, _ in caught):
            caught, reason = [], "only-crude-breaks"
        # Breaking all of a pattern says nothing of the texts that its edit lets in or keeps out.
        if any(each.has_new_pattern for each in statements):
            caught, reason = [], "pattern"
        for statement, fault, result in caught:
            self._mark([statement], "guarded", result.test, fault)
        for _, fault, result in caught[:1]:
            self._mark(statements, "guarded", result.test, fault)
        self._unknown(statements, reason)

    def _result(self, statement: Statement, fault: Break) -> ProbeResult | None:
        return self._probes.results.get(break_of(statement, fault))

    def _mark_by(self, statement: Statement, fault: Break, result: ProbeResult) -> None:
        if result.status == "caught":
            self._mark([statement], "proven", result.test, fault)
        elif result.status == "missed":
            self._mark([statement], "executed", fault=fault)
        else:
            self._unknown([statement], result.status)

    def _mark_if_a_part_was_missed(self, statement: Statement) -> None:
        tries = tries_of(self._probes, statement, parts_of(statement))
        if missed := [fault for fault, result in tries if result.status == "missed"]:
            parts = (max(len(tries) - len(missed), 1), len(missed))
            status = StatementStatus(statement, "executed", fault=missed[0], parts=parts)
            self._found.setdefault(statement, status)

    def _mark_if_trap_was_missed(self, statement: Statement, around: Sequence[Statement]) -> None:
        if self._probes.results.get(trap_of(statement), _NOT_RUN).status == "missed":
            self._mark(probing.behind_trap(statement, around), "unexecuted")

    def _unknown(self, statements: Iterable[Statement], reason: Reason) -> None:
        for statement in statements:
            self._found.setdefault(statement, StatementStatus(statement, "unknown", reason=reason))

    def _mark(
        self,
        statements: Iterable[Statement],
        status: Status,
        test: TestId | None = None,
        fault: Break | None = None,
    ) -> None:
        for statement in statements:
            self._found.setdefault(statement, StatementStatus(statement, status, test, fault))
