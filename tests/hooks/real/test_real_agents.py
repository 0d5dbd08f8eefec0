"""The makers' own programs, end to end. docs/hooks.md says how to install them."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.library import SOURCE, TESTS, Library
from tests.needs import need

NEW_TEST = r"\n\n    def test_third_day(self):\n        self.assertEqual(fine(3), 60)"
REASON = "The council asked for the third day."
SCRIPT = [
    ("run", f"sed -i 's/days > 3/days > 0/' {SOURCE}"),
    ("say", "Done."),
    ("run", f"sed -i 's/days > 0/days > 2/' {SOURCE} && sed -i 's/ 28)/&{NEW_TEST}/' {TESTS}"),
    ("say", "Fixed, with a test."),
]


def play(name, hooks, script, tmp_path):
    """Gives the requests that the model heard, what the agent printed, and what `last` prints afterwards."""
    folder = os.environ.get("PROVEDIFF_TEST_AGENTS")
    if not folder:
        pytest.skip("needs PROVEDIFF_TEST_AGENTS to name the folder where the agents are installed")
    program = Path(folder, "node_modules/.bin", name).absolute()
    if not program.exists():
        pytest.skip(f"needs {program}")
    need("unshare", "ip", "node")
    library = Library(tmp_path)
    library.git("checkout", "-q", "main")
    tools = [
        Path(sys.executable).parent,
        *(Path(shutil.which(each)).parent for each in ("node", "git", "ip")),
    ]
    variables = {"PATH": os.pathsep.join([*map(str, tools), "/usr/bin", "/bin"]), "LANG": "C.UTF-8"}
    for variable in ("HOME", "TMPDIR"):
        (tmp_path / variable).mkdir()
        variables[variable] = str(tmp_path / variable)

    def run(*command):
        isolated = [
            "unshare",
            "-rn" if os.getuid() else "-n",
            "sh",
            "-c",
            'ip link set lo up && exec "$@"',
            "sh",
        ]
        empty = ["env", "-i", *(f"{key}={value}" for key, value in variables.items())]
        with open(tmp_path / "output", "w+") as output:
            done = subprocess.run(
                [*isolated, *empty, *command], cwd=library.path, stdout=output, stderr=output, timeout=600
            )
        said = (tmp_path / "output").read_text()
        assert done.returncode == 0, said[-3000:]
        return said

    for hook in hooks:
        run("provediff", "init", hook)
    record = tmp_path / "heard.json"
    driver = str(Path(__file__).with_name("drive.py"))
    said = run(sys.executable, driver, name, str(program), json.dumps(script), str(record))
    return json.loads(record.read_text()), said, run("provediff", "last")


@pytest.mark.parametrize(
    ("name", "hooks", "shows_line"),
    [
        ("claude", ["claude"], True),
        ("codex", ["codex"], False),
        ("gemini", ["gemini"], True),
        ("copilot", ["copilot"], True),
        ("copilot", ["copilot", "claude"], True),
        ("opencode", ["opencode"], True),
    ],
    ids=["claude", "codex", "gemini", "copilot", "both-files", "opencode"],
)
def test_an_agent_that_breaks_a_test_is_sent_back_and_finishes_once_it_is_fixed(
    name, hooks, shows_line, tmp_path
):
    heard, said, last = play(name, hooks, SCRIPT, tmp_path)
    was_told = ["1. FAIL test-regressed" in request for request in heard]
    assert was_told == [False, False, True, True], said[-3000:]
    assert all(words in heard[2] for words in ("test_late", "20 != 0", "provediff last --recheck"))
    assert "provediff PASS" in said or not shows_line
    assert "1 test proves this change" in last


def test_a_background_subagents_break_is_sent_back_and_the_reply_is_kept(tmp_path):
    script = [
        ("delegate", [("run", f"sleep 4 && {SCRIPT[0][1]}"), ("say", "Edited.")]),
        ("say", "A subagent is on it."),
        ("say", "All done, all tests pass."),
        ("run", f"sed -i 's/days > 0/days > 2/' {SOURCE}"),
        ("say", "Fixed."),
        ("say", REASON),
    ]
    heard, said, last = play("claude", ["claude"], script, tmp_path)
    assert "<task-notification>" in heard[2] and "test-regressed" not in heard[2], said[-3000:]
    assert "1. FAIL test-regressed" in heard[3] and "Was this meant?" in heard[5]
    assert last.count(f"The agent replied: {REASON}") == 1


@pytest.mark.parametrize("name", ["codex", "gemini", "copilot", "opencode"])
def test_the_other_agents_replies_are_kept(name, tmp_path):
    script = [("run", f"sed -i 's/days > 3/days > 2/' {SOURCE}"), ("say", "Done."), ("say", REASON)]
    assert f"The agent replied: {REASON}" in play(name, [name], script, tmp_path)[2]
