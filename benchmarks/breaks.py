"""Counts the breaks that provediff tries in a second, beside a mutation tool on the same new lines.

    python benchmarks/breaks.py python       needs pytest and mutmut beside this interpreter
    python benchmarks/breaks.py javascript   installs Vitest and Stryker with npm
    python benchmarks/breaks.py rust         needs cargo and cargo-mutants

The change adds some functions with their tests to a generated project. Each rate is a tool's breaks over the
wall time of its whole command. The first round only warms up.
"""

import argparse
import json
import re
import shlex
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from turns import git
from verify import timed

FUNCTIONS, LEAST_FACTOR = 8, 2


class Project(NamedTuple):
    """`function` and `test` are written once for each number that replaces `NN`."""

    files: dict[str, str]
    function: tuple[str, str]  # a file, and what is added to it
    test: tuple[str, str]
    install: str
    other: str  # the mutation tool's command
    count: str  # finds the number of its breaks in what it prints


PYTHON = shlex.quote(sys.executable)
STRYKER = {"testRunner": "vitest", "mutate": ["fees.js"], "reporters": ["clear-text"], "logLevel": "info"}
PROJECTS = {
    "python": Project(
        {
            ".gitignore": "__pycache__/\nmutants/\n",
            "setup.cfg": "[tool:pytest]\npythonpath = .\n[mutmut]\npaths_to_mutate=shop/\n",
            "shop/__init__.py": "",
            "tests/test_fees.py": "from shop import fees\n",
        },
        ("shop/fees.py", "\n\ndef feeNN(age):\n    if age < 6:\n        return 0\n    return age * 2 + NN\n"),
        (
            "tests/test_fees.py",
            "\n\ndef test_feeNN():\n    assert (fees.feeNN(5), fees.feeNN(6)) == (0, 12 + NN)\n",
        ),
        "true",
        f"rm -rf mutants && {PYTHON} -m mutmut run",
        r"(\d+)/\1\b",
    ),
    "javascript": Project(
        {
            ".gitignore": "node_modules/\n.stryker-tmp/\npackage-lock.json\n",
            "package.json": json.dumps(
                {
                    "type": "module",
                    "scripts": {"test": "vitest run"},
                    "devDependencies": {"vitest": "3", "@stryker-mutator/vitest-runner": "9"},
                }
            ),
            "stryker.conf.json": json.dumps(STRYKER),
            "fees.test.js": 'import { expect, test } from "vitest";\nimport * as fees from "./fees.js";\n',
        },
        (
            "fees.js",
            "export function feeNN(age) {\n  if (age < 6) {\n    return 0;\n  }\n  return age * 2 + NN;\n}\n",
        ),
        ("fees.test.js", 'test("feeNN", () => expect([5, 6].map(fees.feeNN)).toEqual([0, 12 + NN]));\n'),
        "npm install",
        "npx stryker run",
        r"with (\d+) mutant",
    ),
    "rust": Project(
        {
            ".gitignore": "target/\nCargo.lock\nmutants.out*\n*.diff\n",
            "Cargo.toml": '[package]\nname = "fees"\nversion = "0.1.0"\nedition = "2021"\n',
            "src/lib.rs": "",
        },
        (
            "src/lib.rs",
            "pub fn feeNN(age: u32) -> u32 {\n  if age < 6 {\n    return 0;\n  }\n  age * 2 + NN\n}\n",
        ),
        (
            "tests/fees.rs",
            "#[test]\nfn feeNN() {\n    assert_eq!([5, 6].map(fees::feeNN), [0, 12 + NN]);\n}\n",
        ),
        "git diff HEAD~1 > change.diff",
        "cargo mutants --in-diff change.diff",
        r"(\d+) mutants tested",
    ),
}


def generate(folder, project):
    files = dict(project.files)
    git(folder.parent, "init", "-q", folder.name)
    for message in ("Start", "Add the fees"):
        for name, text in files.items():
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_text(text)
        git(folder, "add", "-A")
        git(folder, "commit", "-qm", message)
        for name, text in (project.function, project.test):
            files[name] = files.get(name, "") + "".join(
                text.replace("NN", str(n + 1)) for n in range(FUNCTIONS)
            )
    subprocess.run(project.install, shell=True, cwd=folder, check=True, capture_output=True)


def measure(folder, project):
    """Each tool's breaks and seconds."""
    verify = [sys.executable, "-m", "provediff", "verify", "--json", "--no-cache", "--base", "HEAD~1"]
    ours, _, receipt = timed([*verify, "--probes", "200"], folder)
    theirs, _, printed = timed(project.other, folder)
    if not (counts := re.findall(project.count, printed.decode())):
        sys.exit(f"`{project.other}` tried no breaks:\n{printed.decode()[-2000:]}")
    return (json.loads(receipt)["x-probes"]["ran"], ours), (int(counts[-1]), theirs)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("language", choices=list(PROJECTS))
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        generate(folder := Path(scratch, "fees"), project := PROJECTS[options.language])
        rounds = [measure(folder, project) for _ in range(options.rounds + 1)][1:]
    rates = []
    for name, runs in zip(("provediff", "the other"), zip(*rounds, strict=True), strict=True):
        breaks, seconds = map(statistics.median, zip(*runs, strict=True))
        rates.append(breaks / seconds)
        print(f"{name}: {breaks} breaks in {seconds:.1f} s, {rates[-1]:.1f} a second")
    factor = rates[0] / rates[1]
    print(f"{factor:.2f} times the other's rate, {'holds' if factor >= LEAST_FACTOR else 'MISSED'}")


if __name__ == "__main__":
    main()
