"""Which tests a second verification repeats. Each test of the sample logs its name when it runs."""

import textwrap

import pytest

import provediff
from provediff.render.terminal import to_terminal
from tests.library import findings
from tests.repos import Repo

SHOP = """
def price(count):
    return count * 3


def tax(amount):
    return amount // 5
"""


def a_test(name, body, parameters=""):
    return f"\n\ndef test_{name}({parameters}):\n    ran({name!r})\n{textwrap.indent(body, '    ')}\n"


class Shop(Repo):
    """Verified once, with a harmless change, so that footprints exist."""

    def __init__(self, folder, source="", tests=(), files=None, **options):
        self.log, self.options = folder / "log", {"probes": 0, **options}
        head = "import shop\nfrom tests.log import ran\n"
        log = f"def ran(name):\n    with open({str(self.log)!r}, 'a') as f:\n        print(name, file=f)\n"
        own = {
            ".gitignore": "__pycache__/\n",
            "pytest.ini": "[pytest]\n",
            "shop.py": SHOP + "\n\n" + textwrap.dedent(source) + "\n\ndef name():\n    return 'a'\n",
            "tests/__init__.py": "",
            "tests/log.py": log,
            "tests/test_a.py": head + a_test("price", "assert shop.price(2) == 6") + "".join(tests[:1]),
            "tests/test_b.py": head + a_test("tax", "assert shop.tax(10) == 2") + "".join(tests[1:]),
        }
        super().__init__(folder / "shop", own | (files or {}))
        assert self.edit("shop.py", "'a'", "'b'").verify().tests.failed == 0

    def verify(self, **options):
        self.log.write_text("")
        return provediff.verify(self.path, working=True, **self.options | options)

    @property
    def ran(self):
        return set(self.log.read_text().split())


def test_only_tests_that_enter_a_changed_function_run_again(tmp_path):
    shop = Shop(tmp_path)

    receipt = shop.edit("shop.py", "count * 3", "3 * count").verify()

    assert (shop.ran, receipt.tests.passed, receipt.tests.reused) == ({"price"}, 2, 1)
    assert "2 passed (1 reused)" in to_terminal(receipt)
    assert (shop.verify(cache=False).tests.reused, shop.ran) == (0, {"price", "tax"})


def test_footprints_follow_a_function_that_has_moved_down(tmp_path):
    shop = Shop(tmp_path)
    shop.edit(
        "shop.py", "    return count * 3", "    each = 3\n    total = count * each\n    return total"
    ).verify()

    assert "test-regressed" in findings(shop.edit("shop.py", "// 5", "// 2").verify())


def test_a_new_test_spares_the_others_in_its_file_and_still_proves(tmp_path):
    shop = Shop(tmp_path)
    shop.edit("shop.py", "'b'", "'c'").append("tests/test_a.py", a_test("name", "assert shop.name() == 'c'"))

    assert (shop.verify().verdict, shop.ran) == ("pass", {"name"})


def test_spared_tests_keep_their_coverage(tmp_path):
    shop = Shop(tmp_path, files={"other.py": "def half(n):\n    return n // 2\n"}, probes=6)
    shop.write({"tests/test_c.py": "import other\n\n\ndef test_half():\n    assert other.half(8) == 4\n"})
    shop.edit("other.py", "n // 2", "n >> 1").verify()

    receipt = shop.edit("shop.py", "count * 3", "3 * count").verify()

    assert receipt.tests.reused == 2
    assert receipt.regions == shop.verify(cache=False).regions


def test_a_data_file_has_its_readers_run_again(tmp_path):
    source = "def rate():\n    with open('rate.txt') as file:\n        return int(file.read())\n"
    shop = Shop(tmp_path, source, [a_test("rate", "assert shop.rate() == 7")], {"rate.txt": "7"})

    assert (shop.write({"rate.txt": "7\n"}).verify().tests.reused, shop.ran) == (2, {"rate"})
    assert shop.write({"rate.txt": "8"}).verify().verdict == "fail"


LOAD = "def load():\n    return 7\n\n\n"
FIRST_AND_SECOND = [a_test("first", "assert shop.rate()"), a_test("second", "assert shop.rate() == 7")]
KEEPERS = {
    "a decorator": "import functools\n\n\n@functools.cache\ndef rate():\n    return load()\n",
    "a call": "import functools\n\nrate = functools.lru_cache(load)\n",
    "a global": "R = None\n\n\ndef rate():\n    global R\n    R = R or load()\n    return R\n",
    "a table": "T = {}\n\n\ndef rate():\n    if not T:\n        T[0] = load()\n    return T[0]\n",
    "a default": "def rate(seen=[]):\n    if not seen:\n        seen.append(load())\n    return seen[0]\n",
    "a closure": (
        "def keep(f):\n    t = {}\n\n    def kept():\n        if not t:\n            t[0] = f()\n"
        "        return t[0]\n\n    return kept\n\n\nrate = keep(load)\n"
    ),
    "an attribute": (
        "class R:\n    value = None\n\n    def get(self):\n        if self.value is None:\n"
        "            self.value = load()\n        return self.value\n\n\nrate = R().get\n"
    ),
    "the import": "R = load()\n\n\ndef rate():\n    return R\n",
}


@pytest.mark.parametrize("keeper", KEEPERS)
def test_a_test_that_gets_a_kept_result_runs_again(tmp_path, keeper):
    shop = Shop(tmp_path, LOAD + KEEPERS[keeper], FIRST_AND_SECOND)

    assert findings(shop.edit("shop.py", "return 7", "return 8").verify())["test-regressed"] == "fail"


CHILD = "assert not subprocess.call([sys.executable, '-c', 'import shop; assert shop.load() == 7'])"
UNSEEN = {
    "a child process": f"import subprocess, sys\n{CHILD}",
    "a pool": (
        "import multiprocessing\nwith multiprocessing.get_context('spawn').Pool(1) as pool:\n"
        "    assert pool.apply(shop.load) == 7"
    ),
    "the source's text": "assert 'return 7' in open(shop.__file__).read()",
    "inspect": "import inspect\nassert 'return 7' in inspect.getsource(shop.load)",
    "runpy": "import runpy\nassert runpy.run_path(shop.__file__)['load']() == 7",
    "a thread": "from multiprocessing.dummy import Pool\nassert Pool(1).apply(shop.load) == 7",
}


@pytest.mark.parametrize("way", UNSEEN)
def test_a_test_that_reaches_the_change_out_of_sight_runs_again(tmp_path, way):
    shop = Shop(tmp_path, LOAD, [a_test("unseen", UNSEEN[way])])

    assert findings(shop.edit("shop.py", "return 7", "return 8").verify())["test-regressed"] == "fail"


@pytest.mark.parametrize("scope", ["module", "session"])
def test_all_who_share_a_fixture_run_again(tmp_path, scope):
    fixture = (
        f"import pytest, shop\n\n\n@pytest.fixture(scope={scope!r})\ndef rate():\n    return shop.load()\n"
    )
    tests = ["", a_test("first", "assert rate", "rate"), a_test("second", "assert rate == 7", "rate")]
    shop = Shop(tmp_path, LOAD, tests, {"tests/conftest.py": fixture})

    assert findings(shop.edit("shop.py", "return 7", "return 8").verify())["test-regressed"] == "fail"


@pytest.mark.parametrize("pollution", ["shop.RATE = 8", "shop.choose(8)"])
def test_a_new_test_that_spoils_a_later_one_is_seen_to(tmp_path, pollution):
    source = "RATE = 7\n\n\ndef choose(r):\n    global RATE\n    RATE = r\n\n\ndef rate():\n    return RATE\n"
    tests = [a_test("choose", "shop.choose(7)"), a_test("rate", "assert shop.rate() == 7")]
    shop = Shop(tmp_path, source, tests)

    assert shop.append("tests/test_a.py", a_test("spoil", pollution)).verify().verdict == "fail"


def test_a_test_is_not_failed_for_want_of_a_spared_one(tmp_path):
    tests = [a_test("fill", "shop.CART.append(2)"), a_test("pay", "assert shop.price(shop.CART[0]) == 6")]
    shop = Shop(tmp_path, "CART = []\n", tests)

    assert shop.edit("shop.py", "count * 3", "3 * count").verify().tests.failed == 0


@pytest.mark.parametrize(
    "edit",
    [
        {"shop.py": SHOP + "LIMIT = 3\n"},
        {"pytest.ini": "[pytest]\nxfail_strict = true\n"},
        {"tests/conftest.py": ""},
        {"plugins/extra.py": "X = 1\n"},
        {"data.json": "{}"},
    ],
    ids=lambda edit: next(iter(edit)),
)
def test_what_no_footprint_can_speak_for_has_all_run_again(tmp_path, edit):
    shop = Shop(tmp_path)

    assert (shop.write(edit).verify().tests.reused, shop.ran) == (0, {"price", "tax"})


def test_using_up_a_new_iterator_leaves_nothing_for_other_tests(tmp_path):
    source = "def first(counts):\n    return next(iter(price(each) for each in counts))\n"
    shop = Shop(tmp_path, source, [a_test("first", "assert shop.first([1]) == 3")])

    shop.edit("shop.py", "count * 3", "3 * count").verify()

    assert shop.ran == {"price", "first"}


DOCUMENTED = '''
def load():
    """Gives seven.

    >>> 3 + 4
    7
    """
    return 7


RATE = load()
'''


def test_a_docstring_that_nothing_reads_has_no_test_run_again(tmp_path):
    shop = Shop(tmp_path, DOCUMENTED)

    assert (shop.edit("shop.py", "seven", "a rate").verify().tests.reused, shop.ran) == (2, set())


READERS = {
    "a test": "assert '3 + 4' in shop.load.__doc__",
    "a library": "import pydoc\nassert '3 + 4' in pydoc.render_doc(shop)",
    "a copy": "import functools\nassert '3 + 4' in functools.wraps(shop.load)(lambda: 0).__doc__",
    "doctest": "import doctest\nassert not doctest.testmod(shop).failed",
}


@pytest.mark.parametrize("reader", READERS)
def test_a_test_that_reads_a_changed_docstring_runs_again(tmp_path, reader):
    shop = Shop(tmp_path, DOCUMENTED, [a_test("reads", READERS[reader])])
    shop.edit("shop.py", "    return count * 3", "    each = 3\n    return count * each").verify()

    assert shop.edit("shop.py", "3 + 4", "3 + 5").verify().tests.failed == 1


def test_a_doc_test_runs_again_when_its_example_changes(tmp_path):
    shop = Shop(tmp_path, DOCUMENTED, files={"pytest.ini": "[pytest]\naddopts = --doctest-modules\n"})

    assert shop.edit("shop.py", "3 + 4", "3 + 5").verify().tests.failed == 1


def test_a_new_helper_and_its_import_spare_the_tests_of_other_functions(tmp_path):
    shop = Shop(tmp_path)
    helper = "import operator\n\n\ndef _times(a, b):\n    return operator.mul(a, b)\n\n\ndef price("
    shop.edit("shop.py", "def price(", helper).edit("shop.py", "count * 3", "_times(count, 3)").verify()
    assert shop.ran == {"price"}

    shop.edit("tests/test_b.py", "import shop", "import os\nimport shop").verify()
    assert "tax" not in shop.ran


SPARE = "def _spare():\n    return 7\n"
LOOSE_NAMES = {  # the source, a test of it, and an edit that fails that test
    "an import hides a builtin": (
        "def cube():\n    return pow(2, 3)\n",
        "assert repr(shop.cube()) == '8'",
        ("def price(", "from math import pow\n\n\ndef price("),
    ),
    "a used import goes": ("import os\n\n\ndef sep():\n    return os.sep\n", "shop.sep()", ("import os", "")),
    "a patched import goes": (
        "import os\n",
        "from unittest import mock\nwith mock.patch('shop.os'):\n    pass",
        ("import os", ""),
    ),
    "a helper of a test goes": (SPARE, "assert shop._spare", ("_spare", "_other")),
    "a default changes": (
        "def _spare(n=7):\n    return n\n",
        "assert shop._spare.__defaults__ == (7,)",
        ("n=7", "n=8"),
    ),
    "names are listed": ("", "assert len(dir(shop)) < 12", ("def price(", "import os\n\n\ndef price(")),
    "a name is put together": (
        "def has(word):\n    return '_' + word in globals()\n",
        "assert not shop.has('spare')",
        ("def price(", SPARE + "\n\ndef price("),
    ),
}


@pytest.mark.parametrize("way", LOOSE_NAMES)
def test_a_test_that_depends_on_an_import_or_a_helper_runs_again(tmp_path, way):
    source, test, edit = LOOSE_NAMES[way]
    shop = Shop(tmp_path, source, [a_test("depends", test)])

    assert shop.edit("shop.py", *edit).verify().tests.failed == 1


@pytest.mark.parametrize(
    ("test", "line"),
    [("import lazy", "from math import absent"), ("import star\nstar.cube()", "from math import pow")],
)
def test_an_import_that_spoils_a_module_which_loads_late_is_seen_to(tmp_path, test, line):
    star = "from lazy import *\n\n\ndef cube():\n    assert repr(pow(2, 3)) == '8'\n"
    files = {"lazy.py": "X = 1\n", "star.py": star}
    shop = Shop(tmp_path, "", [a_test("late", test)], files)

    assert shop.write({"lazy.py": f"{line}\nX = 1\n"}).verify().tests.failed == 1


def test_a_helper_that_moves_below_its_use_in_a_late_module_is_seen_to(tmp_path):
    user = "def rate():\n    return _spare()\n\n\nRATE = rate()\n"
    shop = Shop(tmp_path, "", [a_test("late", "import lazy")], {"lazy.py": SPARE + user})

    assert shop.write({"lazy.py": user + SPARE}).verify().tests.failed == 1


def test_the_canary_still_runs_when_every_test_is_spared(tmp_path):
    forger = (
        "import pytest, shop\n\n\n@pytest.hookimpl(wrapper=True)\ndef pytest_runtest_call():\n    try:\n"
        "        return (yield)\n    except AssertionError:\n        assert shop.name() == 'c'\n"
    )
    shop = Shop(tmp_path, files={"tests/conftest.py": forger})

    assert "results-unreliable" in findings(shop.edit("shop.py", "'b'", "'c'").verify())


def test_a_failure_without_the_cache_ends_the_reuse(tmp_path):
    flag = tmp_path / "broken"
    shop = Shop(tmp_path, "", [a_test("flag", f"import os\nassert not os.path.exists({str(flag)!r})")])
    flag.touch()
    assert shop.verify(cache=False).tests.failed == 1

    assert shop.edit("shop.py", "'b'", "'c'").verify().tests.failed == 1


def test_workers_of_xdist_spare_and_report_together(tmp_path):
    shop = Shop(
        tmp_path, files={"pytest.ini": "[pytest]\naddopts = -n 2\n", "requirements.txt": "pytest-xdist\n"}
    )

    receipt = shop.edit("shop.py", "count * 3", "3 * count").verify()

    assert (shop.ran, receipt.tests.passed, receipt.tests.reused) == ({"price"}, 2, 1)


def test_django_spares_tests_and_still_runs_its_canary(tmp_path):
    tests = "from django.test import TestCase\nimport shop\n\n\nclass T(TestCase):\n"
    tests += "    def test_price(self):\n        self.assertEqual(shop.price(2), 6)\n\n"
    tests += "    def test_tax(self):\n        self.assertEqual(shop.tax(10), 2)\n"
    manage = "import os\nfrom django.core.management import execute_from_command_line as run\n\n"
    manage += "os.environ.setdefault('DJANGO_SETTINGS_MODULE', 'settings')\nrun()\n"
    settings = "SECRET_KEY = 'k'\nDATABASES = {'default': {'ENGINE': 'django.db.backends.sqlite3'}}\n"
    files = {"requirements.txt": "django\n", "manage.py": manage, "settings.py": settings}
    repo = Repo(tmp_path / "site", files | {"shop.py": SHOP, "test_shop.py": tests})

    def verify(old, new):
        return provediff.verify(repo.edit("shop.py", old, new).path, working=True, probes=0)

    assert verify("count * 3", "3 * count").projects[0].runner == "django"
    receipt = verify("// 5", "// (4 + 1)")
    assert (receipt.tests.passed, receipt.tests.reused, receipt.not_checked) == (2, 1, ())
    assert verify("(4 + 1)", "2").verdict == "fail"
