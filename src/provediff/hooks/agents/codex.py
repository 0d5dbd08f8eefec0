"""Connects the hook to Codex."""

from provediff.hooks.agents.base import Agent


class Codex(Agent):
    """The adapter for Codex."""

    name = "codex"
    title = "Codex"
    aside_event = "SubagentStop"
    project_file = ".codex/hooks.json"
    user_file = "hooks.json"
    user_folder = "~/.codex"
    user_folder_variable = "CODEX_HOME"
    approval = "In Codex, trust the project and approve its hooks in /hooks. It skips them until you do."


agent = Codex()
