import sys

import pytest

from tests.faults.scene import Scene


@pytest.fixture
def scene(tmp_path):
    """Whatever the fault, the user's files are as they were and no process is left."""
    if sys.platform == "win32":
        pytest.skip("needs POSIX signals and sessions")
    made = Scene(tmp_path)
    yield made
    left = made.processes()
    described = [process.info["cmdline"] for process in left]
    for process in left:
        process.kill()
    assert described == []
    assert made.users_files() == made.expected_files
