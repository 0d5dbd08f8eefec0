import pytest
from hypothesis import given
from hypothesis import strategies as st

from provediff.study.collecting.attribution import ASSISTED, BY_OTHER_BOT, BY_SEVERAL, Marks, attribute
from tests.study.collecting.histories import CLAUDE, PERSON

NOREPLY = "@users.noreply.github.com>"


def marks(author=PERSON, text="", branch=""):
    return Marks([author], [f"Fix it\n\n{text}"], branch)


@pytest.mark.parametrize(
    ("agent", "kind", "mark"),
    [
        ("copilot", "author", f"Copilot <198982749+Copilot{NOREPLY}"),
        ("copilot", "author", "Copilot"),
        ("copilot", "text", f"Co-authored-by: Copilot <223556219+Copilot{NOREPLY}"),
        ("copilot", "branch", "copilot/fix-12"),
        ("codex", "branch", "codex/fix-totals"),
        ("codex", "branch", "k3x9ab-codex/fix-totals"),
        ("codex", "text", "[Codex Task](https://chatgpt.com/codex/tasks/task_e_12ab)"),
        ("codex", "text", "🤖 Generated with OpenAI Codex"),
        ("claude-code", "text", "Co-Authored-By: Claude Opus 4.5 <noreply@anthropic.com>"),
        ("claude-code", "text", "🤖 Generated with [Claude Code](https://claude.com/claude-code)\r"),
        ("claude-code", "author", f"claude[bot] <209825114+claude[bot]{NOREPLY}"),
        ("cursor", "author", "Cursor Agent <cursoragent@cursor.com>"),
        ("cursor", "text", "Made-with: Cursor"),
        ("devin", "author", f"Devin AI <158243242+devin-ai-integration[bot]{NOREPLY}"),
        ("devin", "branch", "devin/1750000000-fix"),
        ("jules", "author", "google-labs-jules[bot]"),
        ("jules", "text", "*PR created automatically by Jules for task 12*"),
    ],
)
def test_an_agent_is_known_by_its_mark_which_is_kept(agent, kind, mark):
    found = attribute(marks(**{kind: mark}))
    assert found.agent == agent
    assert mark.strip()[-7:] in found.evidence[0]


@pytest.mark.parametrize(
    "given",
    [
        marks("Claude Example <claude@example.com>", branch="claude/fix"),
        marks("Devin Example <d@example.com>", branch="devin/fix"),
        marks("Jules <jules@example.com>", branch="jules/fix"),
        marks("Example Talbot <talbot@example.com>"),
        marks(text="Co-authored-by: Claude Example <claude.example@example.com>"),
        marks(branch="fix/cursor-position"),
        marks(branch="cursor-position"),
        marks(text="Made with cursor keys in mind"),
        marks(text="Strip the line Generated with Claude Code from notes"),
        marks(text=f"It skips this:\n```{CLAUDE}\n```"),
        marks(text=f"Co-authored-by: pre-commit-ci[bot] <66853113+pre-commit-ci[bot]{NOREPLY}"),
    ],
)
def test_a_false_mark_leaves_it_a_persons(given):
    found = attribute(given)
    assert (found.agent, found.left_out) == (None, "")


@pytest.mark.parametrize(
    ("reason", "given"),
    [
        (ASSISTED, marks(text=f"Co-authored-by: Copilot <175728472+Copilot{NOREPLY}")),
        (ASSISTED, marks(text=f"Co-authored-by: Copilot Autofix powered by AI <1+github-x[bot]{NOREPLY}")),
        (ASSISTED, marks(text=f"Co-authored-by: cursor[bot] <206951365+cursor[bot]{NOREPLY}")),
        (ASSISTED, marks(text="Co-authored-by: aider (some-model) <noreply@aider.chat>")),
        (BY_OTHER_BOT, marks(f"dependabot[bot] <49699333+dependabot[bot]{NOREPLY}", CLAUDE)),
        (BY_OTHER_BOT, marks("Release Bot <release@example.com>")),
        (BY_OTHER_BOT, marks(branch="renovate/click-8.x")),
        (BY_SEVERAL, marks(text=f"Made-with: Cursor{CLAUDE}")),
    ],
)
def test_what_is_neither_an_agents_nor_a_clean_control_is_left_out(reason, given):
    assert attribute(given).left_out == reason


def test_the_author_outweighs_a_trailer():
    assert attribute(marks("Cursor Agent <cursoragent@cursor.com>", CLAUDE)).agent == "cursor"


@given(st.text(), st.text(), st.text())
def test_any_text_is_left_out_or_has_evidence(author, text, branch):
    found = attribute(marks(author, text, branch))
    assert bool(found.left_out) != bool(found.evidence)
