"""A proven fix to the library, real `provediff verify` processes, and gates that hold them at a stage."""

import json
import os
import subprocess
import sys
import tarfile
import textwrap
import time

import psutil

from tests.library import FILES, SOURCE, Library

PATIENCE = 240  # only ever reached by a test that fails

# Two edits, so that there is something to probe.
FIXED = FILES[SOURCE].replace("days > 3", "days >= 3").replace("renewals * 7", "7 * renewals")

# Tells that a stage is reached, and stays there while it is held.
GATE = """\
import os, sys, time

def gate(stage):
    name = os.path.join(os.environ["FAULT_GATES"], stage)
    open(name + ".reached", "w").close()
    while os.path.exists(name + ".held"):
        time.sleep(0.02)
"""
STAGES = f"""\
source = open({SOURCE!r}).read()
if source == {FIXED!r}:
    stage = "suite"
elif source != {FILES[SOURCE]!r}:
    stage = "warm-probe" if "warm.py" in " ".join(sys.orig_argv) else "cold-probe"
else:
    stage = "rerun" if os.path.exists(os.environ["FAULT_GATES"] + "/base.reached") else "base"
gate(stage)
"""
BACKEND = """\
import zipfile

def build_wheel(folder, *rest, **more):
    gate("install")
    name, about = "stamps-1-py3-none-any.whl", "stamps-1.dist-info/"
    with zipfile.ZipFile(os.path.join(folder, name), "w") as wheel:
        wheel.writestr("stamps.py", "COLOUR = 'red'\\n")
        wheel.writestr(about + "METADATA", "Metadata-Version: 2.1\\nName: stamps\\nVersion: 1\\n")
        wheel.writestr(about + "WHEEL", "Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\nTag: py3-none-any\\n")
        wheel.writestr(about + "RECORD", "stamps.py,,\\n")
    return name
"""
MANIFEST = """\
[build-system]
requires = []
build-backend = "backend"
backend-path = ["."]

[project]
name = "stamps"
version = "1"
"""


class Scene:
    def __init__(self, top):
        self.top = top
        self.gates, self.cache, self.tmp = top / "gates", top / "cache", top / "tmp"
        for folder in (self.gates, self.cache, self.tmp):
            folder.mkdir()
        self.variables = {
            "FAULT_GATES": str(self.gates),
            "PROVEDIFF_CACHE_DIR": str(self.cache),
            "PROVEDIFF_STATE_DIR": str(top / "state"),
            "TMPDIR": str(self.tmp),
            "UV_CACHE_DIR": str(top / "uv"),
            "UV_FIND_LINKS": str(top),
            "UV_OFFLINE": "1",
        }
        self.expected_files = {}

    def make(self, misdeed="", files=None, installs=False):
        """An uncommitted fix with its test. Every run of the tests starts with `misdeed`, given `stage`."""
        files = {"tests/__init__.py": GATE + STAGES + textwrap.dedent(misdeed), **(files or {})}
        if installs:
            (package := self.top / "stamps-1").mkdir()
            (package / "backend.py").write_text(GATE + BACKEND)
            (package / "pyproject.toml").write_text(MANIFEST)
            with tarfile.open(self.top / "stamps-1.tar.gz", "w:gz") as archive:
                archive.add(package, package.name)
            files["requirements.txt"] = "stamps==1\n"
            files["tests/__init__.py"] += "import stamps; stamps.COLOUR\n"
        self.library = Library(self.top, files).write({SOURCE: FIXED, "notes.md": "Not committed\n"}).prove()
        return self.accept_files()

    def accept_files(self):
        self.expected_files = self.users_files()
        return self

    def users_files(self):
        paths = (self.top / "library").rglob("*")
        return {path: path.is_dir() or (path.read_bytes(), path.stat().st_mtime_ns) for path in paths}

    def start(self, *flags, probes=0, within=()):
        flags = flags if "--head" in flags else ("--working", *flags)
        return self.launch("verify", "--json", "--probes", str(probes), *flags, within=within)

    def launch(self, *words, within=()):
        return subprocess.Popen(
            [*within, sys.executable, "-m", "provediff", *words],
            cwd=self.library.path,
            env=os.environ | self.variables,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )

    def verify(self, *flags, **options):
        return Ending(self.start(*flags, **options))

    def hold(self, stage):
        (self.gates / f"{stage}.held").touch()

    def reach(self, stage, run):
        wait_until(lambda: (self.gates / f"{stage}.reached").exists() or run.poll() is not None)
        assert run.poll() is None, run.communicate()

    def open_gates(self):
        for file in self.gates.iterdir():
            file.unlink()

    def processes(self):
        """A daemon with no variables has to name the gates on its command line."""
        return [
            process
            for process in psutil.process_iter(["cmdline", "environ"])
            if str(self.gates)
            in (*(process.info["cmdline"] or ()), *(process.info["environ"] or {}).values())
        ]

    def run_folders(self):
        return list(self.tmp.glob("provediff*/*/run-*"))


class Ending:
    """How a run ended. Its stdin stays open to the last, as a terminal's does."""

    def __init__(self, run):
        stdin, run.stdin = run.stdin, None
        stdout, self.said = run.communicate(timeout=PATIENCE)
        stdin.close()
        assert "Traceback" not in self.said and "Stopped by a" not in self.said, self.said
        self.code = run.returncode
        self.receipt = json.loads(stdout) if stdout else {}
        self.findings = [each for each in self.receipt.get("findings", ()) if each["severity"] != "info"]

    def assert_proven(self):
        assert (self.code, self.receipt.get("verdict"), self.findings) == (0, "pass", []), self.said
        assert "proves-change" in [proof["verdict"] for proof in self.receipt["proofs"]]

    def assert_refused(self, words):
        assert self.code == 2 and words in self.said, (self.said, self.receipt)
        assert self.receipt.get("verdict") in (None, "warn")


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)
