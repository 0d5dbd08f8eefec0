from provediff.experiments.probes import rounds
from provediff.host.sandbox import why_unavailable
from tests.library import FILES, SOURCE, TESTS, Library, findings, proofs
from tests.needs import need

DEPOSIT = "def deposit(books):\n    return books * 5\n"


def statuses(receipt):
    return {line: region.status for region in receipt.regions for line in range(region.start, region.end + 1)}


def test_each_edit_gets_its_own_answer(tmp_path):
    repo = Library(tmp_path).fix().prove()
    repo.edit(SOURCE, "    return 14", "    if renewals > 9:\n        return 77\n    return 14")
    receipt = repo.verify(probes=40)

    assert statuses(receipt) == {2: "proven", 8: "executed", 9: "unexecuted"}
    assert (receipt.verdict, receipt.edits.proven, receipt.edits.total) == ("pass", 1, 2)
    assert findings(receipt) == {"unnoticed-change": "info", "untested-code": "info"}


def test_an_edited_pattern_is_not_guarded_by_breaks_around_it(tmp_path):
    source = 'import re\n\n\ndef is_code(text):\n    return bool(re.fullmatch(r"(?:[a-c]+)", text))\n'
    test = (
        "import unittest\nfrom lending.codes import is_code\n\n\nclass T(unittest.TestCase):\n"
        "    def test_code(self):\n        self.assertEqual([is_code('a'), is_code('')], [True, False])\n"
    )
    repo = Library(tmp_path, {"lending/codes.py": source, "tests/test_codes.py": test})
    receipt = repo.edit("lending/codes.py", "(?:[a-c]+)", "(?:[abc]+)").verify(probes=40)

    assert (receipt.verdict, statuses(receipt)) == ("warn", {5: "unknown"})
    assert "new pattern" in receipt.regions[0].reason


def test_a_test_that_catches_a_break_of_new_code_proves_it(tmp_path):
    repo = Library(tmp_path).add_function(DEPOSIT, "deposit")
    receipt = repo.add_test("deposit", "self.assertEqual(deposit(2), 10)").verify(probes=40)

    assert (receipt.verdict, proofs(receipt)) == ("pass", {"deposit": "proves-change:probe"})


def test_a_test_that_only_calls_new_code_does_not_vouch_for_it(tmp_path):
    repo = Library(tmp_path).add_function(DEPOSIT, "deposit")
    receipt = repo.add_test("deposit", "self.assertTrue(deposit(2) or True)").verify(probes=40)

    assert findings(receipt) == {"change-not-proven": "warn"}
    assert statuses(receipt) == {12: "executed"}


def test_a_test_of_the_source_text_does_not_vouch_for_it(tmp_path):
    repo = Library(tmp_path).fix()
    receipt = repo.add_test("text", f"self.assertIn('>= 3', open('{SOURCE}').read())").verify(probes=40)

    assert findings(receipt) == {"change-not-proven": "warn"}
    assert "raises" in receipt.findings[0].detail


def test_a_new_function_that_no_test_runs_warns_beside_a_proof(tmp_path):
    receipt = Library(tmp_path).fix().prove().append(SOURCE, "\n\n" + DEPOSIT).verify(probes=40)

    assert findings(receipt) == {"untested-code": "warn"}


def test_a_refactor_whose_breaks_are_all_caught_passes(tmp_path):
    receipt = Library(tmp_path).edit(SOURCE, "14 + renewals * 7", "7 * renewals + 14").verify(probes=40)

    assert (receipt.verdict, findings(receipt)) == ("pass", {"guarded-refactor": "info"})


def test_a_miss_is_shown_as_the_line_and_the_break(tmp_path):
    detail = Library(tmp_path).fix().verify(probes=40).findings[0].detail

    assert all(part in detail for part in (f"{SOURCE}:2", "- if days >= 3:", "+ if days > 3:"))


def test_what_the_budget_leaves_out_is_unknown(tmp_path):
    receipt = Library(tmp_path).edit(SOURCE, "14 + renewals * 7", "7 * renewals + 14").verify(probes=2)

    assert (receipt.verdict, receipt.probes.ran) == ("warn", 2)
    assert [(region.status, region.reason) for region in receipt.regions] == [
        ("unknown", "the probe budget ran out")
    ]


def test_no_probe_starts_once_the_time_for_probes_is_used_up(tmp_path, monkeypatch):
    monkeypatch.setattr(rounds, "LEAST_SECONDS", 0)
    monkeypatch.setattr(rounds, "SUITES", 0)
    receipt = Library(tmp_path).edit(SOURCE, "14 + renewals * 7", "7 * renewals + 14").verify(probes=40)

    assert (receipt.verdict, receipt.probes) == ("warn", None)
    assert [region.status for region in receipt.regions] == ["unknown"]


def test_coverage_and_probes_work_in_the_sandbox(tmp_path):
    need("bwrap")
    receipt = (
        Library(tmp_path).fix().prove().break_loans().edit(TESTS, "28", "29").verify(probes=40, sandbox=True)
    )

    assert (receipt.verdict, receipt.not_checked) == ("pass", ())
    assert [region.status for region in receipt.regions] == ["proven", "proven"]


def test_a_suite_that_only_fails_under_our_coverage_is_not_the_changes_fault(tmp_path):
    balks = (
        "import builtins, os\nif any(n.startswith('__provediff') for n in vars(builtins)):\n    os._exit(3)\n"
    )
    receipt = Library(tmp_path, {"tests/test_balks.py": balks}).fix().prove().verify(probes=40)

    assert (receipt.verdict, proofs(receipt)) == ("pass", {"third_day": "proves-change:behaviour"})


def test_broken_code_cannot_write_to_the_users_tree(tmp_path):
    need("bwrap")
    assert not why_unavailable()
    victim = tmp_path / "library" / "victim"
    repo = Library(tmp_path)
    text = f"def tidy(sure):\n    if sure:\n        open({str(victim)!r}, 'w').close()\n    return 1\n"
    repo.add_function(text, "tidy").append(
        TESTS, "\n    def test_tidy(self):\n        self.assertEqual(tidy(0), 1)\n"
    )
    receipt = repo.verify(probes=40)

    assert statuses(receipt)[12] == "proven"
    assert not victim.exists()


def test_a_method_that_a_subclass_has_to_supply_needs_no_test(tmp_path):
    classes = (
        "class Item:\n    def days(self):\n        raise NotImplementedError\n\n\n"
        "class Disc(Item):\n    def days(self):\n        return 7\n"
    )
    library = (
        Library(tmp_path).add_function(classes, "Disc").add_test("disc", "self.assertEqual(Disc().days(), 7)")
    )

    assert findings(library.verify(probes=10)) == {}


def test_a_constructor_that_no_test_runs_is_called_a_constructor(tmp_path):
    desk = "\n\nclass Desk:\n    def __init__(self, days):\n        self.owed = fine(days) * 2\n"
    receipt = Library(tmp_path).fix().prove().append(SOURCE, desk).verify(probes=10)

    assert "No test runs a new constructor" in [each.title for each in receipt.findings]


def test_a_new_function_whose_test_is_skipped_here_is_not_called_untested(tmp_path):
    library = Library(tmp_path).fix().prove().append(SOURCE, "\n\ndef cap():\n    return 500\n")
    library.add_test(
        "cap", "if not __import__('os').environ.get('HAS_TILL'):", "    self.skipTest('no till')"
    )

    (finding,) = [each for each in library.verify(probes=10).findings if each.id == "provediff/untested-code"]
    assert finding.title == "No test that can run here reaches the new function cap"
    assert "test_cap might prove it, but it is skipped on this machine: no till" in finding.detail


def test_a_refactor_that_the_budget_cuts_short_says_so(tmp_path):
    (finding,) = (
        Library(tmp_path).edit(SOURCE, "14 + renewals * 7", "renewals * 7 + 14").verify(probes=1).findings
    )

    assert (finding.id, "It may be a refactor" in finding.detail) == ("change-not-proven", True)


def test_tests_are_not_called_hollow_for_one_miss_when_the_budget_ran_out(tmp_path):
    notice = "def notice(name):\n    size = len(name)\n    words = name.split()\n    return words[0]\n"
    library = Library(tmp_path).add_function(notice, "notice")
    library.add_test("notice", "self.assertEqual(notice('Ada L'), 'Ada')")
    receipt = library.verify(probes=2)

    assert findings(receipt) == {"unnoticed-change": "info"}
    assert "probes were spent" in receipt.not_checked[0]


def test_an_addition_whose_breaks_only_crash_is_no_refactor(tmp_path):
    table = "KINDS = {\n    'book': list(),\n}\nfor shelf in KINDS.values():\n    shelf.clear()\n\n\n"
    library = Library(tmp_path, {SOURCE: table + FILES[SOURCE]})
    receipt = library.edit(SOURCE, "}\n", "    'disc': list(),\n}\n").verify(probes=10)

    assert findings(receipt) == {"change-not-proven": "warn"}
    assert [region.reason for region in receipt.regions] == [
        "no test needs this addition, and it has only crude breaks"
    ]


def test_a_failing_new_test_is_reported_without_any_probe(tmp_path):
    receipt = Library(tmp_path).fix().add_test("wrong", "self.assertEqual(fine(3), 61)").verify(probes=40)

    assert (receipt.verdict, receipt.probes, receipt.search) == ("fail", None, None)
    assert {region.reason for region in receipt.regions} == {"a test of the change fails"}
