"""Verifies in a process of its own, which can be ended at the time limit with all that it started."""

import json
import os
import sys
from pathlib import Path

import msgspec
from msgspec import Struct

from provediff.hooks.messages import reason_of
from provediff.host.process import Process
from provediff.model.change import FileDiff
from provediff.model.errors import NoChangeError, ProvediffError
from provediff.model.options import Options
from provediff.model.receipt import Receipt


class Checked(Struct, frozen=True):
    """A receipt, and the change that it is about."""

    receipt: Receipt
    diffs: tuple[FileDiff, ...] = ()


class _Result(Struct, frozen=True):
    checked: Checked | None = None
    error: str = ""


def verify_within(seconds: float, folder: str, options: Options) -> Checked | None:
    """Verifies the change in a child process, within a time limit.

    None if there is no change. Raises TimeoutError at the limit.
    """
    # -P: a folder named provediff in the user's project must not be imported in our place.
    command = [sys.executable, "-P", "-m", "provediff.hooks.worker", msgspec.json.encode(options).decode()]
    process = Process(command, folder, os.environ)
    try:
        exit_code = process.wait(lambda elapsed: elapsed > seconds)
    finally:
        output = process.stop()
    if exit_code is None:
        raise TimeoutError
    try:
        result = msgspec.json.decode(output.stdout.rpartition(b"\n")[2], type=_Result)
    except msgspec.DecodeError:
        last_words = output.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise ProvediffError(f"The verification ended with exit code {exit_code}.", last_words) from None
    if result.error:
        raise ProvediffError(result.error)
    return result.checked


def _main() -> None:
    from provediff.pipeline.verify import verify_change

    try:
        options = msgspec.json.decode(sys.argv[1], type=Options)
        diffs: list[FileDiff] = []
        receipt = verify_change(Path.cwd().resolve(), options, lambda step: None, diffs)
        result = _Result(Checked(receipt, tuple(diffs)))
    except NoChangeError:
        result = _Result()
    except Exception as error:
        result = _Result(error=reason_of(error))
    sys.stdout.buffer.write(b"\n" + as_json(result))


def as_json(value: object) -> bytes:
    """Encodes a value as JSON. A file's name may hold bytes that are not UTF-8, which msgspec refuses."""
    return json.dumps(msgspec.to_builtins(value), ensure_ascii=False).encode(errors="replace")


if __name__ == "__main__":
    _main()
