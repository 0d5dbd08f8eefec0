"""What `--quick` takes besides the tests that import a changed file, and what it still leaves out."""

import json

import pytest

from provediff.judge.suite import not_checked
from tests.pipeline.quick.planned import plan, selected

TEST = "def test_it():\n    assert 1\n"
CART, MAIL = "tests/test_cart.py", "tests/test_mail.py"
SHOP = {
    "pyproject.toml": '[project]\nname = "shop"\nreadme = "README.md"\n',
    "README.md": "See docs/guide.md.\n",
    "docs/guide.md": "Old.\n",
    "shop/__init__.py": "",
    "shop/cart.py": "RATE = 1\n",
    "shop/mail.py": "",
    CART: f"import shop.cart\n{TEST}",
    MAIL: f"import shop.mail\n{TEST}",
}
RATE = {"shop/cart.py": "RATE = 2\n"}
DOCS = {"README.md": "New.\n", "docs/guide.md": "New.\n", "docs/logo.png": "", ".github/ci.yml": ""}
JS_TEST = 'import { it } from "node:test";\nit("works", () => {});\n'


def with_options(options):
    return SHOP | {"pytest.ini": f"[pytest]\naddopts = {options}\n"}


@pytest.mark.parametrize(
    "more",
    [
        {},
        {"setup.py": "from setuptools import setup\nsetup(long_description=open('README.md').read())\n"},
        {"scripts/release.py": "open('README.md', 'w')\n"},
        {"shop/cart.py": '"""See README.md."""\n# And docs/guide.md\nX = 1  # guide.md\n'},
        {"shop/cart.py": "HELP = 'https://example.com/docs/guide.md'\n"},
        {"shop/cart.py": "import subprocess\n\ndef find(folder):\n    return folder.iterdir()\n"},
        {"tests/data/a.json": "", MAIL: f"DATA = Path(__file__).parent / 'data'\nDATA.iterdir()\n{TEST}"},
    ],
)
def test_documents_that_nothing_reads_run_no_test(more):
    assert selected(SHOP | more, DOCS) == set()


@pytest.mark.parametrize(
    "code",
    [
        "open('docs/guide.md')",
        "ROOT.rglob('*.md')",
        "FOLDER = ROOT / 'docs'",
        "ROOT = Path(__file__).parents[1]\nos.walk(ROOT)",
        "check_links('README.md')",
    ],
)
def test_a_document_runs_only_the_tests_of_its_readers(code):
    assert selected(SHOP | {"shop/mail.py": code}, {"docs/guide.md": "New.\n"}) == {MAIL}


def test_plain_source_runs_only_the_tests_that_import_it():
    assert selected(SHOP, RATE) == {CART}


def test_where_no_known_test_is_spared_the_whole_suite_runs():
    assert selected(SHOP, RATE | {"shop/mail.py": "X = 1\n"}) is None


def test_a_test_of_conventions_runs_for_any_source():
    files = SHOP | {"tests/test_style.py": f"import shop.mail\nFILES = ROOT.rglob('*.py')\n{TEST}"}
    assert selected(files, RATE) == {CART, "tests/test_style.py"}


@pytest.mark.parametrize("path", ["shop/rates.json", ".env.test", "shop/plugin.py", "tests/data/a.csv"])
def test_a_file_of_unknown_reach_runs_the_whole_suite(path):
    assert selected(SHOP, {path: "x = 1\n"}) is None


def test_doctests_run_where_the_project_collects_them():
    examples = {"shop/tax.py": '"""\n>>> 1\n1\n"""\n', "docs/use.rst": ">>> 1\n1\n"}
    collecting = with_options("--doctest-modules --doctest-glob=*.rst") | examples
    assert selected(SHOP | examples, RATE) == {CART}
    assert selected(collecting, RATE) == {CART, *RATE, *examples}
    assert selected(collecting, {"docs/use.rst": ">>> 1\n2\n"}) is None
    assert selected(collecting, DOCS) == set()


def test_a_plugin_that_the_settings_name_serves_every_test():
    files = with_options("-p shop.plugin") | {"shop/plugin.py": "import shop.cart\n"}
    assert selected(files, RATE) is None


def test_a_coverage_threshold_needs_the_whole_suite():
    assert selected(with_options("--cov --cov-fail-under=90"), RATE) is None
    assert selected(with_options("--cov"), RATE) == {CART}


def test_an_alias_or_a_test_that_we_cannot_read_is_run():
    manifest = {"scripts": {"test": "node --test"}, "dependencies": {"left-pad": "1"}}
    files = {
        "package.json": json.dumps(manifest),
        "src/a.js": "export const a = 1;\n",
        "src/b.js": "",
        "test/a.test.js": f'import "../src/a.js";\n{JS_TEST}',
        "test/alias.test.js": f'import "../src/b.js";\nimport "@core/a";\n{JS_TEST}',
        "test/package.test.js": f'import "../src/b.js";\nimport "left-pad";\n{JS_TEST}',
        "test/bare.js": 'import { a } from "../src/a.js";\nif (a !== 1) throw new Error();\n',
    }
    found = selected(files, {"src/a.js": "export const a = 2;\n"})
    assert found == {"test/a.test.js", "test/alias.test.js", "test/bare.js"}


def test_a_package_without_tests_is_still_built():
    files = {
        "go.mod": "module shop\n",
        "cart/cart.go": "package cart\nfunc Sum() {}\n",
        "cart/cart_test.go": "package cart\nfunc TestSum(t *testing.T) {}\n",
        "mail/mail_test.go": 'package mail\nimport "shop/text"\nfunc TestSend(t *testing.T) {}\n',
        "text/text.go": "package text\n",
        "cmd/main.go": 'package main\nimport "shop/cart"\n',
    }
    found = selected(files, {"cart/cart.go": "package cart\nfunc Sum(a int) {}\n"})
    assert found == {"cart/cart_test.go", "cmd/main.go"}


def test_generated_code_concerns_the_projects_that_import_it():
    def member(name, **more):
        return json.dumps({"name": name, "scripts": {"test": "node --test"}, **more})

    files = {
        "package.json": json.dumps({"workspaces": ["api", "web"]}),
        "api/package.json": member("api", main="client.generated.js"),
        "api/client.generated.js": "export const a = 1;\n",
        "api/a.test.js": JS_TEST,
        "web/package.json": member("web", dependencies={"api": "*"}),
        "web/a.test.js": f'import "api";\n{JS_TEST}',
    }
    work = plan(files, {"api/client.generated.js": "export const a = 2;\n"}, quick=False)
    assert [each.project.root for each in work.assignments] == ["api", "web"]


@pytest.mark.parametrize(("edited", "roots"), [("api/a.js", ["api"]), ("benchmarks/a.js", ["benchmarks"])])
def test_a_project_of_benchmarks_runs_only_when_it_is_edited(edited, roots):
    files = {"package.json": json.dumps({"workspaces": ["api", "benchmarks"]})}
    for name, uses in (("api", {}), ("benchmarks", {"api": "*"})):
        manifest = {"name": name, "scripts": {"test": "node --test"}, "dependencies": uses}
        files[f"{name}/package.json"] = json.dumps(manifest)
        files |= {f"{name}/a.js": "export const a = 1;\n", f"{name}/a.test.js": JS_TEST}
    work = plan(files, {edited: "export const a = 2;\n"}, quick=False)
    assert [each.project.root for each in work.assignments] == roots
    is_named = any("a folder of benchmarks" in gap for gap in not_checked(work.evidence))
    assert is_named == ("benchmarks" not in roots)


def test_the_project_whose_code_changed_goes_before_one_with_other_edits():
    files = {
        "package.json": '{"scripts": {"test": "node --test"}}',
        "test/a.test.js": 'require("node:test")("a", () => {});',
        ".github/workflows/test.yml": "on: push\n",
        "python/pyproject.toml": '[project]\nname = "fees"\n',
        "python/fees.py": "RATE = 1\n",
        "python/tests/test_fees.py": "import fees\n\ndef test_rate():\n    assert fees.RATE\n",
    }
    work = plan(files, {".github/workflows/test.yml": "on: [push]\n", "python/fees.py": "RATE = 2\n"})

    assert [each.project.root for each in work.assignments] == ["python", ""]
