"""However a run is spread or broken, it ends with the same results."""

import json
import os
import signal
import subprocess
import sys
from contextlib import ExitStack, contextmanager, suppress

import psutil
import pytest

from tests.study.running.studies import (
    finish,
    is_alive,
    results,
    start,
    study,
    three_changes,
    until,
    verifying,
)


@pytest.fixture(scope="module")
def changes(tmp_path_factory):
    return three_changes(tmp_path_factory.mktemp("repositories"))


@pytest.fixture(scope="module")
def unbroken(changes, tmp_path_factory):
    folder = study(tmp_path_factory.mktemp("unbroken") / "study", changes)
    assert "3 ran." in finish(start(folder, "--workers", "2"))
    return results(folder)


@pytest.fixture
def gate(tmp_path):
    (tmp_path / "gate").touch()
    yield tmp_path / "gate"
    (tmp_path / "gate").unlink(missing_ok=True)


def wait_at(gate):
    reached = gate.with_suffix(".reached")
    reached.unlink(missing_ok=True)
    until(reached.exists)


def listeners(*processes):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            yield from (each.laddr.ip for each in process.net_connections() if each.status == "LISTEN")


@contextmanager
def dask(*words, **variables):
    argv = [sys.executable, "-m", "dask", *words, "--host", "127.0.0.1", "--no-dashboard"]
    process = subprocess.Popen(
        [*argv, "--dashboard-address", "127.0.0.1:0"],
        env=os.environ | {name: str(value) for name, value in variables.items()},
        stderr=subprocess.DEVNULL,
    )
    try:
        yield process
    finally:
        process.kill()
        process.wait()


@pytest.fixture
def scheduler(tmp_path):
    file = tmp_path / "scheduler.json"
    with dask("scheduler", "--port", "0", "--scheduler-file", str(file)):
        until(lambda: file.exists() and file.read_text().rstrip().endswith("}"))
        yield json.loads(file.read_text())["address"]


def worker(scheduler, **variables):
    return dask("worker", scheduler, "--no-nanny", "--nthreads", "1", **variables)


def test_an_unbroken_run_gives_each_changes_verdict_and_diff(unbroken):
    assert {id: receipt["verdict"] for id, (_, _, receipt, _) in unbroken.items()} == {
        "proven": "pass",
        "gated": "pass",
        "broken": "fail",
    }
    assert "-    return 1\n+    return 9\n" in unbroken["broken"][3]


def test_a_run_that_is_killed_then_interrupted_then_loses_a_worker_ends_the_same(
    changes, unbroken, gate, tmp_path
):
    folder = study(tmp_path / "study", changes)
    variables = {"GATE": gate, "PROVEDIFF_CACHE_DIR": tmp_path / "cache"}

    client = start(folder, "--workers", "1", **variables)
    wait_at(gate)
    family = psutil.Process(client.pid).children(recursive=True)
    assert set(listeners(psutil.Process(client.pid), *family)) == {"127.0.0.1"}
    assert "Another `study run`" in finish(start(folder), 2)
    client.kill()
    finish(client, -signal.SIGKILL)
    until(lambda: not any(map(is_alive, family)))
    first = folder.record("proven")
    assert first.status == "ran" and not folder.record("gated")

    client = start(folder, "--only", "gated", **variables)
    wait_at(gate)
    family = psutil.Process(client.pid).children(recursive=True)
    os.killpg(client.pid, signal.SIGINT)
    assert "Interrupted" in finish(client, 130)
    until(lambda: not any(map(is_alive, family)))
    assert not folder.record("gated")

    client = start(folder, "--workers", "1", **variables)
    wait_at(gate)
    [(its_worker, family)] = verifying(client)
    its_worker.kill()
    until(lambda: not any(map(is_alive, family)))
    gate.unlink()
    assert "was lost during gated" in finish(client)
    assert results(folder) == unbroken
    assert folder.record("proven") == first


def test_a_separate_scheduler_with_two_workers_ends_the_same(changes, unbroken, scheduler, gate, tmp_path):
    folder = study(tmp_path / "study", changes)
    with ExitStack() as stack:
        workers = [
            stack.enter_context(worker(scheduler, GATE=gate, PROVEDIFF_CACHE_DIR=tmp_path / name))
            for name in ("one", "two")
        ]
        client = start(folder, "--scheduler", scheduler)
        wait_at(gate)
        until(lambda: folder.record("broken"))
        [(_, family)] = verifying(*workers)
        client.kill()
        finish(client, -signal.SIGKILL)
        until(lambda: not any(map(is_alive, family)))
        gate.unlink()
        finish(start(folder, "--scheduler", scheduler))
    assert results(folder) == unbroken
    assert all(list((tmp_path / name / "clones").iterdir()) for name in ("one", "two"))


def test_workers_with_another_version_or_no_provediff_are_named(changes, scheduler, tmp_path):
    folder = study(tmp_path / "study", changes)
    (tmp_path / "other").mkdir()
    (tmp_path / "other" / "provediff.py").write_text("__version__ = '0.0.1'")
    with worker(scheduler, PYTHONPATH=tmp_path / "other"):
        assert "has provediff 0.0.1." in finish(start(folder, "--scheduler", scheduler), 2)
    (tmp_path / "other" / "provediff.py").write_text("raise ModuleNotFoundError('No module named provediff')")
    with worker(scheduler, PYTHONPATH=tmp_path / "other"):
        said = finish(start(folder, "--scheduler", scheduler), 2)
    assert "No module named provediff" in said and "Install provediff[study]" in said
    assert not folder.runs.exists()
