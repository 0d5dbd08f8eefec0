"""Finds and runs unittest's tests, as `python -m unittest` does."""

from __future__ import annotations

import os
import sys
import unittest
from typing import Any

from .canary import false_equality
from .describe import failure
from .events import emit
from .imports import note_imports
from .request import REQUEST, leave_sys_path
from .tracing import report_footprints
from .unittest_loader import Loader, each_test
from .unittest_results import Results
from .watching import ANY_TEST, switch


class _ArgumentReader(unittest.TestProgram):
    """Loads what the project's arguments name. Options such as `--failfast` go no further."""

    test: unittest.TestSuite

    def runTests(self) -> None:
        return None


def main() -> int:
    leave_sys_path()
    sys.argv[:] = ["python -m unittest", *REQUEST.args]
    if os.path.isdir("src") and not os.path.exists(os.path.join("src", "__init__.py")):
        sys.path.insert(1, os.path.abspath("src"))
    loader = Loader()
    try:
        suite = loader.narrow(_load(loader))
    except Exception as error:
        emit("problem", **failure(error))
        raise
    note_imports()
    if REQUEST.fail_fast and is_plain(suite):
        suite = unittest.TestSuite(REQUEST.in_order(list(each_test(suite)), loader.identify, sharers))
    due = list(each_test(suite))
    results = Results(due, loader.identify)
    runner = unittest.TextTestRunner(
        resultclass=results.attach,
        failfast=REQUEST.fail_fast,
        warnings=None if sys.warnoptions else "default",
    )
    successful = runner.run(suite).wasSuccessful()
    switch(ANY_TEST)
    report_footprints()
    if REQUEST.canary and (due or loader.has_spared):
        run_canary()
    if results.is_complete or (REQUEST.fail_fast and not successful):
        emit("end")
    return 0 if successful and not loader.has_failed else 1


def is_plain(suite: Any) -> bool:
    """A project's own kind of suite may do more than hold its tests."""
    if isinstance(suite, unittest.BaseTestSuite):
        return type(suite) is unittest.TestSuite and all(map(is_plain, suite))
    return True


def sharers(test: Any) -> tuple[object, object]:
    return sys.modules.get(type(test).__module__), type(test)


def _load(loader: Loader) -> unittest.TestSuite:
    if "folders" not in REQUEST.options:
        return unittest.TestSuite([_ArgumentReader(module=None, testLoader=loader).test])
    suite = unittest.TestSuite()
    for folder in map(os.path.abspath, REQUEST.options["folders"].splitlines()):
        if REQUEST.wants_folder(folder):
            suite.addTest(loader.discover(folder, REQUEST.options["pattern"], folder))
    return suite


def run_canary(kind: type[unittest.TestCase] = unittest.TestCase) -> None:
    """Runs a false check with the `assertEqual` of this kind of test case."""
    name = f"test_{REQUEST.canary}"
    case: Any = type("Check", (unittest.TestCase,), {name: lambda self: false_equality(kind)})
    result = unittest.TestResult()
    unittest.TestSuite([case(name)]).run(result)
    if result.testsRun and not (result.skipped or result.expectedFailures or result.errors):
        emit("canary", outcome="fail" if result.failures else "pass")
