import click
import pytest
from hypothesis import given
from hypothesis import strategies as st

from provediff.render.terminal import HEIGHT, to_terminal
from provediff.render.terminal_evidence import evidence_lines
from provediff.render.text import columns
from tests.render.receipts import DEPENDENCIES, NOT_PROVEN, REGRESSED, SKIPPED, idle, proving, receipt, saying


def test_a_pass_shows_the_line_on_which_its_proof_failed_before():
    assert to_terminal(receipt(proofs=(proving("test_cap"), idle("test_a"), idle("test_b")))) == (
        "PASS  1 test proves this change\n"
        "      41 passed, 1 skipped · 3f2a3f2..8be08be · pytest\n"
        "\n"
        "What proves the change\n"
        "  ✓ test_cap  tests/test_fines.py:12\n"
        "    failed before at line 13: assert fine(60) == 500\n"
        "    AssertionError: assert 1500 == 500\n"
        "  - 2 tests pass without the change too: test_a, test_b\n"
    )


def test_an_unproven_change_leads_unless_something_fails():
    assert to_terminal(receipt(SKIPPED, NOT_PROVEN)).startswith(
        "WARN  No test proves this change, and 1 more"
    )
    assert to_terminal(receipt(NOT_PROVEN, REGRESSED)).startswith("FAIL  This change breaks a test")


def test_a_finding_has_its_place_evidence_and_next_step_and_an_info_one_line():
    text = to_terminal(receipt(DEPENDENCIES, REGRESSED))
    for part in ("tests/test_fines.py:8  [test-regressed]", "assert -50 == 0", "Next: Fix the code."):
        assert part in text
    assert text.endswith("  INFO Dependencies changed  pyproject.toml\n")


def test_a_long_name_of_a_proof_is_whole_and_its_place_is_on_the_next_line():
    name = "keeps a cleared migration from bringing the old state back again"
    assert f"  ✓ {name}\n    tests/test_fines.py:12\n" in to_terminal(receipt(proofs=(proving(name),)), 80)


def test_the_rows_of_a_table_are_folded():
    text = to_terminal(receipt(proofs=tuple(proving(f"test_cap[{days}]") for days in range(40))))
    assert "test_cap (40 rows)" in text
    assert "1 test proves" in text


@pytest.mark.parametrize("width", [40, 80, 100])
@pytest.mark.parametrize("text", ["short", "many long words " * 40, "界" * 300])
@pytest.mark.parametrize("times", [1, 3, 15])
def test_any_receipt_fits_one_screen(width, text, times):
    lines = to_terminal(saying(text, times), width).splitlines()
    assert len(lines) <= HEIGHT
    assert max(map(columns, lines)) <= width


def test_a_break_is_never_announced_and_then_left_out():
    detail = "The tests still pass with line 6 broken:\n  - n > 1\n  + n >= 1\nNo test runs line 7: return"
    rows = evidence_lines(detail, 80, most=2, most_rows=1, safe=str)
    assert [*map(click.unstyle, rows)][1:] == ["  - n > 1", "  + n >= 1 (+1 line)"]


def test_what_does_not_fit_is_counted():
    text = to_terminal(receipt(*[SKIPPED] * 50))
    assert f"{50 - text.count('  WARN ')} more findings: use --receipt-md" in text


@given(
    st.lists(
        st.sampled_from(["\x1b[2J", "\x9b", "\u202e", "\r", "\n", "\udc80", "::error::", "##[", " "])
        | st.text("a:#[\x00\x07\u2028界", max_size=6)
    )
)
def test_nothing_in_the_users_text_acts_on_a_terminal_or_a_ci_log(parts):
    for line in to_terminal(saying("".join(parts)), 60).split("\n"):
        assert line.isprintable()
        assert not line.lstrip().startswith("::")
        assert "##[" not in line


def test_colour_and_unicode_can_be_left_out():
    assert "\x1b[31m" in to_terminal(saying("Köln"), colour=True)
    assert to_terminal(saying("Köln"), unicode=False).isascii()
