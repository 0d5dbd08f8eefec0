"""Makes the checkout look like another one, to find the results that depend on it and not on the code."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable
from typing import Any

from .ownership import root

_TIMES = ("st_atime", "st_mtime", "st_ctime", "st_birthtime")
_LISTINGS = ("os.listdir", "os.scandir")


def disguise(seconds: int) -> None:
    """From now on, files are younger by `seconds`, and the checkout's top folder cannot be listed."""
    for name in ("stat", "lstat", "fstat"):
        setattr(os, name, _with_later_times(getattr(os, name), seconds))
    sys.addaudithook(_refuse_listing_the_top)


def _with_later_times(stat: Callable[..., Any], seconds: int) -> Callable[..., os.stat_result]:
    steps = dict.fromkeys(_TIMES, seconds) | {f"{name}_ns": seconds * 10**9 for name in _TIMES}

    def later(*arguments: Any, **named: Any) -> os.stat_result:
        items, fields = stat(*arguments, **named).__reduce__()[1]
        moved = {name: each + steps[name] if name in steps else each for name, each in fields.items()}
        return os.stat_result((*items[:-3], *(each + seconds for each in items[-3:])), moved)

    return later


def _refuse_listing_the_top(event: str, arguments: tuple[Any, ...]) -> None:
    """A path that was varied to `""` names the top, where the change itself adds and edits files."""
    if event not in _LISTINGS or isinstance(folder := arguments[0] or ".", int):
        return
    is_an_import = sys._getframe(1).f_code.co_filename.startswith("<frozen importlib")
    if not is_an_import and os.path.join(os.path.realpath(os.fsdecode(folder)), "") == root():
        raise PermissionError(folder)
