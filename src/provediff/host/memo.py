"""Results that are kept for as long as nothing that they depend on has changed."""

import contextlib
import hashlib
import os
import re
import time
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from functools import cache
from importlib.machinery import BYTECODE_SUFFIXES
from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec import Struct

from provediff.host.folders import cache_folder
from provediff.host.saved_files import save_bytes
from provediff.model.tool_needs import InstallLayout

_T = TypeVar("_T")
LIFETIME_SECONDS = 24 * 3600  # tests may depend on the date, or on things that we cannot watch
_MOST_KEPT = 500
_VOLATILE = re.compile(r"_|PWD|OLDPWD|SHLVL|COLUMNS|LINES|WINDOWID|PROVEDIFF_RUN_\w+|\w*SESSION\w*|GIT_\w+")


class _Memo(Struct, frozen=True):
    value: msgspec.Raw
    watched: tuple[str, ...]
    layout: InstallLayout
    state: str


def recall(key: object, kind: type[_T]) -> _T | None:
    """Returns what was remembered under the key, or None if that is missing, unreadable or out of date."""
    with contextlib.suppress(OSError, ValueError, msgspec.MsgspecError):
        file = _file(key)
        memo = msgspec.json.decode(file.read_bytes(), type=_Memo)
        is_recent = time.time() - file.stat().st_mtime < LIFETIME_SECONDS
        if is_recent and _state(memo.watched, memo.layout) == memo.state:
            return msgspec.json.decode(memo.value, type=kind)
    return None


def remember(key: object, value: object, installs: Iterable[str], layout: InstallLayout) -> None:
    """Keeps a value under a key. Both are anything that msgspec can encode.

    `installs` are folders of packages, present or not. A change in one, or on PATH, ends the memo.
    """
    with contextlib.suppress(OSError, ValueError, msgspec.MsgspecError):
        file, ours = _file(key), cache_folder()
        watched = (*sorted({each for each in installs if not Path(each).is_relative_to(ours)}),)
        memo = _Memo(msgspec.Raw(msgspec.json.encode(value)), watched, layout, _state(watched, layout))
        save_bytes(file, msgspec.json.encode(memo), mode=0o600)  # it may quote what tests printed
        for old in sorted(file.parent.iterdir(), key=lambda each: -each.stat().st_mtime)[_MOST_KEPT:]:
            old.unlink()


def _file(key: object) -> Path:
    variables = sorted(item for item in os.environ.items() if not _VOLATILE.fullmatch(item[0]))
    everything = msgspec.json.encode([key, ascii(variables), _our_own_state()], order="deterministic")
    return cache_folder() / "results" / f"{hashlib.sha256(everything).hexdigest()[:32]}.json"


@cache
def _our_own_state() -> str:
    """Another build of provediff may judge otherwise, even under the same version number."""
    files = sorted(
        file for file in Path(__file__).parents[1].rglob("*.*") if file.suffix not in BYTECODE_SUFFIXES
    )
    return _digest(_stamp(str(file)) for file in files)


def _state(installs: Iterable[str], layout: InstallLayout) -> str:
    packages = (stamp for install in installs for stamp in _stamps(install, layout))
    return _digest([*map(_stamp, os.get_exec_path()), *packages])


def _stamps(install: str, layout: InstallLayout) -> Iterator[object]:
    """Installing, removing or upgrading a package touches its folder, near the top of the install."""
    top = Path(install)
    for folder in (top, *(found for glob in layout.package_folders for found in top.glob(glob))):
        yield folder.exists() if folder.is_dir() else _stamp(str(folder))
        with contextlib.suppress(OSError):
            for name in sorted(os.listdir(folder)):
                if not any(fnmatchcase(name, glob) for glob in layout.scratch_names):
                    yield _stamp(str(folder / name))


def _stamp(path: str) -> object:
    try:
        return path, os.stat(path).st_mtime_ns
    except OSError:
        return path


def _digest(values: Iterable[object]) -> str:
    return hashlib.sha256(ascii(list(values)).encode()).hexdigest()
