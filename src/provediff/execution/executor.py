"""Carries out one project's scenarios on a machine."""

import math
import time
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from contextlib import ExitStack
from functools import partial
from threading import Event
from typing import TypeVar

from provediff.execution.attempt import Attempt, Job, Machine
from provediff.execution.description import Description
from provediff.execution.overlay import Overlay, patched
from provediff.execution.recovery import Attempts, Recovery
from provediff.execution.reuse.probes import ProbeMemory
from provediff.execution.reuse.reusing import Reuse
from provediff.execution.run_cache import RunCache
from provediff.execution.sides import Sides
from provediff.execution.time_limits import SLACK_FOR_A_BREAK, SLACK_SECONDS, TimeLimits, was_only_too_long
from provediff.model.assignment import Assignment
from provediff.model.edits import Statement
from provediff.model.errors import SetupError
from provediff.model.run import Selection
from provediff.model.scenario import ContentionError, LateError, Run, Scenario
from provediff.model.search import Confined
from provediff.toolchains import conventions_of, diagnostics_for, runner_named

_T = TypeVar("_T")
_ABOUT_AS_MUCH = 0.75


class ProjectExecutor:
    """The Executor. It sets the time limits, recovers from load errors and hangs, and notices contention."""

    def __init__(
        self,
        assignment: Assignment,
        sides: Sides,
        machine: Machine,
        cache: RunCache | None = None,
        confined: Confined | None = None,
        reuse: Reuse | None = None,
        probes: ProbeMemory | None = None,
    ) -> None:
        self._reuse = reuse
        self._probes = probes
        self.confined = confined
        self._assignment = assignment
        self._sides = sides
        self._machine = machine
        self._cache = cache
        self._limits = TimeLimits()
        self._gave_way = Event()

    @property
    def may_overlap(self) -> bool:
        """Whether more than one run can go on at a time."""
        return self._machine.most_at_once > 1

    def run(self, scenario: Scenario) -> Run:
        """Carries out a scenario. Raises ContentionError, LateError and OutOfTimeError."""
        if self._cache and (earlier := self._cache.recall(scenario, self._assignment)):
            return earlier
        if self._is_hopeless(scenario):
            raise LateError
        if self._probes:
            return self._probes.run(scenario, self._overlay(scenario), partial(self._make, scenario))
        return self._make(scenario)

    def together(self, jobs: Sequence[Callable[[], _T]]) -> list[_T]:
        """Calls the jobs side by side. An error in one, or an interrupt, stops the runs of all."""
        at_once = self._machine.most_at_once
        # One more than can run, so that a job which waits for a checkout holds up no other.
        with ExitStack() as afterwards, ThreadPoolExecutor(at_once + 1 if at_once > 1 else 1) as pool:
            try:
                futures = [pool.submit(job) for job in jobs]
                for future in wait(futures, return_when=FIRST_EXCEPTION).done:
                    future.result()
            except LateError:
                self._gave_way.set()  # the others follow, once their installs and builds are done
                afterwards.callback(self._gave_way.clear)
                raise
            except BaseException:
                self._sides.stopping.set()
                pool.shutdown(cancel_futures=True)
                self._sides.stopping.clear()
                raise
        return [future.result() for future in futures]

    def take_turns(self) -> None:
        """Lets only one run go on at a time from now on."""
        self._machine.take_turns()
        self._limits = TimeLimits()

    def _is_hopeless(self, scenario: Scenario) -> bool:
        """A suite that lately did not fit into about as much time would only keep the user waiting."""
        if scenario.purpose != "suite" or not scenario.gives_way or not self._cache:
            return False
        seconds = (self._sides.late_at - time.monotonic()) * _ABOUT_AS_MUCH
        is_limited = math.isfinite(seconds) and self._cache.may_reuse
        return is_limited and self._cache.outlasts(seconds, scenario.selection, self._assignment)

    def _make(self, scenario: Scenario) -> Run:
        description = Description(scenario, self._assignment, self._sides)
        try:
            run = description.of(self._attempts(scenario))
        except SetupError as error:
            run = description.of_failed_setup(error)
        self._sides.check_the_time(run if scenario.purpose == "suite" else None)
        self._limits.learn(run)
        if self._cache:
            self._cache.remember(run, self._assignment)
        return run

    def _attempts(self, scenario: Scenario) -> Attempts:
        sides = self._sides
        if scenario.is_suite:
            attempts = Attempts()
            if attempt := self._start(scenario, Overlay(), scenario.selection, lambda: None):
                attempts.add(attempt)
            return attempts
        is_break = bool(scenario.probe) and not scenario.is_undoing
        is_rebuild = is_break and bool(conventions_of(self._assignment.project.ecosystem).keeps)
        slack = SLACK_FOR_A_BREAK if is_break and not is_rebuild else SLACK_SECONDS
        recovery = Recovery(
            scenario,
            sides.layouts[scenario.tests],
            sides.analysis.absent_names("base" if scenario.is_undoing else scenario.code),
            self._limits,
            self._assignment.invocations[scenario.tests].settings.timeout_sec,
            may_wait_longer=slack == SLACK_SECONDS,
        )

        def start(overlay: Overlay, selection: Selection | None, patience: int) -> Attempt | None:
            usual = self._limits.limit(selection, slack, is_rebuild)
            return self._start(scenario, overlay, selection, lambda: (limit := usual()) and patience * limit)

        return recovery.attempts(start, self._overlay(scenario))

    def _overlay(self, scenario: Scenario) -> Overlay:
        if scenario.files:
            return Overlay(written=dict(scenario.files))
        if scenario.probe:
            return patched(self._sides.layouts["head"].tree, scenario.probe.patches)
        return self._sides.crossings[scenario.code] if scenario.code != scenario.tests else Overlay()

    def _start(
        self,
        scenario: Scenario,
        overlay: Overlay,
        selection: Selection | None,
        limit: Callable[[], float | None],
    ) -> Attempt | None:
        assignment, must_stop, instruments = self._assignment, self._sides.must_stop, scenario.instruments
        invocation = assignment.invocations[scenario.tests]
        most = invocation.settings.timeout_sec
        if must_stop():
            return None
        is_late = self._sides.is_late if scenario.gives_way else self._gave_way.is_set
        if is_late():
            raise LateError
        example_file = assignment.example_file if "example-variables" in instruments else ""
        target = scenario.probe.target if scenario.probe else None
        is_break = bool(target and target.fault)
        job = Job(
            code=scenario.code,
            invocation=invocation,
            is_over=lambda seconds: must_stop() or seconds > min(most, limit() or most),
            is_late=is_late,
            overlay=overlay,
            selection=selection,
            defaults=self._sides.example_values(example_file),
            canary="canary" in instruments,
            watch=assignment.changed_edits.spans() if "coverage" in instruments else {},
            reporting=self._open_to_insertions() if "coverage" in instruments else (),
            switchable=self._open_to_insertions() if is_break or scenario.purpose == "probe-control" else (),
            switched_on=target if is_break else None,
            fail_fast="fail-fast" in instruments,
            warm="warm" in instruments,
            probing=scenario.is_probing,
            confined=scenario.purpose == "pins",
        )
        start = self._machine.start
        attempt = self._reuse.carry_out(scenario, job, start) if self._reuse else start(job)
        self._remember_if_cut_off(scenario, job, attempt)
        self._raise_if_spoilt(job, attempt)
        return attempt

    def _remember_if_cut_off(self, scenario: Scenario, job: Job, attempt: Attempt) -> None:
        is_late_suite = scenario.purpose == "suite" and job.is_late()
        if self._cache and is_late_suite and was_only_too_long(attempt, attempt.seconds):
            self._cache.remember_cut_off(job.selection, attempt.seconds, self._assignment)

    def _open_to_insertions(self) -> tuple[Statement, ...]:
        """A command of the user's may check the source's form, or build it in ways of its own."""
        runner = runner_named(self._assignment.invocations["head"].plan.runner)
        return self._assignment.changed_edits.statements() if runner.ecosystem else ()

    def _raise_if_spoilt(self, job: Job, attempt: Attempt) -> None:
        if attempt.exit_code is None and job.is_late() and not self._sides.is_time_up():
            raise LateError(attempt.report.results if job.code == "head" else ())
        if (
            self._machine.most_at_once > 1
            and not job.confined
            and _shows_contention(attempt, job.invocation.plan.runner)
        ):
            raise ContentionError


def _shows_contention(attempt: Attempt, runner: str) -> bool:
    """Any mention counts, even in an assertion: a wrong guess costs only time, and changes no result."""
    report = attempt.report
    messages = [report.problem, "" if report.finished else attempt.tail]
    messages += [each.message for each in report.results] + [each.message for each in attempt.load_errors]
    return any(map(diagnostics_for(runner).is_contention, filter(None, messages)))
