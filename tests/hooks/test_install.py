import json
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from provediff.cli.app import run
from provediff.formats import jsonc
from tests.hooks.conversation import AGENTS
from tests.needs import need
from tests.repos import Repo

COMMENTED = """\
// mine
{
\t"model": "a // b", /* kept */
\t"hooks": {
\t\t"Stop": [
\t\t\t{"hooks": [{"type": "command", "command": "make lint && provediff hook claude"}]} // why
\t\t],
\t},
}
""".replace("\n", "\r\n")


@pytest.fixture
def init(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(Repo(tmp_path / "project").path)
    monkeypatch.setattr("provediff.hooks.install.program", lambda is_shared: ["provediff"])
    return lambda *arguments: (run(["init", *arguments]), "".join(capsys.readouterr()))


@pytest.fixture
def settings(tmp_path, init):
    (tmp_path / "project/.claude").mkdir()
    return tmp_path / "project/.claude/settings.json"


def nested(command, timeout):
    return [{"hooks": [{"type": "command", "command": f"provediff hook {command}", "timeout": timeout}]}]


def flat(command, **more):
    return [{"command": f"provediff hook {command}", **more}]


EXPECTED = {
    ".claude/settings.json": {"UserPromptSubmit": nested("claude", 30), "Stop": nested("claude", 600)},
    ".codex/hooks.json": {
        "UserPromptSubmit": nested("codex", 30),
        "Stop": nested("codex", 600),
        "SubagentStop": nested("codex", 30),
    },
    ".gemini/settings.json": {
        "BeforeAgent": nested("gemini || exit 1", 30_000),
        "AfterAgent": nested("gemini || exit 1", 600_000),
    },
    ".cursor/hooks.json": {
        "beforeSubmitPrompt": flat("cursor", timeout=30),
        "stop": flat("cursor", timeout=600),
    },
    ".github/hooks/provediff.json": {
        "userPromptSubmitted": flat("copilot", type="command", timeoutSec=30),
        "agentStop": flat("copilot", type="command", timeoutSec=600),
    },
}


def test_each_agent_gets_its_documented_entries(init, tmp_path):
    for agent in AGENTS:
        assert "Still to do: " in init(agent)[1]
    for name, hooks in EXPECTED.items():
        version = {"version": 1} if name.startswith((".cursor", ".github")) else {}
        assert json.loads((tmp_path / "project" / name).read_text()) == version | {"hooks": hooks}


@pytest.mark.parametrize("agent", AGENTS)
def test_a_users_hook_is_previewed_added_once_and_removed(agent, init, tmp_path):
    def files():
        return [file for file in (tmp_path / "home").rglob("*") if file.is_file()]

    assert "Nothing was changed" in init(agent, "--user", "--dry-run")[1] and not files()
    assert init(agent, "--user")[0] == 0 and len(files()) == 1
    assert "is up to date" in init(agent, "--user")[1]
    assert init(agent, "--user", "--remove")[0] == 0 and not files()


@pytest.mark.parametrize("text", [COMMENTED, '{"a":1}', '\ufeff{\n    "a": [] // end\n}'])
def test_everything_else_is_kept(text, init, settings, tmp_path):
    target = tmp_path / "dotfile.json"
    target.write_bytes(text.encode())
    target.chmod(0o600)
    settings.symlink_to(target)
    init("claude")
    new = target.read_bytes().decode()
    assert jsonc.parse(new).value["hooks"]["Stop"][-1:] == nested("claude", 600)
    assert text != COMMENTED or '\r\n\t\t"UserPromptSubmit": [\r\n\t\t\t{\r\n' in new
    assert settings.is_symlink() and target.stat().st_mode & 0o777 == 0o600
    init("claude", "--remove")
    assert target.read_bytes().decode() == text


def test_an_older_entry_is_replaced_and_a_longer_limit_reaches_the_agent(init, settings, tmp_path):
    group = [{"command": "'/old place/provediff' hook claude"}, {"command": "lint"}]
    settings.write_text(json.dumps({"hooks": {"Stop": [{"hooks": group}]}}))
    (tmp_path / "project/provediff.toml").write_text("hook.timeoutSec = 900")
    init("claude")
    expected = [{"hooks": group[1:]}, *nested("claude --agent-timeout 960", 960)]
    assert json.loads(settings.read_text())["hooks"]["Stop"] == expected


@pytest.mark.parametrize("content", [b'{"a" 1}', b"[]", b'{"hooks": []}', b'{"hooks": {"Stop": 1}}', b"\xff"])
def test_a_file_that_cannot_be_read_is_refused(content, init, settings):
    settings.write_bytes(content)
    code, said = init("claude")
    assert (code, settings.read_bytes()) == (2, content) and "Cannot read" in said


VALUES = st.recursive(
    st.none() | st.integers() | st.text('a"/*\\,}', max_size=4),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text("ab", max_size=2), inner, max_size=2),
    max_leaves=4,
)


@given(st.lists(VALUES, max_size=3), VALUES, st.sampled_from([None, 0, 2, "\t"]), st.integers(0, 9))
def test_an_edit_of_json_changes_only_what_was_asked(values, new, indent, choice):
    text = json.dumps(values, indent=indent)
    text = jsonc.append(text, jsonc.parse(text), new)
    expected = [*values, new]
    assert json.loads(text) == expected
    root, number = jsonc.parse(text), choice % len(expected)
    del expected[number]
    assert json.loads(jsonc.remove(text, root, root.children[number])) == expected


PLUGIN_HOST = """
import plugin from "./plugin.mjs";
const done = (text) => { console.log(text); process.exit(0); };
const promptAsync = ({ body }) => console.log(body.parts[0].text);
const session = { get: async () => ({ data: {} }), promptAsync };
const tui = { showToast: ({ body }) => done(body.message) };
const hooks = await plugin.server({ directory: ".", client: { session, tui } });
await hooks["chat.message"]({ sessionID: "s" }, { parts: [] });
const event = { type: "session.idle", properties: { sessionID: "s" } };
for (const _ of [1, 2]) await hooks.event({ event });
"""


def test_the_opencode_plugin_passes_on_each_answer(init, tmp_path, monkeypatch):
    need("node")
    (tmp_path / "answers").write_text(
        '{}\n{"decision":"block","reason":"Fix it"}\n{"systemMessage":"Passed"}\n'
    )
    hook = ["sh", "-c", "head -n 1 answers; tail -n +2 answers > rest; mv rest answers"]
    monkeypatch.setattr("provediff.hooks.install.program", lambda is_shared: hook)
    init("opencode")
    (tmp_path / "project/.opencode/plugins/provediff.js").rename(tmp_path / "plugin.mjs")
    (tmp_path / "host.mjs").write_text(PLUGIN_HOST)
    assert subprocess.check_output(["node", "host.mjs"], cwd=tmp_path, timeout=120) == b"Fix it\nPassed\n"
