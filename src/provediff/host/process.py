"""Runs one command to its end or its deadline, and leaves none of its processes behind."""

import contextlib
import os
import secrets
import shutil
import signal
import subprocess
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from typing import IO

import psutil

from provediff.model.run import Output

MAX_OUTPUT = 64 << 20  # kept of each stream: half from its start and half from its end
NOT_FOUND = 127
_MARK = "PROVEDIFF_RUN"
_POLL_SECONDS = 0.1


class Process:
    """A started command. Output goes through pipes that are always drained, so it never blocks."""

    def __init__(
        self, argv: Sequence[str], cwd: str, variables: Mapping[str, str], shell: bool = False
    ) -> None:
        self._mark = f"{_MARK}_{secrets.token_hex(8)}"
        self._started = time.monotonic()
        self._born = time.time()
        program = argv[0] if shell else shutil.which(argv[0], path=variables.get("PATH")) or argv[0]
        self._child = subprocess.Popen(
            program if shell else [program, *argv[1:]],
            shell=shell,
            cwd=cwd,
            env={**variables, self._mark: "1"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,
        )
        self._streams = [_Drain(pipe) for pipe in (self._child.stdout, self._child.stderr) if pipe]
        self._exited = threading.Event()
        threading.Thread(target=self._reap, daemon=True).start()

    def _reap(self) -> None:
        self._child.wait()
        self._exited.set()

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._started

    def printed(self) -> bytes:
        return b"\n".join(stream.content() for stream in self._streams)

    def wait(self, is_over: Callable[[float], bool]) -> int | None:
        """Its exit code, or None once `is_over(seconds)` says so while it still runs."""
        while not self._exited.wait(_POLL_SECONDS):
            if is_over(self.seconds):
                return None
        return self._child.returncode

    def stop(self) -> Output:
        """End it and all that it started."""
        exit_code, seconds = self._child.returncode, self.seconds
        strays = self._descendants()
        if hasattr(os, "killpg"):
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(self._child.pid, signal.SIGKILL)
        self._child.kill()
        for stray in strays:
            with contextlib.suppress(psutil.Error):
                stray.kill()
        self._exited.wait()
        stdout, stderr = (stream.finish() for stream in self._streams)
        return Output(exit_code, stdout, stderr, seconds=seconds)

    def _descendants(self) -> list[psutil.Process]:
        """A daemon leaves its parent and its process group, but keeps the mark in its environment."""
        found = []
        if not self._exited.is_set():
            with contextlib.suppress(psutil.Error):
                found = psutil.Process(self._child.pid).children(recursive=True)
        for pid in psutil.pids():
            with contextlib.suppress(psutil.Error, OSError):
                process = psutil.Process(pid)
                if process.create_time() > self._born - 2 and self._mark in process.environ():
                    found.append(process)
        return found


class _Drain:
    def __init__(self, pipe: IO[bytes]) -> None:
        self._start = bytearray()
        self._end = bytearray()
        self._thread = threading.Thread(target=self._read, args=(pipe,), daemon=True)
        self._thread.start()

    def _read(self, pipe: IO[bytes]) -> None:
        with pipe:
            while chunk := os.read(pipe.fileno(), 1 << 16):
                if len(self._start) < MAX_OUTPUT // 2:
                    self._start += chunk
                else:
                    self._end += chunk
                    del self._end[: -MAX_OUTPUT // 2]

    def content(self) -> bytes:
        return bytes(self._start + self._end)

    def finish(self) -> bytes:
        # A process that escaped us may hold the pipe open for ever.
        self._thread.join(2)
        return self.content()


def run(
    argv: Sequence[str],
    cwd: str,
    variables: Mapping[str, str],
    is_over: Callable[[float], bool],
    shell: bool = False,
) -> Output:
    """A program that cannot be started gives the shell's exit code for that."""
    try:
        process = Process(argv, cwd, variables, shell)
    except OSError as error:
        return Output(NOT_FOUND, stderr=f"{argv[0]}: command not found ({error.strerror})".encode())
    try:
        process.wait(is_over)
    finally:
        output = process.stop()
    return output
