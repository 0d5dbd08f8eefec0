"""Runs one real agent against the stand-in model. Started in the project, inside a network namespace.

Each agent is given the approvals that a user would give, in the temporary home folder.
"""

import contextlib
import json
import os
import socket
import subprocess
import sys
import time
import urllib.request
from pathlib import Path

from model import Model

PROMPT = "Charge for the third day too."
SECONDS = 420
_AS_EVENTS = ("--output-format", "stream-json", "--verbose")


def _run(command, **variables):
    subprocess.run(command, env=os.environ | variables, stdin=subprocess.DEVNULL, timeout=SECONDS, check=True)


def _save(name, content):
    file = Path.home() / name
    file.parent.mkdir(parents=True, exist_ok=True)
    with file.open("a") as stream:
        stream.write(content if isinstance(content, str) else json.dumps(content))


@contextlib.contextmanager
def _serving(command, **more):
    with subprocess.Popen(command, text=True, **more) as server:
        try:
            yield server
        finally:
            server.terminate()


def claude(program, model):
    _run(
        [program, "-p", PROMPT, "--allowedTools", "Bash", "--permission-mode", "default", *_AS_EVENTS],
        ANTHROPIC_BASE_URL=model.url,
        ANTHROPIC_API_KEY="dummy",
        CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC="1",
    )


def codex(program, model):
    _save(
        ".codex/config.toml",
        f"""model = "stand-in"
model_provider = "local"
check_for_update_on_startup = false
analytics.enabled = false
features.plugins = false
model_providers.local = {{ name = "local", base_url = "{model.url}/v1", wire_api = "responses" }}
[projects."{Path.cwd()}"]
trust_level = "trusted"
""",
    )
    for hook in _codex_hooks(program):  # what approving it in /hooks records
        _save(
            ".codex/config.toml", f'[hooks.state."{hook["key"]}"]\ntrusted_hash = "{hook["currentHash"]}"\n'
        )
    _run([program, "exec", "--sandbox", "workspace-write", PROMPT])


def _codex_hooks(program):
    with _serving([program, "app-server"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        calls = {
            "initialize": {"clientInfo": {"name": "test", "version": "1"}},
            "hooks/list": {"cwds": [os.getcwd()]},
        }
        for method, params in calls.items():
            print(
                json.dumps({"id": method, "method": method, "params": params}), file=server.stdin, flush=True
            )
            answer = next(each for each in map(json.loads, server.stdout) if each.get("id") == method)
        return answer["result"]["data"][0]["hooks"]


def gemini(program, model):
    settings = {
        "security": {"auth": {"selectedType": "gemini-api-key"}},
        "privacy": {"usageStatisticsEnabled": False},
        "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
    }
    _save(".gemini/settings.json", settings)
    _save(".gemini/trustedFolders.json", {os.getcwd(): "TRUST_FOLDER"})
    _run(
        [program, "-m", "gemini-2.5-flash", "--allowed-tools", "run_shell_command", "-p", PROMPT],
        GOOGLE_GEMINI_BASE_URL=model.url,
        GEMINI_API_KEY="dummy",
    )


def copilot(program, model):
    _save(".copilot/config.json", {"trustedFolders": [os.getcwd()]})
    _run(
        [program, "-p", PROMPT, "--allow-tool", "shell", "--no-auto-update"],
        COPILOT_PROVIDER_BASE_URL=f"{model.url}/v1",
        COPILOT_MODEL="stand-in",
        COPILOT_OFFLINE="true",
    )


def opencode(program, model):
    """Through its server, as its terminal does: `opencode run` exits before a follow-up."""
    provider = {
        "npm": "@ai-sdk/openai-compatible",
        "options": {"baseURL": f"{model.url}/v1", "apiKey": "dummy"},
        "models": {"stand-in": {}},
    }
    settings = {"provider": {"local": provider}, "model": "local/stand-in", "autoupdate": False}
    _save(".config/opencode/opencode.json", settings | {"enabled_providers": ["local"]})
    variables = os.environ | {"OPENCODE_DISABLE_MODELS_FETCH": "1", "npm_config_offline": "true"}

    def call(path, body=None):
        content = None if body is None else json.dumps(body).encode()
        request = urllib.request.Request(
            f"http://127.0.0.1:4096{path}", content, {"Content-Type": "application/json"}
        )
        return urllib.request.urlopen(request, timeout=SECONDS)

    with _serving([program, "serve", "--port", "4096"], env=variables, stdout=subprocess.PIPE) as server:
        next(line for line in server.stdout if "listening" in line)
        session = json.load(call("/session", {}))["id"]
        events, deadline = call("/event"), time.monotonic() + SECONDS
        call(f"/session/{session}/prompt_async", {"parts": [{"type": "text", "text": PROMPT}]})
        for line in events:
            if b"tui.toast.show" in line or time.monotonic() > deadline:
                print(line.decode())
                break


if __name__ == "__main__":
    name, program, steps, record = sys.argv[1:]
    assert [name for _, name in socket.if_nameindex()] == ["lo"], "there is a network"
    model = Model(json.loads(steps))
    try:
        globals()[name](program, model)
    finally:
        Path(record).write_text(json.dumps(model.heard))
