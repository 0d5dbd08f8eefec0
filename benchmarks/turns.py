"""Times `provediff verify --quick` after one more edit, against the plain suite, with the runs interleaved.

    python benchmarks/turns.py                                   on a generated project
    python benchmarks/turns.py --clone DIR --plain COMMAND       on the clone's latest commits, oldest first

Each turn is verified against the one before, as the hook does. The first only warms up. `--other` is one
more command to time, such as `pytest --testmon`. The clone's tests run with your rights, and its checkout
moves.
"""

import argparse
import json
import os
import shlex
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from verify import timed

MODES = {"quick": [], "probes-0": ["--probes", "0"]}
MODULES = 60
SOURCE = "def total(n):\n    return sum(i * 3 for i in range(n) if i > 5)\n"


def git(folder, *words):
    identity = ["-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.com"]
    done = subprocess.run(["git", *identity, *words], cwd=folder, check=True, capture_output=True, text=True)
    return done.stdout.split()


def generated_turns(folder, turns):
    """Commits a package that all tests import as a whole, and then small fixes with their tests."""
    files = {
        ".gitignore": "__pycache__/\n.testmondata*\n",
        "pytest.ini": "[pytest]\n",
        "tests/__init__.py": "",
    }
    files["app/__init__.py"] = "".join(f"from app import m{number}\n" for number in range(MODULES))
    for number in range(MODULES):
        files[f"app/m{number}.py"] = SOURCE
        files[f"tests/test_m{number}.py"] = (
            "import app\n\n\ndef test_large():\n"
            f"    assert app.m{number}.total(3_000_000) == 13499995499955\n"
            f"\n\ndef test_small():\n    assert app.m{number}.total(8) == 39\n"
        )
    git(folder.parent, "init", "-q", folder.name)
    for number in range(turns + 2):
        for name, text in files.items():
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_text(text)
        git(folder, "add", "-A")
        git(folder, "commit", "-qm", "Fix a total")
        files[f"app/m{number}.py"] = SOURCE.replace("n):", "n):\n    if n < 0:\n        return -1", 1)
        files[f"tests/test_m{number}.py"] += (
            f"\n\ndef test_below():\n    assert app.m{number}.total(-4) == -1\n"
        )


def measure(folder, commands, caches):
    """Each mode has its own cache, so that none profits from another's footprints."""
    row = {name: timed(command, folder)[0] for name, command in commands.items()}
    for mode, flags in MODES.items():
        verify = [
            sys.executable,
            "-m",
            "provediff",
            "verify",
            "--json",
            "--quick",
            "--base",
            "HEAD~1",
            *flags,
        ]
        variables = os.environ | {"PROVEDIFF_CACHE_DIR": str(caches / mode)}
        row[mode], _, printed = timed(verify, folder, variables)
        receipt = json.loads(printed or "{}")
        tests = receipt.get("tests", {})
        row[f"{mode}-said"] = f"{receipt.get('verdict')}:{tests.get('x-reused', 0)}/{tests.get('passed', 0)}"
    return row


def report(rows):
    median = {name: statistics.median(row[name] for row in rows) for name in rows[0] if "said" not in name}
    print("medians:", *(f"{name}={seconds:.2f}" for name, seconds in median.items()))
    share = statistics.median(row["quick"] / (0.25 * row["plain"] + 2) for row in rows)
    print(f"quick: {share:.2f} of 0.25 T + 2 s, {'holds' if share <= 1 else 'MISSED'}")
    if "other" in median:
        share = statistics.median(row["probes-0"] / (1.5 * row["other"] + 1) for row in rows)
        print(f"probes-0: {share:.2f} of 1.5 times the other's + 1 s, {'holds' if share <= 1 else 'MISSED'}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--clone", type=Path)
    parser.add_argument("--plain", default=f"{shlex.quote(sys.executable)} -m pytest -q")
    parser.add_argument("--other")
    parser.add_argument("--turns", type=int, default=10)
    options = parser.parse_args()
    commands = {"plain": options.plain, **({"other": options.other} if options.other else {})}
    with tempfile.TemporaryDirectory() as scratch:
        if not (folder := options.clone):
            generated_turns(folder := Path(scratch, "generated"), options.turns)
        rows = []
        for commit in git(folder, "rev-list", "--first-parent", f"-{options.turns + 1}", "HEAD")[::-1]:
            git(folder, "checkout", "-q", "--detach", commit)
            rows.append(row := measure(folder, commands, Path(scratch)))
            shown = (f"{name}={value if 'said' in name else round(value, 2)}" for name, value in row.items())
            print(commit[:7], *shown, flush=True)
    report(rows[1:])


if __name__ == "__main__":
    main()
