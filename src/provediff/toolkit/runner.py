"""What a test runner provides. Runners describe commands and read bytes; they start nothing."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import Literal, get_args

from provediff.model.project import Plan, Project, TestSetting
from provediff.model.run import Command, Output, Report, RunRequest
from provediff.model.settings import Settings
from provediff.model.tree import Tree

Capability = Literal[
    "frames",  # a failure names the line that failed
    "rows",  # each row of a table has its own result
    "defined-at",  # a result says where its test is defined
    "select-files",
    "select-tests",  # a selected test runs without its neighbours
    "load-errors",  # a file that does not load is named
    "load-isolation",  # and the other files still run
    "canary",
    "exit-code",  # a failing test makes it non-zero
    "early-exit",  # an exit in mid-run can be told from the runner's own end
    "coverage",  # it measures which tests run the watched statements
    "fail-fast",  # it can stop at the first failure
    "warm",  # it has a long-lived process for probes
    "footprints",  # it notes what each test enters and reads, and can spare tests
    "uses",  # it notes that for each test file, and can spare files
]
# What most runners can do.
USUAL_CAPABILITIES: frozenset[Capability] = frozenset(get_args(Capability)) - {
    "coverage",
    "fail-fast",
    "warm",
    "footprints",
    "uses",
}
_MOST_RESUMPTIONS = 25


class Runner(ABC):
    """Plans, starts and reads the runs of one test tool."""

    name: str
    ecosystem: str | None  # None for a runner that serves any
    capabilities: frozenset[Capability] = USUAL_CAPABILITIES  # the conformance suite checks each of them
    row_separator = ""  # stands between a test's name and its row's, if the test can fail before its rows run
    coverage_gate: tuple[str, ...] = ()  # patterns that its settings all match if low coverage fails the run

    @abstractmethod
    def plan(self, project: Project, tree: Tree, settings: Settings) -> Plan:
        """Plans how this runner would run the project. The confidence is 0 if nothing suggests that it does.

        The caller adds `settings.args` and `settings.env` to the plan.
        """

    def covering(self, plan: Plan, project: Project, tree: Tree, changed: Sequence[str]) -> Plan:
        """Extends the plan to changed test files that only another of the project's commands runs."""
        return plan

    def doc_test_files(self, plan: Plan, project: Project, tree: Tree) -> list[str]:
        """Lists the files whose examples are tests only by the project's settings."""
        return []

    def settings(self, project: Project, tree: Tree) -> list[TestSetting]:
        """Gives the project's settings that select, judge or measure this runner's tests."""
        return []

    def example_files(self, plan: Plan, project: Project, tree: Tree) -> list[str]:
        """Lists the files besides test files in which it may find tests, such as documents with examples."""
        return []

    def built_files(self, plan: Plan, project: Project, tree: Tree) -> list[str]:
        """Lists the source that the whole suite compiles or loads even if no test uses it."""
        return []

    def gates_on_coverage(self, plan: Plan, project: Project, tree: Tree) -> bool:
        """Tells whether the suite fails when it covers too little, which no part of it can show."""
        if not self.coverage_gate:
            return False
        stated = " ".join([*plan.args, *(each.value for each in self.settings(project, tree))])
        return all(re.search(pattern, stated) for pattern in self.coverage_gate)

    @abstractmethod
    def commands(self, request: RunRequest) -> list[Command]:
        """Gives the commands of one run.

        They run in order, each whatever the last one's exit code, until the time is up.
        A failure must not stop the other tests, and the canary must not change the exit code.
        """

    def resume(self, request: RunRequest, outputs: Sequence[Output]) -> list[Command]:
        """Gives the commands that run the remaining tests after one took its process down.

        It is asked again until it gives nothing.
        """
        return []

    def steps(self, request: RunRequest, outputs: Sequence[Output]) -> Iterator[Command]:
        """Yields every command that one run starts. The caller adds each command's output to `outputs`."""
        yield from self.commands(request)
        for _ in range(_MOST_RESUMPTIONS):
            if not (more := self.resume(request, outputs)):
                return
            yield from more

    def warm(self, request: RunRequest) -> Command | None:
        """Gives a long-lived process that carries out this runner's commands faster, with the same results.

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
        """Reads a run's outputs into a report.

        It never raises: what was cut off or garbled gives the results so far and a `problem`.
        """
