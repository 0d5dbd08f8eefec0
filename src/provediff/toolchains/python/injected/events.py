"""Writes the lines that provediff.formats.events reads."""

from __future__ import annotations

import atexit
import os
from json import JSONEncoder
from typing import Any

from . import refusals
from .request import REQUEST

# Both are made before any test can patch `open` or `json`. Unbuffered, as the process may die at any time.
_STREAM = open(os.path.join(REQUEST.scratch, f"events-{os.getpid()}.jsonl"), "ab", buffering=0)  # noqa: SIM115
atexit.register(_STREAM.close)
_ENCODER = JSONEncoder(ensure_ascii=False)
_SLOW_SECONDS = 2
_watches_refusals = False


def emit(event: str, **fields: Any) -> None:
    line = _ENCODER.encode({"event": event, **fields}) + "\n"
    _STREAM.write(line.encode("utf-8", "replace"))  # a lone surrogate would make the line unreadable
    is_slow_to_fail = fields.get("outcome") != "pass" and fields.get("seconds", 0) > _SLOW_SECONDS
    if REQUEST.lacks_a_server or (event == "result" and is_slow_to_fail):
        _watch_refusals()


def _watch_refusals() -> None:
    """Only once there is a reason, since an audit hook slows all code down."""
    global _watches_refusals
    if not _watches_refusals:
        _watches_refusals = True
        refusals.watch(emit)
