"""State in the form that release 0.2.5 wrote it."""

import json
from pathlib import Path

from tests.library import SOURCE

HOOK = {
    "enabled": True,
    "mode": "quick",
    "maxRetries": 3,
    "timeoutSec": 540,
    "base": None,
    "askForTests": True,
}
FINDING = {
    "id": "change-not-proven",
    "severity": "warn",
    "title": "No test proves the change",
    "file": SOURCE,
}


def write_released_state(library, state):
    """In the middle of a turn. The name of its point and the digest of its files are of no matter."""
    commit, folder = library.git("rev-parse", "HEAD"), state.top
    saved = {"commit": commit, "object_folders": []}
    point = {"id": "p", "tree": "t", "head": commit, "moves": 2, "settings": HOOK, "settings_error": ""}
    session = {"phase": "open", "folder": folder, "start": "p", "seen": "p", "line": "", "failing": []}
    session |= {"given_up": [], "sent_trees": [], "asked": [], "retries": 0, "route": "", "answered_ns": 0}
    options = {"base": None, "head": None, "since": saved, "working": True, "quick": True, "runner": None}
    options |= {"root": None, "config": None, "output_tail": False, "install": True, "sandbox": False}
    receipt = {
        "specVersion": "1.2",
        "producer": {"name": "provediff", "version": "0.2.5"},
        "subject": {"base": commit, "head": "2" * 40, "headRef": "working tree"},
        "verdict": "warn",
        "findings": [FINDING],
        "x-regions": [{"file": SOURCE, "start": 2, "end": 2, "status": "executed", "probe": "`>=` to `>`"}],
    }
    last = {"moment": 1.7e9, "folder": folder, "options": options | {"probes": 40, "cache": True}, "line": ""}
    for name, content in {
        "points/p/point.json": point | {"saved": saved},
        "sessions/one-7a6c86f1": session | {"started_ns": 1},
        "last.json": last | {"receipt": receipt},
    }.items():
        file = Path(state.folder, name)
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(json.dumps(content))


def test_its_receipt_opens_in_every_form(library, state, cli, tmp_path):
    write_released_state(library, state)
    files = [tmp_path / form for form in ("json", "md", "html", "sarif")]
    code, said = cli("last", *(f"--receipt-{file.name}={file}" for file in files))
    assert code == 0 and said.startswith("WARN")
    assert all(FINDING["title"] in file.read_text() for file in files)


def test_its_open_turn_keeps_its_starting_point(library, state, claude, verifier):
    write_released_state(library, state)
    library.fix().commit()
    claude.stop()
    assert verifier.changed_files(library) == [SOURCE]
