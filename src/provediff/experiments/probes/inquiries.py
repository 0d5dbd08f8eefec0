"""Which probe to try next on each edit, and what the outcomes say of its statements."""

from collections import Counter, defaultdict
from collections.abc import Generator, Iterable, Sequence
from itertools import zip_longest

from provediff.experiments.probes.prober import Outcome, Probe, patched
from provediff.experiments.probes.reach import Reach
from provediff.experiments.probes.rounds import Inquiry
from provediff.model.edits import Break, Edit, Statement
from provediff.model.evidence import NO_BUDGET, Region
from provediff.model.receipt import Status
from provediff.model.run import TestId
from provediff.model.tree import Tree

_AT_ONCE = 2  # a constant, and not the number of cores, so that every machine spends the budget alike
_MOST_MISSES = 3  # on one new statement, once another in its function is proven
_REASONS = {
    "no-budget": NO_BUDGET,
    "unbuilt": "its probes do not build",
    "timed-out": "its probes timed out",
    "unclear": "its tests gave no steady answer",
}
_NOTHING_TO_BREAK = "nothing to break"


class Inquiries:
    """They take turns, so what they find needs no lock."""

    def __init__(
        self, tree: Tree, reach: Reach, proofs: frozenset[TestId], by_name: frozenset[TestId]
    ) -> None:
        self._tree = tree
        self._reach = reach
        self.proofs = proofs  # failed on base by behaviour
        self._by_name = by_name  # failed on base only for a missing name
        self._trapped: set[Statement] = set()
        self.regions: dict[Statement, Region] = {}
        self.tried: set[TestId] = set()  # of `by_name`: passed under a break of new code
        self.noticed: set[TestId] = set()  # of `by_name`: caught one
        self._new_breaks: Counter[str] = Counter()  # by outcome

    @property
    def is_undecided(self) -> bool:
        """The budget ran out while the tests had caught as many breaks of new code as they had missed."""
        tally = self._new_breaks
        return bool(tally["no-budget"]) and tally["caught"] >= tally["missed"]

    def old_code(self, edit: Edit, known: Outcome | None) -> Inquiry:
        """`known` is the outcome of undoing it, where base has already shown that."""
        statements = [statement for statement in edit.statements if not statement.is_new]
        tests = frozenset(self._reach.tests(statements) | self.proofs)
        undone = known or Outcome("missed")
        if tests and not known:
            (undone,) = yield [Probe("undo", patched(self._tree, edit.undone), tests)]
        unreached = [statement for statement in statements if self._reach.is_unreached(statement)]
        # Where coverage missed all of an edit that a test holds, coverage is what is wrong.
        if undone.status == "caught" and len(unreached) == len(statements):
            unreached = []
        self._mark(unreached, "unexecuted")
        reached = [statement for statement in statements if statement not in unreached]
        if undone.status == "caught":
            self._mark(reached, "proven", undone.test, "the edit undone")
        elif undone.status == "missed":
            yield from self._guard(reached, edit.only_adds)
        elif undone.status == "names" or (undone.status == "unbuilt" and self._by_name):
            yield from self.new_code(reached)
        else:
            self._mark(reached, "unknown", reason=_REASONS[undone.status])

    def new_code(self, statements: Sequence[Statement]) -> Inquiry:
        """One function's statements. Each is proven by the first break of it that a test catches."""
        self._mark(filter(self._reach.is_unreached, statements), "unexecuted")
        if not self._reach.tests(statements):
            self._mark((s for s in statements if self._reach.hits(s) is None), "unexecuted")
        pending = {s: list(s.breaks) for s in statements if s.breaks and s not in self.regions}
        history: dict[Statement, list[tuple[Break, Outcome]]] = defaultdict(list)
        while pending:
            turns = _interleaved([[(s, each) for each in breaks] for s, breaks in pending.items()])
            # The first break of a statement is usually caught, so a second is not started beside it.
            batch = [(s, each) for s, each in turns[:_AT_ONCE] if history[s] or each is pending[s][0]]
            outcomes = yield [self._broken(statement, each, True) for statement, each in batch]
            for (statement, each), outcome in zip(batch, outcomes, strict=True):
                pending[statement].remove(each)
                history[statement].append((each, outcome))
                self._new_breaks[outcome.status] += 1
                self.tried |= outcome.passed
                self.noticed |= outcome.noticed
            has_proof = any(outcome.status == "caught" for tries in history.values() for _, outcome in tries)
            for statement in dict(batch):
                statuses = [outcome.status for _, outcome in history[statement]]
                if statuses.count("missed") and not {"caught", "no-budget"} & set(statuses):
                    unrun = yield from self._never_runs(statement, statements)
                    self._mark(unrun, "unexecuted")
                enough = has_proof and statuses.count("missed") >= _MOST_MISSES
                if enough or "no-budget" in statuses or self._is_settled(statement, statuses):
                    pending[statement].clear()
            pending = {s: breaks for s, breaks in pending.items() if breaks and s not in self.regions}
        for statement, tries in history.items():
            self._conclude(statement, tries)
        proven = next((r for s in statements if (r := self.regions.get(s)) and r.status == "proven"), None)
        for statement in statements:
            if proven and not statement.is_quiet and self._reach.hits(statement) and not statement.breaks:
                self._mark([statement], "proven", proven.test, proven.probe)
        self._mark(statements, "unknown", reason=_NOTHING_TO_BREAK)

    def _guard(self, statements: Sequence[Statement], only_adds: bool) -> Inquiry:
        """Undoing went unnoticed. It is a refactor under test only if every break is caught."""
        if not self._reach.tests(statements):
            self._mark(filter(self._reach.hits, statements), "unknown", reason="no passing test runs it")
            self._mark(statements, "unexecuted")
            return
        turns = _interleaved([[(s, each) for each in s.breaks] for s in statements])
        caught: dict[Statement, tuple[Break, Outcome]] = {}
        reason, has_wrong_value = _NOTHING_TO_BREAK, False
        while turns:
            # The first break is the likeliest to be missed, which would make a second one needless.
            size = _AT_ONCE if caught else 1
            batch, turns = turns[:size], turns[size:]
            outcomes = yield [self._broken(statement, each) for statement, each in batch]
            for (statement, each), outcome in zip(batch, outcomes, strict=True):
                if outcome.status == "missed":
                    if statement not in caught:
                        self._mark((yield from self._never_runs(statement, statements)), "unexecuted")
                    self._mark([statement], "executed", probe=each.description, line=each.line)
                    self._mark_unheld(statements, caught)
                    return
                if outcome.status == "caught":
                    caught.setdefault(statement, (each, outcome))
                    has_wrong_value |= not each.is_crude
                elif outcome.status in ("no-budget", "unclear"):
                    self._mark(statements, "unknown", reason=_REASONS[outcome.status])
                    return
                else:
                    reason = _REASONS[outcome.status]
        # Added code that can go unnoticed may be a feature with no test. Any code can be made to crash.
        if only_adds and caught and not has_wrong_value:
            caught, reason = {}, "no test needs this addition, and it has only crude breaks"
        for statement in statements if caught else ():
            each, outcome = caught.get(statement) or next(iter(caught.values()))
            self._mark([statement], "guarded", outcome.test, each.description)
        self._mark(statements, "unknown", reason=reason)

    def _mark_unheld(self, statements: Sequence[Statement], caught: Iterable[Statement]) -> None:
        """The rest of an edit in which a break was missed."""
        self._mark([*caught, *(s for s in statements if self._reach.hits(s))], "executed")
        self._mark(statements, "unknown", reason="no coverage tool, and another break in the edit was missed")

    def _never_runs(
        self, statement: Statement, around: Sequence[Statement]
    ) -> Generator[list[Probe], list[Outcome], list[Statement]]:
        """Without coverage, a trap tells a statement that no test runs from one that no test checks."""
        if self._reach.hits(statement) is not None or not statement.trap or statement in self._trapped:
            return []
        self._trapped.add(statement)
        (outcome,) = yield [
            Probe("trap", patched(self._tree, {statement.file: statement.trap}), self._reach.possible)
        ]
        if outcome.status != "missed":
            return []
        is_entry = statement.function and statement.function.is_new and statement is around[0]
        return list(around) if is_entry else [statement]

    def _is_settled(self, statement: Statement, statuses: Sequence[str]) -> bool:
        """Proven, and no test that only failed for a name is still waiting for a break to catch."""
        waiting = (self._by_name - self.noticed) & self._reach.tests([statement])
        return "caught" in statuses and (
            not waiting or (bool(self.noticed) and len(statuses) >= _MOST_MISSES)
        )

    def _conclude(self, statement: Statement, tries: Sequence[tuple[Break, Outcome]]) -> None:
        for status in ("caught", "no-budget", "missed", "unclear", "timed-out", "unbuilt"):
            for each, outcome in tries:
                if outcome.status != status:
                    continue
                if status == "caught":
                    self._mark([statement], "proven", outcome.test, each.description)
                elif status == "missed":
                    self._mark([statement], "executed", probe=each.description, line=each.line)
                else:
                    self._mark([statement], "unknown", reason=_REASONS[status])

    def _broken(self, statement: Statement, each: Break, is_new: bool = False) -> Probe:
        tests = frozenset(self._reach.tests([statement]))
        waiting = (self._by_name - self.noticed) & tests if is_new else frozenset()
        return Probe("break", patched(self._tree, {statement.file: (each,)}), tests, waiting)

    def _mark(
        self,
        statements: Iterable[Statement],
        status: Status,
        test: TestId | None = None,
        probe: str = "",
        line: int | None = None,
        reason: str = "",
    ) -> None:
        """The first word on a statement stands."""
        for statement in statements:
            self.regions.setdefault(statement, Region(statement, status, test, probe, line, reason))


def _interleaved(lists: list[list[tuple[Statement, Break]]]) -> list[tuple[Statement, Break]]:
    """Each statement's first break, then each one's second, and so on."""
    return [pair for row in zip_longest(*lists) for pair in row if pair]
