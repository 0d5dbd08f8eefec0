"""One checkout with a project's packages attached, and single attempts in it."""

import secrets
import threading
import time
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from provediff.change import Checkout
from provediff.change.files import disk_errors_explained
from provediff.execution.attempt import Attempt, Job
from provediff.execution.progress_watch import ProgressWatch
from provediff.execution.service_plan import ServicePlan
from provediff.execution.setup_command import SETUP_FAILED, beside_setup
from provediff.formats.locations import places_in, strip_escapes
from provediff.host.commands import execute, variables_for
from provediff.host.confinement import confinement, write_guard
from provediff.host.disk import DiskWatch
from provediff.host.overlays import Overlays, folders_to_overlay, new_store
from provediff.host.sandbox import LinkGuard, Sandbox
from provediff.host.warm import WarmProcess
from provediff.model.assignment import Invocation
from provediff.model.errors import UnavailableError
from provediff.model.project import Environment, Plan, Project
from provediff.model.run import Command, Output, Report, RunRequest
from provediff.model.search import MAILBOX
from provediff.model.services import Migration
from provediff.toolchains import all_conventions, ecosystem_named, runner_named

if TYPE_CHECKING:
    from provediff.execution.service_lease import ServiceLease

_TAIL = 20_000


class PreparedCheckout:
    """Arranges the files for each job, builds them when they have changed, and starts the runner."""

    def __init__(
        self,
        project: Project,
        checkout: Checkout,
        environment: Environment,
        sandboxed: bool,
        repository: Path,
        changed_source: Collection[str] = (),
        held: ExitStack | None = None,
    ) -> None:
        """`held` is closed when the verification ends."""
        self.environment = environment
        self._project = project
        self._checkout = checkout
        self._sandboxed = sandboxed
        self._repository = repository
        self._changed_source = changed_source
        self._built: tuple[str, ...] | None = None  # the plan's build steps that the files are fresh for
        self._environment_built = False
        self._holds_a_probe = False
        self._was_repaired = False
        self._warm: WarmProcess | None = None
        self._stays_cold = False
        self._warm_lock = threading.RLock()
        self._overlaid = _overlaid(environment, repository, sandboxed)
        self._overlay_store = ""
        self._held = held or ExitStack()
        self._shares_a_store = False
        self._lease: ServiceLease | None = None

    def provide(self, services: ServicePlan, must_migrate: bool) -> None:
        """Gives its jobs private servers. They start with the first job, and end with `close`."""
        self._shares_a_store = bool(services.shared)
        if services.private:
            from provediff.execution.service_lease import ServiceLease  # most projects need none

            self._lease = ServiceLease(services, must_migrate)

    def start(self, job: Job) -> Attempt:
        """Carries out a job. It is tried again, once, if the ecosystem could repair what made it fail."""
        disk = DiskWatch()

        def is_over_or_full(seconds: float) -> bool:
            disk.look()
            return job.is_over(seconds)

        while True:
            if self._lease and (failed := self._lease.make_ready(partial(self._migrate, job))):
                return _not_built(self._request(job.invocation.plan), failed, 0)
            self._arrange(job)
            with disk_errors_explained():
                attempt = self._attempt(replace(job, is_over=is_over_or_full))
            disk.review(attempt.messages())
            ecosystem = None if self._was_repaired else ecosystem_named(self._project.ecosystem)
            if not (ecosystem and ecosystem.repair(attempt.messages(), self._checkout.cache)):
                return attempt
            self._was_repaired = True

    def close(self) -> None:
        """Ends the warm process and the servers."""
        self._end_warm_process()
        if self._lease:
            self._lease.close()

    def _migrate(self, job: Job, migration: Migration) -> Output:
        """A side's own files are migrated, whatever the first job lays over them."""
        plain = Job(code=job.code, invocation=job.invocation, is_over=job.is_over, defaults=job.defaults)
        self._arrange(plain)
        sandbox, folder = self._sandbox(plain), (self._checkout.path / migration.folder).as_posix()
        limit = job.invocation.settings.timeout_sec

        def is_over(seconds: float) -> bool:
            return seconds > limit or job.is_over(0)

        return execute(
            Command((migration.command,), folder, shell=True),
            self._variables(plain, sandbox),
            is_over,
            sandbox,
        )

    def _variables(self, job: Job, sandbox: Sandbox | None) -> dict[str, str]:
        ours = self._lease.variables if self._lease else {}
        ours |= {MAILBOX: job.mailbox} if job.confined else {}
        return {
            **job.defaults,
            **variables_for(self.environment, job.invocation.plan.variables, ours, sandbox=sandbox),
        }

    def _end_warm_process(self) -> None:
        with self._warm_lock:
            if self._warm:
                self._warm.close()
            self._warm = None

    def _arrange(self, job: Job) -> None:
        if self._checkout.arrange(job.overlay.borrowed, job.overlay.written):
            self._built = None
            self._environment_built &= not (job.probing or self._holds_a_probe)
            self._holds_a_probe = False
        self._holds_a_probe |= job.probing

    def _attempt(self, job: Job) -> Attempt:
        plan = job.invocation.plan
        if self._overlaid and (plan.build or self.environment.build) and not self._overlay_store:
            self._overlay_store = self._held.enter_context(new_store(len(self._overlaid)))
        sandbox = self._sandbox(job)
        variables = self._variables(job, sandbox)
        request = replace(
            self._request(plan),
            selection=job.selection,
            canary=secrets.token_hex(6) if job.canary else None,
            watch=dict(job.watch),
            fail_fast=job.fail_fast,
            is_crossed=bool(job.overlay.borrowed),
            search="inputs" if job.mailbox else "pins" if job.confined else "",
        )
        if job.warm and (process := self._warm_process(job.invocation, variables, sandbox)):
            if attempt := _run_warm(process, request, job.is_over):
                if attempt.exit_code is None:
                    self._end_warm_process()
                return attempt
            self._stays_cold = process.is_unfit
            self._end_warm_process()
            self._checkout.arrange(job.overlay.borrowed, job.overlay.written)  # without what that try left
        return self._run_cold(job, request, variables, sandbox)

    def _run_cold(
        self, job: Job, request: RunRequest, variables: Mapping[str, str], sandbox: Sandbox | None
    ) -> Attempt:
        started, watch, settings = time.monotonic(), ProgressWatch(request), job.invocation.settings
        if job.confined:  # what `setup` starts would be out of its reach
            settings = replace(settings, setup=None)

        def start(command: Command, sandbox: Sandbox | None = sandbox) -> Output:
            def must_stop(_: float) -> bool:
                gives_up = bool(command.reports) and (job.is_late() or watch.is_starved())
                return gives_up or job.is_over(time.monotonic() - started)

            return execute(command, variables, must_stop, sandbox, job.probing)

        if failed := self._build(request, lambda step: start(step, _for_builds(sandbox))):
            return _not_built(request, failed, time.monotonic() - started)
        source = () if job.probing else self._changed_source
        built_over = self._checkout.rewritten(source)
        outputs: list[Output] = []
        for command in runner_named(request.plan.runner).steps(request, outputs):
            outputs.append(output := start(beside_setup(command, request, settings)))
            if settings.setup and output.exit_code == SETUP_FAILED:
                return _not_built(request, output, time.monotonic() - started)
            if output.exit_code is None:
                break
        rewritten = frozenset(self._checkout.rewritten(source) - built_over)
        attempt = replace(_read(request, outputs, time.monotonic() - started), rewritten=rewritten)
        if attempt.exit_code is None:
            return replace(attempt, starved_of=watch.starved_of, idle_seconds=watch.idle_seconds())
        return attempt

    def _build(self, request: RunRequest, start: Callable[[Command], Output]) -> Output | None:
        """Gives the output of the step that failed, if one did."""
        if self._built != request.plan.build:
            for step in (*(() if self._environment_built else self.environment.build), *request.plan.build):
                if (output := start(Command((step,), request.folder, shell=True))).exit_code != 0:
                    return output
            self._built, self._environment_built = request.plan.build, True
        return None

    def _request(self, plan: Plan) -> RunRequest:
        checkout = self._checkout
        path, scratch, cache = (each.as_posix() for each in (checkout.path, checkout.scratch, checkout.cache))
        return RunRequest(self._project, plan, self.environment, checkout.tree, path, scratch, cache)

    def _sandbox(self, job: Job) -> Sandbox | None:
        sandbox = self._sandbox_for_files(job)
        if self._lease and self._lease.has_own_network:
            return self._lease.within(sandbox or LinkGuard(all_conventions().sandbox, ()))
        # Broken code must not reach the user's server, even if its tests then tell nothing.
        return sandbox and replace(sandbox, is_cut_off=job.probing and self._shares_a_store)

    def _sandbox_for_files(self, job: Job) -> Sandbox | None:
        checkout, needs = self._checkout, all_conventions().sandbox
        writable = tuple(map(str, (checkout.path, checkout.scratch, checkout.cache)))
        overlays = Overlays(self._overlaid, self._overlay_store)
        readable = (*self.environment.readable, *map(str, checkout.git_folders))
        if job.confined:
            writable += tuple(filter(None, [job.mailbox]))  # and no cache that the user's own runs trust
            if confined := confinement(needs, writable, readable, overlays, not self._sandboxed):
                return confined
            raise UnavailableError("Made-up inputs cannot be confined here.")
        if self._sandboxed:
            return Sandbox(needs, writable, readable, overlays=overlays)
        writable += self.environment.writable
        if job.probing and (guard := write_guard(needs, writable, str(self._repository), overlays)):
            return guard
        return LinkGuard(needs, writable, overlays=overlays) if self._overlaid else None

    def _warm_process(
        self, invocation: Invocation, variables: Mapping[str, str], sandbox: Sandbox | None
    ) -> WarmProcess | None:
        plan = invocation.plan
        if self._stays_cold or invocation.settings.setup or plan.build or self.environment.build:
            return None
        if (command := runner_named(plan.runner).warm(self._request(plan))) is None:
            return None
        with self._warm_lock:
            if self._warm is None or self._warm.started_with != (command, variables, sandbox):
                self._end_warm_process()
                self._warm = WarmProcess(command, variables, sandbox)
            return self._warm


def _overlaid(environment: Environment, repository: Path, sandboxed: bool) -> tuple[str, ...]:
    """An overlay shows a folder too, so the sandbox gets none of what it hides."""
    if not sandboxed:
        return folders_to_overlay(environment.linked, repository)
    shown = (each for each in environment.linked if any(map(Path(each).is_relative_to, environment.readable)))
    return folders_to_overlay(shown)


def _for_builds(sandbox: Sandbox | None) -> Sandbox | None:
    """Tests may need what a build step downloads, or generates inside an installed package."""
    return sandbox and replace(
        sandbox, overlays=replace(sandbox.overlays, is_build=True), is_cut_off=False, relay=()
    )


def _run_warm(process: WarmProcess, request: RunRequest, is_over: Callable[[float], bool]) -> Attempt | None:
    """Gives None where there is any doubt that a fresh process would say the same."""
    started, outputs = time.monotonic(), list[Output]()
    for command in runner_named(request.plan.runner).steps(request, outputs):
        outputs.append(process.execute(command, lambda: is_over(time.monotonic() - started)))
        if outputs[-1].exit_code is None:
            seconds = time.monotonic() - started
            return replace(_read(request, outputs, seconds), warm=True) if is_over(seconds) else None
    attempt = _read(request, outputs, time.monotonic() - started)
    return replace(attempt, warm=True) if attempt.report.finished or attempt.report.load_errors else None


def _read(request: RunRequest, outputs: Sequence[Output], seconds: float) -> Attempt:
    failed = [output for output in outputs if output.exit_code != 0]
    report = runner_named(request.plan.runner).read(request, outputs)
    exit_code = failed[-1].exit_code if failed and not report.only_canary_failed else 0
    tail = "".join(map(_tail, (failed or outputs)[-1:]))
    return Attempt(report, exit_code, seconds, tail, request.checkout, request.tree)


def _tail(output: Output) -> str:
    streams = (stream[-_TAIL:].decode(errors="replace") for stream in (output.stdout, output.stderr))
    return strip_escapes("\n".join(streams)).strip()


def _not_built(request: RunRequest, output: Output, seconds: float) -> Attempt:
    tail = _tail(output)
    errors = places_in(tail, request.checkout, request.project.root, request.tree.paths)
    return Attempt(Report(), output.exit_code, seconds, tail, request.checkout, request.tree, False, errors)
