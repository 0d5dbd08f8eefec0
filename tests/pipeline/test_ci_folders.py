"""A checkout gets the empty folders that CI makes before the tests, and no others."""

import pytest

from provediff.analysis.ci_folders import folders_made_for_tests
from provediff.model.tree import MemoryTree
from tests.library import Library


def workflow(*commands):
    steps = "".join(f"      - run: {each}\n" for each in commands)
    return {".github/workflows/test.yml": "jobs:\n  test:\n    steps:\n" + steps}


@pytest.mark.parametrize(
    ("commands", "folders"),
    [
        (["mkdir -p ./data logs/", "pytest"], ["data", "logs"]),
        (["pytest", "mkdir dist"], []),
        (["mkdir ../up /top $HOME .git src", "mkdir -m 700 keys", "pytest"], []),
    ],
)
def test_only_plain_new_folders_before_the_tests_count(commands, folders):
    assert folders_made_for_tests(MemoryTree(workflow(*commands) | {"src/a.py": ""})) == folders


def test_a_test_that_writes_into_such_a_folder_proves_the_change(tmp_path):
    library = Library(tmp_path, workflow("mkdir data", "python -m unittest")).fix()
    library.add_test("saved", "open('data/fines', 'x').close()", "self.assertEqual(fine(3), 60)")

    receipt = library.verify()

    assert (receipt.verdict, [proof.strength for proof in receipt.proofs]) == ("pass", ["behaviour"])
