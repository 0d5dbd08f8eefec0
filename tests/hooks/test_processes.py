"""The hook as the agent starts it, with the real pipeline."""

import json
import subprocess
import sys

import psutil

from provediff.cli.app import run
from provediff.host.process import Process
from tests.hooks.conversation import event
from tests.library import SOURCE

HOOK = [sys.executable, "-m", "provediff", "hook", "claude"]


def git_files(library):
    return {file: file.stat().st_mtime_ns for file in (library.path / ".git").rglob("*")}


def test_a_real_break_goes_back_once_when_two_hooks_fire(claude, library, monkeypatch, capfd):
    library.break_loans()  # the user's
    before = git_files(library)
    claude.start()
    library.edit(SOURCE, "days * 20", "days * 30")
    stop = library.path.parent / "stop.json"
    stop.write_text(json.dumps(event("claude", "end", library.path)))
    with stop.open() as one, stop.open() as other:
        hooks = [subprocess.Popen(HOOK, stdin=stdin, stdout=subprocess.PIPE) for stdin in (one, other)]
    quiet, block = sorted((json.loads(hook.communicate(timeout=300)[0]) for hook in hooks), key=len)
    assert (quiet, [hook.returncode for hook in hooks]) == ({}, [0, 0])
    assert all(words in block["reason"] for words in ("test_late", "tests/test_fines.py:", "300 != 200"))
    assert "test_loan" not in block["reason"]
    assert git_files(library) == before

    monkeypatch.chdir(library.path)
    assert run(["last", "--json"]) == 1
    assert json.loads(capfd.readouterr().out)["verdict"] == "fail"
    library.edit(SOURCE, "days * 30", "days * 20  # cents")
    assert run(["last", "--recheck"]) == 0
    assert "PASS" in capfd.readouterr().out


def test_last_says_so_when_there_is_none(library, monkeypatch, capfd):
    monkeypatch.chdir(library.path)
    assert run(["last"]) == 2
    assert "provediff init" in capfd.readouterr().err


def test_at_the_time_limit_the_tests_are_ended_and_the_user_is_told(claude, library, tmp_path, monkeypatch):
    started = tmp_path / "pid"
    library.write(
        {"provediff.toml": f"command = 'echo $$ > {started}.new; mv {started}.new {started}; exec sleep 500'"}
    )
    claude.start()
    library.fix()
    # The limit falls when the tests have started, however slow this machine is.
    wait = Process.wait
    monkeypatch.setattr(
        Process, "wait", lambda self, over: wait(self, lambda _: over(1e6 * started.exists()))
    )
    assert claude.stop()[0]["systemMessage"].startswith("provediff could not verify: It took over 540 s.")
    try:
        test = psutil.Process(int(started.read_text()))
        assert test.status() == psutil.STATUS_ZOMBIE or not psutil.wait_procs([test], timeout=5)[1]
    except psutil.NoSuchProcess:
        return


def test_a_turn_that_changed_nothing_loads_only_a_little_of_the_standard_library(claude, library):
    library.fix()
    claude.start().stop()
    code = (
        "import sys; known = set(sys.modules); from provediff.__main__ import main; main();"
        "print(*set(sys.modules) - known)"
    )
    for kind in ("start", "end"):
        payload = json.dumps(event("claude", kind, library.path))
        command = [sys.executable, "-c", code, "hook", "claude"]
        answer, *loaded = subprocess.check_output(command, input=payload, text=True, timeout=120).split()
        assert answer == "{}"
        others = {name for name in loaded if not name.startswith("provediff")}
        assert others <= {"__future__", "_json", "binascii", "fcntl", "gc"}
