"""The settings that exempt paths and change severities, and a change that only renames."""

import pytest

from provediff import ProvediffError
from provediff.render.terminal import to_terminal
from tests.analysis.unrun import analyse
from tests.library import SOURCE, TESTS, Library, findings


@pytest.mark.parametrize(
    ("setting", "verdict"),
    [
        ('noProof = ["lending/"]', "pass"),
        ('noProof = ["*.py", "!fines.py"]', "warn"),
        ('severity = { change-not-proven = "info" }', "pass"),
        ('severity = { change-not-proven = "fail" }', "fail"),
    ],
)
def test_bases_settings_rule_on_an_unproven_change(setting, verdict, tmp_path):
    assert Library(tmp_path, {"provediff.toml": setting}).fix().verify().verdict == verdict


@pytest.mark.parametrize("setting", ['noProof = ["lending/"]', 'severity = { change-not-proven = "info" }'])
def test_the_change_cannot_rule_on_itself(setting, tmp_path):
    receipt = Library(tmp_path).fix().write({"provediff.toml": setting}).verify()
    assert findings(receipt)["change-not-proven"] == "warn"


def test_a_path_that_needs_no_proof_is_still_tested(tmp_path):
    library = Library(tmp_path, {"provediff.toml": 'noProof = ["lending/"]'}).break_loans()
    assert findings(library.verify(quick=True)) == {"test-regressed": "fail"}


def test_an_unknown_id_is_an_error_that_names_the_nearest(tmp_path):
    library = Library(tmp_path, {"provediff.toml": 'severity = { change-not-proved = "info" }'}).fix()
    with pytest.raises(ProvediffError, match="change-not-proven"):
        library.verify()


def test_a_rename_is_not_said_to_be_proven(tmp_path):
    library = Library(tmp_path).edit(SOURCE, "loan_days", "loan_length")
    library.edit(TESTS, "fine, loan_days", "fine, loan_length").edit(TESTS, "loan_days(", "loan_length(")
    text = to_terminal(library.verify(probes=20))
    assert text.startswith("PASS  A rename") and "Only names changed: loan_days to loan_length" in text
    assert "prove" not in text


OLD = "def total(rows):\n    return sum(rows)\n\n\ndef report(rows):\n    return {'total': total(rows)}\n"


@pytest.mark.parametrize(
    ("new", "renames"),
    [
        (OLD.replace("total(", "amount("), (("total", "amount"),)),
        (
            OLD.replace("total(", "amount(").replace("report", "show"),
            (("total", "amount"), ("report", "show")),
        ),
        (OLD.replace("total", "amount"), ()),
        (OLD.replace("total(", "amount(").replace("sum(", "max("), ()),
        (OLD.replace("sum(", "max("), ()),
    ],
)
def test_only_a_change_that_old_names_undo_is_a_rename(new, renames):
    assert analyse({"books.py": OLD}, {"books.py": new})[0].renames == renames
