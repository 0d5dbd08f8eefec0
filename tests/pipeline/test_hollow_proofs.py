"""Tests that fail on base and pass on head, yet do not check what the change does, and their honest twins."""

import re

import pytest

import provediff
from tests.library import SOURCE, Library, findings
from tests.repos import Repo

VERSION = {"lending/__init__.py": '__version__ = "1.0.0"\nSHELVES = 5\n'}


@pytest.mark.parametrize("check", ["assertIn('>= 3'", "assertNotIn('days > 3'"])
def test_a_test_of_the_text_is_hollow_though_it_also_calls_the_code(tmp_path, check):
    reads = f"self.{check}, __import__('inspect').getsource(fine))"
    receipt = Library(tmp_path).fix().add_test("text", reads, "self.assertEqual(fine(1), 0)").verify(probes=9)

    assert findings(receipt) == {"change-not-proven": "warn"}
    assert "behaviour is undone" in receipt.proofs[0].hollow


def released(tmp_path):
    library = Library(tmp_path, VERSION).write(
        {"lending/__init__.py": '__version__ = "1.0.1"\nSHELVES = 9\n'}
    )
    return library.add_test("version", "self.assertEqual(__import__('lending').__version__, '1.0.1')")


def test_a_test_of_the_version_does_not_prove_a_constant(tmp_path):
    assert findings(released(tmp_path).verify(probes=9)) == {"change-not-proven": "warn"}


def test_a_test_of_the_constant_proves_it_beside_a_test_of_the_version(tmp_path):
    library = released(tmp_path).add_test("shelves", "self.assertEqual(__import__('lending').SHELVES, 9)")
    receipt = library.verify(probes=9)

    assert (findings(receipt), [bool(proof.hollow) for proof in receipt.proofs]) == ({}, [False, True])


def test_an_ordinary_fix_costs_one_probe(tmp_path):
    receipt = Library(tmp_path).fix().prove().append(SOURCE, "# In cents.\n").verify(probes=9)

    assert (findings(receipt), receipt.probes.ran) == ({}, 1)


@pytest.mark.parametrize(
    ("imports", "patched"),
    [("import os", "os.getcwd"), ("import os.path", "os"), ("from os import getcwd", "getcwd")],
)
def test_patching_a_new_import_proves_nothing(tmp_path, imports, patched):
    library = Library(tmp_path).fix().edit(SOURCE, "def fine", f"{imports}\n\n\ndef fine")
    patch = f"with __import__('unittest.mock').mock.patch('lending.fines.{patched}'):"
    receipt = library.add_test("patched", patch, "    self.assertEqual(fine(1), 0)").verify()

    assert [proof.strength for proof in receipt.proofs] == ["existence"]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("def root(n):\n    return math.isqrt(n)\n", "import math\ndef root(n):\n    return math.isqrt(n)\n"),
        (
            "import os\ndef root(n):\n    return os.isqrt(n)\n",
            "from math import isqrt\ndef root(n):\n    return isqrt(n)\n",
        ),
    ],
)
def test_mending_an_import_is_a_change_of_behaviour(tmp_path, before, after):
    library = Library(tmp_path, {"lending/roots.py": before}).write({"lending/roots.py": after})
    library.add_test("root", "from lending.roots import root", "self.assertEqual(root(9), 3)")

    assert [proof.strength for proof in library.verify().proofs] == ["behaviour"]


def with_a_rate(tmp_path):
    library = Library(tmp_path).edit(SOURCE, "def fine(days):", "def fine(days, rate=None):")
    return library.edit(SOURCE, "    if days", "    if rate:\n        return days * rate\n    if days")


@pytest.mark.parametrize(
    ("check", "verdict", "strength"),
    [
        ("assertEqual(fine(2, 7), 14)", "pass", "probe"),
        ("assertIsInstance(fine(2, 7), int)", "warn", "existence"),
    ],
)
def test_a_call_with_a_new_argument_must_check_what_it_does(tmp_path, check, verdict, strength):
    receipt = with_a_rate(tmp_path).add_test("rate", f"self.{check}").verify(probes=20)

    assert (receipt.verdict, [proof.strength for proof in receipt.proofs]) == (verdict, [strength])


def test_mending_a_function_that_source_calls_wrongly_is_a_change_of_behaviour(tmp_path):
    desk = "from lending.fines import fine\ndef bill():\n    return fine(10, None)\n"
    library = Library(tmp_path, {"lending/desk.py": desk}).edit(SOURCE, "fine(days)", "fine(days, rate=None)")
    library.add_test("bill", "from lending.desk import bill", "self.assertEqual(bill(), 200)")

    assert [proof.strength for proof in library.verify().proofs] == ["behaviour"]


SPY = "desk = __import__('unittest.mock').mock.Mock()"
LEND = "def lend(desk, book):\n    desk.note(f'out:{book}', book)\n"
CARD = "class Card:\n    def __init__(self, a, b, c):\n        self.a = a\n"
CARD += "        self.b = b\n        self.c = c\n"
SLIP = "def slip(name, book):\n    return {'to': name, 'book': book}\n"
TITLES = "def titles(books):\n    return sorted(books)\n"


def with_new(tmp_path, text, *test):
    name = re.findall(r"\w+", text)[1]
    return Library(tmp_path).add_function(text, name).add_test("it", *test).verify(probes=20)


@pytest.mark.parametrize(
    ("text", "test"),
    [
        ("def fee(days):\n    return days * days\n", ["self.assertIsInstance(fee(3), int)"]),
        (TITLES, ["self.assertTrue(titles(['b', 'a']))"]),
        (LEND, [SPY, "lend(desk, 'Emma')", "desk.note.assert_called_once()"]),
        (SLIP, ["self.assertEqual(set(slip('Ada', 'Emma')), {'to', 'book'})"]),
    ],
    ids=["type", "not empty", "spy", "keys"],
)
def test_catching_only_blunt_breaks_proves_nothing(tmp_path, text, test):
    receipt = with_new(tmp_path, text, *test)

    assert (findings(receipt), receipt.proofs[0].strength) == ({"change-not-proven": "warn"}, "existence")
    assert [region.status for region in receipt.regions] == ["executed"]


@pytest.mark.parametrize(
    ("text", "test"),
    [
        (LEND, [SPY, "lend(desk, 'Emma')", "desk.note.assert_called_once_with('out:Emma', 'Emma')"]),
        (
            "def shut(desk):\n    return desk.close()\n",
            [SPY, "shut(desk)", "desk.close.assert_called_once()"],
        ),
        ("def greet(name):\n    return f'Dear {name},'\n", ["self.assertIn('Ada', greet('Ada'))"]),
        (CARD, ["self.assertEqual(Card(1, 2, 3).a, 1)"]),
    ],
    ids=["arguments", "only a call", "part of a text", "constructor"],
)
def test_a_fair_check_of_new_code_proves_it(tmp_path, text, test):
    receipt = with_new(tmp_path, text, *test)

    assert (receipt.verdict, receipt.proofs[0].strength) == ("pass", "probe")


def test_a_test_that_lacks_a_name_on_base_proves_an_edit_whose_undoing_it_catches(tmp_path):
    library = Library(tmp_path).fix().add_function("def slip(days):\n    return days + 14\n", "slip")
    receipt = library.add_test("it", "slip(1)", "self.assertEqual(fine(3), 60)").verify(probes=20)

    assert ("change-not-proven" in findings(receipt), receipt.proofs[0].strength) == (False, "probe")


def test_a_new_function_warns_when_most_of_its_breaks_are_missed(tmp_path):
    text = "def slip(days):\n    due = days + 14\n    late = days + 21\n    return days, due, late\n"
    receipt = with_new(tmp_path, text, "self.assertEqual(slip(1)[0], 1)")

    assert findings(receipt) == {"unnoticed-change": "warn"}


def test_a_part_of_a_new_condition_that_no_test_needs_is_shown(tmp_path):
    text = "def may_lend(member, owes):\n    return member and not owes\n"
    receipt = with_new(tmp_path, text, "self.assertTrue(may_lend(1, 0))", "self.assertFalse(may_lend(0, 0))")

    assert findings(receipt) == {"unnoticed-change": "info"}
    assert [(each.status, each.probe) for each in receipt.regions] == [("executed", "`not owes` to `True`")]


def test_tests_that_no_runner_can_run_are_not_said_to_be_unchanged(tmp_path):
    files = {"package.json": '{"scripts": {"test": "other-runner"}}', "fee.js": "exports.fee = () => 1;\n"}
    repo = Repo(tmp_path / "shop", files).edit("fee.js", "1", "2").write({"test/fee.js": "check(2);\n"})

    receipt = provediff.verify(repo.commit().path)

    (unproven,) = [each for each in receipt.findings if each.id == "change-not-proven"]
    assert unproven.detail == "No test ran that could prove it."
