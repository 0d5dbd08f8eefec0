"""Tests that need a file which git ignores, and which the checkouts therefore lack."""

import msgspec
import pytest

import provediff
from provediff.execution.ignored_files import IgnoredFiles
from provediff.host.sandbox import why_unavailable
from tests.library import FILES, SOURCE, Library, findings

SECRET = "hunter2"
NEEDS = {
    "local.json": ("open('local.json').close()", f'"{SECRET}"'),
    ".env": (
        "import os\nif not os.path.exists('.env'):\n    raise OSError('BRANCH_CODE?')",
        f"BRANCH_CODE={SECRET}",
    ),
}


def needing(tmp_path, file, more=None):
    code, content = NEEDS[file]
    files = {".gitignore": f"__pycache__/\n{file}\n", file: content, SOURCE: f"{code}\n{FILES[SOURCE]}"}
    return Library(tmp_path, files | (more or {})).fix().prove()


@pytest.mark.parametrize("file", NEEDS)
def test_a_file_that_loads_on_neither_side_names_what_to_carry(tmp_path, file):
    if (sandbox := file == ".env") and why_unavailable():
        pytest.skip("only a sandbox hides a .env file")
    receipt = needing(tmp_path, file).verify(sandbox=sandbox)

    assert findings(receipt) == {"no-test-results": "warn"}
    assert file in receipt.findings[0].title
    assert '"carry"' in receipt.findings[0].next_step
    assert SECRET.encode() not in msgspec.json.encode(receipt)


@pytest.mark.parametrize(("file", "setting"), [("local.json", 'carry = ["*.json"]'), (".env", "")])
def test_carrying_it_gives_the_proof_which_is_reused_until_the_file_changes(tmp_path, file, setting):
    library = needing(tmp_path, file, {"provediff.toml": setting})
    assert library.verify().verdict == "pass"
    assert provediff.verify(library.path, probes=0).reused
    assert not provediff.verify(library.append(file, "\n").path, probes=0).reused


def test_the_users_variables_are_preferred_to_the_examples_and_stay_out_of_the_receipt(tmp_path):
    files = {".gitignore": "__pycache__/\n.env\n", ".env.example": "TILL_KEY=\n"}
    files |= {".env": f"\ufeffexport TILL_KEY='{SECRET}'\r\n"}
    library = Library(tmp_path, files | {SOURCE: f"import os\nKEY = os.environ['TILL_KEY']\n{FILES[SOURCE]}"})
    library.fix().add_test("key", "from lending.fines import KEY", "self.assertEqual(fine(3), 60, KEY)")
    receipt = library.verify(output_tail=True)

    assert receipt.verdict == "pass" and "$TILL_KEY" in receipt.proofs[0].failure.message
    assert SECRET.encode() not in msgspec.json.encode(receipt)


def test_a_fixture_that_was_never_committed_still_fails(tmp_path):
    library = Library(tmp_path, {".gitignore": "__pycache__/\n*.csv\n", "loans.csv": ""})
    receipt = library.add_test("loans", "open('loans.csv').close()").verify()

    assert findings(receipt) == {"test-failing": "fail"}
    assert "loans.csv" in receipt.findings[0].next_step


@pytest.mark.parametrize(
    ("message", "carried", "file"),
    [
        ("ENOENT: no such file or directory, open './dist/index.html'", [], "dist/index.html"),
        ("site.go:5: pattern all:dist: no matching files found", [], "dist"),
        ("No module named 'app.local'", [], "app/local.py"),
        ("Cannot find module './local'", [], "app/local.py"),
        ("No module named 'app.local'", ["app/*.py"], ""),
        ("Cannot find module '../dist/index.js'", [], ""),
        ("No such file or directory: 'dist/other.html'", [], ""),
        ("The dist was not found", [], ""),
        ("'dist/index.html' is malformed", [], ""),
    ],
)
def test_only_a_missing_file_that_the_user_has_is_named(tmp_path, message, carried, file):
    for path in ("dist/index.html", "dist/index.js", "app/local.py"):
        (tmp_path / path).parent.mkdir(exist_ok=True)
        (tmp_path / path).touch()
    ignored = IgnoredFiles(tmp_path, lambda: ["dist/", "app/local.py"])

    assert ignored.wanted_by(message, "", ["", "app"], carried) == file
