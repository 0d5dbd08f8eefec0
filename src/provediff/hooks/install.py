"""Works out what an agent's settings file should hold, with our hooks or without them."""

import json
import os
import re
import shlex
import shutil
import sys
from pathlib import Path

from msgspec import Struct

from provediff.formats import jsonc
from provediff.hooks.agents.base import END_SECONDS, START_SECONDS, Agent
from provediff.model.errors import ProvediffError

MAX_BYTES = 4 << 20
_PLUGIN_MARK = "// Written by `provediff init"
_PLUGIN_COMMAND = '["provediff", "hook", "opencode"]'
_HEADROOM_SECONDS = 60
_LAUNCHER = (
    r"(?:[^\s;&|]*/)?provediff(?:\.exe)?|'[^']*/provediff(?:\.exe)?'"
    r"|(?:'[^']*'|[^\s;&|]+) -P -m provediff"
)


class Edit(Struct, frozen=True):
    """A planned change to one settings file. `old` or `new` is None where there is no file."""

    path: Path
    old: str | None
    new: str | None


def user_file(agent: Agent) -> Path:
    folder = os.environ.get(agent.user_folder_variable) or os.path.expanduser(agent.user_folder)
    return Path(folder).absolute() / agent.user_file


def program(is_shared: bool) -> list[str]:
    """Returns the command with which the agent is to start us.

    A file that is committed should name no path of this machine.
    """
    if is_shared and shutil.which("provediff"):
        return ["provediff"]
    script = shutil.which("provediff", path=os.path.dirname(sys.executable))
    return [Path(script).as_posix()] if script else [Path(sys.executable).as_posix(), "-P", "-m", "provediff"]


def plan_install(agent: Agent, path: Path, launcher: list[str], timeout_sec: float) -> Edit:
    seconds = max(END_SECONDS, int(timeout_sec) + _HEADROOM_SECONDS)
    words = [*launcher, "hook", agent.name, *(["--agent-timeout", str(seconds)] * (seconds > END_SECONDS))]
    old = _read(path)
    if agent.plugin:
        _check_plugin(path, old)
        source = (Path(__file__).parent / "injected" / agent.plugin).read_text(encoding="utf-8")
        return Edit(path, old, source.replace(_PLUGIN_COMMAND, json.dumps(words)))
    text = old if old and old.strip() else "{}\n"
    _check(path, text, agent)
    for key, value in (agent.required | {"hooks": {}}).items():
        if not (root := jsonc.parse(text)).get(key):
            text = jsonc.append(text, root, value, key)
    for event in agent.events:
        entry = agent.entry(shlex.join(words), seconds if event == agent.end_event else START_SECONDS)
        entries = _hooks(text).get(event)
        if (
            entries
            and len(_ours(entries, agent)) == 1
            and any(each.value == entry for each in entries.children)
        ):
            continue
        text = _without_ours(text, event, agent)
        hooks = _hooks(text)
        entries = hooks.get(event)
        text = jsonc.append(text, entries, entry) if entries else jsonc.append(text, hooks, [entry], event)
    return Edit(path, old, text)


def plan_removal(agent: Agent, path: Path) -> Edit:
    text = old = _read(path)
    if agent.plugin:
        _check_plugin(path, old)
        return Edit(path, old, None)
    if not text or not text.strip() or not _check(path, text, agent).get("hooks"):
        return Edit(path, old, old)
    for event in reversed(agent.events):
        shorter = _without_ours(text, event, agent)
        if shorter != text:
            text = _without_empty(shorter, _hooks(shorter), event)
    if text == old:
        return Edit(path, old, old)
    text = _without_empty(text, jsonc.parse(text), "hooks")
    is_bare = "".join(text.split()) in ("{}", json.dumps(agent.required, separators=(",", ":")))
    return Edit(path, old, None if is_bare and not path.is_symlink() else text)


def _read(path: Path) -> str | None:
    try:
        if path.exists() and not path.is_file():
            raise ProvediffError(f"{path} is not a file.", "Move it away. Nothing was changed.")
        if path.stat().st_size > MAX_BYTES:
            raise ProvediffError(f"{path} is over {MAX_BYTES >> 20} MB.", "Shorten it. Nothing was changed.")
        return path.read_bytes().decode()
    except FileNotFoundError:
        return None
    except (OSError, UnicodeError) as error:
        reason = error.strerror if isinstance(error, OSError) else "it is not UTF-8"
        raise ProvediffError(f"Cannot read {path}: {reason}.", "Correct that. Nothing was changed.") from None


def _check(path: Path, text: str, agent: Agent) -> jsonc.Node:
    try:
        root = jsonc.parse(text)
        if not isinstance(root.value, dict):
            raise ValueError("it is not an object")
        hooks = root.value.get("hooks", {})
        if not isinstance(hooks, dict):
            raise ValueError('"hooks" is not an object')
        for event in agent.events:
            if not isinstance(hooks.get(event, []), list):
                raise ValueError(f'"hooks.{event}" is not a list')
    except ValueError as error:
        raise ProvediffError(f"Cannot read {path}: {error}.", "Correct it. Nothing was changed.") from None
    return root


def _check_plugin(path: Path, text: str | None) -> None:
    if text and not text.startswith(_PLUGIN_MARK):
        raise ProvediffError(f"{path} was not written by provediff.", "Rename it. Nothing was changed.")


def _hooks(text: str) -> jsonc.Node:
    hooks = jsonc.parse(text).get("hooks")
    assert hooks
    return hooks


def _ours(entries: jsonc.Node, agent: Agent) -> list[tuple[jsonc.Node, jsonc.Node]]:
    """Each with its parent. A command that does more than run us is the user's own."""
    ours = re.compile(rf"(?i)(?:{_LAUNCHER}) hook {agent.name}(?: --agent-timeout \d+)?(?: \|\| exit 1)?")

    def is_ours(node: jsonc.Node) -> bool:
        command = node.get("command")
        return bool(command and ours.fullmatch(str(command.value)))

    found = []
    for entry in entries.children:
        group = entry.get("hooks")
        if is_ours(entry) or (group and len(group.children) == 1 and is_ours(group.children[0])):
            found.append((entries, entry))
        elif group:
            found += [(group, each) for each in group.children if is_ours(each)]
    return found


def _without_ours(text: str, event: str, agent: Agent) -> str:
    while (entries := _hooks(text).get(event)) and (found := _ours(entries, agent)):
        text = jsonc.remove(text, *found[0])
    return text


def _without_empty(text: str, parent: jsonc.Node, key: str) -> str:
    child = parent.get(key)
    return (
        jsonc.remove(text, parent, child)
        if child and not text[child.inside : child.end - 1].strip()
        else text
    )
