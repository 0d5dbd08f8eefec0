from contextlib import closing, contextmanager

import pytest
from msgspec.structs import replace

from provediff.execution.attempt import Job
from provediff.execution.overlay import Overlay
from provediff.execution.prepared_checkout import PreparedCheckout
from provediff.host import memory
from provediff.model.assignment import Invocation
from provediff.model.project import Plan, Project
from provediff.model.settings import Settings
from tests.change.views import snapshot_of
from tests.repos import Repo
from tests.toolchains.python.environment import PYTHON

INVOCATION = Invocation(Plan("unittest", 3, "the test says so"), Settings())
TESTS = """\
import unittest, mill
class Mill(unittest.TestCase):
    def test_stones(self): self.assertEqual(mill.STONES, 2)
"""


@pytest.fixture(scope="module")
def repo(tmp_path_factory):
    files = {"mill.py": "STONES = 1\n", "test_mill.py": TESTS}
    return Repo(tmp_path_factory.mktemp("prepared"), files).write({"mill.py": "STONES = 2\n"}).commit()


@contextmanager
def prepared_for(repo, environment=PYTHON):
    with (
        snapshot_of(repo) as snapshot,
        snapshot.checkout("head") as checkout,
        closing(
            PreparedCheckout(
                Project("", "python"), checkout, environment, False, snapshot.repository, ["mill.py"]
            )
        ) as prepared,
    ):
        yield prepared


def run(prepared, written=None, **options):
    overlay = Overlay(written=written or {})
    return prepared.start(
        Job(code="head", invocation=INVOCATION, is_over=lambda s: s > 120, overlay=overlay, **options)
    )


def test_a_warm_run_sees_each_edit_and_is_repeated_cold_when_it_dies(repo):
    with prepared_for(repo) as prepared:
        sources = (b"STONES = 3\n", None, b"import os; os._exit(7)", b"STONES = 2\n")
        runs = [run(prepared, {"mill.py": source}, warm=True, probing=True) for source in sources]
    assert [(each.exit_code, each.warm) for each in runs] == [(1, True), (1, True), (7, False), (0, True)]
    assert "No module named 'mill'" in runs[1].report.load_errors[0].message


def test_a_probe_is_built_unless_tests_catch_it_in_the_source_and_so_is_the_code_after_it(repo, tmp_path):
    log = tmp_path / "builds"
    with prepared_for(repo, replace(PYTHON, build=(f"cat mill.py >> '{log}'",))) as prepared:
        run(prepared)
        caught = run(prepared, {"mill.py": b"STONES = 3\n"}, warm=True, probing=True)
        assert (caught.exit_code, caught.warm) == (1, False)
        assert run(prepared, {"mill.py": b"STONES = 2.0\n"}, probing=True).exit_code == 0
        run(prepared)
        run(prepared, {"test_more.py": b""})
    assert log.read_text().split()[2::3] == ["2", "2.0", "2"]


@pytest.mark.parametrize("ignored", ["built.py", "nothing"])
def test_tests_that_load_the_builds_output_see_each_probe_and_no_other(ignored, tmp_path):
    files = {".gitignore": ignored, "mill.py": "", "test_mill.py": TESTS.replace(", mill", ", built as mill")}
    repo = Repo(tmp_path, files).write({"mill.py": "STONES = 2\n"}).commit()
    with prepared_for(repo, replace(PYTHON, build=("cp mill.py built.py",))) as prepared:
        run(prepared)
        sources = (b"STONES = 2.0\n", b"STONES = 30\n", b"STONES = 1 + 1\n")
        assert [run(prepared, {"mill.py": each}, probing=True).exit_code for each in sources] == [0, 1, 0]


def test_a_probe_that_takes_too_much_memory_is_stopped(repo, monkeypatch):
    monkeypatch.setattr(memory, "_MOST_FOR_A_PROBE", 60 << 20)
    greedy = b"import time\nheld = b'x' * (80 << 20)\ntime.sleep(20)\n"
    with prepared_for(repo) as prepared:
        assert run(prepared, {"mill.py": greedy}, warm=True, probing=True).exit_code is None


def test_source_that_a_build_step_rewrites_is_not_held_against_the_tests(repo):
    with prepared_for(repo, replace(PYTHON, build=("echo '# built' >> mill.py",))) as prepared:
        plain = run(prepared)
        assert (plain.exit_code, plain.rewritten) == (0, set())
        assert run(prepared, {"test_mill.py": b"open('mill.py', 'w').close()"}).rewritten == {"mill.py"}
