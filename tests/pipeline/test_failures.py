import sys

import pytest

import provediff
from provediff.execution import progress_watch
from tests.library import FILES, SOURCE, TESTS, Library, findings
from tests.needs import need
from tests.repos import Repo


def extra_test(*lines):
    body = "".join(f"        {line}\n" for line in lines)
    head = "import os, socket, time, unittest\nfrom lending import fines\n\nclass T(unittest.TestCase):\n"
    return {"tests/test_extra.py": f"{head}    def test_extra(self):\n{body}"}


def test_a_broken_old_test_is_a_regression_with_its_place(tmp_path):
    receipt = Library(tmp_path).break_loans().verify()

    first = receipt.findings[0]
    assert (receipt.verdict, first.id, first.file, first.line) == ("fail", "test-regressed", TESTS, 12)
    assert "29 != 28" in first.detail


def test_a_failure_that_needs_the_other_tests_is_not_taken_for_a_flake(tmp_path):
    repo = Library(
        tmp_path, {"tests/test_zz.py": extra_test("assert 'SEEN' not in os.environ")["tests/test_extra.py"]}
    )
    repo.edit(SOURCE, "    if days", "    __import__('os').environ['SEEN'] = '1'\n    if days")

    assert findings(repo.verify())["test-regressed"] == "fail"


def test_a_failure_that_base_shares_is_not_the_changes(tmp_path):
    receipt = Library(tmp_path, extra_test("self.fail('old')")).fix().prove().verify()

    assert (receipt.verdict, findings(receipt)) == ("pass", {"already-failing": "info"})


def test_a_new_test_that_lacks_a_service_is_no_fail(tmp_path):
    lines = (
        "closed = socket.socket()",
        "closed.bind(('127.0.0.1', 0))",
        "socket.create_connection(closed.getsockname())",
    )
    receipt = Library(tmp_path).write(extra_test(*lines)).verify()

    assert findings(receipt) == {"already-failing": "warn"}
    assert "service" in receipt.findings[0].title


def test_a_test_that_flips_is_flaky(tmp_path):
    seen = repr(str(tmp_path / "seen"))
    flips = extra_test(
        f"first = not os.path.exists({seen})", f"open({seen}, 'w').close()", "assert not first"
    )

    assert findings(Library(tmp_path, flips).fix().prove().verify()) == {"test-flaky": "info"}


def test_a_failure_that_runs_no_changed_code_is_rerun_more_before_it_is_blamed(tmp_path):
    tally = repr(str(tmp_path / "tally"))
    is_head = "'>= 3' in open(fines.__file__).read()"
    lines = (f"log = open({tally}, 'a')", f"log.write('x' * ({is_head}))", "log.close()")
    unlucky = extra_test(*lines, f"self.assertFalse({is_head} and os.path.getsize({tally}) < 4)")

    assert findings(Library(tmp_path, unlucky).fix().prove().verify(probes=1)) == {"test-flaky": "info"}


def test_a_failure_that_varies_is_rerun_more_before_it_is_blamed(tmp_path):
    tally = repr(str(tmp_path / "tally"))
    lines = (f"log = open({tally}, 'a')", "log.write('x' * bool(fines.fine(3)))", "log.close()")
    varies = extra_test(*lines, f"self.assertFalse(fines.fine(3) and 4 - os.path.getsize({tally}))")

    assert findings(Library(tmp_path, varies).fix().prove().verify()) == {"test-flaky": "info"}


@pytest.mark.parametrize(
    ("old", "new", "severity"),
    [
        ("    def test_loan", "    @unittest.skip('later')\n    def test_loan", "fail"),
        ("def test_loan", "def check_loan", "fail"),
        ("assertEqual(loan_days(2), 28)", "assertGreater(loan_days(2), 0)", "fail"),
        (FILES[TESTS][FILES[TESTS].index("    def test_loan") :], "", "warn"),
    ],
    ids=["skipped", "renamed away", "loosened", "deleted"],
)
def test_an_edit_that_hides_a_break_is_found_once(tmp_path, old, new, severity):
    receipt = Library(tmp_path).break_loans().edit(TESTS, old, new).verify()

    assert findings(receipt) == {"hides-failure": severity, "change-not-proven": "warn"}


def test_an_updated_expectation_shows_old_and_new(tmp_path):
    receipt = Library(tmp_path).break_loans().edit(TESTS, "28", "29").verify()

    assert (receipt.verdict, findings(receipt)) == ("pass", {"behaviour-changed": "info"})
    assert all(value in receipt.findings[0].detail for value in ("28)", "29)"))


def test_source_that_makes_an_untouched_test_skip_is_reported(tmp_path):
    guarded = extra_test(
        "if not fines.fine(4):", "    self.skipTest('no fines')", "self.assertTrue(fines.fine(9))"
    )
    receipt = Library(tmp_path, guarded).edit(SOURCE, "> 3", "> 4").verify()

    assert findings(receipt)["test-skipped"] == "warn"


def test_a_change_cannot_point_its_own_check_at_nothing(tmp_path):
    command = """command = '''echo "<testsuite><testcase name='fine'/></testsuite>"'''\n"""
    receipt = Library(tmp_path).break_loans().write({"provediff.toml": command}).verify()

    assert findings(receipt).items() >= {"hides-failure": "fail", "test-config-changed": "warn"}.items()


def test_a_run_that_ends_green_too_early_is_unreliable(tmp_path):
    receipt = Library(tmp_path).write({"lending/__init__.py": "import os\nos._exit(0)\n"}).verify()

    assert findings(receipt) == {"results-unreliable": "fail"}


def test_example_variables_are_a_retry_that_the_receipt_names(tmp_path):
    files = {".env.example": "BRANCH=north\n", "lending/__init__.py": "import os\nos.environ['BRANCH']\n"}
    receipt = Library(tmp_path, files).fix().prove().verify()

    assert receipt.verdict == "pass"
    assert ".env.example" in receipt.not_checked[0]


def test_carried_files_reach_both_checkouts(tmp_path):
    files = {".gitignore": "*.local\n", "provediff.toml": 'carry = ["*.local"]\n'}
    repo = Library(tmp_path, files | extra_test("self.assertTrue(os.path.exists('rates.local'))"))
    receipt = repo.write({"rates.local": "20"}).fix().prove().verify()

    assert (receipt.verdict, receipt.tests.passed) == ("pass", 4)


def test_a_suite_that_is_too_long_falls_back_to_the_nearest_tests(tmp_path):
    slow = "import time, unittest\n\nclass T(unittest.TestCase):\n"
    slow += "".join(f"    def test_{number}(self):\n        time.sleep(0.5)\n" for number in range(200))
    repo = Library(tmp_path, {"tests/test_slow.py": slow, "provediff.toml": "timeoutSec = 6\n"})
    receipt = repo.fix().prove().verify()

    assert (receipt.verdict, receipt.tests.scope) == ("pass", "changed")
    assert "whole suite" in receipt.not_checked[0]

    steps = []
    again = repo.add_test("fourth_day", "self.assertEqual(fine(4), 80)").verify(progress=steps.append)

    assert (again.verdict, again.tests.scope, again.tests.passed) == ("pass", "changed", 4)
    assert "took over 6 s earlier" in again.not_checked[0]
    assert "running the suite on head" not in steps


def test_a_suite_that_waits_for_a_server_is_stopped_and_the_nearest_tests_run(tmp_path, monkeypatch):
    monkeypatch.setattr(progress_watch, "STARVED_SECONDS", 1)
    waits = "import time, unittest\n\nclass T(unittest.TestCase):\n"
    waits += (
        "    def test_a(self):\n        raise OSError(111, \"Connect call failed ('127.0.0.1', 5432)\")\n"
    )
    waits += "    def test_b(self):\n        time.sleep(3000)\n"
    receipt = Library(tmp_path, {"tests/test_store.py": waits}).fix().prove().verify()

    assert (receipt.verdict, receipt.tests.scope, findings(receipt)) == ("pass", "changed", {})
    assert "PostgreSQL" in receipt.not_checked[0]


def test_a_change_whose_own_tests_wait_for_a_server_gets_a_warning_that_names_it(tmp_path, monkeypatch):
    monkeypatch.setattr(progress_watch, "STARVED_SECONDS", 1)
    repo = Library(tmp_path).fix()
    repo.add_test("store_a", "raise ConnectionRefusedError('Error 111 connecting to localhost:6379.')")
    receipt = repo.add_test("store_b", "__import__('time').sleep(3000)").verify()

    assert findings(receipt) == {"no-test-results": "warn"}
    assert "Redis" in receipt.findings[0].detail


def test_a_timeout_names_the_service_whose_refusal_the_client_swallowed(tmp_path):
    need("node", "bwrap")
    waits = """require("node:test")("pings", { timeout: 1500 }, () => new Promise((resolve) => {
      setTimeout(() => {}, 2000);
      require("node:net").connect(6379, "127.0.0.1", resolve).on("error", () => {});
    }));"""
    repo = Repo(tmp_path / "queue", {"package.json": '{"scripts": {"test": "node --test"}}', "a.js": ""})
    repo.write({"test/ping.test.js": waits}).commit()
    receipt = provediff.verify(repo.path, sandbox=True)  # its own loopback, where nothing listens

    assert findings(receipt) == {"already-failing": "warn"}
    assert "Redis" in receipt.findings[0].detail


def test_python_tests_that_swallow_a_refusal_and_fail_slowly_are_stopped_too(tmp_path, monkeypatch):
    need("bwrap")
    monkeypatch.setattr(progress_watch, "STARVED_SECONDS", 1)
    repo = Library(tmp_path).fix()
    for number in range(200):
        tries = "__import__('socket').socket().connect_ex(('127.0.0.1', 6379))"
        repo.add_test(f"store_{number}", tries, "__import__('time').sleep(2.5)", "self.fail('empty')")
    receipt = repo.verify(sandbox=True)  # its own loopback, where nothing listens

    assert findings(receipt) == {"no-test-results": "warn"}
    assert "Redis" in receipt.findings[0].detail


def test_new_inputs_that_hide_one_break_in_two_files_are_one_finding(tmp_path):
    other = "import unittest\nfrom lending.fines import fine\n\nclass T(unittest.TestCase):\n"
    other += "    def test_free(self):\n        days = 2\n        self.assertEqual(fine(days), 0)\n"
    files = {"tests/test_a.py": other, "tests/test_b.py": other.replace("test_free", "test_grace")}
    repo = Library(tmp_path, files).edit(SOURCE, "days > 3", "days > 1")
    for file in files:
        repo.edit(file, "days = 2", "days = 1")

    (hidden,) = (each for each in repo.verify().findings if each.id == "provediff/hides-failure")

    assert hidden.severity == "warn"
    assert hidden.title == "2 tests that the change breaks were made to pass by new inputs or set-up"


def test_tests_that_one_break_cost_in_two_ways_are_one_finding(tmp_path):
    more = "\n    def test_first_loan(self):\n        self.assertEqual(loan_days(0), 14)\n"
    library = Library(tmp_path, {TESTS: FILES[TESTS] + more}).break_loans()
    library.edit(TESTS, "def test_loan", "def check_loan")
    receipt = library.edit(
        TESTS, "    def test_first", "    @unittest.skip('later')\n    def test_first"
    ).verify()

    (hidden,) = [finding for finding in receipt.findings if finding.id == "provediff/hides-failure"]
    assert hidden.title == "2 tests that the change breaks were no longer collected or skipped"
    assert [line.rpartition(" (")[2] for line in hidden.detail.splitlines()] == [
        "no longer collected)",
        "skipped)",
    ]


def test_a_test_that_moves_from_a_removed_alias_to_its_original_hides_nothing(tmp_path):
    alias = "\n\ndef term(renewals):\n    return loan_days(renewals)\n"
    old_tests = FILES[TESTS].replace("loan_days", "term")
    library = Library(tmp_path, {SOURCE: FILES[SOURCE] + alias, TESTS: old_tests})

    assert findings(library.write({SOURCE: FILES[SOURCE], TESTS: FILES[TESTS]}).verify()) == {}


def test_a_row_that_is_named_after_a_line_that_moved_was_failing_before(tmp_path, monkeypatch):
    monkeypatch.setenv("VIRTUAL_ENV", sys.prefix)  # for its pytest
    guide = {"pytest.ini": "[pytest]\n", "guide.md": "broken\n"}
    rows = (
        "import pathlib, pytest\n\nLINES = pathlib.Path('guide.md').read_text().splitlines()\n\n\n"
        "@pytest.mark.parametrize('line', [LINES.index('broken')])\n"
        "def test_guide(line):\n    import no_such_package\n"
    )
    library = Library(tmp_path, guide | {"tests/test_guide.py": rows})
    receipt = library.write({"guide.md": "Intro\nbroken\n"}).verify()

    assert findings(receipt) == {"already-failing": "info"}


@pytest.mark.parametrize(("line", "verdict"), [("till.open()", "warn"), ("cap().open()", "fail")])
def test_a_test_of_new_code_that_crashes_just_as_an_old_one_does_is_no_fail(tmp_path, line, verdict):
    old = "\n    def test_till(self):\n        till = None\n        till.open()\n"
    library = Library(tmp_path, {TESTS: FILES[TESTS] + old}).add_function(
        "def cap():\n    return None\n", "cap"
    )
    receipt = library.add_test("cap", "till = cap()", line).verify()

    assert (receipt.verdict, findings(receipt)["already-failing"]) == (verdict, "warn")


def test_an_edited_file_that_did_not_load_before_either_is_no_failure_of_the_change(tmp_path):
    unloadable = "import unittest\nKIND = None\nKIND.EQUAL\n\nclass T(unittest.TestCase):\n    pass\n"
    library = Library(tmp_path, {"tests/test_kinds.py": unloadable}).fix().prove()
    library.append("tests/test_kinds.py", "    def test_new(self):\n        self.assertTrue(KIND)\n")
    assert findings(library.verify()) == {"already-failing": "warn"}
