from typing import get_args

from hypothesis import given, settings
from hypothesis import strategies as st

from provediff.analysis.layout import Layout, Role
from provediff.model.project import Project
from provediff.model.tree import MemoryTree
from provediff.toolchains.python.source.imports import PythonImports

FILES = {
    "README.md": "",
    "shop/__init__.py": "",
    "shop/cart.py": "from . import tax",
    "shop/tax.py": "",
    "shop/mail.py": "",
    "shop/rates.json": "",
    "tests/test_cart.py": "import shop.cart",
    "tests/test_mail.py": "import shop.mail",
}
BOTH = {"tests/test_cart.py", "tests/test_mail.py"}
quick = settings(max_examples=40, derandomize=True, deadline=None)


def layout_of(files, projects=(), setup_files=()):
    return Layout(MemoryTree(files), projects, setup_files)


def test_a_packages_own_file_is_loaded_from_within_and_by_its_name():
    importers = layout_of(FILES | {"other.py": "import json"}).importers(["shop/__init__.py"])
    assert importers == {"shop/cart.py", "shop/tax.py", "shop/mail.py", *BOTH}


def test_a_change_reaches_only_the_tests_that_import_it():
    layout = layout_of(FILES)
    assert layout.importers(["shop/tax.py"]) == {"shop/cart.py", "tests/test_cart.py"}
    assert layout.reaching(["shop/tax.py"]) == {"tests/test_cart.py"}
    assert layout.reaching(["tests/test_mail.py"]) == {"tests/test_mail.py"}
    assert layout.reaching(["README.md"]) == set()


def test_data_and_settings_reach_every_test():
    assert layout_of(FILES).reaching(["shop/rates.json"]) == BOTH
    assert layout_of(FILES).reaching(["pyproject.toml"]) == BOTH


def test_code_with_untraceable_imports_may_reach_anything():
    for code in ("import subprocess", "__import__(name)", "import shop.gone"):
        layout = layout_of(FILES | {"shop/mail.py": code})
        assert layout.reaching(["shop/tax.py"]) == BOTH
        assert "tests/test_mail.py" not in layout.importers(["shop/tax.py"])


def test_tests_depend_on_what_is_loaded_for_them():
    files = FILES | {"conftest.py": "pytest_plugins = ['tests.db']", "tests/db.py": "import shop.tax"}
    layout = layout_of(files)
    assert layout.implicit_support("tests/test_mail.py") == ("conftest.py", "tests/db.py")
    assert layout.importers(["shop/tax.py"]) >= BOTH


def test_a_setup_file_serves_its_own_project():
    files = dict.fromkeys(["a/boot.js", "a/x.test.js", "b/x.test.js"], "")
    layout = layout_of(files, [Project("a", "node"), Project("b", "node")], ["a/boot.js"])
    assert layout.importers(["a/boot.js"]) == {"a/x.test.js"}
    assert layout.test_files("b") == ["b/x.test.js"]


def test_without_a_reader_a_change_reaches_its_project_and_those_that_use_it():
    files = dict.fromkeys(["a/a.go", "a/a_test.go", "b/b_test.go", "c/c_test.go", "d/d_test.go"], "")
    uses = {"a": (), "b": ("a",), "c": ("b",), "d": ()}
    layout = layout_of(files, [Project(root, "go", depends_on=used) for root, used in uses.items()])
    assert layout.reaching(["a/a.go"]) == {"a/a_test.go", "b/b_test.go", "c/c_test.go"}


def test_the_role_of_plain_source_needs_few_reads():
    class CountingTree(MemoryTree):
        seen = set()

        def read(self, path):
            self.seen.add(path)
            return super().read(path)

    tree = CountingTree({f"src/part{n}/a.py": "" for n in range(500)})
    assert Layout(tree, []).role("src/part7/a.py") == "source"
    assert tree.seen == {"src/part7/a.py"}


@quick
@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5)), max_size=12), st.integers(0, 5))
def test_importers_follow_any_graph_cycles_included(edges, changed):
    files = {f"m{n}.py": "".join(f"import m{b}\n" for a, b in edges if a == n) for n in range(6)}
    files |= {f"tests/test_{n}.py": f"import m{n}" for n in range(6)}
    expected = {changed}
    for _ in range(6):
        expected |= {a for a, b in edges if b in expected}
    assert layout_of(files).reaching([f"m{changed}.py"]) == {f"tests/test_{n}.py" for n in expected}


FOLDERS = ["src", "tests", "checks", "docs", "fixtures", "dist", "shop", "spec", "__mocks__"]
NAMES = ["a.py", "test_a.py", "__init__.py", "a.js", "a.test.js", "package.json", "tsconfig.json", "a.go"]
CONTENTS = [
    "import a, pytest",
    "from .. import a\ndef test_a(): assert a",
    "require('..'); require('./a')\nit('a', f)",
    '{"name": "a", "main": "..", "extends": "../tsconfig"}',
]
paths = st.builds(
    lambda folders, name: "/".join([*folders, name]),
    st.lists(st.sampled_from(FOLDERS), max_size=2),
    st.sampled_from(NAMES),
)


@quick
@given(st.dictionaries(paths, st.sampled_from(CONTENTS) | st.binary(max_size=20), min_size=4, max_size=12))
def test_answers_agree_with_each_other_in_any_order(files):
    forwards, backwards = layout_of(files), layout_of(dict(reversed(files.items())))
    roles = {path: forwards.role(path) for path in files}
    assert roles == {path: backwards.role(path) for path in reversed(files)}
    assert set(roles.values()) <= set(get_args(Role))
    tests = {path for path in files if roles[path] == "test"}
    assert set(forwards.test_files()) == tests
    for path in files:
        assert (forwards.importers([path]) | {path}) & tests <= forwards.reaching([path]) <= tests


def test_who_imports_a_file_is_found_without_reading_the_imports_of_unrelated_ones(monkeypatch):
    read, real = [], PythonImports.read
    monkeypatch.setattr(PythonImports, "read", lambda self, path: read.append(path) or real(self, path))
    files = {"tests/aids.py": "", "tests/test_wide.py": "from tests import aids".encode("utf-16")}
    layout = layout_of(FILES | files | {"shop/unused.py": "import shop.tax"})
    assert layout.role("tests/aids.py") == "support"
    assert layout.importers(["tests/aids.py"]) == {"tests/test_wide.py"}
    assert layout.reaching(["shop/tax.py"]) == {"tests/test_cart.py"}
    assert "shop/unused.py" not in read


def test_importers_are_the_same_after_so_many_questions_that_all_imports_are_read():
    layout = layout_of({f"shop/m{number}.py": f"import shop.m{number + 1}" for number in range(100)})
    assert layout.importers(["shop/m99.py"]) == {f"shop/m{number}.py" for number in range(99)}
