"""Turns what unittest says of each test into one result."""

from __future__ import annotations

import time
import unittest
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from traceback import walk_tb
from typing import Any

from .describe import failure
from .events import emit
from .unittest_loader import definition_of
from .watching import ANY_TEST, LISTENERS, owner, switch

_AROUND_THE_TEST = {"_callSetUp", "_callTearDown", "_callCleanup", "_pre_setup", "_post_teardown"}
_RANKS = ("", "skip", "pass", "error")


class Results:
    """Turns the outcomes that unittest reports into one result for each test."""

    def __init__(self, due: list[Any], identify: Callable[[Any], tuple[str, str]]) -> None:
        self._due = {id(test): test for test in due}
        self._identify = identify
        self._verdict: dict[str, Any] = {}
        self._fixtures_seen: set[str] = set()
        self._clock = time.perf_counter  # kept here, where clock-freezing libraries do not look
        self._started: float | None = None
        self._last_file = ""
        self._is_enclosed = False
        self.has_results = False
        self.has_failure = False
        self._between_tests()

    @property
    def is_complete(self) -> bool:
        return not self._due

    def attach(self, *args: Any, **options: Any) -> unittest.TextTestResult:
        result = unittest.TextTestResult(*args, **options)
        self.listen_to(result)
        return result

    def listen_to(self, result: Any) -> None:
        """Makes a result object of any class tell us what it is told."""
        if not isinstance(result, _Listener):
            own = () if type(result) is unittest.TestResult else (type(result),)
            result.__class__ = type(type(result).__name__, (_Listener, *own), {})
        result.heard_by = self

    @contextmanager
    def around(self, test: Any) -> Iterator[None]:
        """Takes all that happens inside as the test's, whenever unittest says that it starts and stops."""
        self.start(test)
        self._is_enclosed = True
        try:
            yield
        finally:
            self._is_enclosed = False
        self.stop(test)

    def start(self, test: Any) -> None:
        if self._is_enclosed:
            return
        file, name = self._identify(test)
        emit("start", file=file, name=name)
        self._last_file = file
        switch(owner(file, name))
        self._started = self._clock()

    def add(self, test: Any, outcome: str, **fields: Any) -> None:
        """Records an outcome of the running test or of a fixture.

        The first failure stands, and a subtest that passed outranks one that was skipped.
        """
        if type(test).__name__ == "_ErrorHolder":
            self._add_for_fixture(test.id(), "skip" if outcome == "skip" else "error", fields)
        elif _rank(outcome) > _rank(self._verdict.get("outcome", "")):
            self._verdict = {"outcome": outcome, **fields}

    def add_error(self, test: Any, error: BaseException) -> None:
        around = any(frame.f_code.co_name in _AROUND_THE_TEST for frame, _ in walk_tb(error.__traceback__))
        self.add(test, "error" if around else "fail", **failure(error))

    def stop(self, test: Any) -> None:
        if self._is_enclosed:
            return
        if self._verdict:
            seconds = 0.0 if self._started is None else self._clock() - self._started
            self._write(test, {**self._verdict, "seconds": seconds})
        self._verdict, self._started = {}, None
        self._between_tests()

    def _between_tests(self) -> None:
        """Here run the fixtures of classes and modules: the last test's, and the next one's."""
        if LISTENERS:
            upcoming = next(iter(self._due.values()), None)
            files = {self._last_file, "" if upcoming is None else self._identify(upcoming)[0]} - {""}
            switch(*[owner(file) for file in files] or [ANY_TEST])

    def _add_for_fixture(self, description: str, outcome: str, fields: dict[str, Any]) -> None:
        """unittest reports `setUpClass (module.Class)` once, and then passes over its tests in silence."""
        if description in self._fixtures_seen:
            return
        self._fixtures_seen.add(description)
        tests = [test for test in self._due.values() if description in _set_ups(type(test))]
        for test in tests:
            self._write(test, {"outcome": outcome, **fields})
        self._between_tests()
        if not tests and outcome == "error":
            emit("problem", message=f"{description}: {fields['message']}")

    def _write(self, test: Any, verdict: dict[str, Any]) -> None:
        self._due.pop(id(test), None)
        self.has_results = True
        self.has_failure |= verdict["outcome"] in ("fail", "error")
        file, name = self._identify(test)
        emit("result", file=file, name=name, defined=definition_of(test), **verdict)


def _rank(outcome: str) -> int:
    return _RANKS.index("error" if outcome == "fail" else outcome)


def _set_ups(kind: type) -> tuple[str, str]:
    return f"setUpClass ({kind.__module__}.{kind.__qualname__})", f"setUpModule ({kind.__module__})"


def results_behind(result: object) -> Results | None:
    return result.heard_by if isinstance(result, _Listener) else None


class _Listener(unittest.TestResult):
    heard_by: Results

    def startTest(self, test: Any) -> None:
        self.heard_by.start(test)
        super().startTest(test)

    def stopTest(self, test: Any) -> None:
        super().stopTest(test)
        self.heard_by.stop(test)

    def addSuccess(self, test: Any) -> None:
        self.heard_by.add(test, "pass")
        super().addSuccess(test)

    def addFailure(self, test: Any, err: Any) -> None:
        self.heard_by.add_error(test, err[1].with_traceback(err[2]))
        super().addFailure(test, err)

    def addError(self, test: Any, err: Any) -> None:
        self.heard_by.add_error(test, err[1].with_traceback(err[2]))
        super().addError(test, err)

    def addSubTest(self, test: Any, subtest: Any, err: Any) -> None:
        if err:
            self.heard_by.add_error(test, err[1].with_traceback(err[2]))
        elif not getattr(getattr(test, "_outcome", None), "expecting_failure", False):
            self.heard_by.add(test, "pass")
        super().addSubTest(test, subtest, err)

    def addSkip(self, test: Any, reason: str) -> None:
        self.heard_by.add(test, "skip", message=str(reason))
        super().addSkip(test, reason)

    def addExpectedFailure(self, test: Any, err: Any) -> None:
        self.heard_by.add(test, "skip", message="expected to fail")
        super().addExpectedFailure(test, err)

    def addUnexpectedSuccess(self, test: Any) -> None:
        self.heard_by.add(test, "fail", message="Unexpected success: it is marked as expected to fail")
        super().addUnexpectedSuccess(test)
