"""Builds a small repository with three changes, each on its own branch."""

import os
import subprocess
from pathlib import Path

from msgspec import Struct

from provediff.host.git import LOCAL_VARIABLES, NO_FILE
from provediff.model.errors import ProvediffError

_SOURCE, _TESTS = "library/fines.py", "tests/test_fines.py"
_FILES = {
    ".gitignore": "__pycache__/\n",
    "library/__init__.py": "",
    "tests/__init__.py": "",
    _SOURCE: '''\
CENTS_A_DAY = 25


def fine(days_late):
    """What a reader owes for a late book, in cents."""
    if days_late <= 0:
        return 0
    return days_late * CENTS_A_DAY
''',
    _TESTS: """\
import unittest

from library.fines import fine


class FineTest(unittest.TestCase):
    def test_early_return_is_free(self):
        self.assertEqual(fine(-2), 0)

    def test_each_late_day_costs(self):
        self.assertEqual(fine(4), 100)
""",
}

_CAP = (_SOURCE, "return days_late * CENTS_A_DAY", "return min(days_late * CENTS_A_DAY, 500)")
_LAST_TEST_LINE = "        self.assertEqual(fine(4), 100)\n"


def _new_test(assertion: str) -> tuple[str, str, str]:
    test = f"\n    def test_fine_is_capped(self):\n        {assertion}\n"
    return _TESTS, _LAST_TEST_LINE, _LAST_TEST_LINE + test


class DemoChange(Struct, frozen=True):
    """One of the demo's changes: its branch, its story and its edits."""

    branch: str
    story: str
    edits: tuple[tuple[str, str, str], ...]  # file, old text, new text


CHANGES = (
    DemoChange(
        "proven",
        "Cap library fines at 500 cents, with a test that reaches the cap",
        (_CAP, _new_test("self.assertEqual(fine(60), 500)")),
    ),
    DemoChange(
        "idle-test",
        "The same cap, with a test that never reaches it",
        (_CAP, _new_test("self.assertLessEqual(fine(10), 500)")),
    ),
    DemoChange(
        "hidden-break",
        "Simplify the code, and skip the test that objects",
        (
            (_SOURCE, "    if days_late <= 0:\n        return 0\n", ""),
            (_TESTS, "    def test_early", '    @unittest.skip("flaky")\n    def test_early'),
        ),
    ),
)


def build(folder: Path) -> None:
    """Creates the demo repository in a folder, with `main` checked out."""
    _write(folder, _FILES)
    _git(folder, "init", "-q", "--template=")
    _git(folder, "symbolic-ref", "HEAD", "refs/heads/main")
    _git(folder, "add", "-Af")
    _git(folder, "commit", "-qm", "Charge for late books")
    for change in CHANGES:
        _git(folder, "checkout", "-qb", change.branch)
        _write(folder, {name: _FILES[name].replace(old, new) for name, old, new in change.edits})
        _git(folder, "commit", "-qam", change.story)
        _git(folder, "checkout", "-q", "main")


def _write(folder: Path, files: dict[str, str]) -> None:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode())


def _git(folder: Path, *arguments: str) -> None:
    # The user's identity, hooks and templates have no part in a sample.
    variables = {name: value for name, value in os.environ.items() if name not in LOCAL_VARIABLES}
    variables |= {"GIT_CONFIG_GLOBAL": NO_FILE, "GIT_CONFIG_NOSYSTEM": "1"}
    identity = ("-c", "user.name=provediff demo", "-c", "user.email=demo@example.com")
    try:
        done = subprocess.run(["git", *identity, *arguments], cwd=folder, env=variables, capture_output=True)
    except FileNotFoundError:
        raise ProvediffError("git is not on PATH.", "Install git.") from None
    if done.returncode:
        cause = done.stderr.decode(errors="replace")
        raise ProvediffError(f"git could not build the demo: {cause}", "Try another folder with --keep.")
