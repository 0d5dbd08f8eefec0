"""Asks a process in a mailbox for answers, and replaces it when it hangs or dies."""

import threading
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from provediff.host.mailbox import Mailbox

# Runs the process to its end. The second argument is given its seconds so far, and says whether to stop it.
Start = Callable[[Mailbox, Callable[[float], bool]], None]

_POLL_SECONDS = 0.003
_SILENT_SECONDS = 4  # evaluators end a slow input themselves, where their language lets them
_FIRST_ANSWER_SECONDS = 30  # which may have to load the project
_MOST_STARTS = 5


class _Process:
    def __init__(self, files: Mapping[str, bytes], start: Start, starting_seconds: float) -> None:
        self.mailbox = Mailbox(files)
        self.ending = threading.Event()
        self._asked = 0
        self._has_answered = False

        def is_over(seconds: float) -> bool:
            return self.ending.is_set() or (seconds > starting_seconds and not self.mailbox.has("ready"))

        self._thread = ThreadPoolExecutor(1)
        self._running = self._thread.submit(start, self.mailbox, is_over)

    def ask(self, requests: Sequence[bytes]) -> None:
        self._asked += 1
        self.mailbox.put(f"ask-{self._asked}.jsonl", b"".join(request + b"\n" for request in requests))

    def answers(self, count: int) -> list[bytes]:
        """Gives fewer than `count` if the process ends or falls silent."""
        content, lines, heard = bytearray(), 0, time.monotonic()
        while lines < count:
            has_ended = self._running.done()
            if more := self.mailbox.read(f"answers-{self._asked}.jsonl", len(content)):
                content += more
                lines, heard, self._has_answered = lines + more.count(b"\n"), time.monotonic(), True
                continue
            if not self.mailbox.has("ready"):
                heard = time.monotonic()
            patience = _SILENT_SECONDS if self._has_answered else _FIRST_ANSWER_SECONDS
            if has_ended or time.monotonic() - heard > patience:
                break
            time.sleep(_POLL_SECONDS)
        return bytes(content).split(b"\n")[: min(lines, count)]

    def close(self) -> None:
        self.ending.set()
        self._thread.shutdown()
        with self.mailbox:
            self._running.result()


class MailboxEvaluator:
    """The real Evaluator. `toolkit/witnesses/kit.py` describes what its process does."""

    def __init__(self, files: Mapping[str, bytes], start: Start, starting_seconds: float) -> None:
        self._new_process = partial(_Process, files, start, starting_seconds)
        self._process: _Process | None = self._new_process()
        self._starts = 1
        self._requests: Sequence[bytes] = ()

    def send(self, requests: Sequence[bytes]) -> None:
        """Starts it on some requests, each one line of JSON."""
        self._requests = requests
        if self._process:
            self._process.ask(requests)

    def receive(self) -> list[bytes] | None:
        """Waits for the answers. One that hung or ended the process is empty. None if it does not start."""
        answers: list[bytes] = []
        while self._process:
            answers += self._process.answers(len(self._requests) - len(answers))
            if len(answers) == len(self._requests):
                return answers
            has_started = self._process.mailbox.has("ready")
            self.close()
            if has_started and self._starts < _MOST_STARTS:
                answers.append(b"")
                self._process, self._starts = self._new_process(), self._starts + 1
                self._process.ask(self._requests[len(answers) :])
        return None

    def dismiss(self) -> None:
        """Tells the process to end, without waiting for that."""
        if self._process:
            self._process.ending.set()

    def close(self) -> None:
        """Ends the process."""
        process, self._process = self._process, None
        if process:
            process.close()
