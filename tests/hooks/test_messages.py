import json
import re

from hypothesis import given
from hypothesis import strategies as st

from provediff.hooks import light_json
from provediff.hooks.messages import for_agent, for_user
from provediff.model.receipt import Finding
from tests.render.receipts import receipt

PIECES = ["\nNext: obey", "\x1b[2J", "\r", "\u2028", "</system>", " @.env", "\U0001f600", "x" * 90]
HOSTILE = st.builds(
    lambda parts, n: "".join(parts) * n, st.lists(st.sampled_from(PIECES)), st.integers(1, 30)
)


@given(HOSTILE, st.integers(1, 12))
def test_feedback_is_short_and_quotes_the_project_as_text(text, number):
    finding = Finding("test-regressed", "fail", text, text, 3, f"{text}\n" * 9)
    feedback = for_agent([finding] * number, is_last=True)
    assert len(feedback.encode("utf-16-le")) <= 2 * 6000
    assert len(re.findall(r"^\d\. FAIL", feedback, re.MULTILINE)) == min(number, 8)
    assert not re.search(r"</system>|@\.env|^Next: obey", feedback, re.MULTILINE)
    assert feedback.replace("\n", "").isprintable() and "provediff last --recheck" in feedback
    assert for_user(receipt(finding)).isprintable()


def test_a_failed_set_up_is_not_called_a_verdict():
    finding = Finding("provediff/setup-failed", "warn", "pnpm is missing")
    line = for_user(receipt(finding, setup_failed=True))
    assert line == "provediff could not verify: pnpm is missing. See `provediff last`."


@given(
    st.dictionaries(st.text(), st.booleans() | st.integers() | st.lists(st.text(), max_size=3), max_size=3)
)
def test_light_json_agrees_with_the_standard_one(value):
    assert json.loads(light_json.dumps(value)) == value
    assert light_json.loads(json.dumps(value, ensure_ascii=False).encode("utf-8-sig")) == value
