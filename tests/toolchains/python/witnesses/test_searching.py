"""The search on small Python applications, with the real runners."""

import re
import sys

import pytest

import provediff
from provediff.host.confinement import why_unconfined
from tests.repos import Repo
from tests.toolchains.python.samples import DJANGO_SITE

pytestmark = pytest.mark.skipif(bool(why_unconfined()), reason="made-up inputs cannot be confined here")
PYTEST = {"pytest.ini": "[pytest]\npythonpath = .\n", "shop/__init__.py": ""}


@pytest.fixture
def witnesses(tmp_path, monkeypatch):
    """Verifies an edit to `shop/core.py`, and gives its witnesses by the line that each is shown as."""
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")

    def search(files, old, new):
        repo = Repo(tmp_path / "shop", files).edit("shop/core.py", old, new).commit()
        (repo.path / ".git/info/exclude").write_text(".venv\n")
        (repo.path / ".venv").symlink_to(sys.prefix)
        receipt = provediff.verify(repo.path, probes=1)
        assert receipt.witnesses, (receipt.findings, receipt.not_checked)
        return {f"{each.call}: {each.old} -> {each.new}": each for each in receipt.witnesses}

    return search


def matching(found, pattern):
    lines = [line for line in found if re.search(pattern, line)]
    assert lines, list(found)
    return found[lines[0]]


def test_an_object_from_a_fixture_gets_the_rows_of_a_table(witnesses):
    core = """\
class Cart:
    def __init__(self):
        self._prices = []

    def add(self, cents):
        self._prices.append(cents)

    async def total(self):
        total = sum(self._prices)
        return total if total > 700 else total + 50
"""
    conftest = (
        "import pytest\nfrom shop.core import Cart\n\n@pytest.fixture\ndef cart():\n    return Cart()\n"
    )
    tests = """\
import asyncio
import pytest

@pytest.mark.parametrize(("price", "total"), [(10, 60), (900, 900)])
def test_total(cart, price, total):
    cart.add(price)
    assert asyncio.run(cart.total()) == total
"""
    files = PYTEST | {"shop/core.py": core, "tests/conftest.py": conftest, "tests/test_cart.py": tests}

    witness = matching(witnesses(files, "> 700", ">= 700"), r"cart\.add\(700\); .*: 750 -> 700")

    assert witness.test_file == f"tests/test_cart_pin_{witness.key}.py"
    assert witness.pins_new == (
        "import asyncio\n\nfrom shop.core import Cart\n\n\n"
        f"def test_total_{witness.key}():\n"
        "    cart = Cart()\n    cart.add(700)\n    assert asyncio.run(cart.total()) == 700\n"
    )


def test_an_argument_changed_in_place_with_a_function_that_the_test_defines(witnesses):
    core = "def cheapest(items, price):\n    return sorted(items, key=price)[0]\n"
    tests = """\
from shop.core import cheapest

def test_cheapest():
    factor = -1
    assert cheapest([1, 3, 2], lambda item: item * factor) == 3
"""
    files = PYTEST | {"shop/core.py": core, "tests/test_core.py": tests}

    found = witnesses(
        files, "return sorted(items, key=price)[0]", "items.sort(key=price)\n    return items[0]"
    )

    assert "factor = -1" in matching(found, r"; items: \[.*\] -> \[.*\]").pins_old


def test_what_a_tests_own_class_declares_is_varied(witnesses):
    core = """\
class Field:
    def __init__(self, width):
        self._width = width

    def __get__(self, holder, kind):
        return "-" * min(self._width, 40)
"""
    tests = """\
from shop.core import Field

def test_line():
    class Form:
        line = Field(3)

    assert Form().line == "---"
"""
    files = PYTEST | {"shop/core.py": core, "tests/test_core.py": tests}

    witness = matching(witnesses(files, "40", "41"), r"Form\(\)\.line: ")

    assert re.search(r"class Form:\n +line = Field\(\d\d+\)", witness.pins_new)


def test_a_function_that_no_test_calls_is_reached_by_its_docstring(witnesses):
    core = '''\
import warnings

def known():
    return 1

def initials(name):
    """
    >>> initials("Ada King")
    'AK'
    """
    return "".join(word[0] for word in name.split())
'''
    tests = "from shop.core import known\n\ndef test_known():\n    assert known() == 1\n"
    files = PYTEST | {"shop/core.py": core, "tests/test_core.py": tests}

    found = witnesses(
        files, '    return "".join', '    warnings.warn("old", FutureWarning)\n    return "".join'
    )

    matching(found, r"initials\('Ada King'\)  # its warnings: \[\] -> \['FutureWarning'\]")


def test_the_times_and_contents_of_the_checkout_are_no_difference(witnesses):
    core = """\
import os
from pathlib import Path

def survey(folder, most):
    sizes = sum(each.stat().st_size for each in Path(folder).glob("*/*.py"))
    return {"written": os.path.getmtime(__file__), "sizes": sizes, "many": most > 700}
"""
    tests = 'from shop.core import survey\n\ndef test_survey():\n    assert not survey("", 1)["many"]\n'
    files = PYTEST | {"shop/core.py": core, "tests/test_core.py": tests}

    found = witnesses(files, "> 700", ">= 700")

    assert all(re.search(r"700\)\['many'\]: False -> True", line) for line in found), list(found)


def test_base_is_given_the_data_that_new_tests_read(tmp_path):
    core = """\
def rate(file, most=700):
    with open(file) as text:
        return min(int(text.read()), most)
"""
    test = "from shop.core import rate\n\ndef test_rate():\n    assert rate('tests/rate.txt') == 7\n"
    repo = Repo(tmp_path / "shop", PYTEST | {"shop/core.py": core, ".gitignore": ".venv\n"})
    repo.write({"tests/rate.txt": "7", "tests/test_core.py": test})
    repo.edit("shop/core.py", "min(int(text.read()), most)", "min(most, int(text.read()))").commit()
    (repo.path / ".venv").symlink_to(sys.prefix)

    receipt = provediff.verify(repo.path, probes=1, refactor=True)

    assert [each.id for each in receipt.findings] == ["provediff/refactor-checked"]


def test_a_variable_that_this_machine_lacks_is_no_crash(tmp_path):
    core = "import os\n\ndef folder(kind):\n    return None\n"
    test = "from shop.core import folder\n\ndef test_none():\n    assert folder('a') is None\n"
    files = {"shop/core.py": core, "tests/test_core.py": test, ".gitignore": ".venv\n"}
    repo = Repo(tmp_path / "shop", PYTEST | files)
    repo.edit("shop/core.py", "None", "os.environ['SHOP_HOME'] if kind == 'home' else None")
    setting = "def test_home(monkeypatch):\n    monkeypatch.setenv('SHOP_HOME', 'x')\n"
    repo.append("tests/test_core.py", f"\n{setting}    assert folder('home') == 'x'\n").commit()
    (repo.path / ".venv").symlink_to(sys.prefix)

    receipt = provediff.verify(repo.path, probes=1)

    assert receipt.verdict == "pass"
    assert any("KeyError" in each.new for each in receipt.witnesses)


def test_a_django_view_is_searched_through_the_client_and_the_database(witnesses):
    settings = 'SECRET_KEY = "x"\nINSTALLED_APPS = ["shop"]\nROOT_URLCONF = "shop.core"\n'
    models = "from django.db import models\n\nclass Item(models.Model):\n    stock = models.IntegerField()\n"
    core = """\
from django.http import JsonResponse
from django.urls import path
from shop.models import Item

def scarce(request):
    return JsonResponse({"count": Item.objects.filter(stock__lt=5).count()})

urlpatterns = [path("scarce/", scarce)]
"""
    tests = """\
from django.test import TestCase
from shop.models import Item

class ScarceTest(TestCase):
    @classmethod
    def setUpTestData(cls):
        Item.objects.create(stock=1)

    def test_count(self):
        self.assertEqual(self.client.get("/scarce/").json(), {"count": 1})
"""
    files = DJANGO_SITE | {"settings.py": DJANGO_SITE["settings.py"] + settings, "shop/__init__.py": ""}
    files |= {"shop/models.py": models, "shop/core.py": core, "shop/tests.py": tests}

    witness = matching(witnesses(files, "lt=5", "lte=5"), r"Item\.objects\.create\(stock=5\); .*0.* -> .*1")

    assert witness.test_file == f"shop/test_pin_{witness.key}.py"
    assert "from django.test import Client, TestCase\n" in witness.pins_new


def test_the_variables_and_plain_values_that_a_test_patches_are_in_force(witnesses):
    core = """\
import os

STRICT = False

def workers(most):
    if not STRICT:
        return 1
    wanted = int(os.environ.get("SHOP_WORKERS", "1"))
    return wanted if wanted < 64 else most
"""
    tests = """\
from unittest import mock
from shop.core import workers

@mock.patch("shop.core.STRICT", True)
def test_workers(monkeypatch):
    monkeypatch.setenv("SHOP_WORKERS", "4")
    assert workers(8) == 4

def test_one_by_default():
    assert workers(8) == 1
"""
    files = PYTEST | {"shop/core.py": core, "tests/test_core.py": tests}

    witness = matching(witnesses(files, "< 64", "<= 64"), r"^with .*: workers\(\d\): \d -> 64")

    assert 'patch.dict(os.environ, {"SHOP_WORKERS": "64"})' in witness.pins_new
    assert 'patch.object(core, "STRICT", True)' in witness.pins_new


def test_a_changed_function_that_nothing_calls_gets_a_call_though_another_is_reached(witnesses):
    core = """\
def double(count: int):
    return count * 2

def fee(cents: int):
    return 0 if cents > 900 else 50
"""
    tests = "from shop.core import double\n\ndef test_double():\n    assert double(2) == 4\n"
    files = PYTEST | {"shop/core.py": core, "tests/test_core.py": tests}

    found = witnesses(files, core, core.replace("count * 2", "2 * count").replace("> 900", ">= 900"))

    matching(found, r"^fee\(900\): 50 -> 0")
