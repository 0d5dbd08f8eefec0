"""Marks the processes that we start, so that they can be ended even when they have left their parent.

A mark is a number. Each provediff process has a range of its own, and gives one to each command. It is
inherited as the name of a variable. On Linux it is also the limit on file locks, which the kernel does not
enforce and which stays when a daemon empties its environment.
"""

import contextlib
import itertools
import os
import re
import sys
import time
from collections.abc import Set
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import psutil

_VARIABLE = re.compile(r"PROVEDIFF_RUN_([0-9]+)")
_RANGE_BITS = 24
_DYING_SECONDS = 5  # a process that waits for a disk cannot be killed
_numbers = itertools.count()


def own_marks() -> range:
    """Gives the marks that belong to this process."""
    return _marks_of(os.getpid())


@cache
def _marks_of(pid: int) -> range:
    """By pid, since a fork of ours must not share them."""
    return marks_from((1 << 62) | int.from_bytes(os.urandom(4)) << _RANGE_BITS)


def marks_from(first: int) -> range:
    """Gives the marks of one process, from the first of them."""
    return range(first, first + (1 << _RANGE_BITS))


def new_mark() -> int:
    """Gives the next of this process's marks."""
    return own_marks()[next(_numbers) % (1 << _RANGE_BITS)]


def as_variable(mark: int) -> dict[str, str]:
    """Gives the variable that carries a mark to a process and its children."""
    return {f"PROVEDIFF_RUN_{mark}": "1"}


def set_as_limit(mark: int, pid: int) -> None:
    """Puts a mark in a process's limit on file locks, on Linux. Its children inherit that."""
    if sys.platform == "linux":
        import psutil

        with contextlib.suppress(psutil.Error, OSError, ValueError, OverflowError):
            process = psutil.Process(pid)
            process.rlimit(psutil.RLIMIT_LOCKS, (mark, process.rlimit(psutil.RLIMIT_LOCKS)[1]))
            # A wrapper may have started the real command already.
            with open(f"/proc/{pid}/task/{pid}/children") as children:
                for child in children.read().split():
                    set_as_limit(mark, int(child))


def end_marked(marks: range | Set[int], older: Set[int] = frozenset()) -> None:
    """Kills the processes that carry these marks.

    It repeats until none is left, since they may start others meanwhile. `older` pids are not looked at.
    """
    import psutil  # slow, and a reused receipt needs none

    deadline, spared = time.monotonic() + _DYING_SECONDS, {*older, os.getpid()}
    while time.monotonic() < deadline:
        found = []
        for pid in set(psutil.pids()) - spared:
            # On macOS, psutil raises SystemError when it fails to read a process's variables.
            with contextlib.suppress(psutil.Error, OSError, SystemError):
                process = psutil.Process(pid)
                if _has_one_of(marks, process) and process.status() != psutil.STATUS_ZOMBIE:
                    found.append(process)
        if not found:
            return
        for process in found:
            try:
                process.kill()
            except psutil.Error:
                spared.add(process.pid)
        time.sleep(0.005)


def _has_one_of(marks: range | Set[int], process: "psutil.Process") -> bool:
    if sys.platform == "linux":
        import psutil

        with contextlib.suppress(psutil.AccessDenied, OSError):
            if process.rlimit(psutil.RLIMIT_LOCKS)[0] in marks:
                return True
    return any(int(found[1]) in marks for found in map(_VARIABLE.fullmatch, process.environ()) if found)


if __name__ == "__main__":
    end_marked(marks_from(int(sys.argv[1])))
