"""Small studies over real repositories, and `study run` as a user starts it."""

import contextlib
import json
import os
import subprocess
import sys
import time

import psutil

from provediff.study.folder import StudyFolder, write_lines
from provediff.study.records import Change
from tests.repos import Repo

PATIENCE = 300
# While the file that GATE names exists, this test says that it has arrived, and waits.
TEST = """import os, time, unittest
import shop

class Price(unittest.TestCase):
    def test_price(self):
        gate = os.environ.get("GATE", "")
        while {waits} and os.path.exists(gate):
            open(gate + ".reached", "w").close()
            time.sleep(0.1)
        self.assertEqual(shop.price(), {price})
"""


def files(price, waits=False):
    return {
        "shop.py": f"def price():\n    return {price}\n",
        "test_shop.py": TEST.format(price=price, waits=waits),
    }


def commit(repo, id, edits, **fields):
    base = repo.git("rev-parse", "HEAD")
    head = repo.write(edits).commit().git("rev-parse", "HEAD")
    known = {"id": id, "repo": repo.path.name, "source": str(repo.path), "base": base, "head": head}
    return Change(**known | fields)


def three_changes(path):
    """The second one waits at the gate."""
    shop, stall = Repo(path / "shop", files(1)), Repo(path / "stall", files(1))
    return [
        commit(shop, "proven", files(2)),
        commit(shop, "gated", files(3, waits=True)),
        commit(stall, "broken", {"shop.py": files(9)["shop.py"]}, source=stall.path.as_uri()),
    ]


def study(path, changes, running=""):
    folder = StudyFolder(path)
    path.mkdir()
    folder.registration_file.write_text(f"[running]\nprobes = 0\n{running}")
    write_lines(folder.changes_file, changes)
    return folder


def start(folder, *words, sandbox=False, **variables):
    argv = [sys.executable, "-m", "provediff", "study", "run", str(folder.path), *words]
    return subprocess.Popen(
        argv if sandbox else [*argv, "--no-sandbox"],
        env=os.environ | {name: str(value) for name, value in variables.items()},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    )


def finish(client, code=0):
    """What it printed, all of which must be ours."""
    out, err = client.communicate(timeout=PATIENCE)
    assert client.returncode == code, err
    assert all(line.startswith(("provediff: ", "  ")) for line in err.splitlines() if line), err
    assert "Traceback" not in err
    return out + err


def results(folder):
    """All but the times."""
    found = {}
    for change in folder.changes():
        record, receipt = folder.record(change.id), json.loads(folder.receipt_file(change.id).read_text())
        receipt = {key: value for key, value in receipt.items() if key not in ("x-seconds", "x-reused")}
        found[change.id] = (record.status, record.cause, receipt, folder.diff_file(change.id).read_text())
    return found


def until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (answer := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    return answer


def is_alive(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def verifying(*parents):
    """For each change that is being verified under these, its worker and all that the worker started."""
    found = []
    for process in (each for top in parents for each in psutil.Process(top.pid).children(recursive=True)):
        with contextlib.suppress(psutil.Error):
            if {"provediff", "verify"} <= set(process.cmdline()):
                found.append((process.parent(), [process, *process.children(recursive=True)]))
    return found
