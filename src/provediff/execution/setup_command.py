"""Runs the `setup` command, which starts what the tests need: beside one test command, or several probes."""

import contextlib
import json
import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

from msgspec.structs import replace

from provediff.host.commands import variables_of, write_files
from provediff.host.process import OUR_INTERPRETER, Process
from provediff.model.injected import injected
from provediff.model.run import Command, RunRequest
from provediff.model.settings import Settings

SETUP_FAILED = 125  # the exit code of our script when the `setup` command did not get ready
_SCRIPT = "with_setup.py"


def beside_setup(command: Command, request: RunRequest, settings: Settings) -> Command:
    """Wraps a test command in a script that starts `setup`, waits for it, and stops it afterwards."""
    if not settings.setup:
        return command
    script = f"{request.scratch}/{_SCRIPT}"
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
        argv=(OUR_INTERPRETER, "-I", "-S", script, json.dumps(job)),
        shell=False,
        files={**command.files, script: injected("provediff.execution", _SCRIPT)},
    )


class LastingSetup:
    """Keeps one checkout's `setup` command running from probe to probe.

    That is sound only if it has not loaded the code that the probes edit, which the files' access times show.
    """

    def __init__(self) -> None:
        self._process: Process | None = None
        self._is_unfit = False

    def ensure(
        self,
        request: RunRequest,
        settings: Settings,
        variables: Mapping[str, str],
        source: Iterable[Path],
        is_over: Callable[[float], bool],
    ) -> bool:
        """Starts it on unedited files, unless it runs. Says whether probes can rely on it."""
        if self._process or self._is_unfit:
            return not self._is_unfit
        command = beside_setup(Command((), request.folder), request, settings)
        write_files(command)
        script, files = Path(next(iter(command.files))), list(source)
        for file in (script, *files):
            os.utime(file, ns=(0, file.stat().st_mtime_ns))
        self._process = started = Process(
            command.argv, command.cwd, variables_of(command, variables), listens=True
        )
        while not (started.printed().strip() or started.has_exited(0.02) or is_over(started.seconds)):
            continue
        # Our own script has been read, unless this disk keeps no access times.
        is_unread = _was_read(script) and not any(map(_was_read, files))
        if started.printed().strip() != b"ready" or not is_unread:
            self._is_unfit = True
            self.end()
        return not self._is_unfit

    @property
    def is_due(self) -> bool:
        """Whether the next probe would try to start it."""
        return not self._process and not self._is_unfit

    def end(self) -> None:
        """Stops it, with all that it started."""
        if self._process:
            self._process.stop()
        self._process = None


def _was_read(file: Path) -> bool:
    with contextlib.suppress(OSError):
        return file.stat().st_atime_ns > 0
    return True
