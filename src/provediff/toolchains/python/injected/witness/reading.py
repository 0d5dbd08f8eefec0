"""Runs one input, and gives a `Reading` of `model/inputs.py`."""

from __future__ import annotations

import io
import sys
import warnings
from contextlib import redirect_stdout, suppress
from typing import Any

from . import marks
from .database import rolled_back
from .digest import digest
from .errors import observed_error
from .evaluating import Evaluation
from .offers import offers, options
from .terms import scalar
from .views import Views

# Views of the whole input, which a test checks by enclosing it.
WARNINGS, PRINTED = "warnings", "printed"
_RESULT = "\N{SECTION SIGN}"
_LONGEST_COMPARED = 200


def read(input: dict[str, Any], describes: bool, is_thorough: bool) -> dict[str, Any]:
    """`input` has the numbered `lines` of `spread`, and the count of its `steps`."""
    marks.passed.clear()
    marks.compared.clear()
    run, views, last = Evaluation(), Views(is_thorough), input["steps"] - 1
    with (
        run,
        rolled_back(),
        warnings.catch_warnings(record=True) as caught,
        redirect_stdout(io.StringIO()) as out,
    ):
        if not any(each[0] == "error" for each in warnings.filters):  # as the project's settings may say
            warnings.simplefilter("always")
        for number, step in input["lines"]:
            try:
                run.run(number, step)
            except (MemoryError, RecursionError):  # where these strike depends on the process
                return {}
            except (Exception, SystemExit) as error:
                stopped = f"{_RESULT}{number}"
                views.found[stopped] = observed_error(error)
                return {"views": views.found, "stopped": stopped, **_way_taken()}
        categories = sorted({each.category.__name__ for each in caught} - {"ResourceWarning"})
        printed = out.getvalue()
        hidden = digest(run.results[at] for at in range(last, -1, -1))
        _look(run.results, last, views)
        views.add(f"{WARNINGS}({_RESULT}{last})", categories, sys.maxsize)
        views.add(f"{PRINTED}({_RESULT}{last})", printed, sys.maxsize)
        reading = {"views": views.found, "hidden": hidden, **_way_taken()}
        if describes:
            with suppress(Exception):
                reading["options"] = {number: options(callee) for number, callee in run.callees.items()}
                reading["offers"] = offers({at: each for at, each in run.results.items() if at <= last})
        return reading


def _look(results: dict[int, Any], last: int, views: Views) -> None:
    views.add(f"{_RESULT}{last}", results[last])
    views.look_inside(2 / 3)
    for number in sorted(results, key=lambda at: (at > last, -at))[1:]:
        views.add(f"{_RESULT}{number}", results[number], 0 if number < last else 2)
    views.look_inside(1)


def _way_taken() -> dict[str, Any]:
    pairs = ([scalar(each) for each in pair] for pair in marks.compared)
    short = [pair for pair in pairs if all(each and len(each[1]) < _LONGEST_COMPARED for each in pair)]
    return {"marks": list(marks.passed), "compared": short}
