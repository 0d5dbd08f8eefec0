"""What passes between an agent and the hook, and the base class of each agent's adapter."""

from __future__ import annotations

import os
import time

from provediff.hooks.light_json import dumps

Payload = dict[str, object]

START_SECONDS = 30  # the agent's time limits, as `init` sets them
END_SECONDS = 600
FEEDBACK_MARK = "provediff checked your change"  # opens what we send back, which may return as a prompt
# How the prompts begin with which agents wake themselves when work in the background has ended.
_NOTIFICATIONS = ("<task-notification>", "<teammate-message", "<system_notification>", "<task id=")
# A shell or a monitor may be a server that never ends, so neither puts off the check.
_AWAITED_TASKS = ("subagent", "workflow")


class Event:
    """What an agent tells the hook.

    `kind` is "start" or "end" of a turn; "pause", a stop while subagents still work; "aside", work that may
    outlast a turn; or "other". `words` are the prompt at a start, and the agent's last message at an end.
    """

    def __init__(self, kind: str, session: str, folders: list[str], words: str = "", log: str = "") -> None:
        self.kind = kind
        self.session = session or "unnamed"
        self.folders = [folder for folder in folders if folder and "\0" not in folder] or [os.getcwd()]
        self.words = words
        self.log = log  # a file that has the last message, where the event lacks it
        self.is_by_person = not words.lstrip().startswith(_NOTIFICATIONS)  # of a start


class Call:
    """One run of the hook."""

    def __init__(self, route: str, seconds: float) -> None:
        self.route = route  # the agent named on the command line
        self.seconds = seconds  # how long that agent waits at the end of a turn
        self.started_ns = time.time_ns()


class Answer:
    """What the hook says to the user or the agent. With neither text, the turn goes on in silence."""

    def __init__(self, to_user: str = "", to_agent: str = "") -> None:
        self.to_user = to_user
        self.to_agent = to_agent


class Agent:
    """An adapter for one coding agent: where its hooks are set, how its events read, and how it is answered.

    The defaults are the protocol that Claude Code began.
    """

    name: str
    title: str
    start_event = "UserPromptSubmit"
    end_event = "Stop"
    aside_event = ""  # a subagent's end, for an agent that is not woken by it
    project_variable = ""  # names the folder that the agent was started in

    project_file: str
    user_file: str  # inside `user_folder`
    user_folder: str
    user_folder_variable = ""
    required: Payload = {}  # keys that its settings file must have
    plugin = ""  # a file of ours in injected/, for an agent that takes no commands
    approval: str  # what the user must still do

    def caller(self, payload: Payload) -> Agent:
        """Returns the adapter of the agent that really sent this payload."""
        return self

    def read(self, payload: Payload) -> Event:
        """Turns the agent's payload into an event. Raises ValueError for what is no event."""
        name = text(payload, "hook_event_name")
        if not name:
            raise ValueError("it names no event")
        kind = {self.start_event: "start", self.end_event: "end", self.aside_event: "aside"}.get(
            name, "other"
        )
        if kind == "start" and text(payload, "agent_id"):  # a subagent's prompt
            kind = "aside"
        if kind == "end" and _has_subagents_at_work(payload.get("background_tasks")):
            kind = "pause"
        folders = [text(payload, "cwd"), os.environ.get(self.project_variable, "")]
        keys = ("prompt",) if kind == "start" else ("last_assistant_message", "prompt_response")
        return Event(kind, text(payload, "session_id"), folders, text(payload, *keys))

    @property
    def events(self) -> list[str]:
        """The names of the events that the hook is set for."""
        return [name for name in (self.start_event, self.end_event, self.aside_event) if name]

    def quiet(self, kind: str) -> str:
        return "{}"

    def tell_user(self, line: str) -> str:
        return dumps({"systemMessage": line})

    def send_back(self, reason: str) -> str:
        return dumps({"decision": "block", "reason": reason})

    def entry(self, command: str, seconds: int) -> Payload:
        """Builds our element of an event's list of hooks in the agent's settings."""
        return {"hooks": [{"type": "command", "command": command, "timeout": seconds}]}


def text(payload: Payload, *keys: str) -> str:
    return next((value for key in keys if isinstance(value := payload.get(key), str)), "")


def _has_subagents_at_work(tasks: object) -> bool:
    listed = (task for task in tasks if isinstance(task, dict)) if isinstance(tasks, list) else ()
    return any(
        task.get("type") in _AWAITED_TASKS and task.get("status") in ("running", "pending") for task in listed
    )
