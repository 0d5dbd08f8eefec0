import pytest

from provediff.model.run import ANY_TEST, TestId
from tests.toolchains.harness import place_of, run_project
from tests.toolchains.python.environment import own_environment

SOURCE = '''\
"""A mill."""
from __future__ import annotations
STONES = 2


def grind(fine=False):
    """Grinds."""
    global STONES
    try:
        if fine:
            return "flour"
        elif STONES > 5:
            return "dust"
    except KeyError:
        return "jam"
    return (
        "meal"
    )


def idle(speed=1):
    return speed


def in_thread():
    return "thread"


def in_child():
    return "child"


def in_fork():
    return "fork"


def in_server():
    return "server"


def for_module():
    return "module"


def for_session():
    return "session"


def at_late_import():
    return "late"
'''
TESTS = """\
import inspect, os, runpy, subprocess, sys, threading
import pytest
import mill

@pytest.fixture(scope="module")
def sack():
    yield mill.for_module()

@pytest.fixture(scope="session")
def barn():
    yield
    mill.for_session()

@pytest.fixture(scope="session")
def servers():
    started = []
    yield started
    started[0].communicate()

def test_fine(sack, barn):
    assert mill.grind(True) == "flour"
    assert (mill.__doc__, mill.grind.__doc__) == ("A mill.", "Grinds.")
    assert "provediff" not in inspect.getsource(mill) + str(dir(mill))

def test_coarse(tool):
    assert mill.grind() == "meal"

def test_thread():
    thread = threading.Thread(target=mill.in_thread)
    thread.start()
    thread.join()

def test_child():
    code = "import sys; sys.path += ['']; import mill; mill.in_child(); assert 'json' not in sys.modules"
    subprocess.run([sys.executable, "-I", "-c", code], env={}, check=True)

def test_fork():
    if not (child := os.fork()):
        mill.in_fork()
        os._exit(0)
    os.waitpid(child, 0)

def test_server(servers):
    code = "import mill, sys; mill.in_server(); print(flush=True); sys.stdin.read()"
    servers.append(subprocess.Popen([sys.executable, "-c", code], stdin=-1, stdout=-1))
    servers[0].stdout.readline()

def test_script():
    assert subprocess.run([sys.executable, "script.py"]).returncode == 3

def test_python_as_an_argument():
    subprocess.run(["ls", os.path.realpath(sys.executable)], check=True)

def test_run_path():
    assert runpy.run_path("recipe.py")["LOAF"]

def test_late_import():
    import late, twin

def test_text():
    with open("loose.py") as file:
        exec(file.read(), {})
"""
FILES = {
    "mill.py": SOURCE,
    "test_mill.py": TESTS,
    "conftest.py": "pytest_plugins = ['plugin']\n",
    "plugin.py": "import pytest\n@pytest.fixture\ndef tool():\n    assert 'tool'.strip()\n",
    "script.py": "import sys\nif __name__ == '__main__':\n    sys.exit(3)\n",
    "recipe.py": "LOAF = 1\n",
    "late.py": "import mill\nmill.at_late_import()\n",
    "loose.py": "LOOSE = 1\n",
    "unused.py": "UNUSED = 1\n",
    "twin.py": "UNUSED = 1\n",
}
WATCHED = ("mill.py", "plugin.py", "script.py", "recipe.py", "loose.py", "unused.py")


def every_line(text):
    return tuple((at, at) for at, line in enumerate(text.splitlines(), 1) if line.strip())


def named(*names):
    return {TestId("test_mill.py", name) for name in names}


@pytest.fixture(scope="module")
def ran(tmp_path_factory):
    folder = tmp_path_factory.mktemp("coverage")
    watch = {file: every_line(FILES[file]) for file in WATCHED}
    return run_project("pytest", folder, FILES, own_environment(folder), watch=watch, canary="quince")


def test_watching_changes_no_outcome(ran):
    assert set(ran.outcomes.values()) == {"pass"}, ran.printed
    assert (ran.report.finished, ran.report.canary) == (True, "failed")


def test_a_file_that_ran_under_another_name_is_not_measured(ran):
    assert ran.report.coverage.files == set(WATCHED) - {"loose.py"}


@pytest.mark.parametrize(
    ("file", "text", "tests"),
    [
        ("mill.py", "def grind", named("test_fine", "test_coarse")),
        ("mill.py", "global", named("test_fine", "test_coarse")),
        ("mill.py", "if fine", named("test_fine", "test_coarse")),
        ("mill.py", "flour", named("test_fine")),
        ("mill.py", "elif", named("test_coarse")),
        ("mill.py", "return (", named("test_coarse")),
        ("mill.py", "dust", set()),
        ("mill.py", "except", set()),
        ("mill.py", "def idle", set()),
        ("mill.py", '"thread"', named("test_thread")),
        ("mill.py", '"child"', named("test_child")),
        ("mill.py", '"fork"', named("test_fork")),
        ("mill.py", '"server"', {ANY_TEST}),
        ("mill.py", '"module"', named("")),
        ("mill.py", '"session"', {ANY_TEST}),
        ("mill.py", '"late"', {ANY_TEST}),
        ("plugin.py", "assert", named("test_coarse")),
        ("script.py", "exit", named("test_script")),
        ("recipe.py", "LOAF", named("test_run_path")),
        ("unused.py", "UNUSED", set()),
    ],
)
def test_a_statement_belongs_to_the_tests_that_run_it(ran, file, text, tests):
    assert ran.report.coverage.hits.get(place_of(FILES, file, text), set()) == tests


def test_what_runs_at_import_belongs_to_any_test(ran):
    assert ANY_TEST in ran.report.coverage.hits[place_of(FILES, "mill.py", "STONES = 2")]


def test_each_of_xdists_workers_names_its_own_tests(tmp_path):
    tests = "import mill\ndef test_a(): mill.grind()\ndef test_b(): mill.idle()\n"
    files = {
        "mill.py": SOURCE,
        "test_mill.py": tests,
        "pytest.ini": "[pytest]\naddopts = -p xdist.plugin -n 2\n",
    }
    ran = run_project(
        "pytest", tmp_path, files, own_environment(tmp_path), watch={"mill.py": every_line(SOURCE)}
    )
    assert ran.report.coverage.files == {"mill.py"}, ran.printed
    assert ran.report.coverage.hits[place_of(files, "mill.py", "return speed")] == named("test_b")


def test_a_child_that_cannot_be_watched_leaves_everything_unmeasured(tmp_path):
    tests = (
        "import subprocess, sys, unittest, mill\n"
        "class Mill(unittest.TestCase):\n"
        "    @classmethod\n"
        "    def setUpClass(cls): mill.for_module()\n"
        "    def test_bare(self): subprocess.run([sys.executable, '-S', 'mill.py'], check=True)\n"
    )
    files = {"mill.py": SOURCE, "test_mill.py": tests}
    ran = run_project(
        "unittest", tmp_path, files, own_environment(tmp_path), watch={"mill.py": every_line(SOURCE)}
    )
    assert ran.report.coverage.files == set(), ran.printed
    assert ran.report.coverage.hits[place_of(files, "mill.py", '"module"')] == named("")
