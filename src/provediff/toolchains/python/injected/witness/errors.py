"""Tells an error that the project raises on purpose from a crash."""

from __future__ import annotations

import dis
import os
import re
from types import TracebackType
from typing import Any

from .evaluating import LackError
from .names import own_name
from .ownership import is_project_file, own_classes

_RAISE = dis.opmap["RAISE_VARARGS"]
_READING_A_VARIABLE = type(os.environ).__getitem__.__code__
_WRONG_CALL = re.compile(
    r"unexpected keyword argument|takes (no|from \d+ to \d+|\d+) (positional )?arguments?"
    r"|missing \d+ required (positional|keyword-only) argument"
)
_LONGEST_MESSAGE = 200


def observed_error(error: BaseException) -> list[Any]:
    """Describes an error as an `Observed` of `model/inputs.py`."""
    is_lack = isinstance(error, LackError)
    error = (is_lack and error.__cause__) or error
    frames: list[TracebackType] = []
    trace = error.__traceback__
    while trace:
        frames.append(trace)
        trace = trace.tb_next
    own = [each for each in frames if is_project_file(each.tb_frame.f_code.co_filename)]
    try:
        message = str(error)[:_LONGEST_MESSAGE].encode(errors="replace").decode()
    except Exception:
        message = ""
    if is_lack or (type(error) is TypeError and not own and _WRONG_CALL.search(message)):
        sort = "lack"
    elif isinstance(error, LookupError) and not own:  # a result that has fewer items did not crash
        sort = "refusal"
    elif type(error) is KeyError and frames and frames[-1].tb_frame.f_code is _READING_A_VARIABLE:
        sort = "refusal"  # this machine lacks it, which is no fault of the code
    else:
        sort = (
            "refusal"
            if _is_deliberate(error) or (own and own[-1] is frames[-1] and _raises(own[-1]))
            else "crash"
        )
    kinds = type(error).__mro__[:-1]
    importable = next(name for kind in kinds if (name := own_name(kind)))
    ancestors = [kind.__name__ for kind in kinds[1:] if kind not in (Exception, BaseException)]
    return [sort, type(error).__name__, message, importable, ancestors]


def _raises(trace: TracebackType) -> bool:
    return trace.tb_frame.f_code.co_code[trace.tb_lasti] == _RAISE


def _is_deliberate(error: BaseException) -> bool:
    """A framework's validation refuses on the project's behalf, and a warning can be set to raise."""
    kind = type(error)
    return (
        bool(own_classes(kind)) or isinstance(error, (SystemExit, Warning)) or "Validation" in kind.__name__
    )
