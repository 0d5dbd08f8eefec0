"""One module for each agent, named as on the command line, that defines `agent`."""

from __future__ import annotations

from provediff.hooks.agents.base import Agent

NAMES = ("claude", "codex", "copilot", "cursor", "gemini", "opencode")  # listing the folder is too slow


def load_agent(name: str) -> Agent:
    agent: Agent = __import__(f"{__name__}.{name}", fromlist=["agent"]).agent
    return agent
