"""Writes the steps of the tests to the mailbox."""

from __future__ import annotations

import atexit
import json
import os
import sys
import traceback
import unittest
from collections import Counter
from collections.abc import Iterator
from typing import Any

from . import marks
from .ownership import is_own_module
from .terms import Term

_MOST_STEPS = 12_000
_MOST_ALIKE = 150  # of one callee that pass the same marks


class Recording:
    """Numbers steps, and keeps back those that have nothing to do with the project until one is needed."""

    def __init__(self, mailbox: str) -> None:
        self.example = 0  # counts the examples from documentation, while one of them runs
        self._mailbox = mailbox
        self._count = 0
        self._held: dict[str, dict[str, Any]] = {}
        self._alike: Counter[object] = Counter()
        self._tests: dict[object, int] = {}
        self._case: unittest.TestCase | None = None
        self._reported: set[int] = set()
        self._follow_test_cases()
        atexit.register(self.report_marks)

    @property
    def is_full(self) -> bool:
        """Whether nothing more is recorded."""
        return self._count >= _MOST_STEPS

    @property
    def running_test(self) -> object:
        """What tells the running test from others, or None outside any."""
        return self._case or os.environ.get("PYTEST_CURRENT_TEST", "").rpartition(" ")[0] or None

    def add(self, step: Term, name: str, fields: dict[str, Any]) -> int | None:
        """Records a step with the marks that it passed, and gives its number."""
        passed = frozenset(marks.passed)
        self._alike[name, passed] += 1
        if self._alike[name, passed] > _MOST_ALIKE * (4 if passed else 1):
            return None
        self._count += 1
        line = {"id": self._count, "term": step, "marks": sorted(passed), **self._test()}
        self._held[str(self._count)] = {**line, **fields}
        if passed or fields["is_stored"] or any(map(self._is_of_the_project, _walk(step))):
            self._release(str(self._count))
        return self._count

    def report_marks(self) -> None:
        """Reports the marks that were passed between steps, and starts afresh."""
        if not marks.passed <= self._reported:
            self._reported |= marks.passed
            self._write({"marks": sorted(marks.passed)})
        marks.passed.clear()

    def _is_of_the_project(self, part: Term) -> bool:
        kind, text, _ = part
        return (
            text not in self._held
            if kind == "result"
            else kind == "name" and is_own_module(text.split(":")[0])
        )

    def _release(self, number: str) -> None:
        if line := self._held.pop(number, None):
            for kind, text, _ in _walk(line["term"]):
                if kind == "result":
                    self._release(text)
            self._write(line)

    def _write(self, line: dict[str, Any]) -> None:
        # Not through `open`, which a test may have replaced.
        descriptor = os.open(
            f"{self._mailbox}/recorded-{os.getpid()}.jsonl", os.O_WRONLY | os.O_APPEND | os.O_CREAT
        )
        os.write(descriptor, json.dumps(line).encode() + b"\n")
        os.close(descriptor)

    def _test(self) -> dict[str, int]:
        """Numbers the test that is running, and the set-up that it shares with the others of its class."""
        current = self.running_test
        if self._case:
            return {"test": self._number(self._case.id()), "shared": self._number(type(self._case))}
        # What runs while modules load belongs to no test, and so to no other step.
        loose = (current, self.example) if current or self.example else -self._count
        return {"test": self._number(_class_being_set_up() or loose)}

    def _number(self, key: object) -> int:
        return self._tests.setdefault(key, len(self._tests) + 1)

    def _follow_test_cases(self) -> None:
        run = unittest.TestCase.run

        def followed(case: unittest.TestCase, result: Any = None) -> Any:
            self._case = case
            try:
                return run(case, result)
            finally:
                self._case = None

        unittest.TestCase.run = followed  # type: ignore[method-assign, assignment]


def _class_being_set_up() -> object:
    frames = (frame for frame, _ in traceback.walk_stack(sys._getframe()))
    return next((each.f_locals.get("cls") for each in frames if each.f_code.co_name == "setUpClass"), None)


def _walk(step: Term) -> Iterator[Term]:
    yield step
    for part in step[2]:
        yield from _walk(part)
