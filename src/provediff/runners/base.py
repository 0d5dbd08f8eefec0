"""What a test runner provides. Runners describe commands and read bytes; they start nothing."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence

from provediff.model.project import Plan, Project, TestSetting
from provediff.model.run import Command, Output, Report, RunRequest, TestId, TestResult
from provediff.model.settings import Settings
from provediff.model.tree import Tree

_MOST_RESUMPTIONS = 25


class Runner(ABC):
    name: str
    ecosystem: str | None  # None for a runner that serves any

    @abstractmethod
    def plan(self, project: Project, tree: Tree, settings: Settings) -> Plan:
        """How this runner would run the project: confidence 0 if nothing suggests that it does.

        The caller adds `settings.args` and `settings.env` to the plan.
        """

    def covering(self, plan: Plan, project: Project, tree: Tree, changed: Sequence[str]) -> Plan:
        """The plan, extended to changed test files that only another of the project's commands runs."""
        return plan

    def settings(self, project: Project, tree: Tree) -> list[TestSetting]:
        """The project's settings that select, judge or measure this runner's tests."""
        return []

    @abstractmethod
    def commands(self, request: RunRequest) -> list[Command]:
        """Run in order, each whatever the last one's exit code, until the time is up.

        A failure must not stop the other tests, and the canary must not change the exit code.
        """

    def resume(self, request: RunRequest, outputs: Sequence[Output]) -> list[Command]:
        """After a test took its process down: what runs the rest. Asked again until it gives nothing."""
        return []

    def steps(self, request: RunRequest, outputs: Sequence[Output]) -> Iterator[Command]:
        """All that one run starts. The caller adds each command's output to `outputs`."""
        yield from self.commands(request)
        for _ in range(_MOST_RESUMPTIONS):
            if not (more := self.resume(request, outputs)):
                return
            yield from more

    def stand_in(self, test: TestId, results: Mapping[TestId, TestResult]) -> TestResult | None:
        """The result that speaks for a test which has none, such as that of a table which failed whole."""
        return None

    def warm(self, request: RunRequest) -> Command | None:
        """A long-lived process that carries out this runner's commands faster, with the same results.

        It must not depend on the selection or the arrangement, as it is restarted when the Command differs.
        Its `files` belong in `request.cache`: scratch is emptied, and the checkout changes, between jobs.

        A job is one line of JSON on its stdin: `argv`, `cwd` and `variables` (the whole environment) of a
        Command from `commands`, and a `token`. That Command's files are written first and its reports are
        read afterwards, as in a cold run. What it prints meanwhile is the job's output. Once the reports
        are complete it prints the line `TOKEN EXIT_CODE` on stdout, or `TOKEN cold` to be ended and never
        asked again. It exits when stdin closes. A job that runs out of time ends the process. So does one
        whose report is neither finished nor has a load error, and that one is repeated cold.
        """
        return None

    @abstractmethod
    def read(self, request: RunRequest, outputs: Sequence[Output]) -> Report:
        """Never raises: what was cut off or garbled gives the results so far and a `problem`."""
