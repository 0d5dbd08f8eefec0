import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from provediff.model.tree import MemoryTree
from provediff.toolchains.python.packages.build_inputs import BuildInputs
from provediff.toolchains.python.packages.discovery import discover
from provediff.toolchains.python.packages.lock_files import read_lock
from provediff.toolchains.python.packages.needs import allows, from_table, parse, ranges
from provediff.toolchains.python.packages.selection import Declarations

PROJECT = '[project]\nname = "park"\ndependencies = ["oak"]\n'
# The files, then what the code needs, then what only the tests need.
SOURCES = {
    "extras": (
        {
            "pyproject.toml": PROJECT
            + '[project.optional-dependencies]\ntests = ["park[x]"]\nx = ["elm"]\ndocs = ["a"]'
        },
        "oak",
        "elm",
    ),
    "groups": (
        {
            "pyproject.toml": PROJECT
            + '[dependency-groups]\ndev = [{include-group = "x"}, "mypy"]\nx = ["elm"]'
        },
        "oak",
        "elm",
    ),
    "a development group beside a test group": (
        {"pyproject.toml": PROJECT + '[dependency-groups]\ntest = ["pytest"]\ndev = ["elm", "pytest-mock"]'},
        "oak",
        "pytest pytest-mock",
    ),
    "an extra that a test imports": (
        {
            "pyproject.toml": PROJECT + 'optional-dependencies.x = ["PyYAML", "elm"]',
            "tests/a.py": "import yaml",
        },
        "oak",
        "pyyaml elm",
    ),
    "poetry": (
        {
            "pyproject.toml": '[tool.poetry.dependencies]\npython = "^3.9"\noak = "^0.2"\n'
            'ash = {version = "1", optional = true}\nyew = {version = "1", python = "<3.8"}\n'
            '[tool.poetry.group.test.dependencies]\nelm = "*"'
        },
        "oak>=0.2,<0.3",
        "elm",
    ),
    "pdm": ({"pyproject.toml": PROJECT + '[tool.pdm.dev-dependencies]\ntest = ["elm"]'}, "oak", "elm"),
    "pipenv": (
        {"Pipfile": '[packages]\noak = "==1"\n[dev-packages]\nelm = {extras = ["a"]}'},
        "oak==1",
        "elm[a]",
    ),
    "requirements files that include each other": (
        {
            "app.py": "",
            "requirements/base.txt": "oak==1 \\\n  --hash=sha256:00  # why\n-r base.txt",
            "requirements/test.txt": "-r more.txt",
            "requirements/more.txt": "elm",
            "requirements/docs.txt": "ash",
        },
        "oak==1",
        "elm",
    ),
    "setup.cfg and tox": (
        {
            "setup.cfg": "[metadata]\nname = park\n[options]\ninstall_requires =\n oak\n"
            "[options.extras_require]\nx = ash",
            "tox.ini": "[base]\ndeps = elm\n[testenv]\nextras = x\ndeps =\n {[base]deps}\n"
            " web4: web<5\n lint: yew",
        },
        "oak",
        "ash elm web",
    ),
    "tox's environments for each Python": (
        {
            "pyproject.toml": '[project]\nname = "park"\ndependencies = ["oak"]\n'
            'optional-dependencies = {x = ["ash"], y = ["yew"]}',
            "tox.ini": "[testenv:py{311,312}]\nextras = x\n[testenv:py{311,312}-bench]\nextras = y\n"
            "[testenv:pylint]\nextras = y",
        },
        "oak",
        "ash",
    ),
    "setup.py, whose variables are not packages": (
        {"setup.py": "import setuptools\nsetuptools.setup(install_requires=BASE + ['oak'])"},
        "oak",
        "",
    ),
    "a workspace": (
        {
            "pyproject.toml": '[project]\nname = "park"\ndependencies = ["pond[x]"]\n'
            '[tool.uv.workspace]\nmembers = ["p"]',
            "p/pyproject.toml": '[project]\nname = "pond"\ndependencies = ["oak"]\n'
            'optional-dependencies.x = ["elm"]',
        },
        "oak elm",
        "",
    ),
}


@pytest.mark.parametrize("kind", SOURCES)
def test_the_tests_get_what_each_kind_of_manifest_declares_for_them(kind):
    files, runtime, tests = SOURCES[kind]
    tree = MemoryTree(files)
    chosen = Declarations(tree, discover(tree)[0]).select("3.11.0", lambda root: "", set)
    assert [need.text for need in chosen.runtime] == runtime.split()
    assert [need.text for need in chosen.everything() if need not in chosen.runtime] == tests.split()


@pytest.mark.parametrize(
    ("line", "path", "text"),
    [
        ("-e .[test]", "app", "[test]"),
        ("../lib  # ours", "lib", ""),
        ("-e lib @ file:///${PROJECT_ROOT}/lib", "app/lib", "lib"),
        ("git+https://example.com/a.git#egg=A_b", None, "a-b @ git+https://example.com/a.git#egg=A_b"),
        ("Oak[B]>=1; os_name == 'nt'", None, 'oak[b]>=1 ; os_name == "nt"'),
    ],
)
def test_a_line_names_a_package_or_a_folder(line, path, text):
    need = parse(line, "app")
    assert (need.path, need.text) == (path, text)


@given(st.text(st.sampled_from("ab1 .,/[]@;:#=<>^~|*-e'"), max_size=20))
def test_no_text_breaks_the_parsers(text):
    parse(text)
    assert [need.name for need in from_table({"oak": text}, "")] == ["oak"]


@given(
    st.lists(st.integers(0, 3), min_size=3, max_size=3), st.lists(st.integers(0, 3), min_size=3, max_size=3)
)
def test_a_caret_allows_later_versions_up_to_the_first_number_that_is_not_zero(start, version):
    fixed = next((at for at, number in enumerate(start) if number), 2) + 1
    (specifier,) = ranges("^" + ".".join(map(str, start)))
    assert allows(specifier, ".".join(map(str, version))) == (
        version >= start and version[:fixed] == start[:fixed]
    )


def test_a_lock_file_pins_the_version_for_this_python_and_nothing_of_the_repository():
    forks = [("1", "python_full_version < '3.11'"), ("2", "python_full_version >= '3.11'")]
    text = "".join(
        f'[[package]]\nname = "oak"\nversion = "{v}"\nresolution-markers = ["{m}"]\n' for v, m in forks
    )
    text += '[[package]]\nname = "park"\nversion = "1"\nsource = { editable = "." }\n'
    pins = read_lock(MemoryTree({"uv.lock": text}), [""], "3.10.2").pins
    assert {name: pin.version for name, pin in pins.items()} == {"oak": "1"}
    pipenv = json.dumps({"_meta": {}, "develop": {"Elm": {"version": "==3"}}})
    assert read_lock(MemoryTree({"Pipfile.lock": pipenv}), [""], "3.10.2").pins["elm"].version == "3"


def test_every_choice_of_a_python_constraint_counts():
    tree = MemoryTree({"pyproject.toml": '[tool.poetry.dependencies]\npython = "~3.9 || >=3.12"'})
    declared = Declarations(tree, discover(tree)[0])
    assert [declared.suits(each) for each in ("3.9.5", "3.11.0", "3.13.0")] == [True, False, True]


def test_a_new_version_in_a_file_with_windows_line_ends_needs_a_new_build():
    first, second = (
        BuildInputs(MemoryTree({"VERSION": text}), "").likely() for text in ("1.0\r\n", "1.1\r\n")
    )
    assert first != second


@pytest.mark.parametrize(("recipe", "count"), [("uv sync", 0), ("uv sync --all-extras", 8)])
def test_many_integrations_are_installed_only_if_the_project_itself_installs_them_all(recipe, count):
    names = [f"cloud{letter}" for letter in "abcdefgh"]
    extras = "[project.optional-dependencies]\n" + "".join(f'{name} = ["{name}"]\n' for name in names)
    tree = MemoryTree({"pyproject.toml": PROJECT + extras, "Makefile": f"install:\n\t{recipe}\n"})
    chosen = Declarations(tree, discover(tree)[0]).select("3.11.0", lambda root: "", lambda: set(names))
    assert len(chosen.inferred) == count


def test_a_distribution_in_a_shared_namespace_is_installed_when_that_is_imported():
    extras = '[project.optional-dependencies]\nvault = ["azure-identity"]\nsheets = ["google-auth"]\n'
    tree = MemoryTree({"pyproject.toml": PROJECT + extras})
    chosen = Declarations(tree, discover(tree)[0]).select("3.11.0", lambda root: "", lambda: {"azure"})
    assert [need.name for need in chosen.inferred] == ["azure-identity"]
