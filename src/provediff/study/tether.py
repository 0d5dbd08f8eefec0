"""Runs a command that cannot outlive us, even if we are killed and can clean nothing up.

This module is started between us and the command. It holds a pipe from us, which the system closes
when we end, and then it ends the command and all that the command started.
"""

import os
import sys
import threading
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from provediff.host.process import Process, run
from provediff.model.run import Output

PYTHON = (sys.executable, "-P")  # imports nothing from the folder that it runs in
INPUT_VARIABLE = "PROVEDIFF_TETHER_INPUT"  # may name a file for the command's stdin


def run_tethered(
    argv: Sequence[str], cwd: Path, variables: Mapping[str, str], is_over: Callable[[float], bool]
) -> Output:
    """Has no exit code if `is_over(seconds)` ended it."""
    process = Process([*PYTHON, "-m", __name__, *argv], str(cwd), variables, listens=True)
    try:
        process.wait(is_over)
    finally:
        output = process.stop()
    return output


def _hold(argv: Sequence[str]) -> int:
    orphaned = threading.Event()

    def watch() -> None:
        os.read(0, 1)
        orphaned.set()

    threading.Thread(target=watch, daemon=True).start()
    with open(os.environ.pop(INPUT_VARIABLE, os.devnull), "rb") as stdin:
        output = run(argv, ".", os.environ, lambda _: orphaned.is_set(), stdin=stdin.fileno())
    sys.stdout.buffer.write(output.stdout)
    sys.stderr.buffer.write(output.stderr)
    code = 1 if output.exit_code is None else output.exit_code
    return code if code >= 0 else 128 - code


if __name__ == "__main__":
    sys.exit(_hold(sys.argv[1:]))
