"""A small standard-library project, for tests of the whole pipeline."""

import provediff
from tests.repos import Repo

SOURCE = "lending/fines.py"
TESTS = "tests/test_fines.py"
FILES = {
    ".gitignore": "__pycache__/\n",
    "lending/__init__.py": "",
    "tests/__init__.py": "",
    SOURCE: """\
def fine(days):
    if days > 3:
        return days * 20
    return 0


def loan_days(renewals):
    return 14 + renewals * 7
""",
    TESTS: """\
import unittest

from lending.fines import fine, loan_days


class FineTest(unittest.TestCase):
    def test_late(self):
        self.assertEqual(fine(1), 0)
        self.assertEqual(fine(10), 200)

    def test_loan(self):
        self.assertEqual(loan_days(2), 28)
""",
}


class Library(Repo):
    def __init__(self, path, extra=None):
        super().__init__(path / "library", FILES | (extra or {}))

    def fix(self):
        return self.edit(SOURCE, "days > 3", "days >= 3")

    def break_loans(self):
        return self.edit(SOURCE, "14 +", "15 +")

    def add_test(self, name, *lines):
        return self.append(
            TESTS, f"\n    def test_{name}(self):\n" + "".join(f"        {x}\n" for x in lines)
        )

    def prove(self):
        return self.add_test("third_day", "self.assertEqual(fine(3), 60)")

    def add_function(self, text, name):
        return self.append(SOURCE, f"\n\n{text}").edit(TESTS, "import fine,", f"import {name}, fine,")

    def verify(self, **options):
        self.commit()
        return provediff.verify(self.path, **{"probes": 0, **options})


def findings(receipt):
    return {finding.id.removeprefix("provediff/"): finding.severity for finding in receipt.findings}


def proofs(receipt):
    return {
        proof.name.rpartition("test_")[2]: proof.verdict + (f":{proof.strength}" if proof.strength else "")
        for proof in receipt.proofs
    }
