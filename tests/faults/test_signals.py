import json
import os
import shlex
import sys
from signal import SIGINT, SIGTERM

import psutil
import pytest

from tests.faults.scene import GATE, Ending, wait_until
from tests.hooks.conversation import event

STAGES = ("reading", "install", "suite", "base", "rerun", "warm-probe", "cold-probe", "receipt")


def set_for(scene, stage):
    """Returns how to start a run that gets to this stage."""
    files = {
        "reading": {".gitattributes": "notes.md filter=slow\n"},
        "cold-probe": {"provediff.toml": "setup = 'true'\n"},  # no process stays warm beside a set-up
    }
    scene.make(files=files.get(stage), installs=stage == "install")
    if stage == "reading":
        (script := scene.top / "filter.py").write_text(
            GATE + "gate('reading'); print(sys.stdin.read(), end='')"
        )
        scene.library.git("config", "filter.slow.clean", shlex.join([sys.executable, str(script)]))
    if stage == "receipt":  # after the first file, it waits for a reader of the second
        os.mkfifo(scene.top / "pipe")
        flags = ("--receipt-json", scene.gates / "receipt.reached", "--receipt-md", scene.top / "pipe")
        return lambda: scene.start("--no-cache", *flags)
    scene.accept_files()
    return lambda: scene.start(probes=4 if "probe" in stage else 0)


def held_at(scene, stage, start):
    scene.open_gates()
    scene.hold(stage)
    scene.reach(stage, run := start())
    return run


@pytest.mark.parametrize("stage", STAGES)
def test_no_signal_leaves_a_process_and_the_next_run_is_right(scene, stage):
    start = set_for(scene, stage)
    for number, send in ((SIGINT, os.killpg), (SIGTERM, os.kill)):  # a terminal signals the whole group
        run = held_at(scene, stage, start)
        send(run.pid, number)
        ending = Ending(run)
        assert (ending.code, ending.receipt, scene.run_folders()) == (128 + number, {}, []), ending.said
        if stage in ("reading", "warm-probe", "cold-probe"):  # git and bubblewrap take a moment to go
            wait_until(lambda: not scene.processes())
        assert not scene.processes()

    run = held_at(scene, stage, start)
    run.kill()
    Ending(run)
    if stage == "reading":
        scene.open_gates()  # git ends when the user's filter does
    wait_until(lambda: not scene.processes())
    scene.open_gates()
    scene.verify("--no-cache").assert_proven()
    assert scene.run_folders() == []


def test_the_next_run_ends_the_tests_that_outlived_us_and_our_watchdog(scene):
    run = held_at(scene, "suite", set_for(scene, "suite"))
    [watchdog] = [each for each in psutil.Process(run.pid).children() if "-S" in each.cmdline()]
    watchdog.kill()
    run.kill()
    Ending(run)
    assert scene.processes()

    scene.variables["FAULT_GATES"] = str(scene.top)  # the old gate stays shut
    scene.verify().assert_proven()
    assert (scene.processes(), scene.run_folders()) == ([], [])


def test_a_run_that_waits_for_the_install_of_another_can_be_interrupted(scene):
    first = held_at(scene, "install", set_for(scene, "install"))
    second = scene.start()
    waiting = psutil.Process(second.pid)
    wait_until(lambda: any(file.path.endswith(".use") for file in waiting.open_files()))
    second.terminate()
    assert Ending(second).code == 128 + SIGTERM

    scene.open_gates()
    Ending(first).assert_proven()


def test_the_tests_end_when_an_agent_kills_the_hook(scene):
    scene.make().hold("suite")
    hook = scene.launch("hook", "claude")
    with hook.stdin:
        hook.stdin.write(json.dumps(event("claude", "end", scene.library.path)))
    scene.reach("suite", hook)
    hook.kill()
    assert Ending(hook).receipt == {}
    wait_until(lambda: not scene.processes())
