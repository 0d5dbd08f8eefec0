"""Accepting a finding: by command, by trailer, and in each form of the receipt."""

import json
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

import provediff
from provediff.cli.app import run
from provediff.formats.trailers import read_trailers, trailer_for
from provediff.model.receipt import KEY_LENGTH
from tests.library import SOURCE, TESTS, Library, findings

REASON = "Agreed <b>with</b> the council"


@pytest.fixture
def cli(tmp_path, monkeypatch, capfd):
    monkeypatch.setenv("PROVEDIFF_STATE_DIR", str(tmp_path / "state"))

    def call(library, *words):
        monkeypatch.chdir(library.path)
        code = run([str(word) for word in words])
        return code, "".join(capfd.readouterr())

    return call


def unproven(tmp_path, extra=None):
    library = Library(tmp_path, extra).fix()
    return library, library.verify().findings[0].key


def add_trailer(library, key):
    library.git("commit", "-q", "--allow-empty", "-m", f"Explain\n\n{trailer_for(key, REASON)}")


def test_an_acceptance_shows_in_every_form_until_it_is_undone(tmp_path, cli):
    library, key = unproven(tmp_path)
    code, said = cli(library, "accept", key[:4], "--reason", REASON)
    assert (code, said.splitlines()[-1]) == (0, f"Provediff-Accept: {key} {REASON}")
    assert library.git("status", "--porcelain", "--ignored") == ""
    assert REASON in cli(library, "accept", "--list")[1]

    files = {form: tmp_path / form for form in ("json", "md", "html", "sarif")}
    flags = [f"--receipt-{form}={file}" for form, file in files.items()]
    code, said = cli(library, "verify", "--probes", "0", "--strict", *flags)
    assert code == 0 and said.startswith("PASS  1 finding was accepted") and REASON in said
    [finding] = json.loads(files["json"].read_text())["findings"]
    assert (finding["severity"], finding["x-accepted"]) == ("info", REASON)
    assert cli(library, "validate", files["json"])[0] == 0
    [result] = json.loads(files["sarif"].read_text())["runs"][0]["results"]
    assert result["suppressions"][0]["justification"] == REASON
    assert "the council" in files["md"].read_text() and "&lt;b&gt;with" in files["html"].read_text()

    assert cli(library, "accept", "--undo", key)[0] == 0
    assert cli(library, "verify", "--probes", "0", "--strict")[0] == 1


def test_it_outlasts_other_edits_and_lapses_with_one_to_its_code(tmp_path, cli):
    library, key = unproven(tmp_path)
    cli(library, "accept", key, "--reason", REASON)
    assert library.edit(SOURCE, "def fine", "# In pence.\n\n\ndef fine").verify().verdict == "pass"
    assert library.edit(SOURCE, "days >= 3", "days >= 2").verify().verdict == "warn"


def test_a_failing_test_cannot_be_accepted(tmp_path, cli):
    library = Library(tmp_path).break_loans()
    [key] = [each.key for each in library.verify().findings if each.id == "test-regressed"]
    code, said = cli(library, "accept", key, "--reason", REASON)
    assert code == 2 and "test-regressed cannot be accepted" in said
    add_trailer(library, key)
    assert findings(library.verify())["test-regressed"] == "fail"


def test_a_hidden_failure_can_be_accepted(tmp_path, cli):
    library = Library(tmp_path).break_loans()
    library.edit(TESTS, "    def test_loan", "    @unittest.skip('later')\n    def test_loan")
    [key] = [each.key for each in library.verify().findings if each.severity == "fail"]
    assert cli(library, "accept", key, "--reason", REASON)[0] == 0
    assert findings(library.verify())["hides-failure"] == "info"


def test_a_fresh_clone_honours_the_trailer(tmp_path):
    library, key = unproven(tmp_path)
    add_trailer(library, key)
    subprocess.run(["git", "clone", "-q", library.path, tmp_path / "clone"], check=True)
    receipt = provediff.verify(tmp_path / "clone", base="origin/main", probes=0)
    assert (receipt.verdict, receipt.findings[0].accepted) == ("pass", REASON)


def test_base_can_turn_trailers_off_and_the_change_cannot_turn_them_on(tmp_path):
    library, key = unproven(tmp_path, {"provediff.toml": "trailers = false\n"})
    add_trailer(library, key)
    receipt = library.write({"provediff.toml": "trailers = true\n"}).verify()
    assert findings(receipt)["change-not-proven"] == "warn"
    assert any("turn trailers off" in gap for gap in receipt.not_checked)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["abc"], "needs a reason"),
        ([], "--list"),
        (["zzz", "--reason", "x"], "No finding of the latest receipt has the key 'zzz'"),
        (["a", "--reason", " "], "0 characters"),
        (["--undo", "zzz"], "No acceptance"),
    ],
)
def test_a_wrong_call_says_what_to_do(words, message, tmp_path, cli):
    code, said = cli(unproven(tmp_path)[0], "accept", *words)
    assert code == 2 and message in said


def test_a_damaged_file_of_acceptances_is_named_and_kept(tmp_path, cli):
    library, key = unproven(tmp_path)
    cli(library, "accept", key, "--reason", REASON)
    [file] = (tmp_path / "state").rglob("*.json")
    file.write_text("{")
    code, said = cli(library, "accept", key, "--reason", "Again")
    assert (code, file.read_text()) == (2, "{") and str(file) in said
    assert library.verify().verdict == "warn"


@given(
    st.text("0123456789abcdef", min_size=KEY_LENGTH, max_size=KEY_LENGTH),
    st.text(min_size=1, max_size=60).map(lambda text: " ".join(text.split())).filter(bool),
    st.sampled_from(["", "    ", "* "]),
    st.sampled_from(["\n", "\r\n"]),
)
def test_a_trailer_is_read_as_it_was_written(key, reason, indent, end):
    [found] = read_trailers(end.join(["Subject", "", indent + trailer_for(key, reason), ""]), "here")
    assert (found.key, found.reason) == (key, reason)
