#!/usr/bin/env python3
"""Sets up .venv when it is missing or out of date, then runs a task. Needs only git and Python.

python3 dev.py demo [--keep DIR]     verify three sample changes
python3 dev.py test [PYTEST ARGS]    run the tests
python3 dev.py setup                 only set up
"""

import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

TOP = Path(__file__).resolve().parent
VENV = TOP / ".venv"
PROGRAMS = VENV / ("Scripts" if os.name == "nt" else "bin")
PYTHON = PROGRAMS / ("python.exe" if os.name == "nt" else "python")
STAMP = VENV / "installed-from"
OLDEST_PYTHON = (3, 11)
# With worksteal a worker takes neighbouring tests, which share their installs, and none ends early.
PYTEST = ["-m", "pytest", "-n", "auto", "--dist", "worksteal"]
TASKS = {"demo": ["-m", "provediff", "demo"], "test": PYTEST, "setup": None}


def set_up(extras):
    # The install is editable and holds absolute paths, so a moved checkout needs another.
    wanted = hashlib.sha256(os.fsencode(TOP) + (TOP / "pyproject.toml").read_bytes()).hexdigest() + extras
    if PYTHON.exists() and STAMP.exists() and STAMP.read_text().startswith(wanted):
        return
    print("Setting up .venv", file=sys.stderr)
    if not PYTHON.exists():
        step([sys.executable, "-m", "venv", "--clear", "--without-pip", VENV], "create .venv")
    step([*installer(), "--quiet", "-e", f".{extras}"], "install the packages")
    STAMP.write_text(wanted)


def installer():
    pip = ["-m", "pip", "--disable-pip-version-check"]
    if works([PYTHON, *pip, "--version"]):
        return [PYTHON, *pip, "install"]
    if uv := shutil.which("uv", path=search_path()):
        return [uv, "pip", "install", "--python", PYTHON]
    if works([PYTHON, "-m", "ensurepip"]):
        return [PYTHON, *pip, "install"]
    if works([sys.executable, *pip, "--python", PYTHON, "--version"]):
        return [sys.executable, *pip, "--python", PYTHON, "install"]
    sys.exit("This Python has neither pip nor ensurepip. On Debian or Ubuntu: sudo apt install python3-venv")


def works(command):
    return subprocess.run(command, capture_output=True).returncode == 0


def step(command, purpose):
    if subprocess.run(command, cwd=TOP, stdout=sys.stderr).returncode:
        sys.exit(f"Could not {purpose}: see the messages above.")


def search_path():
    return os.pathsep.join([str(PROGRAMS), os.environ.get("PATH", os.defpath)])


def main(task="", *arguments):
    if task not in TASKS:
        print(__doc__, file=sys.stderr)
        return 0 if task in ("-h", "--help") else 2
    if sys.version_info < OLDEST_PYTHON:
        sys.exit(f"provediff needs Python 3.11 or later, and this is {sys.version.split()[0]}.")
    set_up("" if task == "demo" else "[dev]")
    if TASKS[task] is None:
        return 0
    command = [str(PYTHON), *TASKS[task], *arguments]
    os.environ["PATH"] = search_path()
    if task == "test":
        os.chdir(TOP)
    if os.name == "nt":  # where exec does not wait
        return subprocess.run(command).returncode
    return os.execv(PYTHON, command)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
