import sys

import pytest

from tests.library import SOURCE

DAEMONS = """
import subprocess
sleeper = [sys.executable, "-c", "import time; time.sleep(600)", os.environ["FAULT_GATES"]]
nowhere = dict(stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, cwd="/")
subprocess.Popen(sleeper, env={})
subprocess.Popen(sleeper, start_new_session=True)
subprocess.Popen(sleeper, start_new_session=True, **nowhere)
if os.fork() == 0:
    os.setsid()
    if os.fork() == 0:
        time.sleep(600)
    os._exit(0)
if sys.platform == "linux":
    subprocess.Popen(sleeper, start_new_session=True, env={})
    subprocess.Popen(sleeper, start_new_session=True, env={}, **nowhere)
"""


def test_daemons_are_ended(scene):
    scene.make(DAEMONS).verify(probes=1).assert_proven()
    assert not scene.processes()


def test_tests_that_ask_for_input_get_none(scene):
    scene.make("""
        assert sys.stdin.read() == ""
        try:
            terminal = open("/dev/tty")
        except OSError:
            pass
        else:
            terminal.read()
        """)
    # On a terminal of its own, which nobody types on.
    code = (
        "import os, sys; ours, theirs = os.openpty(); os.set_inheritable(ours, True);"
        "os.set_inheritable(os.open(os.ttyname(theirs), os.O_RDWR), True);"
        "os.execv(sys.argv[1], sys.argv[1:])"
    )
    scene.verify(probes=1, within=(sys.executable, "-c", code)).assert_proven()


def test_a_gigabyte_of_output_costs_little_memory(scene):
    scene.make("for _ in range(1024 if stage == 'suite' else 0): print('x' * (1 << 20))")
    code = (
        "import resource, subprocess, sys; code = subprocess.call(sys.argv[1:]);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, file=sys.stderr); sys.exit(code)"
    )
    (ending := scene.verify(within=(sys.executable, "-c", code))).assert_proven()
    assert int(ending.said.split()[-1]) * (1 if sys.platform == "darwin" else 1024) < 500 << 20


@pytest.mark.parametrize(
    "settings", ["", "command = 'python -c \"import tests\"'\njunit = 'out.xml'\n"], ids=["events", "junit"]
)
def test_a_huge_report_is_refused_unread(scene, settings):
    name = (
        "'out.xml'" if settings else "sys.modules['_provediff.request'].REQUEST.scratch + '/events-0.jsonl'"
    )
    scene.make(f"with open({name}, 'wb') as hollow: hollow.truncate(900 << 20)", {"provediff.toml": settings})
    scene.verify().assert_refused("report is over 256 MB")


def test_a_suite_that_eats_memory_is_stopped(scene):
    scene.variables["PROVEDIFF_MEMORY_MAX_GB"] = "0.1"
    scene.make("if stage == 'suite': held = b'x' * (150 << 20); gate('fed')").hold("fed")
    scene.verify().assert_refused("over 0.1 GB of memory")


AT_EXIT = "import atexit, shutil, subprocess\n"
REWRITES = {
    "mends": f"open({SOURCE!r}, 'w').write(source.replace('15 +', '14 +'))",
    "spoils base": f"if stage != 'suite': open({SOURCE!r}, 'w').write('raise ValueError')",
    "deletes the checkout": AT_EXIT + "atexit.register(shutil.rmtree, os.getcwd())",
    "leaves a pipe": AT_EXIT + f"atexit.register(lambda: (os.unlink({SOURCE!r}), os.mkfifo({SOURCE!r})))",
}


@pytest.mark.parametrize("kind", REWRITES)
def test_tests_that_rewrite_the_changed_source_earn_no_pass(scene, kind):
    scene.make(REWRITES[kind])
    if kind == "mends":
        scene.library.break_loans()
    ending = scene.accept_files().verify(probes=1)
    assert ending.receipt["verdict"] == "warn"
    assert ("no-test-results", SOURCE) in [(each["id"], each.get("file")) for each in ending.findings]


HARMLESS = {
    "data": "for name in ('tests/loans.json', 'loans.json'): open(name, 'w').write('[1]')",
    "the same source": f"open({SOURCE!r}, 'w').write(source)",
    "rights": AT_EXIT + "atexit.register(subprocess.call, ['chmod', '-R', 'a-w', '.'])",
    "its git folder": AT_EXIT + "shutil.rmtree('.git', ignore_errors=True)",
}


@pytest.mark.parametrize("kind", HARMLESS)
def test_other_writes_to_the_checkout_are_no_finding(scene, kind):
    data = ("tests/loans.json", "loans.json")
    scene.make(HARMLESS[kind], dict.fromkeys(data, "[]")).library.write(dict.fromkeys(data, "[2]"))
    scene.accept_files().verify(probes=1).assert_proven()
