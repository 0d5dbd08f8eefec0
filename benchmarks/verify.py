"""Times `provediff verify` against the plain suite, with the runs interleaved.

    python benchmarks/verify.py                    on generated projects
    python benchmarks/verify.py CHANGES.jsonl      on local clones, each checked out at its change

A line of the list has `dir`, `parent` (the base) and `plain` (the project's own test command). It may have
`args` for verify, `before` (an untimed command to run before each plain run, such as one that redoes the
edit) and `others` (more commands to time, by name). The clones' tests run with your rights.
"""

import argparse
import contextlib
import json
import os
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

MODES = {"probes-0": ["--no-cache", "--probes", "0"], "default": ["--no-cache"], "again": []}
# Mode, percentile, and the target as (times T, plus seconds).
TARGETS = [("probes-0", 50, 1.2, 1), ("default", 50, 2, 2), ("default", 90, 4, 5), ("again", 50, 0.1, 0.5)]
TARGETS += [("default", 50, 2, 5)]  # allows for the search for witnesses
COMPILED_TARGETS = [("probes-0", 50, 2, 2), ("default", 50, 3, 5)]


def timed(command, folder, variables=None):
    """Wall seconds, the peak memory of the process itself in MB, and its stdout."""
    with tempfile.TemporaryFile() as printed:
        started, peak = time.monotonic(), 0
        streams = {"stdin": subprocess.DEVNULL, "stdout": printed, "stderr": subprocess.DEVNULL}
        process = psutil.Popen(command, cwd=folder, env=variables, shell=isinstance(command, str), **streams)
        while process.poll() is None:
            with contextlib.suppress(psutil.Error):
                peak = max(peak, process.memory_info().rss)
            time.sleep(0.02)
        seconds = time.monotonic() - started
        printed.seek(0)
        return seconds, peak / 1e6, printed.read()


def measure(change, modes, rounds, warm_up):
    verify = [sys.executable, "-m", "provediff", "verify", "--json", "--base", change["parent"]]
    verify += change.get("args", [])
    commands = {"plain": change["plain"], **{mode: verify + MODES[mode] for mode in modes}}
    commands |= change.get("others", {})
    for name in ("plain", modes[0]) if warm_up else ():
        timed(commands[name], change["dir"])
    times, row = {name: [] for name in commands}, {"dir": Path(change["dir"]).name, "peak": 0}
    for _ in range(rounds):
        for name, command in commands.items():
            if name == "plain" and "before" in change:
                timed(change["before"], change["dir"])
            seconds, peak, printed = timed(command, change["dir"])
            times[name].append(seconds)
            if name in MODES:
                row["peak"] = max(row["peak"], round(peak))
                row.setdefault("receipts", {})[name] = json.loads(printed or "{}")
    return row | {name: round(statistics.median(each), 2) for name, each in times.items()}


def percentile(values, rank):
    return statistics.quantiles(values, n=100, method="inclusive")[rank - 1] if values[1:] else values[0]


def report(rows, targets):
    for mode, rank, factor, extra in targets:
        if measured := [row for row in rows if mode in row]:
            share = percentile([row[mode] / (factor * row["plain"] + extra) for row in measured], rank)
            verdict = "holds" if share <= 1 else "MISSED"
            print(f"{mode}, percentile {rank}: {share:.2f} of {factor} T + {extra} s, {verdict}")
    print(f"peak memory of provediff itself: {max(row['peak'] for row in rows)} MB")


def generate(folder, kind, modules=20):
    """A project whose suite takes a few seconds, with one change of the given kind on top."""
    files = {".gitignore": "__pycache__/\n", "app/__init__.py": "", "tests/__init__.py": ""}
    for number in range(modules):
        files[f"app/m{number}.py"] = "def total(n):\n    return sum(i * 3 for i in range(n) if i > 5)\n"
        files[f"tests/test_m{number}.py"] = (
            f"import unittest\nfrom app import m{number} as m\n\n\nclass T(unittest.TestCase):\n"
            "    def test_total(self):\n        self.assertEqual(m.total(2_000_000), 5999996999955)\n"
        )
    source, test = files["app/m0.py"], files["tests/test_m0.py"] + "\n    def test_new(self):\n        "
    edits = {
        "fix": {
            "app/m0.py": source.replace("n):", "n):\n    if n < 0:\n        return -1"),
            "tests/test_m0.py": test + "self.assertEqual(m.total(-4), -1)\n",
        },
        "feature": {
            "app/m0.py": source + "\n\ndef half(n):\n    return n / 2\n",
            "tests/test_m0.py": test + "self.assertEqual(m.half(8), 4)\n",
        },
        "refactor": {"app/m0.py": source.replace("i * 3", "3 * i")},
    }
    git = ["git", "-C", str(folder), "-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.com"]
    for step in (files, edits[kind]):
        for name, text in step.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text)
        for arguments in (["init", "-q"], ["add", "-A"], ["commit", "-qm", kind]):
            subprocess.run(git + arguments, check=True)
    return {"dir": str(folder), "parent": "HEAD~1", "plain": f"{shlex.quote(sys.executable)} -m unittest"}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("changes", nargs="?", type=Path)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--modes", nargs="+", choices=list(MODES), default=list(MODES))
    parser.add_argument("--no-warm-up", action="store_true", help="time the first runs too")
    parser.add_argument("--compiled", action="store_true", help="use the targets for compiled languages")
    parser.add_argument("--save", type=Path, help="append each row, with its receipts, as JSON Lines")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if options.changes:
            changes = [json.loads(line) for line in options.changes.read_text().splitlines() if line.strip()]
        else:
            changes = [generate(Path(scratch, kind), kind) for kind in ("fix", "feature", "refactor")]
        print(f"{os.cpu_count()} cores; median seconds of {options.rounds} rounds")
        rows = []
        for change in changes:
            rows.append(row := measure(change, options.modes, options.rounds, not options.no_warm_up))
            verdicts = "/".join(receipt.get("verdict", "error") for receipt in row["receipts"].values())
            print(*(f"{name}={row[name]}" for name in row if name != "receipts"), verdicts, flush=True)
            if options.save:
                with options.save.open("a") as saved:
                    saved.write(json.dumps(row) + "\n")
    report(rows, COMPILED_TARGETS if options.compiled else TARGETS)


if __name__ == "__main__":
    main()
