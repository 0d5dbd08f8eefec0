"""Imitates what other systems and newer tools do differently."""

import os
import subprocess
import sys
import tempfile

import psutil
import pytest

import provediff
from provediff.change import list_slots
from provediff.host import marks
from provediff.host.folders import short_lived_folder
from tests.change.views import snapshot_of
from tests.github.job import STEPS
from tests.library import FILES, SOURCE, Library
from tests.repos import Repo
from tests.services.test_verifying import with_our_packages


def test_a_process_whose_variables_macos_fails_to_read_is_passed_over(monkeypatch):
    asked = []

    def fail(self):
        asked.append(self.pid)
        raise SystemError("returned NULL without setting an exception")

    monkeypatch.setattr(psutil.Process, "environ", fail)
    marks.end_marked({marks.new_mark()})
    assert asked


def test_a_test_can_open_a_socket_in_its_folder_under_a_long_tmpdir(tmp_path, monkeypatch):
    (long := tmp_path / ("t" * 60)).mkdir()
    monkeypatch.setenv("TMPDIR", str(long))
    monkeypatch.setattr(tempfile, "tempdir", None)
    test = "import socket\nfrom lending.fines import fine\n\ndef test_socket(tmp_path):\n"
    test += "    with socket.socket(socket.AF_UNIX) as server:\n        server.bind(str(tmp_path / 's'))\n"
    test += "    assert fine(3) == 60, tmp_path\n"
    library = with_our_packages(Library(tmp_path, {"pytest.ini": "[pytest]\n"}))

    receipt = library.fix().write({"tests/test_socket.py": test}).verify()

    assert receipt.verdict == "pass"
    assert "pd-" not in receipt.proofs[0].failure.message


def test_the_old_folders_of_killed_runs_are_deleted():
    ended = subprocess.Popen([sys.executable, "-c", ""])
    ended.wait()
    old, recent = (tempfile.mkdtemp(prefix=f"pd-{ended.pid}-", dir="/tmp") for _ in range(2))
    os.utime(old, (0, 0))
    with short_lived_folder():
        assert not os.path.exists(old)
    os.rmdir(recent)


def test_build_output_that_the_system_may_have_thinned_out_is_not_kept(tmp_path):
    repo = Repo(tmp_path / "repo", {"a.txt": ""}).write({"b.txt": ""}).commit()

    def has_kept_output():
        with snapshot_of(repo) as snapshot, snapshot.checkout("head", ["target/"]) as checkout:
            was_there = (folder := checkout.path / "target").exists()
            folder.mkdir(exist_ok=True)
            return was_there

    assert [has_kept_output(), has_kept_output()] == [False, True]
    for made in list_slots()[0].folder.glob("*.made"):
        os.utime(made, (0, 0))
    assert not has_kept_output()


def test_a_variable_keeps_its_letters_under_an_ascii_locale():
    code = (
        "import os; from provediff.host.process import run; import sys;"
        "sys.stdout.buffer.write(run(['printenv', 'TOWN'], '.', "
        "{**os.environ, 'TOWN': 'Z\\xfcrich'}, lambda _: False).stdout)"
    )
    plain = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    assert (
        subprocess.check_output([sys.executable, "-c", code], env=os.environ | plain).decode() == "Zürich\n"
    )


def test_the_root_may_be_given_from_the_top_while_in_a_subfolder(tmp_path):
    files = {f"packages/a/{path}": text for path, text in FILES.items()} | {"packages/b/notes.txt": ""}
    repo = Repo(tmp_path, files).edit(f"packages/a/{SOURCE}", "14 +", "15 +").commit()
    assert provediff.verify(repo.path / "packages/b", root="packages/a", probes=0).verdict == "fail"


@pytest.mark.skipif(sys.platform != "linux", reason="the Action's container jobs run on Linux")
def test_the_action_starts_a_python_that_needs_its_library_path(tmp_path):
    (tmp_path / "bin").mkdir()
    python = tmp_path / "bin/python"
    python.write_text(
        '#!/bin/sh\ncase "$LD_LIBRARY_PATH" in */bin/../lib*) ;; *) exit 127;; esac\n'
        'if [ "$3" = venv ]; then mkdir -p "$4/bin"; cp "$0" "$4/bin/python"; fi; echo started\n'
    )
    python.chmod(0o755)
    places = dict.fromkeys(("RUNNER_TEMP", "GITHUB_ACTION_PATH", "GITHUB_WORKSPACE", "HOME"), str(tmp_path))
    variables = places | {"PATH": os.defpath, "PYTHON": str(python), "GITHUB_OUTPUT": str(tmp_path / "out")}
    subprocess.run(["bash", "-eo", "pipefail", "-c", STEPS["install"]["run"]], env=variables, check=True)

    installed = (tmp_path / "out").read_text().splitlines()[0].removeprefix("python=")
    assert subprocess.check_output([installed], env={"PATH": os.defpath}) == b"started\n"
