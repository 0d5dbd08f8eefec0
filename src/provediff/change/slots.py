"""Stable places for checkouts, which keep the caches of compilers and runners warm between runs.

work folder/<repository's hash>/
    repository      the user's path; its mtime is the last use
    run-*/          one run's private git folder, with a lock that shows the run to be alive
                    and an empty file that names the marks of its processes
    00/<name>/      a checkout
    00-own/         its scratch and cache folders, and our record of its files
    00.lock, 00.owner, 00.made
"""

import contextlib
import hashlib
import os
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path

from msgspec import Struct

from provediff.change.files import disk_errors_explained, ensure_folder, remove
from provediff.host.disk import is_full
from provediff.host.folders import work_folder
from provediff.host.locks import file_lock
from provediff.host.marks import end_marked, marks_from, own_marks
from provediff.model.errors import ProvediffError

MAX_REPOSITORIES = 6
MAX_WARM_SLOTS = 8  # for each repository; more exist only while they are in use
_DAYS_KEPT_WHOLE = 2 if sys.platform == "darwin" else 9  # macOS deletes after three days, systemd after ten
_NAMES = [f"{number:02}" for number in range(100)]


class Slot(Struct, frozen=True):
    """The place of one checkout, and of the files that we keep about it."""

    checkout: Path
    own: Path

    def wipe(self) -> None:
        """Deletes both."""
        remove(self.own)
        remove(self.checkout.parent)


class SlotInfo(Struct, frozen=True):
    """All checkouts of one repository."""

    repository: Path
    folder: Path
    checkouts: int
    last_used: float
    busy: bool


@contextmanager
def run_folder(repository: Path) -> Iterator[Path]:
    """Provides an empty folder for one run. While it is held, the repository's slots are not evicted."""
    _make_room()
    with ExitStack() as stack:
        stack.callback(_make_room)
        with disk_errors_explained(), _registry_lock():
            _end_orphans()
            home = _home(repository)
            ensure_folder(home)
            (home / "repository").write_bytes(os.fsencode(repository))
            folder = Path(tempfile.mkdtemp(prefix="run-", dir=home))
            stack.callback(_end_run, folder)
            stack.enter_context(file_lock(folder / "lock"))
            stack.callback(_discard, folder / "files")
            (folder / "files").mkdir()
            (marks := folder / f"marks-{own_marks().start}").touch()
            stack.callback(_discard, marks)
            # Deleted beside the tests, so that only this run waits for it, and only at its end.
            for number, unwanted in enumerate(_unwanted()):
                with contextlib.suppress(OSError):
                    unwanted.rename(folder / "files" / f"unwanted-{number}")
        stack.enter_context(ThreadPoolExecutor(1)).submit(_discard, *folder.glob("files/unwanted-*"))
        yield folder / "files"


@contextmanager
def take_slot(repository: Path, owner: str) -> Iterator[Slot]:
    """Holds a free slot, preferring the one that `owner` had last, then an empty one."""
    home = _home(repository)
    wanted = os.fsencode(owner)

    def preference(name: str) -> tuple[int, float]:
        try:
            file = home / f"{name}.owner"
            if file.read_bytes() == wanted:
                return 0, -file.stat().st_mtime
            return 2, file.stat().st_mtime
        except OSError:
            return 1, 0

    for name in sorted(_NAMES[:MAX_WARM_SLOTS], key=preference) + _NAMES[MAX_WARM_SLOTS:]:
        with ExitStack() as stack:
            with disk_errors_explained():
                if not stack.enter_context(file_lock(home / f"{name}.lock", wait=False)):
                    continue
                slot = Slot(home / name / (repository.name.lstrip(".") or "project"), home / f"{name}-own")
                # Build output must not pass from one side to the other.
                if preference(name)[0] != 0 or _may_have_been_thinned(home / f"{name}.made"):
                    slot.wipe()
                    (home / f"{name}.made").touch()
                (home / f"{name}.owner").write_bytes(wanted)
            if name not in _NAMES[:MAX_WARM_SLOTS]:
                stack.callback(_discard, slot.own, slot.checkout.parent)
            yield slot
            return
    raise ProvediffError("Too many checkouts of this repository are in use.", "Let other runs finish.")


def list_slots() -> list[SlotInfo]:
    """Lists each repository's checkouts, most recently used first."""
    with disk_errors_explained(), _registry_lock():
        return _survey()


def clear_slots() -> list[SlotInfo]:
    """Deletes the checkouts of every repository that no run is using, and returns those."""
    with disk_errors_explained(), _registry_lock():
        _end_orphans()
        idle = [info for info in _survey() if not info.busy]
        for info in idle:
            remove(info.folder)
        return idle


def _may_have_been_thinned(made: Path) -> bool:
    """The system deletes temporary files one by one, and build tools do not notice that some are gone."""
    with contextlib.suppress(OSError):
        return time.time() - made.stat().st_mtime > _DAYS_KEPT_WHOLE * 24 * 3600
    return True


def _home(repository: Path) -> Path:
    return work_folder() / hashlib.sha256(os.fsencode(repository)).hexdigest()[:12]


def _registry_lock() -> contextlib.AbstractContextManager[bool]:
    """Held while a run's folder is made, judged dead or removed."""
    return file_lock(work_folder() / "repositories.lock")


def _survey() -> list[SlotInfo]:
    found = []
    for marker in work_folder().glob("*/repository"):
        home = marker.parent
        with contextlib.suppress(OSError):
            repository = Path(os.fsdecode(marker.read_bytes()))
            busy = any(map(_is_alive, home.glob("run-*")))
            checkouts = len(list(home.glob("[0-9][0-9]")))
            found.append(SlotInfo(repository, home, checkouts, marker.stat().st_mtime, busy))
    return sorted(found, key=lambda info: -info.last_used)


def _is_alive(run: Path) -> bool:
    with contextlib.suppress(OSError), file_lock(run / "lock", wait=False) as taken:
        return not taken
    return False


def _end_orphans() -> None:
    """The processes of killed runs, which could still write to the slots."""
    for file in work_folder().glob("*/run-*/marks-*"):
        first = file.name.removeprefix("marks-")
        # A run that ends by itself removes the file before it gives up its lock.
        if first.isdecimal() and not _is_alive(file.parent) and file.exists():
            end_marked(marks_from(int(first)))


def _make_room() -> None:
    """What filled the disk may well be in a checkout, where it would stop every later run."""
    with contextlib.suppress(OSError, ProvediffError):
        if is_full(work_folder()):
            clear_slots()


def _unwanted() -> Iterator[Path]:
    kept = 0
    for info in _survey():
        if info.busy or (kept < MAX_REPOSITORIES and os.path.isdir(info.repository)):
            kept += 1
            yield from [run for run in info.folder.glob("run-*") if not _is_alive(run)]
        else:
            yield info.folder


def _end_run(folder: Path) -> None:
    with contextlib.suppress(OSError), _registry_lock():
        remove(folder)


def _discard(*paths: Path) -> None:
    """What cannot be deleted now is left for a later run."""
    for path in paths:
        with contextlib.suppress(OSError):
            remove(path)
