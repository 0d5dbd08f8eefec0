"""Runs one probe, and believes its outcome only after a control and a rerun."""

import re
from collections.abc import Collection, Mapping, Sequence
from typing import Literal

from msgspec import Struct

from provediff.experiments.matrix import Matrix, Probing
from provediff.experiments.trial import HUNG, Trial
from provediff.model.edits import Break, Patch, apply
from provediff.model.evidence import Observation
from provediff.model.run import Selection, TestId
from provediff.model.tree import Tree

_FEW = 30  # with more tests than this, those that caught something before get a run of their own first
_MOST_DISTRUSTED = 3  # times that a probe is repeated without tests that fail by themselves
_DOES_NOT_COMPILE = re.compile(
    r"SyntaxError|IndentationError|error TS\d+|\bTS\d{4}\b|Transform failed|Parse error"
)
_ASSERTION = re.compile(r"(?i)assert|expect")


class Probe(Struct, frozen=True):
    kind: Literal["undo", "break", "trap"]
    files: dict[str, bytes | None]
    tests: frozenset[TestId]
    each_of: frozenset[TestId] = frozenset()  # those whose own outcome is wanted, even after one has failed


class Outcome(Struct, frozen=True):
    # "names": an undoing that tests only notice by a missing name. "no-budget": it never ran.
    status: Literal["caught", "missed", "names", "unbuilt", "timed-out", "unclear", "no-budget"]
    test: TestId | None = None  # that caught it
    passed: frozenset[TestId] = frozenset()  # of `each_of`
    noticed: frozenset[TestId] = frozenset()  # of `each_of`: failed on a wrong value, where nothing raised


def patched(tree: Tree, patches: Mapping[str, Sequence[Patch | Break] | None]) -> dict[str, bytes | None]:
    return {file: None if each is None else apply(tree.read(file), each) for file, each in patches.items()}


class Prober:
    def __init__(self, matrix: Matrix, likely: Sequence[TestId], steady: Collection[TestId]) -> None:
        """`likely` tests are tried first. `steady` ones have been seen to fail and pass twice alike."""
        self._matrix = matrix
        self.likely = dict.fromkeys(likely)
        self._steady = set(steady)
        self._passes_unprobed: dict[TestId, bool] = {}

    def run(self, probe: Probe) -> Outcome:
        first = [test for test in self.likely if test in probe.tests]
        first += sorted(probe.each_of - self.likely.keys())
        rest = sorted(probe.tests.difference(first))
        stages = [first, rest] if first and len(rest) > _FEW else [first + rest]
        outcome = self._stage(probe, stages[0])
        if stages[1:] and outcome.status in ("missed", "names"):
            later = self._stage(probe, stages[1])
            status = outcome.status if later.status == "missed" else later.status
            outcome = Outcome(status, later.test, outcome.passed, outcome.noticed)
        return outcome

    def _stage(self, probe: Probe, tests: list[TestId]) -> Outcome:
        fail_fast = len(probe.each_of.intersection(tests)) == 0 or len(tests) == 1
        warm, by_name, distrusted = True, False, 0
        while tests and distrusted <= _MOST_DISTRUSTED:
            trial = self._attempt(probe, tests, fail_fast, warm)
            seen = {test: trial.observe(test) for test in tests}
            if probe.kind == "undo" and trial.run and trial.run.warm and trial.run.exit_code is None:
                warm = False  # a hang counts here, so it has to be the code's own
                continue
            if status := self._apart(probe, trial, seen.values()):
                return Outcome(status)
            failed = [test for test in tests if seen[test].failed]
            names = [test for test in failed if probe.kind == "undo" and seen[test].cause == "name"]
            telling = [test for test in failed if test not in names]
            wanted = probe.each_of.intersection(tests)
            passed = frozenset(test for test in wanted if seen[test].outcome == "pass")
            if probe.kind == "trap" and probe.each_of and trial.finished:
                return Outcome("missed" if passed else "caught", passed=passed)
            if trusted := self._trusted(
                probe, telling[:1] + [test for test in telling[1:] if test in wanted]
            ):
                noticed = frozenset(
                    t for t in wanted.intersection(trusted) if _is_wrong_value(seen[t], trial)
                )
                return Outcome("caught", trusted[0], passed, noticed)
            if failed:
                by_name, distrusted = by_name or bool(names), distrusted + bool(telling)
                fail_fast = fail_fast and not names
                tests = [test for test in tests if test not in {*names, *telling[:1]}]
            elif trial.run and trial.run.warm:
                warm = False  # state left in a warm process could hide a failure
            elif all(each.outcome == "pass" for each in seen.values()) and not distrusted:
                return Outcome("names" if by_name else "missed", passed=passed)
            else:
                break
        return Outcome("names" if by_name and not tests and not distrusted else "unclear")

    def _attempt(
        self, probe: Probe | None, tests: Sequence[TestId], fail_fast: bool, warm: bool = True
    ) -> Trial:
        selection = Selection(tuple(dict.fromkeys(test.file for test in tests)), tuple(tests))
        probing = Probing(probe.files if probe else {}, bool(probe and probe.kind == "undo"), fail_fast, warm)
        return self._matrix.trial("head", "head", selection, probing)

    def _apart(
        self, probe: Probe, trial: Trial, seen: Collection[Observation]
    ) -> Literal["unbuilt", "timed-out"] | None:
        """An outcome that says nothing about the tests."""
        run = trial.run
        if run and run.exit_code is None:
            has_failure = any(each.failed and each.message != HUNG for each in seen)
            hangs_undone = probe.kind == "undo" and any(each.message == HUNG for each in seen)
            return None if has_failure or hangs_undone else "timed-out"
        if not run or not run.built:
            return "unbuilt"
        errors = () if trial.results else run.report.load_errors
        is_compiled = self._matrix.benches.is_compiled
        return "unbuilt" if any(is_compiled or _DOES_NOT_COMPILE.search(e.message) for e in errors) else None

    def _trusted(self, probe: Probe, failed: list[TestId]) -> list[TestId]:
        """Those that fail again under the probe, and pass without it."""
        if new := [test for test in failed if test not in self._steady]:
            again = self._attempt(probe, new, False)
            self._steady.update(test for test in new if again.observe(test).failed)
        failed = [test for test in failed if test in self._steady]
        if new := [test for test in failed if test not in self._passes_unprobed]:
            control = self._attempt(None, new, False)
            self._passes_unprobed.update((test, control.observe(test).outcome == "pass") for test in new)
        return [test for test in failed if self._passes_unprobed[test]]


def _is_wrong_value(seen: Observation, trial: Trial) -> bool:
    if not seen.loaded:
        return False
    raised_in_source = bool(seen.frames) and trial.tests.role(seen.frames[-1].file) == "source"
    # A file may hold both source and tests, so there the message has to tell.
    return not raised_in_source or bool(_ASSERTION.search(seen.message.partition("\n")[0]))
