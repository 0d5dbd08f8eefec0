"""Runs one command to its end or its deadline, and leaves none of its processes behind."""

import contextlib
import os
import re
import shutil
import signal
import subprocess
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from typing import IO

import psutil

from provediff.host import marks
from provediff.host.watchdog import ensure_watchdog
from provediff.model.run import Output

MAX_OUTPUT = 64 << 20  # kept of each stream: half from its start and half from its end
OUR_PYTHON = (sys.executable, "-P")  # imports nothing from the folder that it runs in
OUR_INTERPRETER = os.path.realpath(sys.executable)  # outside our own environment, which a sandbox hides
NOT_FOUND = 127
_POLL_SECONDS = 0.1
_BLOCK = 1 << 20


class Process:
    """A started command. Output goes through pipes that are always drained, so it never blocks."""

    def __init__(
        self,
        argv: Sequence[str],
        cwd: str,
        variables: Mapping[str, str],
        shell: bool = False,
        listens: bool = False,
        stdin: int = subprocess.DEVNULL,
    ) -> None:
        ensure_watchdog()
        self.mark = marks.new_mark()
        self._started = time.monotonic()
        self._older = frozenset(psutil.pids())
        program = argv[0] if shell else shutil.which(argv[0], path=variables.get("PATH")) or argv[0]
        self._child = subprocess.Popen(
            _for_the_system(program) if shell else [_for_the_system(each) for each in (program, *argv[1:])],
            shell=shell,
            cwd=cwd,
            env={name: _for_the_system(value) for name, value in variables.items()}
            | marks.as_variable(self.mark),
            stdin=subprocess.PIPE if listens else stdin,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,
        )
        self.pid = self._child.pid
        marks.set_as_limit(self.mark, self.pid)
        self._news = threading.Event()
        self._streams = [
            _Drain(pipe, self._news) for pipe in (self._child.stdout, self._child.stderr) if pipe
        ]
        self._exited = threading.Event()
        threading.Thread(target=self._reap, daemon=True).start()
        threading.Thread(target=self._mark_again, daemon=True).start()

    def _mark_again(self) -> None:
        """A child that a wrapper was just forking has missed the first mark."""
        if not self._exited.wait(_POLL_SECONDS):
            marks.set_as_limit(self.mark, self.pid)

    def _reap(self) -> None:
        self._child.wait()
        self._exited.set()
        self._news.set()

    @property
    def seconds(self) -> float:
        """The time since it was started."""
        return time.monotonic() - self._started

    def printed(self) -> bytes:
        """Gives what it has printed so far, on both streams."""
        return b"\n".join(stream.content() for stream in self._streams)

    def ask(
        self, line: bytes, answer: re.Pattern[bytes], is_over: Callable[[], bool]
    ) -> tuple[bytes, bytes] | None:
        """Sends a line and gives the new stdout and stderr once the process prints `answer`.

        It gives None if the answer never comes.
        """
        threading.Thread(target=self._tell, args=(line,), daemon=True).start()  # it may not be reading
        stdout, stderr = self._streams
        while not answer.search(stdout.last_words()):
            if self._exited.is_set() or is_over():
                return None
            self._news.wait(_POLL_SECONDS)
            self._news.clear()
        return stdout.take(), stderr.take()

    def _tell(self, line: bytes) -> None:
        with contextlib.suppress(OSError, ValueError):
            if self._child.stdin:
                self._child.stdin.write(line)
                self._child.stdin.flush()

    def wait(self, is_over: Callable[[float], bool]) -> int | None:
        """Waits for the process and gives its exit code.

        It gives None once `is_over(seconds)` is true while the process still runs.
        """
        while not self._exited.wait(_POLL_SECONDS):
            if is_over(self.seconds):
                return None
        return self._child.returncode

    def has_exited(self, seconds: float) -> bool:
        """Waits this long for it to end, and says whether it has."""
        return self._exited.wait(seconds)

    def stop(self) -> Output:
        """Ends the process and all that it started, and gives its output."""
        exit_code, seconds = self._child.returncode, self.seconds
        strays = []
        if not self._exited.is_set():
            with contextlib.suppress(psutil.Error):
                strays = psutil.Process(self.pid).children(recursive=True)
        if hasattr(os, "killpg"):
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(self.pid, signal.SIGKILL)
        self._child.kill()
        for stray in strays:
            with contextlib.suppress(psutil.Error):
                stray.kill()
        marks.end_marked({self.mark}, self._older)
        self._exited.wait()
        if self._child.stdin:
            with contextlib.suppress(OSError):
                self._child.stdin.close()
        stdout, stderr = (stream.finish() for stream in self._streams)
        return Output(exit_code, stdout, stderr, seconds=seconds)


def _for_the_system(text: str) -> str:
    """Text from the settings goes out as UTF-8, even where the locale has no such characters."""
    return text if text.isascii() else os.fsdecode(text.encode(errors="surrogateescape"))


class _Drain:
    def __init__(self, pipe: IO[bytes], news: threading.Event) -> None:
        self._news = news
        self._lock = threading.RLock()
        self._start = bytearray()
        # In blocks, since cutting the front off one buffer copies all of it again and again.
        self._end: deque[bytearray] = deque(maxlen=MAX_OUTPUT // 2 // _BLOCK)
        self._thread = threading.Thread(target=self._read, args=(pipe,), daemon=True)
        self._thread.start()

    def _read(self, pipe: IO[bytes]) -> None:
        with pipe:
            while chunk := os.read(pipe.fileno(), 1 << 16):
                with self._lock:
                    if len(self._start) < MAX_OUTPUT // 2:
                        self._start += chunk
                    elif self._end and len(self._end[-1]) < _BLOCK:
                        self._end[-1] += chunk
                    else:
                        self._end.append(bytearray(chunk))
                self._news.set()

    def last_words(self) -> bytes:
        with self._lock:
            return b"".join(block[-(1 << 16) :] for block in [self._start, *self._end][-2:])

    def take(self) -> bytes:
        with self._lock:
            content = self.content()
            self._start.clear()
            self._end.clear()
        return content

    def content(self) -> bytes:
        with self._lock:
            return b"".join([self._start, *self._end])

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
    stdin: int = subprocess.DEVNULL,
    must_stop: Callable[[Process], bool] = lambda process: False,
) -> Output:
    """Runs a command until it ends or is stopped, and gives its output.

    A program that cannot be started gives the shell's exit code for that.
    """
    try:
        process = Process(argv, cwd, variables, shell, stdin=stdin)
    except OSError as error:
        return Output(NOT_FOUND, stderr=f"{argv[0]}: command not found ({error.strerror})".encode())
    try:
        process.wait(lambda seconds: is_over(seconds) or must_stop(process))
    finally:
        output = process.stop()
    return output
