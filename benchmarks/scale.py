"""Shows how the cost of `provediff verify` grows, on generated repositories of two sizes each.

    python benchmarks/scale.py [--only NAME ...] [--share 0.1]

Exits 1 if ten times the size costs over twelve times the time or memory, or if a cold run on the most files
takes over three times a plain `git clone` of them. `cpu` is that of provediff and its git processes,
`tests` that of the test processes, and `plain` the wall time of one run of the suite.
"""

import argparse
import json
import os
import platform
import random
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from hook import private_variables
from verify import timed

MOST_GROWTH, MOST_CLONES = 12, 3
PER_FOLDER = 25
PER_TEST_FILE = 50


class Shape(NamedTuple):
    """The change fixes `fixed` modules, and adds tests that are spread over them."""

    files: int
    old_tests: int
    fixed: int = 1
    new_tests: int = 1
    broken: int = 0  # old tests that the change breaks
    edits_helper: bool = False  # telling a helper of tests from source takes a look at who imports it


class Cost(NamedTuple):
    wall: float
    cpu: float
    memory: float
    tests: float


# The smaller size, and the repository for a size.
SERIES = {
    "files": (5000, lambda size: Shape(size, old_tests=200, edits_helper=True)),
    "tests": (5000, lambda size: Shape(200, old_tests=size - 1)),
    "new-tests": (5000, lambda size: Shape(200, old_tests=size - size // 10, new_tests=size // 10)),
    "broken-tests": (5000, lambda size: Shape(200, old_tests=size - 1, broken=size // 10)),
    "changed": (100, lambda size: Shape(2000, old_tests=200, fixed=size // 2, new_tests=size // 2)),
}

FUNCTION = '''

def {name}(items, limit={number}):
    """The {name} of the items that are within the limit."""
    kept = [item for item in items if item <= limit]
    if not kept:
        raise ValueError("no item is within {number}")
    return {{"name": "{name}", "count": len(kept), "sum": sum(kept)}}
'''
PRICE = "\n\ndef price(count):\n{guard}    return count * {number}\n"
GUARD = "    if count < 0:\n        return 0\n"
# Each test process notes its own CPU time, so that it is not counted as provediff's.
CLOCK = """import atexit
import time


@atexit.register
def note():
    with open({file!r}, "a") as file:
        print(time.process_time(), file=file)
"""


def module_name(number: int) -> str:
    folder = number // PER_FOLDER
    return f"shop.area{folder // PER_FOLDER}.part{folder}.module{number}"


def module_path(number: int) -> str:
    return module_name(number).replace(".", "/") + ".py"


def module(number: int, guard: str = "") -> str:
    """About 2 kB. It imports earlier modules, so every module leads to the first, and in few steps."""
    chance = random.Random(number)
    used = {number // 2, number // 7, number - number % PER_FOLDER} - {number}
    imports = "".join(f"import {module_name(other)}\n" for other in sorted(used))
    functions = (FUNCTION.format(name=f"summary{n}", number=chance.randrange(10**6)) for n in range(6))
    price = PRICE.format(guard=guard, number=number + 2)
    return f'"""Module {number}."""\n\nimport json\n{imports}{"".join(functions)}{price}'


def test_file(subject: int, prices: dict[int, int]) -> str:
    header = f"import unittest\n\nfrom {module_name(subject)} import price\nfrom tests.helpers import units\n"
    tests = "".join(
        f"\n    def test_price_of_{str(count).replace('-', 'minus_')}(self):\n"
        f"        self.assertEqual(price(units({count})), {price})\n"
        for count, price in prices.items()
    )
    return f"{header}\n\nclass Prices(unittest.TestCase):{tests}"


def test_files(name: str, subject: int, counts: range) -> Iterator[tuple[str, str]]:
    for start in range(0, len(counts), PER_TEST_FILE):
        prices = {count: max(count, 0) * (subject + 2) for count in counts[start : start + PER_TEST_FILE]}
        yield f"tests/test_{name}_{subject}_{start}.py", test_file(subject, prices)


def base_files(shape: Shape, clock: Path) -> dict[str, str]:
    """Four fifths source, and the rest docs, data and the tests' samples."""
    files = {
        ".gitignore": "__pycache__/\n",
        "pyproject.toml": '[project]\nname = "shop"\nversion = "1"\n',
        "tests/__init__.py": CLOCK.format(file=str(clock)),
        "tests/helpers.py": "def units(count):\n    return int(count)\n",
    }
    for number in range(shape.files * 4 // 5):
        files[path := module_path(number)] = module(number)
        files |= {f"{folder.as_posix()}/__init__.py": "" for folder in Path(path).parents[:-1]}
    others = ("docs/topic{}/page{}.md", "data/set{}/table{}.csv", "tests/samples/case{}/sample{}.json")
    for number in range(shape.files - len(files)):
        path = others[number % 3].format(number // (3 * PER_FOLDER), number)
        files[path] = "".join(f"[{number}, {row}]\n" for row in range(80))
    files |= test_files("old", 0, range(1, shape.old_tests - shape.broken + 1))
    return files | dict(test_files("old", 1, range(1, shape.broken + 1)))


def changed_files(shape: Shape) -> dict[str, str]:
    files = {"tests/helpers.py": "def units(count):\n    return round(count)\n"} if shape.edits_helper else {}
    for number in range(2, 2 + shape.fixed):
        files[module_path(number)] = module(number, GUARD)
        files |= test_files("new", number, range(-(shape.new_tests // shape.fixed), 0))
    if shape.broken:
        files[module_path(1)] = module(1).replace("count * 3", "count * 4")
    return files


def generate(origin: Path, shape: Shape, clock: Path, variables: dict[str, str]) -> None:
    """A bare, packed repository, as a server has it."""
    stream = []
    for files in (base_files(shape, clock), changed_files(shape)):
        stream.append("commit refs/heads/main\ncommitter Example <example@example.com> 0 +0000\ndata 0\n")
        stream += (f"M 644 inline {path}\ndata {len(text)}\n{text}\n" for path, text in files.items())
    subprocess.run(["git", "init", "-q", "--bare", "-b", "main", origin], env=variables, check=True)
    command = ["git", "fast-import", "--quiet"]
    subprocess.run(command, cwd=origin, env=variables, input="".join(stream).encode(), check=True)


def cost_of(command: list[str], folder: Path, clock: Path, variables: dict[str, str]) -> tuple[Cost, bytes]:
    clock.write_text("")
    before = os.times()
    wall, memory, printed = timed(command, folder, variables)
    after, tests = os.times(), sum(map(float, clock.read_text().split()))
    cpu = after.children_user + after.children_system - before.children_user - before.children_system
    return Cost(wall, cpu - tests, memory, tests), printed


def check(printed: bytes, shape: Shape) -> None:
    receipt = json.loads(printed or "{}")
    proofs = [proof for proof in receipt.get("proofs", ()) if proof["verdict"] == "proves-change"]
    counts = receipt.get("tests", {})
    found = (receipt.get("verdict"), counts.get("passed"), counts.get("failed"), len(proofs))
    passing = shape.old_tests + shape.new_tests - shape.broken
    wanted = ("fail" if shape.broken else "pass", passing, shape.broken, shape.new_tests)
    if found != wanted:
        sys.exit(f"Wrong receipt for {shape}: verdict, passed, failed and proofs are {found}, not {wanted}.")


def measure(shape: Shape, runs: tuple[str, ...]) -> dict[str, Cost]:
    """A warm run finds its checkouts made, and reuses no result."""
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        top, clock, variables = scratch / "shop", scratch / "clock", private_variables(scratch)
        generate(scratch / "origin", shape, clock, variables)
        costs = {"clone": cost_of(["git", "clone", "origin", "shop"], scratch, clock, variables)[0]}
        verify = [sys.executable, "-m", "provediff", "verify", "--json", "--no-cache", "--base", "HEAD~1"]
        for run in runs:
            costs[run], printed = cost_of(verify, top, clock, variables)
            check(printed, shape)
        costs["plain"] = cost_of([sys.executable, "-m", "unittest"], top, clock, variables)[0]
    return costs


def holds(label: str, cost: Cost, against: Cost, measures: tuple[str, ...], most: int) -> bool:
    ratios = {name: getattr(cost, name) / (getattr(against, name) or 1) for name in measures}
    is_met = max(ratios.values()) <= most
    shown = ", ".join(f"{name} {ratio:.1f} x" for name, ratio in ratios.items())
    print(f"    {label}: {shown}; at most {most} x {'holds' if is_met else 'MISSED'}", flush=True)
    return is_met


def run_series(name: str, share: float) -> bool:
    smaller, shape_of = SERIES[name]
    runs = ("cold", "warm") if name == "files" else ("cold",)
    measured = []
    for size in (round(smaller * share), 10 * round(smaller * share)):
        measured.append(costs := measure(shape_of(size), runs))
        for run in runs:
            cost, plain = costs[run], costs["plain"]
            print(
                f"{name:<13}{size:>6} {run}  wall {cost.wall:5.1f} s  cpu {cost.cpu:5.1f} s  "
                f"memory {cost.memory:4.0f} MB  tests {cost.tests:5.1f} s  plain {plain.wall:4.1f} s",
                flush=True,
            )
    small, large = measured
    met = [holds(f"{run} growth", large[run], small[run], Cost._fields[:3], MOST_GROWTH) for run in runs]
    if name == "files":
        clone = large["clone"]
        print(f"    git clone: wall {clone.wall:.1f} s, cpu {clone.cpu:.1f} s")
        met += [holds(f"{run} against it", large[run], clone, ("wall", "cpu"), MOST_CLONES) for run in runs]
    return all(met)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--only", nargs="+", choices=list(SERIES), default=list(SERIES))
    parser.add_argument("--share", type=float, default=1, help="of the usual sizes, for a quick look")
    options = parser.parse_args()
    print(f"{platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}\n")
    met = [run_series(name, options.share) for name in options.only]
    return int(not all(met))


if __name__ == "__main__":
    sys.exit(main())
