"""Starts noting footprints in the process that runs the tests, if that was asked for."""

from __future__ import annotations

from typing import Any

from .events import emit
from .request import REQUEST


def report_footprints() -> None:
    if TRACER:
        emit("footprints", footprints=TRACER.report())


def _start() -> tuple[Any, Any]:
    from .trace.docstrings import watch_docstrings
    from .trace.loading import Loading
    from .trace.outside import watch_the_outside
    from .trace.tracer import Tracer

    tracer = Tracer(REQUEST.checkout, REQUEST.suspects)
    loading = Loading(tracer, f"{REQUEST.cache}/traced")
    watch_the_outside(tracer, (REQUEST.cache, REQUEST.scratch))
    watch_docstrings(tracer)
    return tracer, loading


TRACER, LOADING = _start() if REQUEST.is_traced else (None, None)
