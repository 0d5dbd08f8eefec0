"""Real toolchains for tests."""

import os
import shutil
from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[2] / "shared"


def need(*programs):
    """Skip without these programs. `.ci/run` installs them, so there a missing one is a failure."""
    if missing := [program for program in programs if not shutil.which(program)]:
        reason = f"needs {', '.join(missing)} on PATH"
        if os.environ.get("PROVEDIFF_TEST_REQUIRE_TOOLCHAINS"):
            pytest.fail(reason)
        pytest.skip(reason)


def shared(name):
    """Third-party sample files, which are kept beside the repository."""
    if not (SHARED / name).exists():
        pytest.skip(f"needs the sample files in ../shared/{name}")
    return SHARED / name
