"""Times the hook in a turn that changes nothing, against `python -c pass` and `git status`.

    python benchmarks/hook.py [--files N] [--rounds N]

Exits 1 if the hook, at a turn's start or at its end, takes over twice what those two take together.
"""

import argparse
import json
import os
import platform
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def private_variables(scratch: Path) -> dict[str, str]:
    """With none of the user's settings, and with all that provediff keeps in `scratch`."""
    hidden = ("GIT_", "PROVEDIFF_", "TRUSTBUT_", "PYTHONDONTWRITEBYTECODE")
    variables = {name: value for name, value in os.environ.items() if not name.startswith(hidden)}
    variables |= {f"PROVEDIFF_{kind.upper()}_DIR": str(scratch / kind) for kind in ("state", "cache")}
    return variables | {"TMPDIR": str(scratch), "GIT_CONFIG_GLOBAL": os.devnull}


def generate(top: Path, files: int, variables: dict[str, str]) -> None:
    """With a few uncommitted edits, as a real one has."""
    for number in range(files):
        file = top / f"package{number // 25}" / f"module{number}.py"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(f"def value():\n    return {number}\n")
        os.utime(file, (0, time.time() - 60))  # git rereads files as new as its index
    identity = ["-c", "user.name=Example", "-c", "user.email=example@example.com"]
    for arguments in (["init", "-qb", "main"], ["add", "-A"], ["commit", "-qm", "Start"]):
        subprocess.run(["git", "-c", "gc.auto=0", *identity, *arguments], cwd=top, env=variables, check=True)
    for file in sorted(top.glob("package0/*.py"))[:5]:
        file.write_text("def value():\n    return None\n")
    (top / "notes.txt").write_text("untracked\n")


def measure(scratch: Path, files: int, rounds: int) -> dict[str, float]:
    """Median milliseconds."""
    top = scratch / "project"
    variables = private_variables(scratch)
    generate(top, files, variables)
    program = shutil.which("provediff", path=os.path.dirname(sys.executable))
    if program is None:
        sys.exit("Run this with the Python that provediff is installed in.")
    commands = {
        "python -c pass": [sys.executable, "-c", "pass"],
        "git status": ["git", "status"],
        "UserPromptSubmit": [program, "hook", "claude"],
        "Stop": [program, "hook", "claude"],
    }
    groups = [["python -c pass"], ["git status"], ["UserPromptSubmit", "Stop"]]
    times: dict[str, list[float]] = {name: [] for name in commands}
    order, warm_ups = random.Random(0), 3
    for _ in range(warm_ups + rounds):
        order.shuffle(groups)
        for name in (name for group in groups for name in group):
            event = json.dumps({"hook_event_name": name, "session_id": "benchmark", "cwd": str(top)}).encode()
            started = time.perf_counter()
            done = subprocess.run(commands[name], cwd=top, env=variables, input=event, capture_output=True)
            times[name].append(1000 * (time.perf_counter() - started))
            if done.returncode or (
                program in commands[name] and (done.stdout, done.stderr) != (b"{}\n", b"")
            ):
                sys.exit(f"{name} went wrong: {done.stdout!r} {done.stderr!r}")
    return {name: statistics.median(each[warm_ups:]) for name, each in times.items()}


def main() -> int:
    parser = argparse.ArgumentParser(description="Times the hook in a turn that changes nothing.")
    parser.add_argument("--files", type=int, default=2000)
    parser.add_argument("--rounds", type=int, default=60)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        python, status, start, end = measure(Path(scratch), options.files, options.rounds).values()
    print(f"{platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    print(f"{options.files} files, medians of {options.rounds} interleaved rounds\n")
    print(f"{'python -c pass':<16}{python:7.1f} ms\n{'git status':<16}{status:7.1f} ms")
    for name, spent in (("turn's start", start), ("turn's end", end), ("both", start + end)):
        shares = f"{spent / (python + status):.2f} x (python + git), {spent / (2 * python + status):.2f} x"
        print(f"{name:<16}{spent:7.1f} ms   {shares} (2 python + git)")
    return int(max(start, end) > 2 * (python + status))


if __name__ == "__main__":
    sys.exit(main())
