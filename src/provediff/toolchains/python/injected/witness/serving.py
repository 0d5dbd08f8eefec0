"""Answers the requests in the mailbox, in child processes that an input may hang or end."""

from __future__ import annotations

import gc
import json
import mmap
import os
import random
import signal
import struct
import sys
import time
import warnings
from collections.abc import Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any, NoReturn

from . import checkout, clock, ownership
from .evaluating import resolve
from .limits import OutOfTime, limit_memory, time_limit
from .reading import read

_POLL_SECONDS = 0.002
_SEED_SECONDS = 1.0
_LEAST_SECONDS = 0.04
_SLOWER_THAN_SEEDS = 4  # how much longer a changed input may take
_SLOWER_THAN_PARENT = 100
_FEW = 30  # requests that are worth a process each, as all that ask `again` are
_SHARED = struct.Struct("qd")  # the answers so far, and the seconds of a slow seed


def serve(file: str, path: str, names: Sequence[str], clock_shift: int) -> None:
    """Runs until it is ended from outside. `file` is the caller's, and `path` its place in the repository."""
    ownership.locate(file, path)
    signal.setitimer(signal.ITIMER_REAL, 0)  # the runner's time limit is for tests
    for name in names:
        with suppress(Exception):  # each input that uses it will say so
            resolve(name)
    # Once here, and not in each child.
    for name in list(sys.modules):
        ownership.is_own_module(name)
    gc.freeze()
    mailbox, server = Path(os.environ["PROVEDIFF_MAILBOX"]), _Server(clock_shift)
    (mailbox / "ready").touch()
    for number in count(1):
        while not (asked := mailbox / f"ask-{number}.jsonl").exists():
            if not mailbox.exists():
                return
            time.sleep(_POLL_SECONDS)
        with open(mailbox / f"answers-{number}.jsonl", "ab", buffering=0) as answers:
            server.answer(asked.read_bytes().splitlines(), answers.fileno())


class _Server:
    def __init__(self, clock_shift: int) -> None:
        self._clock_shift = clock_shift
        self._shared = mmap.mmap(-1, _SHARED.size)
        self._has_seeds = True  # as only the first requests do

    def answer(self, requests: Sequence[bytes], answers: int) -> None:
        done = 0
        while done < len(requests):
            end = done + 1 if len(requests) <= _FEW else len(requests)
            _SHARED.pack_into(self._shared, 0, done, _SHARED.unpack(self._shared)[1])
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")  # of the threads that a library has started
                child = os.fork()
            if not child:
                self._work(requests[done:end], answers)
            os.waitpid(child, 0)
            if (done := _SHARED.unpack(self._shared)[0]) < end:
                os.write(answers, b"{}\n")
                done += 1
        self._has_seeds = False

    def _work(self, requests: Sequence[bytes], answers: int) -> NoReturn:
        try:
            limit_memory()
            for stream in range(3):
                os.dup2(os.open(os.devnull, os.O_RDWR), stream)
            done, slow = _SHARED.unpack(self._shared)
            seeds: list[float] = []
            for line in requests:
                request, began = json.loads(line), time.process_time()
                reading = self._reading(request, slow) if request else {}
                if reading:
                    reading["seconds"] = time.process_time() - began
                if self._has_seeds and reading:
                    seeds.append(reading["seconds"])
                    slow = sorted(seeds)[len(seeds) * 3 // 4] if len(requests) > 1 else max(slow, *seeds)
                os.write(answers, json.dumps(reading).encode() + b"\n")
                done += 1
                _SHARED.pack_into(self._shared, 0, done, slow)
        finally:
            os._exit(0)

    def _reading(self, request: dict[str, Any], slow: float) -> dict[str, Any]:
        random.seed(2 if request["again"] else 1)
        if request["again"]:
            clock.move_on(self._clock_shift)
            checkout.disguise(self._clock_shift)
            self._ballast = [bytes(size) for size in range(512) for _ in range(8)]  # so that addresses differ
        seconds = (
            _SEED_SECONDS
            if request["describes"] or request["again"] or request["thorough"]
            else _LEAST_SECONDS
            + min(_SLOWER_THAN_SEEDS * slow, _SLOWER_THAN_PARENT * (request.get("parent") or 1))
        )
        try:
            with time_limit(min(seconds, _SEED_SECONDS), may_end_process=True):
                return read(request["input"], request["describes"], request["thorough"])
        except (OutOfTime, Exception):
            return {}
