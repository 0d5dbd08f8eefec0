import json
import re

from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from provediff.hooks.messages import MOST_CHARACTERS, for_agent, for_user
from provediff.model.change import DiffLine, FileChange, FileDiff
from provediff.model.receipt import Finding, SearchCounts
from provediff.render.html import to_html
from provediff.render.markdown import to_markdown
from provediff.render.sarif import to_sarif
from provediff.render.terminal import HEIGHT, to_terminal
from tests.render.receipts import REGRESSED, differing, proving, receipt, resting_on, saying, witness

FIRST, SECOND = witness(), witness("d4e5f6", "fine(None)", "0", "raises TypeError", line=3)
UNPROVEN = receipt(resting_on(FIRST, more=["No test runs line 9"]), witnesses=(FIRST, SECOND))
PROVEN = receipt(proofs=(proving("test_cap"),), witnesses=(SECOND,), search=SearchCounts(400))
LINES = tuple(DiffLine("added", None, number, f"line {number}") for number in (1, 2, 3))
DIFF = FileDiff(FileChange(FIRST.file, FIRST.file), LINES)


def test_the_terminal_opens_with_the_change_in_behaviour():
    text = to_terminal(UNPROVEN, 80)

    assert text.splitlines()[:4] == [
        "WARN  Behaviour changed, and no test notices",
        "      fine(3)   was 0, now 60   lending/fines.py:2",
        "      Meant? `provediff pin` writes the test.",
        "      Not meant? `provediff pin --old` writes one that fails.",
    ]
    assert (text.count("fine(3)"), text.count("No test runs line 9")) == (1, 1)


def test_a_failure_still_comes_before_it():
    text = to_terminal(receipt(REGRESSED, *UNPROVEN.findings, witnesses=(FIRST,)), 80)

    assert text.startswith("FAIL  This change breaks a test")
    assert text.count("       fine(3)   was 0, now 60   lending/fines.py:2\n") == 1


@given(st.integers(1, 150), st.integers(0, 150), st.integers(0, 150), st.sampled_from([40, 80, 120]))
def test_the_call_is_whole_and_the_values_show_where_they_differ(size, before, after, width):
    old, new = ("x" * before + middle + "y" * after for middle in ("OLD", "NEW"))
    found = witness(call=f"f({'1, ' * size}2)", old=old, new=new)
    lines = to_terminal(receipt(resting_on(found), witnesses=(found,)), width).splitlines()

    assert found.call in lines[1 + (width == 40)]
    assert all(len(line) <= width or line.strip() == found.call for line in lines)
    assert re.search(r"was \S*OLD.*now \S*NEW", "\n".join(lines), re.DOTALL)


@given(st.integers(0, 5), st.integers(0, 5), st.sampled_from([40, 80]), st.booleans())
def test_any_receipt_fits_the_screen_and_counts_what_it_leaves_out(first, second, width, fails):
    found = tuple(witness(f"k{n}", f"call{n}()", "o" * 90, "n" * 90, "f" * 90) for n in range(5))
    groups = filter(None, (found[:first], found[first : first + second]))
    crowded = saying("word " * 40, 9)
    others = [replace(f, severity="warn") if not fails else f for f in crowded.findings]
    findings = (*(resting_on(*group, more=["more"] * 9) for group in groups), *others)
    text = to_terminal(replace(crowded, findings=findings, witnesses=found, search=SearchCounts(9)), width)
    hidden = re.search(r"(\d) more difference", " ".join(text.split()))

    assert len(text.splitlines()) <= HEIGHT
    assert len(re.findall(r"call\d", text)) + int(hidden[1] if hidden else 0) == 5


def test_differences_beside_a_proof_are_listed_without_a_warning():
    for text in (to_terminal(PROVEN), to_markdown(PROVEN), to_html(PROVEN, [])):
        assert "Differences that the tests do not cover" in text
        assert all(each in text for each in ("fine(None)", "raises TypeError", "d4e5f6", "400 inputs tried"))
        assert "WARN" not in text
    assert "The tests do not cover 1 difference." in for_user(PROVEN)


def test_with_no_witness_it_says_only_what_was_tried():
    checked = receipt(Finding("provediff/refactor-checked", "info", "Checked"), search=SearchCounts(1200))

    for text in (to_terminal(checked, 80), to_markdown(checked), to_html(checked, [])):
        assert "no difference on 1,200 inputs" in text
        assert "A refactor in which no difference was found" in text
    assert "no other difference on 400 inputs" in to_terminal(replace(PROVEN, witnesses=()))
    assert "input" not in to_terminal(receipt(search=SearchCounts(0)))


def test_markdown_sets_the_call_as_code_once():
    page = to_markdown(UNPROVEN)

    assert "- `fine(3)` was `0`, now `60`, at `lending/fines.py:2` (key `a1b2c3`)" in page
    assert page.count("fine(3)") == 1
    assert "\nMeant? `provediff pin` writes the test." in page


def test_the_page_shows_each_beside_its_line_as_text():
    rows = re.findall(r"<tr.*?</tr>", to_html(UNPROVEN, [DIFF]), re.DOTALL)

    assert [re.findall(r"fine\(\w+\)", row) for row in rows] == [[], ["fine(3)"], ["fine(None)"]]
    assert "<script" not in to_html(differing("<script>"), [replace(DIFF, file=FileChange(None, "<script>"))])


def test_sarif_has_a_result_at_the_line_of_each():
    [run] = json.loads(to_sarif(UNPROVEN))["runs"]
    seen = [
        (
            run["tool"]["driver"]["rules"][each["ruleIndex"]]["id"],
            each["level"],
            each["locations"][0]["physicalLocation"]["region"]["startLine"],
            each["message"]["text"].splitlines()[1],
        )
        for each in run["results"]
    ]

    assert seen == [
        ("change-not-proven", "warning", 2, "fine(3)   was 0, now 60"),
        ("provediff/witness", "note", 3, "fine(None)   was 0, now raises TypeError"),
    ]


def test_the_agent_is_asked_whether_it_was_meant_about_the_very_input():
    found = witness(call="""link("<b>", 'a@b')""")
    text = for_agent([resting_on(found)], "r.md", witnesses=[found])

    assert """| link("\\x3cb>", 'a\\x40b')   was 0, now 60   lending/fines.py:2\n""" in text
    assert all(each in text for each in ("Was this meant?", "`provediff pin`", "`provediff pin --old`"))


@given(st.lists(st.sampled_from(['"', "'", "\\", "<a", "@a", "\n", "x" * 900]), min_size=1).map("".join))
def test_a_witness_stays_quoted_for_the_agent(text):
    hostile = differing(text)
    message = for_agent(hostile.findings * 9, "r.md", witnesses=hostile.witnesses)

    assert len(message) <= MOST_CHARACTERS
    assert not re.search(r"<a|@a|^x", message, re.MULTILINE)
