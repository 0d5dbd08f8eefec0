"""The ways that a stranger installs provediff, each into a clean place outside this checkout."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from uv import find_uv_bin

from tests.library import Library
from tests.repos import Repo

TOP = Path(__file__).resolve().parents[2]
UV = find_uv_bin()
PROGRAMS = "Scripts" if os.name == "nt" else "bin"


def run(*command, cwd=None, **variables):
    inherited = {
        name: value for name, value in os.environ.items() if name not in ("PYTHONPATH", "VIRTUAL_ENV")
    }
    done = subprocess.run(command, cwd=cwd, env=inherited | variables, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sources")
    names = ("pyproject.toml", "README.md", "LICENSE", ".gitignore")
    repo = Repo(folder / "provediff", {name: (TOP / name).read_text("utf-8") for name in names})
    shutil.copytree(TOP / "src", repo.path / "src")
    repo.commit()
    run(UV, "build", "--quiet", "--python", sys.executable, "--out-dir", folder / "dist", repo.path)
    return {"wheel": str(next((folder / "dist").glob("*.whl"))), "git": f"git+{repo.path.as_uri()}"}


def by_venv(source, place):
    run(UV, "venv", "--quiet", "--python", sys.executable, place)
    run(UV, "pip", "install", "--quiet", "--python", place, source)
    return [place / PROGRAMS / "provediff"]


def by_pipx(source, place):
    homes = {f"PIPX_{name}": str(place / name) for name in ("HOME", "BIN_DIR", "MAN_DIR")}
    run(sys.executable, "-m", "pipx", "install", "--python", sys.executable, source, **homes)
    return [place / "BIN_DIR" / "provediff"]


def by_uvx(source, place):
    return [UV, "tool", "run", "--isolated", "--python", sys.executable, "--from", source, "provediff"]


@pytest.mark.parametrize(("install", "source"), [(by_venv, "wheel"), (by_pipx, "git"), (by_uvx, "git")])
def test_an_install_runs_the_demo_and_verifies_a_change(sources, source, install, tmp_path):
    provediff = install(sources[source], tmp_path / "place")
    repo = Library(tmp_path).fix().prove().commit()

    receipt = json.loads(
        run(*provediff, "verify", "--json", "--receipt-html", tmp_path / "r.html", cwd=repo.path)
    )
    demo = run(*provediff, "demo", cwd=tmp_path)

    assert (receipt["verdict"], len(receipt["proofs"])) == ("pass", 1)
    assert all(verdict in demo for verdict in ("PASS", "WARN", "FAIL"))
