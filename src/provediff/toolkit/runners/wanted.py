"""Encodes what a run was asked for as plain data, for the code that we inject into it."""

import re
from typing import Any

from provediff.model.run import CHECKOUT_IN_A_NAME, RunRequest, TestId

_REPEAT_NUMBER = re.compile(r" #\d+$")


def wanted(request: RunRequest, unnumbered: bool = False) -> dict[str, Any]:
    """Returns the fields that every toolchain's injected code reads. Files are absolute.

    `selection` is None for the whole suite, else each file's test names, or None for all of its tests.
    A repeated name ends in ` #2`. With `unnumbered` it is listed without that too, for code that cannot count
    repeats: both, because a name may end like that by itself.
    """
    selection: dict[str, list[str] | None] | None = None
    if request.selection is not None:
        names: dict[str, list[str]] = {file: [] for file in request.selection.files}
        for test in request.selection.tests:
            name = _name_here(request, test)
            bare = _REPEAT_NUMBER.sub("", name) if unnumbered else name
            names.setdefault(test.file, []).extend(dict.fromkeys((name, bare)))
        selection = {
            f"{request.checkout}/{file}": each if each and "" not in each else None
            for file, each in names.items()
        }
    return {
        "checkout": request.checkout,
        "canary": request.canary,
        "selection": selection,
        "fail_fast": request.fail_fast,
        "watch": {f"{request.checkout}/{file}": spans for file, spans in request.watch.items()},
    }


def wanted_tracing(request: RunRequest) -> dict[str, Any] | None:
    """Returns the names of the spared tests by absolute file, and the suspects as steps."""
    if request.tracing is None:
        return None
    spared: dict[str, list[str]] = {}
    for test in request.tracing.spared:
        spared.setdefault(f"{request.checkout}/{test.file}", []).append(_name_here(request, test))
    return {"spared": spared, "suspects": [(step.file, step.line) for step in request.tracing.suspects]}


def _name_here(request: RunRequest, test: TestId) -> str:
    return test.name.replace(CHECKOUT_IN_A_NAME, request.checkout)
