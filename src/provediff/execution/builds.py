"""Knows when a checkout's build output is fresh, and when a probe can do without a build."""

from provediff.execution.attempt import Attempt, Job
from provediff.model.project import Environment


class Builds:
    """The state of one checkout's build output.

    Many projects build before their tests, though most tests load the source. A probe that those tests catch
    needs no build. One that they miss does, since others may load the output.
    """

    def __init__(self, environment: Environment) -> None:
        self._environment = environment
        self._fresh_for: tuple[str, ...] | None = None  # the plan's steps
        self._is_environment_built = False
        self._holds_a_probe = False
        self._plain_for: tuple[str, ...] | None = None  # the steps, if they last ran on the side's own files
        self._has_spared_one = False
        self._is_futile = False

    def note_files(self, job: Job, have_changed: bool) -> None:
        """Takes note that the checkout has been arranged for a job."""
        if have_changed:
            self._fresh_for = None
            self._is_environment_built &= not (job.probing or self._holds_a_probe)
            self._holds_a_probe = False
        self._holds_a_probe |= job.probing

    def due(self, job: Job) -> tuple[str, ...]:
        """Gives the steps that the job's files need."""
        steps = job.invocation.plan.build
        if self._fresh_for == steps:
            return ()
        return (*(() if self._is_environment_built else self._environment.build), *steps)

    def note_start(self) -> None:
        """Takes note that the steps are about to rewrite the output."""
        self._plain_for = None

    def note_success(self, job: Job, is_kept: bool) -> None:
        """Takes note that the due steps have run. `is_kept` says whether their output outlasts the job."""
        steps = job.invocation.plan.build
        self._fresh_for, self._is_environment_built = steps, True
        self._plain_for = steps if is_kept and not (job.overlay.borrowed or job.overlay.written) else None
        self._is_futile |= not is_kept

    def is_plain(self, job: Job) -> bool:
        """Says whether the output is that of the side's own files."""
        return self._plain_for == job.invocation.plan.build

    def is_worth_trying_without(self, job: Job) -> bool:
        """Says whether the job is a probe that may be caught with the output of the unedited files."""
        is_built = job.invocation.plan.build or self._environment.build
        is_probe = job.probing and not job.confined and bool(job.overlay.written)
        return (
            bool(is_built)
            and is_probe
            and not self._is_futile
            and (self.is_plain(job) or self._has_spared_one)
        )

    def settles(self, job: Job, unbuilt: Attempt) -> bool:
        """Says whether a try without a build has shown all that the job asks."""
        failures = _failures(unbuilt)
        is_settled = any(failures) and (job.fail_fast or all(failures))
        self._has_spared_one |= is_settled
        return is_settled

    def compare(self, unbuilt: Attempt, built: Attempt) -> None:
        """Gives up such tries if only the build let the tests notice a probe."""
        self._is_futile |= not self._has_spared_one and any(_failures(built)) and not any(_failures(unbuilt))


def _failures(attempt: Attempt) -> list[bool]:
    return [each.has_failed for each in attempt.report.results]
