"""Notices what tests reach besides functions: files, folders, child processes and servers."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Sequence
from os import fsdecode, getcwd
from os.path import normpath
from sys import _getframe
from types import FrameType
from typing import Any

from .tracer import LISTING, UNKNOWN, Tracer

_CHILDREN = (
    "subprocess.Popen",
    "os.system",
    "os.exec",
    "os.posix_spawn",
    "os.spawn",
    "os.fork",
    "os.forkpty",
)
_IMPORTING = "<frozen importlib"
# These read source only to load it or to quote it.
_QUOTING = (_IMPORTING, "/linecache.py", "/_pytest/", "/_provediff", "/coverage/", "/hypothesis/")
# These may keep what they read, for the tests that come later.
_CACHING = (
    "/site-packages/",
    "/dist-packages/",
    "/gettext.py",
    "/linecache.py",
    "/zoneinfo/",
    "/mimetypes.py",
)
_TRUNCATING = os.O_TRUNC | os.O_EXCL


def watch_the_outside(tracer: Tracer, ours: Sequence[str]) -> None:
    """Adds the audit hook. `ours` are folders that hold nothing of the user's."""
    outside = _Outside(tracer, ours)
    handlers: dict[str, Callable[..., None]] = {
        "exec": lambda _, code: tracer.note_loading(code) if hasattr(code, "co_names") else None,
        "open": outside.on_open,
        "sqlite3.connect": lambda frame, path: outside.on_open(frame, path) if path != ":memory:" else None,
        "os.listdir": outside.on_listing,
        "os.scandir": outside.on_listing,
        "socket.connect": outside.on_unknown,
        "socket.sendto": outside.on_unknown,
        "import": outside.on_import,
        **dict.fromkeys(_CHILDREN, outside.on_child),
    }

    def audit(event: str, args: tuple[Any, ...]) -> None:
        if event in handlers:
            try:
                handlers[event](_getframe().f_back, *args)
            except Exception:  # it would be raised in the user's code
                tracer.take(UNKNOWN, None)

    sys.addaudithook(audit)


class _Outside:
    def __init__(self, tracer: Tracer, ours: Sequence[str]) -> None:
        self._tracer = tracer
        self._steady = (*ours, f"{sys.prefix}/lib", f"{sys.base_prefix}/lib", "/dev/", "/usr/share/")

    def on_open(self, frame: FrameType | None, name: Any, mode: Any = None, flags: int = 0) -> None:
        if isinstance(name, int) or (path := _absolute(name)) in self._tracer.written:
            return
        file = self._tracer.own_file(path)
        if flags & _TRUNCATING:
            self._tracer.written.add(path)
        if flags & (_TRUNCATING | os.O_WRONLY) or (not file and path.startswith(self._steady)):
            return
        between, is_for_the_project = self._frames_to_the_project(frame)
        is_direct = is_for_the_project and not _mentions(between, _CACHING)
        if path.endswith((".py", ".pyc")) and (not is_for_the_project or _mentions(between, _QUOTING)):
            return
        if file:
            self._tracer.take(f"0:{file}", frame, is_shared=not is_direct)
        elif is_direct and self._tracer.is_in_a_test and not _mentions(between, [_IMPORTING, "/shutil.py"]):
            self._tracer.take(UNKNOWN, frame)

    def on_listing(self, frame: FrameType | None, name: Any) -> None:
        if isinstance(name, int) or self._tracer.own_file(f"{_absolute(name or '.')}/") is None:
            return
        between, is_for_the_project = self._frames_to_the_project(frame)
        if is_for_the_project and not _mentions(between, [_IMPORTING, "/importlib/metadata", "/_pytest/"]):
            self._tracer.take(LISTING, frame)

    def on_import(self, frame: FrameType | None, module: str, *_: Any) -> None:
        """These start their children without an audit event."""
        if module.startswith("multiprocessing.popen_"):
            self._tracer.has_started_a_child = True

    def on_child(self, frame: FrameType | None, *_: Any) -> None:
        self._tracer.has_started_a_child = True
        self.on_unknown(frame)

    def on_unknown(self, frame: FrameType | None, *_: Any) -> None:
        """What a library or the runner does for itself, as it starts, is no part of any test."""
        between, is_for_the_project = self._frames_to_the_project(frame)
        if not _mentions(between, [_IMPORTING]) and (is_for_the_project or self._tracer.is_in_a_test):
            self._tracer.take(UNKNOWN, frame)

    def _frames_to_the_project(self, frame: FrameType | None) -> tuple[str, bool]:
        """Gives the files of the frames up to the project's nearest, and whether there is one."""
        files = []
        while frame and not self._tracer.own_file(frame.f_code.co_filename):
            files.append(frame.f_code.co_filename)
            frame = frame.f_back
        return "\n".join(files), frame is not None


def _absolute(name: Any) -> str:
    path = fsdecode(name)
    return normpath(path if path.startswith("/") else f"{getcwd()}/{path}")


def _mentions(files: str, parts: Sequence[str]) -> bool:
    return any(part in files for part in parts)
