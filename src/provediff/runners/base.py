"""What a test runner provides. Runners describe commands and read bytes; they start nothing."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from importlib.resources import files

from provediff.model.project import Plan, Project, TestSetting
from provediff.model.run import Command, Output, Report, RunRequest
from provediff.model.settings import Settings
from provediff.model.tree import Tree


class Runner(ABC):
    name: str
    ecosystem: str | None  # None for a runner that serves any

    @abstractmethod
    def plan(self, project: Project, tree: Tree, settings: Settings) -> Plan:
        """How this runner would run the project: confidence 0 if nothing suggests that it does.

        The caller adds `settings.args` and `settings.env` to the plan.
        """

    def settings(self, project: Project, tree: Tree) -> list[TestSetting]:
        """The project's settings that select, judge or measure this runner's tests."""
        return []

    @abstractmethod
    def commands(self, request: RunRequest) -> list[Command]:
        """Run in order, each whatever the last one's exit code, until the time is up.

        A failure must not stop the other tests, and the canary must not change the exit code.
        """

    @abstractmethod
    def read(self, request: RunRequest, outputs: Sequence[Output]) -> Report:
        """Never raises: what was cut off or garbled gives the results so far and a `problem`."""


def injected(name: str) -> bytes:
    """A file of ours that runs inside the user's test process."""
    return files("provediff").joinpath("injected", *name.split("/")).read_bytes()
