"""Starts coverage in the process that runs the tests, and tells it which test is running."""

from __future__ import annotations

import json
import os
import sys
import sysconfig
from typing import Any

from .compiled import COMPILED_ELSEWHERE
from .events import emit
from .request import HOME, REQUEST
from .tracing import LOADING, TRACER

Owner = str
ANY_TEST: Owner = '"name":""'
_BOOT = os.path.join(HOME, "_provediff_watch", "boot.py")
_ENCODE = json.JSONEncoder().encode


def owner(file: str, name: str = "") -> Owner:
    file, name = (text.encode("utf-8", "replace").decode() for text in (file, name))
    return f'"file":{_ENCODE(file)},"name":{_ENCODE(name)}'


def switch(*owners: Owner) -> Owner:
    """Credits coverage and footprints to these owners, and returns the previous one."""
    previous = ANY_TEST
    for listener in LISTENERS:
        previous = listener.switch("\n".join(owners))
    return previous


def _start() -> Any:
    settings = os.path.join(os.path.dirname(_BOOT), "settings.txt")
    if not os.path.exists(settings):  # else this is one of xdist's workers
        files = [
            (path, _ENCODE(path), spans) for path, spans in REQUEST.watch.items() if _is_measurable(path)
        ]
        name = f"__provediff_{os.urandom(4).hex()}__"
        fields = {
            "name": name,
            "scratch": REQUEST.scratch,
            "python": _reach_children(settings),
            "files": files,
        }
        with open(settings, "w", encoding="ascii") as file:
            file.write(ascii(fields))
        for path, _, _ in files:
            emit("measured", file=path)
    names = {"__file__": _BOOT}
    with open(_BOOT, "rb") as boot:
        exec(boot.read(), names)
    return names["RECORDER"]


def _is_measurable(path: str) -> bool:
    stem = os.path.basename(path).removesuffix(".py")
    try:
        with open(path, "rb") as file:
            text = file.read()
        beside = os.listdir(os.path.dirname(path))
    except OSError:
        return False
    is_built = any(name.startswith(f"{stem}.") and name.endswith((".so", ".pyd")) for name in beside)
    return not is_built and not COMPILED_ELSEWHERE.search(text)


def _reach_children(settings: str) -> str:
    """The folder of the interpreters that will be watched too. We write only to our own environment."""
    site = sysconfig.get_path("purelib")
    if not os.path.realpath(site).startswith(os.path.join(os.path.realpath(REQUEST.cache), "")):
        return ""
    # It does nothing once this run's files are gone.
    boot = f"with open({_BOOT!a}, 'rb') as file: exec(file.read(), {{'__file__': {_BOOT!a}}})"
    line = f"import os; os.path.exists({settings!a}) and os.path.exists({_BOOT!a}) and exec({boot!a})\n"
    with open(os.path.join(site, "!provediff_watch.pth"), "w", encoding="ascii") as file:
        file.write(line)
    return os.path.dirname(sys.executable)


RECORDER: Any = _start() if REQUEST.watch else None
LISTENERS = [each for each in (RECORDER, TRACER) if each]
if RECORDER and LOADING:
    RECORDER.instrument_further = LOADING.instrument
