"""Deletes the state that no conversation will come back to."""

import contextlib
import os
import shutil
import time
from pathlib import Path

from provediff.hooks.state import State

_DAY = 24 * 3600
KEPT_SECONDS = 7 * _DAY  # less than the two weeks that git keeps a dropped commit, which a point may need
_KEPT_WITH_WARNINGS = 90 * _DAY
_SPARE_POINTS = 10


def prune(state: State) -> None:
    """Deletes one repository's old state. Call it with the points' lock held."""
    folder, now = Path(state.folder), time.time()
    with contextlib.suppress(OSError):
        for file in (*folder.glob("sessions/*"), *folder.glob("receipts/*")):
            if now - file.stat().st_mtime > KEPT_SECONDS:
                file.unlink()
        records = (state.read("sessions", file.name) for file in folder.glob("sessions/*"))
        mentions = b" ".join([state.read("last.json"), state.read("open.json"), *records])
        points = sorted(folder.glob("points/*"), key=lambda point: -point.stat().st_mtime)
        for point in points[_SPARE_POINTS:]:  # the newest may be about to be mentioned
            if os.fsencode(point.name) not in mentions:
                shutil.rmtree(point, ignore_errors=True)
    # Other repositories, in any format. Each use of one writes a file in its `sessions`.
    for sessions in folder.parents[1].glob("hooks-*/*/sessions"):
        with contextlib.suppress(OSError):
            kept = _KEPT_WITH_WARNINGS if sessions.with_name("open.json").exists() else KEPT_SECONDS
            if sessions.parent != folder and now - sessions.stat().st_mtime > kept:
                shutil.rmtree(sessions.parent, ignore_errors=True)
