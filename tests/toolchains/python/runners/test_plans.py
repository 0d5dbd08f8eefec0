"""How the Python runners are detected, what they keep of a project's commands, and their settings."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from provediff.model.project import Project
from provediff.model.settings import Settings
from provediff.model.tree import MemoryTree
from provediff.toolchains import all_runners
from provediff.toolchains.python.runners.python_signs import files_with_tests

PLAIN = {"tests/test_a.py": "def test_a():\n    pass\n"}
CASES = {"tests/test_a.py": "import unittest\n\nclass A(unittest.TestCase):\n    def test_a(self): ...\n"}
WORKFLOW = ".github/workflows/ci.yml"


def plan(files, runner="pytest", root=""):
    return all_runners()[runner].plan(Project(root, "python"), MemoryTree(files), Settings())


def settings(files):
    found = all_runners()["pytest"].settings(Project("", "python"), MemoryTree(files))
    return {(setting.file, setting.section): setting.value for setting in found}


def make(command):
    return {"Makefile": f"test:\n\t{command}\n"}


@pytest.mark.parametrize(
    ("files", "confidences"),
    [
        (PLAIN, (1, 0)),
        (CASES, (0, 1)),
        (CASES | {"requirements-dev.txt": "pytest>=8\n"}, (2, 1)),
        (CASES | {"requirements.txt": "# not pytest\nflake8-pytest-style\n"}, (0, 1)),
        (CASES | {"tests/conftest.py": ""}, (2, 1)),
        (CASES | {"setup.cfg": "[tool:pytest]\ntestpaths = tests\n"}, (2, 1)),
        (CASES | make("coverage run -m unittest"), (0, 3)),
        (CASES | make("pip install pytest && echo pytest"), (0, 1)),
        (PLAIN | make("uv run --with pytest pytest"), (3, 0)),
        ({"pytest.ini": "", "app/testing.py": "def helper(): ...\n"} | make("pytest"), (0, 0)),
        ({"pytest.ini": "[pytest]\npython_files = check_*.py\n", "check_a.py": ""}, (2, 0)),
    ],
)
def test_the_signs_in_a_project_set_each_runners_confidence(files, confidences):
    assert (plan(files).confidence, plan(files, "unittest").confidence) == confidences


@pytest.mark.parametrize(
    ("files", "args"),
    [
        (
            make('pytest -vx -m "not slow" --cov app --junitxml=a.xml tests/ 2>&1 | tee a'),
            ("-m", "not slow", "tests"),
        ),
        (make("$(PYTHON) -m pytest --cov tests -n auto --doctest-modules $(ARGS)"), ("--doctest-modules",)),
        (make("pytest tests $(FOLDER)/unit -k $(NAME)"), ()),
        (make("pytest tests -m unit") | {"tox.ini": "[testenv]\ncommands = pytest tests/\n"}, ("tests",)),
        (make("pytest tests -m unit") | {"tox.ini": "[testenv]\ncommands = pytest\n"}, ()),
        (
            {
                "tox.ini": "[testenv:py3]\ncommands = pytest tests/\n"
                "[testenv:b]\ncommands = pytest b/speed.py\n",
                "b/speed.py": "",
            },
            ("tests",),
        ),
        (make("bash ci/go.sh tests") | {"ci/go.sh": 'exec ${PREFIX}pytest -p a "$@"'}, ("-p", "a", "tests")),
        ({"scripts/test": '#!/bin/sh\ncd "$(dirname "$0")/.."\npytest "${@:-tests}"\n'}, ("tests",)),
        (make("./loop.sh") | {"loop.sh": "./loop.sh"}, ()),
        (make("cd docs && pytest -m docs"), ()),
        ({"Makefile": "test:\n\tpytest -m unit\nslow:\n\tpytest -m slow\n"}, ("-m", "unit")),
        (make("pytest -m unit") | {"tox.ini": "[testenv]\ncommands = pytest -m other\n"}, ()),
        (
            {
                "tox.ini": "[testenv]\ncommands =\n ruff check\n"
                " {envpython} -m pytest \\\n  -p a {posargs:tests}\n"
            },
            ("-p", "a", "tests"),
        ),
        (
            {
                "tox.toml": '[env_run_base]\ncommands = [["pytest", '
                '{replace = "posargs", default = ["tests"]}]]'
            },
            ("tests",),
        ),
        (
            {"noxfile.py": "def tests(s):\n    s.run('pytest', '--benchmark-disable', *s.posargs)\n"},
            ("--benchmark-disable",),
        ),
        ({WORKFLOW: "jobs:\n a:\n  steps:\n  - run: pytest -m nightly\n"}, ()),
        ({WORKFLOW: "jobs:\n a:\n  steps:\n  - run: pytest -m 'not slow'\n"}, ("-m", "not slow")),
        (
            {WORKFLOW: "jobs:\n a:\n  steps:\n  - run: pytest a_test.py\n", "a_test.py": "", "b_test.py": ""},
            (),
        ),
        ({WORKFLOW: "jobs:\n a:\n  steps:\n  - run: pytest -m ${{ matrix.m }} -W error\n"}, ("-W", "error")),
    ],
)
def test_only_safe_arguments_on_which_all_commands_agree_are_kept(files, args):
    assert plan(PLAIN | files).args == args


def test_a_workflow_gives_its_portable_variables_to_the_project_that_it_runs_in():
    workflow = """\
env: {DJANGO_SETTINGS_MODULE: site.testing, RUN_LIVE_TESTS: 1}
jobs:
  api:
    defaults: {run: {working-directory: ./api}}
    steps:
      - run: PYTHONPATH=src:$PYTHONPATH pytest tests
"""
    files = {WORKFLOW: workflow, "api/tests/test_a.py": PLAIN["tests/test_a.py"]}
    found = plan(files, root="api")
    assert (found.confidence, found.reason, found.args) == (3, WORKFLOW, ("tests",))
    assert found.variables == {"DJANGO_SETTINGS_MODULE": "site.testing", "PYTHONPATH": "src"}
    assert plan(files).confidence == 1


def test_the_projects_own_test_script_keeps_its_variables_when_a_workflow_starts_it():
    workflow = "env: {RUN_LIVE_TESTS: '1'}\njobs:\n a:\n  steps:\n  - run: bash scripts/test.sh\n"
    files = {WORKFLOW: workflow, "scripts/test.sh": "SHOP_MODE=development coverage run -m pytest\n"}
    assert plan(PLAIN | files).variables == {"SHOP_MODE": "development"}


def test_tox_gives_its_plain_variables():
    tox = "[testenv]\nsetenv =\n THREADS = 1\n COVERAGE_FILE = a\n DB_HOST = b\ncommands = pytest\n"
    assert plan(PLAIN | {"tox.ini": tox}).variables == {"THREADS": "1"}


TOX = """\
[tox]
envlist = a
[testenv]
deps = b
commands = pytest -q
[pytest]
addopts = -a -b
[coverage:run]
omit = c
"""
PYPROJECT = """\
[project]
name = "d"
[tool.pytest.ini_options]
addopts = "-e -f"
[tool.coverage.report]
fail_under = 90
"""
CONFIGURED = {"tox.ini": TOX, "pyproject.toml": PYPROJECT, ".coveragerc": "[run]\nbranch = true\n"}


@pytest.mark.parametrize(
    ("old", "new", "changed"),
    [
        ("envlist = a", "envlist = z", set()),
        ("deps = b", "deps = z", set()),
        ('name = "d"', 'name = "z"', set()),
        ("addopts = -a -b", "# why\naddopts =\n  -a\n  -b", set()),
        ('"-e -f"', '["-e", "-f"]', set()),
        ("pytest -q", "pytest -q -k z", {"testenv.commands"}),
        ("-a -b", "-a", {"pytest"}),
        ("omit = c", "omit = z", {"coverage"}),
        ("-e -f", "-e", {"tool.pytest"}),
        ("90", "9", {"tool.coverage"}),
        ("true", "false", {""}),
    ],
)
def test_an_edit_changes_only_the_setting_of_its_section(old, new, changed):
    before = settings(CONFIGURED)
    after = settings({name: text.replace(old, new) for name, text in CONFIGURED.items()})
    assert {section for (_, section), _ in before.items() ^ after.items()} == changed


PIECES = [
    "pytest",
    "python -m unittest",
    "-m",
    "cd",
    " ",
    "\n",
    "\t",
    "'",
    "=",
    ":",
    "[",
    "]",
    "{",
    "$(",
    "\0",
]
PIECES += ["[testenv]\ncommands = ", "[tool.pytest]\n", "test:\n\t", "jobs:", "steps:", "- run: ", "\\"]


@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_no_text_in_a_settings_file_stops_the_plan(text):
    names = ("tox.ini", "tox.toml", "pyproject.toml", "setup.cfg", "noxfile.py", "Makefile", WORKFLOW)
    files = PLAIN | dict.fromkeys(names, text)
    assert plan(files).confidence > 0
    assert all(file in files for file, _ in settings(files))


def test_examples_in_a_helpers_docstring_are_not_tests():
    helper = 'def serve():\n    """\n    import pytest\n    def test_it(): ...\n    """\n'
    assert not list(files_with_tests("", MemoryTree({"app/tests.py": helper})))
