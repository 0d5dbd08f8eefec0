"""Notices when code reads the docstring of one of the project's functions."""

from __future__ import annotations

import gc
import sys
from types import FunctionType
from typing import Any

from .tracer import UNKNOWN, Tracer


def watch_docstrings(tracer: Tracer) -> None:
    """Puts a property in the place of every function's `__doc__`, as no audit event tells of it.

    It must come before the project loads: code that Python has already optimised goes round it.
    """
    if sys.implementation.name != "cpython":
        tracer.take(UNKNOWN, None, is_shared=True)
        return
    (members,) = gc.get_referents(vars(FunctionType))
    plain, frame_of = members["__doc__"], sys._getframe

    def read(function: Any) -> Any:
        code = function.__code__
        if file := tracer.own_file(code.co_filename):
            frame = frame_of().f_back
            is_doctest = bool(frame and frame.f_code.co_filename.endswith("/doctest.py"))
            # Doc tests that are being collected bear their function's name. Others may keep what they read.
            if not is_doctest or tracer.is_in_a_test:
                tracer.take(f"-{code.co_firstlineno}:{file}", None, is_shared=not is_doctest)
        return plain.__get__(function)

    members["__doc__"] = property(read, plain.__set__, plain.__delete__)
    vars(sys)["_clear_internal_caches" if sys.version_info >= (3, 13) else "_clear_type_cache"]()
