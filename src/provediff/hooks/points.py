"""Saves and loads points: the files on disk at one moment, with the hook's settings as they were."""

import contextlib
import hashlib
import os
import shutil
from pathlib import Path

import msgspec
from msgspec import Struct

from provediff.change.repository import Repository, locate
from provediff.change.saving import read_disk_state
from provediff.hooks.history import count_moves
from provediff.hooks.pruning import prune
from provediff.hooks.stamp import take_stamp
from provediff.hooks.state import State
from provediff.model.errors import ProvediffError
from provediff.model.options import SavedTree
from provediff.model.settings import HookSettings, Settings
from provediff.pipeline.policy import settings_on_disk
from provediff.pipeline.settings import FILE_NAMES, load_settings
from provediff.toolchains import all_conventions


class Point(Struct, frozen=True):
    """The files on disk at one moment, with HEAD and the hook's settings as they then were."""

    id: str
    tree: str  # a digest of the files
    head: str | None
    moves: int  # how often HEAD had moved
    settings: HookSettings
    settings_error: str
    saved: SavedTree
    takes_trailers: bool = True


def load_point(state: State, name: str) -> Point | None:
    with contextlib.suppress(OSError, UnicodeDecodeError, msgspec.DecodeError):
        point = msgspec.json.decode(state.read("points", name, "point.json"), type=Point)
        os.utime(state.path("points", name))  # in use, so not to be pruned
        return point
    return None


def note_start(state: State, folder: str) -> str:
    """Saves the point that a turn starts from, and returns its id.

    Empty if the files cannot be read, as in the middle of a merge. The turn's end will say why.
    """
    try:
        return take_point(state, folder).id
    except ProvediffError:
        return ""


def take_point(state: State, folder: str) -> Point:
    repository = locate(Path(state.top))
    inner = inside(state, folder)
    watched = _unreported_files(repository, inner)
    stamp = take_stamp(state.top, watched)  # first: an edit made while we read must spoil it
    settings, error = Settings(), ""
    try:
        settings = load_settings(settings_on_disk(repository.top, inner), inner)[0]
    except ProvediffError as problem:
        error = str(problem)
    with contextlib.ExitStack() as held:
        disk = held.enter_context(read_disk_state(repository, all_conventions().install_layout))
        facts = (disk.digest, disk.head, count_moves(repository), settings.hook, error)
        name = hashlib.sha256(ascii((facts, settings.trailers)).encode()).hexdigest()[:16]
        held.callback(os.close, state.lock())
        point = load_point(state, name)
        if point is None:
            shutil.rmtree(state.path("points", name), ignore_errors=True)
            state.make_folder("points", name)
            saved = disk.save(Path(state.path("points", name, "objects")))
            point = Point(name, *facts, saved, settings.trailers)
            state.write(msgspec.json.encode(point), "points", name, "point.json")
        if stamp is not None:
            state.save_stamp(name, folder, watched, stamp)
        prune(state)
    return point


def inside(state: State, folder: str) -> str:
    """Returns the repository path of an absolute folder."""
    return "/".join(Path(folder).relative_to(state.top).parts)


def _unreported_files(repository: Repository, folder: str) -> list[str]:
    """Settings, which may be ignored; files that git is told not to look at; and the index that tells it."""
    listing = repository.git.records("ls-files", "-v", "-z")
    hidden = [repository.top / record[2:] for record in listing if record[0] == "S" or record[0].islower()]
    folders = [repository.top / each for each in (Path(folder), *Path(folder).parents)]
    settings = [each / name for each in folders for name in FILE_NAMES]
    return [str(path) for path in (repository.index, *settings, *filter(os.path.lexists, hidden))]
