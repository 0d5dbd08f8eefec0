"""Which probes and searches a second quick verification repeats."""

import pytest

import provediff
from provediff.render.terminal import to_terminal
from tests.repos import Repo

FILES = {
    ".gitignore": "__pycache__/\n",
    "pytest.ini": "[pytest]\npythonpath = .\n",
    "rates.py": "def usual():\n    return 3\n\n\ndef steep():\n    return 9\n",
    "price.py": "import rates\n\n\ndef price(count):\n    return count * rates.usual()\n",
    "tax.py": "def tax(amount):\n    return amount // 5\n",
    "tests/test_price.py": "from price import price\n\n\ndef test_two():\n    assert price(2) == 6\n",
    "tests/test_tax.py": "from tax import tax\n\n\ndef test_ten():\n    assert tax(10) == 2\n",
}


def verify(repo, **options):
    return provediff.verify(repo.path, working=True, quick=True, **options)


def gist(receipt):
    return receipt.verdict, receipt.findings, receipt.regions, receipt.witnesses


def verified_once(tmp_path, edited=None):
    """Has a change whose breaks are caught only while the two rates differ."""
    repo = Repo(tmp_path, FILES).write(edited or {})
    repo.edit("price.py", "rates.usual()", "(rates.steep() if count == 50 else rates.usual())")
    first = verify(repo)
    assert first.witnesses and first.probes.ran and not first.probes.reused
    return repo


def test_an_edit_elsewhere_repeats_only_its_own_probes(tmp_path):
    repo = verified_once(tmp_path, {"tax.py": FILES["tax.py"].replace("5", "(2 + 3)")})

    again = verify(repo.edit("tax.py", "2 + 3", "1 + 4"))

    assert 0 < again.probes.reused < again.probes.ran and not again.search.reused
    assert " reused" in to_terminal(again)
    assert gist(again) == gist(verify(repo, cache=False))


def test_an_edit_to_a_test_that_cannot_reach_the_change_repeats_no_search(tmp_path):
    again = verify(verified_once(tmp_path).append("tests/test_tax.py", "    assert tax(0) == 0\n"))

    assert (again.search.reused, again.probes.reused) == (again.search.inputs, again.probes.ran)
    assert [each.call for each in again.witnesses] == ["price(50)"]


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [("rates.py", "return 9", "return 3"), ("tests/test_price.py", "== 6", "> 0")],
    ids=["code that only a break leads to", "the test that caught them"],
)
def test_probes_are_repeated_after_an_edit_to(tmp_path, file, old, new):
    again = verify(verified_once(tmp_path).edit(file, old, new))

    assert again.probes.ran and not (again.probes.reused or again.search.reused)
