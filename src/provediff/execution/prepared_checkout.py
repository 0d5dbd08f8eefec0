"""One checkout with a project's packages attached, and single attempts in it."""

import os
import secrets
import threading
import time
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from provediff.analysis.ci_folders import folders_made_for_tests
from provediff.change import Checkout
from provediff.change.files import disk_errors_explained
from provediff.execution.attempt import Attempt, Job
from provediff.execution.builds import Builds
from provediff.execution.guards import Guards, for_builds
from provediff.execution.overlay import Overlay
from provediff.execution.progress_watch import ProgressWatch
from provediff.execution.reported_lines import ReportedLines
from provediff.execution.service_plan import ServicePlan
from provediff.execution.setup_command import SETUP_FAILED, LastingSetup, beside_setup
from provediff.execution.switched_breaks import SwitchedBreaks
from provediff.formats.locations import places_in, strip_escapes
from provediff.host.commands import execute, variables_for
from provediff.host.disk import DiskWatch
from provediff.host.sandbox import Sandbox
from provediff.host.warm import WarmProcess
from provediff.model.assignment import Invocation
from provediff.model.project import Environment, Plan, Project
from provediff.model.run import Command, Output, Report, RunRequest
from provediff.model.search import MAILBOX
from provediff.model.services import Migration
from provediff.toolchains import conventions_of, ecosystem_named, runner_named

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
        self._changed_source = changed_source
        self._builds = Builds(environment)
        self._empty_folders = folders_made_for_tests(checkout.own_tree)
        self._was_repaired = False
        self._warm: WarmProcess | None = None
        self._stays_cold = False
        self._warm_lock = threading.RLock()
        self._guards = Guards(checkout, environment, repository, sandboxed, held or ExitStack())
        self._services = ServicePlan()
        self._lease: ServiceLease | None = None
        self._setup = LastingSetup()
        self._breaks: SwitchedBreaks | None = None

    def provide(self, services: ServicePlan, lease: "ServiceLease | None") -> None:
        """Gives its jobs private servers. They start with the first job, and end with `close`."""
        self._services, self._lease = services, lease
        self._guards.shares_a_store, self._guards.lease = bool(services.shared), lease

    def start(self, job: Job) -> Attempt:
        """Carries out a job, with code of ours in the source where that helps and builds."""
        lines = ReportedLines(job.reporting, self._checkout.own_tree, self._checkout.scratch / "lines.txt")
        return lines.carry_out(job, self._start) or self._switched(job) or self._start(job)

    def _switched(self, job: Job) -> Attempt | None:
        """What a build step or `setup` makes of the source would not follow a switch."""
        plan, settings = job.invocation.plan, job.invocation.settings
        if not job.switchable or plan.build or self.environment.build or settings.setup:
            return None
        if not self._breaks:
            folder = self._checkout.cache / "switches"
            self._breaks = SwitchedBreaks(job.switchable, self._checkout.own_tree, folder)
        return self._breaks.carry_out(job, self._start)

    def _start(self, job: Job) -> Attempt:
        """It is tried again, once, if the ecosystem could repair what made it fail."""
        disk = DiskWatch()

        def is_over_or_full(seconds: float) -> bool:
            disk.look()
            return job.is_over(seconds)

        while True:
            if self._lease and (failed := self._lease.make_ready(partial(self._migrate, job))):
                return _not_built(self._request(job.invocation.plan), failed, 0)
            job = self._beside_lasting_setup(job)
            with disk_errors_explained():
                attempt = self._attempt_with_few_builds(replace(job, is_over=is_over_or_full))
            disk.review(attempt.messages())
            ecosystem = None if self._was_repaired else ecosystem_named(self._project.ecosystem)
            if not (ecosystem and ecosystem.repair(attempt.messages(), self._checkout.cache)):
                return attempt
            self._was_repaired = True

    def close(self) -> None:
        """Ends the warm process and the servers."""
        self._end_warm_process()
        self.end_setup()
        if self._lease:
            self._lease.close()

    def end_setup(self) -> None:
        """Ends the `setup` command that was kept for probes."""
        self._setup.end()

    def _beside_lasting_setup(self, job: Job) -> Job:
        """Gives the job without its `setup` command, if one that already runs will do."""
        plan, settings = job.invocation.plan, job.invocation.settings
        is_built = plan.build or self.environment.build or conventions_of(self._project.ecosystem).keeps
        is_out_of_reach = job.confined or self._sandboxed or self._lease  # in a network of its own
        if not settings.setup or not job.probing or is_built or is_out_of_reach:
            self._setup.end()
            return job
        if is_new := self._setup.is_due:
            self._arrange(replace(job, overlay=Overlay()))
        source = filter(Path.is_file, (self._checkout.path / path for path in self._changed_source))
        if not self._setup.ensure(
            self._request(plan), settings, self._variables(job, None), source, job.is_over
        ):
            return job
        if is_new:
            self._checkout.seal()  # what it wrote has to outlast each probe
        return replace(job, invocation=Invocation(plan, replace(settings, setup=None)), keeps_network=True)

    def _migrate(self, job: Job, migration: Migration) -> Output:
        """A side's own files are migrated, whatever the first job lays over them."""
        plain = Job(code=job.code, invocation=job.invocation, is_over=job.is_over, defaults=job.defaults)
        self._arrange(plain)
        sandbox, folder = self._guards.around(plain), (self._checkout.path / migration.folder).as_posix()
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
        self._builds.note_files(job, self._checkout.arrange(job.overlay.borrowed, job.overlay.written))
        with disk_errors_explained():
            for folder in (self._checkout.path / name for name in self._empty_folders):
                if not os.path.lexists(folder):
                    folder.mkdir()

    def _attempt_with_few_builds(self, job: Job) -> Attempt:
        builds, plain = self._builds, replace(job, overlay=Overlay())
        if not builds.is_worth_trying_without(job):
            is_control = job.probing and not job.confined and job.overlay == plain.overlay
            return self._attempt(job, builds=not (is_control and builds.is_plain(job)))
        if not builds.is_plain(job):
            self._arrange(plain)
            self._build(plain, time.monotonic())
        if not builds.is_plain(job):
            return self._attempt(job)
        if builds.settles(job, unbuilt := self._attempt(job, builds=False)):
            return unbuilt
        builds.compare(unbuilt, built := self._attempt(job))
        return built

    def _attempt(self, job: Job, builds: bool = True) -> Attempt:
        self._arrange(job)
        plan, started = job.invocation.plan, time.monotonic()
        if builds and (failed := self._build(job, started)):
            return _not_built(self._request(plan), failed, time.monotonic() - started)
        sandbox = self._guards.around(job)
        variables = self._variables(job, sandbox)
        request = replace(
            self._request(plan),
            selection=job.selection,
            canary=secrets.token_hex(6) if job.canary else None,
            watch=dict(job.watch),
            tracing=job.tracing if self._can_be_traced(plan) else None,
            fail_fast=job.fail_fast,
            is_crossed=bool(job.overlay.borrowed),
            search="inputs" if job.mailbox else "pins" if job.confined else "",
            lacks_a_server=self._services.lacks_a_server,
            short_folder=self._guards.short_folder,
        )
        if job.warm and (process := self._warm_process(job.invocation, variables, sandbox)):
            if attempt := _run_warm(process, request, job.is_over):
                if attempt.exit_code is None:
                    self._end_warm_process()
                return attempt
            self._stays_cold = process.is_unfit
            self._end_warm_process()
            self._checkout.arrange(job.overlay.borrowed, job.overlay.written)  # without what that try left
            started = time.monotonic()
        return self._run_cold(job, request, variables, sandbox, started)

    def _can_be_traced(self, plan: Plan) -> bool:
        """No footprint shows what a test owes to a server, or to the files that a build read."""
        return self._services == ServicePlan() and not (plan.build or self.environment.build)

    def _run_cold(
        self,
        job: Job,
        request: RunRequest,
        variables: Mapping[str, str],
        sandbox: Sandbox | None,
        started: float,
    ) -> Attempt:
        watch, settings = ProgressWatch(request), job.invocation.settings
        if job.confined:  # what `setup` starts would be out of its reach
            settings = replace(settings, setup=None)

        def start(command: Command) -> Output:
            def must_stop(_: float) -> bool:
                gives_up = bool(command.reports) and (job.is_late() or watch.is_starved())
                return gives_up or job.is_over(time.monotonic() - started)

            return execute(command, variables, must_stop, sandbox, job.probing)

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

    def _build(self, job: Job, started: float) -> Output | None:
        """Gives the output of the step that failed, if one did."""
        if not (steps := self._builds.due(job)):
            return None
        self._guards.keep_writes_to_packages()
        sandbox, folder = self._guards.around(job), self._request(job.invocation.plan).folder
        variables = self._variables(job, sandbox)

        def is_over(_: float) -> bool:
            return job.is_over(time.monotonic() - started)

        self._builds.note_start()
        for step in steps:
            command = Command((step,), folder, shell=True)
            if (
                output := execute(command, variables, is_over, for_builds(sandbox), job.probing)
            ).exit_code != 0:
                return output
        self._builds.note_success(job, self._checkout.keeps_all_written())
        return None

    def _request(self, plan: Plan) -> RunRequest:
        checkout = self._checkout
        path, scratch, cache = (each.as_posix() for each in (checkout.path, checkout.scratch, checkout.cache))
        return RunRequest(self._project, plan, self.environment, checkout.tree, path, scratch, cache)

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
