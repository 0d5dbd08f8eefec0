"""Connects the hook to GitHub Copilot."""

from provediff.hooks.agents.base import Agent, Event, Payload, text
from provediff.hooks.light_json import dumps


class Copilot(Agent):
    """The adapter for GitHub Copilot."""

    name = "copilot"
    title = "GitHub Copilot"
    start_event = "userPromptSubmitted"
    end_event = "agentStop"
    project_file = ".github/hooks/provediff.json"
    user_file = "hooks/provediff.json"
    user_folder = "~/.copilot"
    user_folder_variable = "COPILOT_HOME"
    required = {"version": 1}
    approval = (
        "Start Copilot CLI again, and trust the folder. With -p, a project's hooks need "
        "GITHUB_COPILOT_PROMPT_MODE_REPO_HOOKS=true. For the cloud agent, commit the project's file "
        "and install provediff in its set-up steps."
    )

    def read(self, payload: Payload) -> Event:
        """Turns Copilot's payload into an event.

        Its events have no name, and their keys are in snake case under Claude Code's event names.
        """
        session = text(payload, "sessionId", "session_id")
        if not session:
            raise ValueError("it names no session")
        kind = "start" if "prompt" in payload else "other"
        if text(payload, "stopReason", "stop_reason"):
            kind = "end"
        if text(payload, "parentAgentId", "parent_agent_id"):
            kind = "aside"  # a subagent's work is checked with its parent's
        log = text(payload, "transcriptPath", "transcript_path")
        return Event(kind, session, [text(payload, "cwd")], text(payload, "prompt"), log)

    def tell_user(self, line: str) -> str:
        return dumps({"type": "progress", "message": line}) + "\n{}"

    def entry(self, command: str, seconds: int) -> Payload:
        return {"type": "command", "command": command, "timeoutSec": seconds}


agent = Copilot()
