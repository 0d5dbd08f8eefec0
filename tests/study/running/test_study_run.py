import os

import pytest
from msgspec.structs import replace

from provediff.host.sandbox import why_unavailable
from provediff.model.errors import ProvediffError
from provediff.study.folder import write_record
from provediff.study.records import Freeze, RunRecord
from provediff.study.registration import read_registration, registration_digest
from provediff.study.running.study_run import RunOptions, run_study
from tests.repos import Repo
from tests.study.running.studies import commit, files, finish, start, study


def statuses(folder):
    return {change.id: record.status for change in folder.changes() if (record := folder.record(change.id))}


def state(path):
    return {file: file.stat().st_mtime_ns for file in path.rglob("*")}


def test_each_way_of_not_running_is_recorded_with_its_cause_and_stops_no_other(tmp_path):
    shop, bare = Repo(tmp_path / "shop", files(1)), Repo(tmp_path / "bare", {"shop.py": "A = 1\n"})
    ran = commit(shop, "ran", files(2))
    changes = [
        replace(ran, id="gone", source=str(tmp_path / "nowhere")),
        replace(ran, id="unknown", head="1" * 40),
        replace(ran, id="empty", base=ran.head),
        commit(shop, "unloadable", {"shop.py": "import absent_package\n"}),
        commit(bare, "untested", {"shop.py": "A = 2\n"}),
        ran,
    ]
    folder, before = study(tmp_path / "study", changes), state(shop.path)
    said = finish(start(folder, "--workers", "1", sandbox=not why_unavailable()))
    assert statuses(folder) == {
        "gone": "missing",
        "unknown": "missing",
        "empty": "error",
        "unloadable": "setup-failed",
        "untested": "no-runner",
        "ran": "ran",
    }
    assert "does not appear to be a git repository" in folder.record("gone").cause
    assert folder.record("empty").cause.startswith("There is nothing to verify")
    assert folder.record("ran").sandbox == (not why_unavailable())
    assert folder.receipt("untested") and not folder.receipt("empty")
    assert "[6/6]" in said and "2 missing" in said
    assert state(shop.path) == before


def test_a_retry_takes_only_those_statuses_and_a_timeout_drops_the_old_receipt(tmp_path):
    slow = commit(Repo(tmp_path / "shop", files(1)), "slow", files(2, waits=True))
    folder = study(tmp_path / "study", [slow, replace(slow, id="kept")], "timeoutSec = 1")
    old = RunRecord(id="kept", status="ran", tool_version="0", sandbox=False, started="", seconds=0)
    write_record(folder.record_file("kept"), old)
    write_record(folder.record_file("slow"), replace(old, id="slow", status="error"))
    folder.receipt_file("slow").write_text("{}")
    digest = registration_digest(folder)
    freeze = Freeze(date="", digest=digest, tool_version="0.0.1", registration=read_registration(folder))
    write_record(folder.freeze_file, freeze)
    said = finish(start(folder, "--retry", "missing", "error", GATE=folder.freeze_file))
    assert "frozen with provediff 0.0.1" in said
    assert (folder.record("slow").status, folder.record("slow").frozen) == ("timeout", digest)
    assert folder.record("kept") == old and not folder.receipt_file("slow").exists()


@pytest.fixture
def small(tmp_path):
    return study(tmp_path / "study", [commit(Repo(tmp_path / "shop", files(1)), "one", files(2))])


def test_without_a_sandbox_nothing_runs_unless_the_user_says_so(small):
    assert "--no-sandbox" in finish(start(small, sandbox=True, PATH=os.devnull), 2)
    assert not small.runs.exists()


def test_a_name_that_is_not_in_the_study_is_refused(small):
    with pytest.raises(ProvediffError, match="no change or repository called two"):
        run_study(small, RunOptions(only=("shop", "two")), print)


def test_an_address_that_makes_no_sense_is_refused(small):
    assert "No dask scheduler answers" in finish(start(small, "--scheduler", "nonsense://127.0.0.1"), 2)
