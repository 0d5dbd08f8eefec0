"""The experiments' one way to run tests."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TypeVar

from provediff.evidence.log import Restart, RestartReason, RunLog
from provediff.evidence.reader import LogReader
from provediff.evidence.results import Results
from provediff.experiments.narrowing import can_be_narrowed
from provediff.model.assignment import Assignment
from provediff.model.change import Side
from provediff.model.options import Progress
from provediff.model.probes import Probe
from provediff.model.run import Selection, TestId
from provediff.model.scenario import Executor, Instrument, OutOfTimeError, Purpose, Scenario
from provediff.model.timings import Stopwatch

_T = TypeVar("_T")


class ProjectRuns:
    """Has the executor carry out one project's scenarios, and adds each run to the log."""

    def __init__(
        self,
        assignment: Assignment,
        executor: Executor,
        log: RunLog,
        read: LogReader,
        progress: Progress,
        stopwatch: Stopwatch,
    ) -> None:
        self.assignment = assignment
        self.log = log
        self.read = read
        self.stopwatch = stopwatch
        self.confined = executor.confined
        self._executor = executor
        self._progress = progress

    def make(
        self,
        purpose: Purpose,
        code: Side,
        tests: Side,
        selection: Selection | None,
        about: Iterable[TestId] = (),
        instruments: Iterable[Instrument] = (),
        probe: Probe | None = None,
        files: Mapping[str, bytes] = {},
    ) -> Results:
        """Runs the scenario with these fields, logs it, and reads what each test did in it."""
        wanted = frozenset(instruments)
        if self.log.has_restarted_for("example-variables"):
            wanted |= {"example-variables"}
        gives_way = not self.log.has_restarted_for("late") and can_be_narrowed(
            self.assignment, purpose, selection
        )
        scenario = Scenario(
            purpose, code, tests, selection, tuple(about), wanted, probe, tuple(files.items()), gives_way
        )
        try:
            run = self._executor.run(scenario)
        except OutOfTimeError as error:
            if error.suite:
                self.log.append(error.suite)
            raise
        self.log.append(run)
        return self.read.results(run)

    def together(self, jobs: Sequence[Callable[[], _T]]) -> list[_T]:
        """Calls the jobs side by side."""
        return self._executor.together(jobs)

    @property
    def may_overlap(self) -> bool:
        """Whether jobs that are called together really run at once."""
        return self._executor.may_overlap

    def start_over(self, reason: RestartReason) -> None:
        """Sets aside all runs so far."""
        if reason == "contention":
            self._executor.take_turns()
        self.log.append(Restart(reason))

    def say(self, step: str) -> None:
        """Tells the user which step is starting."""
        root = self.assignment.project.root
        self._progress(f"{root}: {step}" if root else step)
