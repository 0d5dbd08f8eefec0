from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from provediff.model.receipt import Finding, Region
from provediff.render.markdown import prose, to_markdown
from tests.render.receipts import REGRESSED, SKIPPED, proving, receipt, saying

MARKUP = [
    "`",
    "```",
    "\n",
    " ",
    "<img src=x>",
    "[a](b)",
    "@octo",
    "#12",
    "*a*",
    "_",
    "\\",
    "1. ",
    "- ",
    "www.a.io",
    "&#64;",
    "a",
    "\u202e",
]
OURS = {"heading", "paragraph", "bullet_list", "list_item", "inline", "fence"}


def test_the_markdown_receipt_leaves_nothing_out():
    text = to_markdown(receipt(*[SKIPPED] * 50, REGRESSED, proofs=(proving("test_cap"),)))
    assert text.startswith("## provediff FAIL: ")
    assert text.count("**WARN**") == 50
    assert "Failed before at `tests/test_fines.py:13`: `assert fine(60) == 500`" in text


def test_names_in_a_sentence_are_set_as_code():
    assert prose("Ask @octo why `a b` or test_x fails.") == "Ask `@octo` why `a b` or `test_x` fails."


@given(st.lists(st.sampled_from(MARKUP), min_size=1))
def test_the_users_text_makes_no_markup_link_or_mention(parts):
    text = to_markdown(saying("".join(parts)))
    assert all(line.isprintable() for line in text.split("\n"))
    for block in MarkdownIt().parse(text):
        assert block.type.removesuffix("_open").removesuffix("_close") in OURS
        for token in block.children or ():
            assert token.type in {"text", "code_inline", "strong_open", "strong_close"}
            assert token.type != "text" or not any(mark in token.content for mark in ("@", "#", "www.", "<"))


def test_the_lines_that_no_test_holds_take_one_line_for_each_file():
    statuses = {(3, 5): "unexecuted", (7, 7): "proven", (9, 9): "unexecuted", (12, 12): "executed"}
    text = to_markdown(receipt(regions=tuple(Region("a.py", *at, status) for at, status in statuses.items())))
    assert text.endswith("\n- `a.py`: no test runs lines 3-5, 9; a fault goes unnoticed in line 12\n")


def test_one_huge_finding_is_cut_and_not_dropped():
    text = to_markdown(receipt(Finding("suite-failing", "fail", "It broke", detail="x\n" * 50_000)), 10_000)
    assert "It broke" in text and text.endswith("\nShortened to fit.\n") and len(text) <= 10_000
