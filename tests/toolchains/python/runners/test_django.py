"""When Django's test command is chosen, and what is kept of the project's own way to run it."""

import pytest

from provediff.model.project import Project
from provediff.model.run import Selection, TestId
from provediff.model.settings import Settings
from provediff.model.tree import MemoryTree
from provediff.toolchains import runners_for
from tests.toolchains.harness import run_project
from tests.toolchains.python.environment import PYTHON
from tests.toolchains.python.samples import DJANGO, DJANGO_SITE, GREEN

SITE = dict(DJANGO.files)
LIBRARY = {name: text for name, text in SITE.items() if name != "manage.py"}
FILE = "tests/test_more.py"


def chosen(files):
    plans = (
        each.plan(Project("", "python"), MemoryTree(files), Settings()) for each in runners_for("python")
    )
    return max(plans, key=lambda plan: plan.confidence)


def run(folder, files, **options):
    return run_project("django", folder, files, PYTHON, **options)


@pytest.mark.parametrize(
    ("files", "runner"),
    [
        (SITE, "django"),
        (SITE | {"requirements.txt": "pytest\n"}, "django"),
        (SITE | {"requirements.txt": "pytest-django\n"}, "pytest"),
        (SITE | {"pytest.ini": "[pytest]\nDJANGO_SETTINGS_MODULE = settings\n"}, "pytest"),
        (SITE | {"conftest.py": "import django\ndjango.setup()\n"}, "pytest"),
        (SITE | {"Makefile": "test:\n\tpytest\n"}, "pytest"),
        (LIBRARY | {"example/manage.py": SITE["manage.py"]}, "unittest"),
        (LIBRARY | {"tox.ini": "[testenv]\ncommands = python -m django test\n"}, "django"),
    ],
)
def test_the_runner_is_the_one_that_the_project_is_set_up_for(files, runner):
    assert chosen(files).runner == runner


def test_a_stated_command_keeps_its_folder_labels_and_settings():
    recipe = "test:\n\tcd web && coverage run manage.py test --noinput tests --parallel 4 --settings=ci\n"
    plan = chosen({f"web/{name}": text for name, text in SITE.items()} | {"Makefile": recipe})
    assert plan.args == ("tests", "--settings=ci")
    assert (plan.options["folder"], plan.options["script"]) == ("web", "manage.py")


def test_the_projects_own_runner_and_result_class_are_used(tmp_path):
    runner = """\
import unittest
from django.test.runner import DiscoverRunner

class Result(unittest.TextTestResult):
    def addSuccess(self, test):
        print("well done")

class Runner(DiscoverRunner):
    def __init__(self, **options):
        super().__init__(**{**options, "parallel": 2, "failfast": True})

    def get_resultclass(self):
        return Result
"""
    own = {"own.py": runner, "settings.py": SITE["settings.py"] + 'TEST_RUNNER = "own.Runner"\n'}
    ran = run(tmp_path, {f"web/{name}": text for name, text in (SITE | own).items()})
    assert sorted(ran.outcomes.values()) == ["fail", "pass", "skip"], ran.printed
    assert ran.report.finished
    assert "well done" in ran.printed


def test_an_error_in_djangos_own_set_up_or_teardown_is_that_tests(tmp_path):
    tests = """\
from django.test import SimpleTestCase

class After(SimpleTestCase):
    def _post_teardown(self):
        raise ValueError("left a mess")

    def test_it(self): ...

class Fine(SimpleTestCase):
    def test_it(self): ...
"""
    ran = run(tmp_path, DJANGO_SITE | {FILE: tests})
    assert {name: result.outcome for name, result in ran.by_name.items()} == {
        "After::test_it": "error",
        "Fine::test_it": "pass",
    }


def test_a_plain_test_alone_gets_a_test_database_of_this_checkout(tmp_path):
    tests = """\
import unittest
from django.db import connection

class Plain(unittest.TestCase):
    def test_it(self):
        self.assertRegex(connection.settings_dict["NAME"], r"^kept.db_\\w+$")
"""
    settings = SITE["settings.py"] + 'DATABASES["default"]["TEST"] = {"NAME": "kept.db"}\n'
    ran = run(tmp_path, SITE | {FILE: tests, "settings.py": settings}, selection=Selection((FILE,)))
    assert ran.outcomes == {TestId(FILE, "Plain::test_it"): "pass"}, ran.printed


def test_the_canary_notices_a_disarmed_check_of_djangos_test_case(tmp_path):
    disarmed = SITE[GREEN] + "\nTestCase.assertEqual = lambda *values: None\n"
    assert run(tmp_path, SITE | {GREEN: disarmed}, canary="quince").report.canary == "passed"


def test_settings_that_do_not_load_are_the_runs_problem(tmp_path):
    report = run(tmp_path, SITE | {"settings.py": "import os\nos.environ['SHOP_KEY']\n"}).report
    assert (report.finished, report.problem) == (False, "KeyError: 'SHOP_KEY'")


@pytest.mark.parametrize(("named", "used"), [(False, "shop.settings.test"), (True, "settings")])
def test_the_settings_for_tests_are_used_only_where_the_project_names_none(tmp_path, named, used):
    script = "\n".join(line for line in SITE["manage.py"].splitlines() if named or "setdefault" not in line)
    test = (
        "from django.conf import settings\nfrom django.test import TestCase\n"
        f"class Site(TestCase):\n def test_it(self): assert settings.SETTINGS_MODULE == {used!r}\n"
    )
    files = {"manage.py": script, "shop/settings/test.py": SITE["settings.py"], FILE: test}

    ran = run(tmp_path, DJANGO_SITE | files)

    assert ran.outcomes == {TestId(FILE, "Site::test_it"): "pass"}, ran.printed
