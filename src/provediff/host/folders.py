"""Where provediff keeps its own files."""

import contextlib
import os
import re
import shutil
import stat
import tempfile
import time
from pathlib import Path

from provediff.model.errors import ProvediffError

SHORT_LIVED = re.compile(r"(?:/private)?/tmp/pd-([0-9]{1,9})-\w{8}")
_LONGEST_RUN_SECONDS = 6 * 3600


def cache_folder() -> Path:
    """Gives the folder for what is worth keeping: environments and results."""
    if chosen := os.environ.get("PROVEDIFF_CACHE_DIR"):
        return Path(chosen).resolve()
    from platformdirs import user_cache_path

    return user_cache_path("provediff", appauthor=False).resolve()


def work_folder() -> Path:
    """Gives the folder for checkouts.

    It is not in the cache: under `~/.cache`, code that refuses dotted paths fails its tests.
    """
    user = os.getuid() if hasattr(os, "getuid") else None
    folder = Path(tempfile.gettempdir()).resolve() / ("provediff" if user is None else f"provediff-{user}")
    folder.mkdir(mode=0o700, exist_ok=True)
    status = folder.lstat()
    if not stat.S_ISDIR(status.st_mode) or user not in (None, status.st_uid):
        raise ProvediffError(f"{folder} is not a folder of your own.", "Remove it, or set TMPDIR.")
    return folder


def own_paths() -> re.Pattern[str]:
    """Matches the start of a path in the cache, a checkout or a confined run's temporary folder."""
    temporary = Path(tempfile.gettempdir())
    starts = (cache_folder(), temporary / "provediff", temporary.resolve() / "provediff")
    forms = {re.escape(form) for start in starts for form in (str(start), start.as_posix())}
    return re.compile("|".join([*forms, SHORT_LIVED.pattern]))


def short_lived_folder() -> "tempfile.TemporaryDirectory[str]":
    """Makes a folder whose path is short enough for a socket, and deletes those left by killed runs."""
    import psutil  # slow, and a reused receipt needs none

    for left in Path("/tmp").glob("pd-*-*"):
        owner = SHORT_LIVED.fullmatch(str(left))
        # A process in another container may share this folder, and its id means nothing here.
        with contextlib.suppress(OSError):
            is_old = time.time() - left.lstat().st_mtime > _LONGEST_RUN_SECONDS
            if owner and is_old and not psutil.pid_exists(int(owner[1])):
                shutil.rmtree(left, ignore_errors=True)
    return tempfile.TemporaryDirectory(prefix=f"pd-{os.getpid()}-", dir="/tmp", ignore_cleanup_errors=True)
