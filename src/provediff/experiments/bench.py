"""One checkout with a project's packages attached, and single runs in it."""

import json
import os
import secrets
import sys
import time
from collections.abc import Callable, Mapping

from msgspec import Struct
from msgspec.structs import replace

from provediff.change import Checkout
from provediff.experiments.assignment import Way
from provediff.experiments.overlay import Overlay
from provediff.formats.locations import places_in, strip_escapes
from provediff.host.commands import execute, variables_for
from provediff.host.sandbox import Sandbox
from provediff.model.project import Environment, Project
from provediff.model.run import Command, Output, Place, Report, RunRequest, Selection
from provediff.model.settings import Settings
from provediff.model.tree import Tree
from provediff.runners import all_runners
from provediff.runners.base import injected

_SETUP_FAILED = 125  # as injected/with_setup.py exits
_OUR_PYTHON = os.path.realpath(sys.executable)  # outside our virtual environment, which a sandbox hides
_TAIL = 20_000


class Run(Struct, frozen=True):
    report: Report
    exit_code: int | None  # None when it was stopped
    seconds: float
    tail: str  # the end of what it printed
    checkout: str
    tree: Tree  # the files that it ran on
    built: bool = True  # False when a build step or the `setup` command failed
    build_errors: tuple[Place, ...] = ()


class Bench:
    def __init__(
        self, project: Project, checkout: Checkout, environment: Environment, sandboxed: bool
    ) -> None:
        self.project = project
        self.checkout = checkout
        self.environment = environment
        self._built: tuple[str, ...] | None = None
        self._environment_built = False
        writable = tuple(map(str, (checkout.path, checkout.scratch, checkout.cache)))
        readable = (*environment.readable, *map(str, checkout.git_folders))
        self._sandbox = Sandbox(writable, readable) if sandboxed else None

    def run(
        self,
        way: Way,
        overlay: Overlay,
        selection: Selection | None,
        is_over: Callable[[float], bool],
        defaults: Mapping[str, str],
        canary: bool = False,
    ) -> Run:
        """`defaults` are variables that count only where nothing else sets them."""
        if self.checkout.arrange(overlay.borrowed, overlay.written):
            self._built = None
        request = RunRequest(
            self.project,
            way.plan,
            self.environment,
            self.checkout.tree,
            self.checkout.path.as_posix(),
            self.checkout.scratch.as_posix(),
            self.checkout.cache.as_posix(),
            selection,
            secrets.token_hex(6) if canary else None,
        )
        variables = {**defaults, **variables_for(self.environment, way.plan.variables, sandbox=self._sandbox)}
        started = time.monotonic()

        def start(command: Command) -> Output:
            return execute(command, variables, lambda _: is_over(time.monotonic() - started), self._sandbox)

        if self._built != way.plan.build:
            for step in (*(() if self._environment_built else self.environment.build), *way.plan.build):
                if (output := start(Command((step,), request.folder, shell=True))).exit_code != 0:
                    return _not_built(request, output, time.monotonic() - started)
            self._built, self._environment_built = way.plan.build, True
        runner = all_runners()[way.plan.runner]
        outputs = []
        for command in runner.commands(request):
            outputs.append(output := start(_beside_setup(command, request, way.settings)))
            if way.settings.setup and output.exit_code == _SETUP_FAILED:
                return _not_built(request, output, time.monotonic() - started)
            if output.exit_code is None:
                break
        failed = [output for output in outputs if output.exit_code != 0]
        return Run(
            runner.read(request, outputs),
            failed[-1].exit_code if failed else 0,
            time.monotonic() - started,
            "".join(map(_tail, (failed or outputs)[-1:])),
            request.checkout,
            request.tree,
        )


def _tail(output: Output) -> str:
    streams = (stream[-_TAIL:].decode(errors="replace") for stream in (output.stdout, output.stderr))
    return strip_escapes("\n".join(streams)).strip()


def _not_built(request: RunRequest, output: Output, seconds: float) -> Run:
    tail = _tail(output)
    errors = places_in(tail, request.checkout, request.project.root, request.tree.paths)
    return Run(Report(), output.exit_code, seconds, tail, request.checkout, request.tree, False, errors)


def _beside_setup(command: Command, request: RunRequest, settings: Settings) -> Command:
    if not settings.setup:
        return command
    script = f"{request.scratch}/with_setup.py"
    job = {
        "setup": settings.setup,
        "cwd": request.folder,
        "log": f"{request.scratch}/setup.log",
        "pattern": settings.setup_ready_pattern or "",
        "seconds": settings.setup_wait_sec,
        "argv": command.argv,
        "shell": command.shell,
    }
    return replace(
        command,
        argv=(_OUR_PYTHON, "-I", "-S", script, json.dumps(job)),
        shell=False,
        files={**command.files, script: injected("with_setup.py")},
    )
