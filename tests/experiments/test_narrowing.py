"""A suite that will not finish within the time limit gives way to the tests nearest the change."""

import pytest

from provediff.execution import executor
from provediff.execution.sides import Sides
from provediff.experiments.narrowing import narrowed
from provediff.model.run import TestId, TestResult
from provediff.render.summary import facts
from tests.library import SOURCE, Library, findings, proofs
from tests.pipeline.quick.planned import plan

ENDLESS = """\
import os, time, unittest

class SlowTest(unittest.TestCase):
    def test_slow(self):
        open(os.environ["STARTED"], "w").close()
        time.sleep(600)
"""
LOANS = """\
import unittest
from lending.fines import loan_days

class LoanTest(unittest.TestCase):
    def test_first(self):
        self.assertEqual(loan_days(0), 14)
"""


@pytest.fixture
def started(tmp_path, monkeypatch):
    """The limit is near from the moment that the endless test has started."""
    monkeypatch.setenv("STARTED", str(started := tmp_path / "started"))
    monkeypatch.setattr(Sides, "is_late", lambda _: started.exists())
    return started


@pytest.fixture
def library(tmp_path, started):
    return Library(tmp_path, {"tests/test_slow.py": ENDLESS, "tests/test_a_loan.py": LOANS})


def test_the_proof_is_found_but_is_no_pass(library):
    receipt = library.fix().prove().verify(probes=2)

    assert findings(receipt) == {"out-of-time": "warn"}
    assert "the whole suite" in receipt.findings[0].title
    assert proofs(receipt) == {"third_day": "proves-change:behaviour"}
    assert (receipt.tests.passed, receipt.tests.scope) == (3, "changed")


def test_a_failure_that_the_stopped_suite_saw_is_confirmed(library):
    library.fix().prove().edit(SOURCE, "14 + renewals * 7", "14 + renewals * 7 if renewals else 0")

    assert findings(library.verify()) == {"test-regressed": "fail", "out-of-time": "warn"}


def test_a_suite_that_was_cut_off_is_not_waited_for_again_until_it_has_finished(
    tmp_path, started, monkeypatch
):
    long = "import os, time, unittest\n\nclass T(unittest.TestCase):\n"
    long += "".join(f"    def test_{number}(self):\n        step({number})\n" for number in range(100, 600))
    long += "\ndef step(number):\n    if not os.path.exists(os.environ['STARTED'] + '.fast'):\n"
    long += "        time.sleep(0.05)\n        number == 130 and open(os.environ['STARTED'], 'w').close()\n"
    library = Library(tmp_path, {"tests/test_slow.py": long})
    monkeypatch.setattr(executor, "_ABOUT_AS_MUCH", 1e-6)  # of any limit, but not of none
    assert findings(library.fix().prove().verify(time_limit=600)) == {"out-of-time": "warn"}
    started.unlink()

    again = library.verify(time_limit=600)

    assert (findings(again), proofs(again)) == (
        {"out-of-time": "warn"},
        {"third_day": "proves-change:behaviour"},
    )
    assert not started.exists()

    started.with_suffix(".fast").touch()
    assert library.verify().verdict == "pass"
    assert (
        library.add_test("fourth_day", "self.assertEqual(fine(4), 80)").verify(time_limit=600).verdict
        == "pass"
    )


def test_the_tests_that_ended_before_the_limit_are_counted(library, started, monkeypatch):
    def end_the_time(sides):
        if started.exists():
            sides.deadline = 0
        return False

    monkeypatch.setattr(Sides, "is_late", end_the_time)
    receipt = library.fix().prove().verify()

    assert findings(receipt) == {"out-of-time": "warn"}
    assert facts(receipt)[0] == "4 passed (not all tests)"


def test_files_that_failed_slowly_do_not_run_beside_the_nearest():
    files = {
        f"tests/test_{name}.py": "def test_it():\n    assert 1\n" for name in ("api", "brief", "fine", "new")
    }
    (assignment,) = plan(files, {"tests/test_new.py": "def test_it():\n    assert 2\n"}).assignments
    seen = [
        TestResult(TestId(f"tests/test_{name}.py", "test_it"), outcome, seconds=seconds)
        for name, outcome, seconds in [("api", "fail", 40), ("brief", "error", 1), ("fine", "pass", 1)]
    ]

    assert narrowed(assignment, seen).due.files == ("tests/test_brief.py", "tests/test_new.py")
