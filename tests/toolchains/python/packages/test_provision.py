"""Real installs by uv, from a folder of wheels that pip's settings name."""

import hashlib
import os
import shlex
import sys
import zipfile
from contextlib import ExitStack
from itertools import count

import pytest

from provediff.host.commands import execute, variables_for
from provediff.host.sandbox import Sandbox, why_unavailable
from provediff.model.errors import SetupError
from provediff.model.project import Plan
from provediff.model.run import Command
from provediff.model.tree import MemoryTree
from provediff.toolchains import all_conventions, all_ecosystems, discover_projects
from provediff.toolkit.ecosystem import SetupRequest
from tests.needs import need
from tests.repos import Repo
from tests.toolchains.attached import record, shell

# name, version, module, requirements
WHEELS = [
    ("oak", "1.0", "oak", []),
    ("oak", "2.0", "oak", []),
    ("elm", "1.0", "elm", ["moss"]),
    ("moss", "1.0", "moss", []),
    ("sapling", "1.0", "sapling", []),
    ("silver_birch", "1.0", "betula", []),
    ("pytest", "5.0", "pytest", []),
    ("pytest", "7.4", "pytest", []),
]
BACKEND = """
import os, zipfile

def build_editable(folder, config_settings=None, metadata_directory=None):
    with open("src/park/made.py", "w") as made:
        made.write(f"GATES = {open('gates.txt').read()}")
    with zipfile.ZipFile(f"{folder}/park-4-py3-none-any.whl", "w") as wheel:
        wheel.writestr("park.pth", os.path.abspath("src"))
        info = "park-4.dist-info"
        fields = "Metadata-Version: 2.1\\nName: park\\nVersion: 4\\nRequires-Dist: elm"
        wheel.writestr(f"{info}/METADATA", fields)
        wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\nTag: py3-none-any")
        wheel.writestr(f"{info}/entry_points.txt", "[console_scripts]\\npark = park:main")
        wheel.writestr(f"{info}/RECORD", "")
    return "park-4-py3-none-any.whl"
"""
BUILT = {
    "pyproject.toml": '[project]\nname = "park"\ndynamic = ["version", "dependencies", "scripts"]\n'
    '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n',
    "backend.py": BACKEND,
    "gates.txt": "1",
    "src/park/__init__.py": "def main():\n    from park.made import GATES\n    print(GATES, __file__)\n",
}


def manifest(*dependencies, more=""):
    text = f'[project]\nname = "park"\nversion = "1"\ndependencies = {list(dependencies)}\n{more}'
    return {"pyproject.toml": text, "park.py": ""}


@pytest.fixture(scope="module")
def wheels(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheels")
    for name, version, module, required in WHEELS:
        with zipfile.ZipFile(folder / f"{name}-{version}-py3-none-any.whl", "w") as wheel:
            info, lines = f"{name}-{version}.dist-info", [f"Requires-Dist: {each}" for each in required]
            wheel.writestr(f"{module}.py", f"VERSION = {version}")
            fields = ["Metadata-Version: 2.1", f"Name: {name}", f"Version: {version}", *lines]
            fields += ["Requires-Python: >=3.98"] * (name == "sapling")
            wheel.writestr(f"{info}/METADATA", "\n".join(fields))
            wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any")
            wheel.writestr(f"{info}/RECORD", f"{module}.py,,\n")
    return folder


class Machine:
    def __init__(self, folder, wheels):
        self.folder, self.wheels, self.numbers = folder, wheels, count()
        self.user = Repo(folder / "user").path
        self.said = []
        self.held = ExitStack()

    def venv(self, *packages):
        need("uv")
        shell(f"uv venv -q --no-project -p {shlex.quote(sys.executable)}", self.user)
        shell(f"uv pip install -q -p .venv --no-index -f {self.wheels} {' '.join(packages)}", self.user)

    def attach(self, files, other=None, imports=(), new=(), runner="unittest", **more):
        own = self.folder / str(next(self.numbers))
        self.checkout, self.cache = Repo(own / "checkout").write(files).path, own / "cache"
        python, tree = all_ecosystems()["python"], MemoryTree(files)
        request = SetupRequest(
            discover_projects(tree)[0],
            Plan(runner, 3, ""),
            *(tree, self.user, self.checkout, self.cache, MemoryTree(other or files)),
            imports=lambda: {*imports, *new},
            new_imports=lambda: set(new),
            say=self.said.append,
            held=self.held,
            sandbox_needs=all_conventions().sandbox,
            **more,
        )
        self.environment = python.attach(request)
        return self.environment

    def run(self, command):
        return shell(command, self.checkout, variables_for(self.environment))

    def version(self, module):
        code = (
            f"import importlib.util as u; print(u.find_spec('{module}') and __import__('{module}').VERSION)"
        )
        return self.run(f'python -c "{code}"')


@pytest.fixture
def machine(tmp_path, wheels, monkeypatch):
    for name in [name for name in os.environ if name.startswith(("UV_", "PIP_"))]:
        monkeypatch.delenv(name)
    (tmp_path / "pip.conf").write_text(f"[global]\nno-index = true\nfind-links = {wheels} /not/there\n")
    monkeypatch.setenv("PIP_CONFIG_FILE", str(tmp_path / "pip.conf"))
    monkeypatch.setenv("PROVEDIFF_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("UV_CACHE_DIR", str(tmp_path / "uv"))
    made = Machine(tmp_path, wheels)
    with made.held:
        yield made


def test_sides_that_differ_by_an_addition_share_one_install(machine, monkeypatch):
    machine.venv("oak==1.0")
    monkeypatch.setenv("UV_PYTHON", str(machine.user / ".venv/bin/python"))
    before = record(machine.user)
    base, head = manifest("oak"), manifest("oak", "silver-birch")
    assert machine.attach(head, base, ["oak"], ["betula"]).missing == ("silver-birch",)
    assert (machine.version("oak"), machine.version("betula")) == ("1.0", "1.0")
    assert machine.attach(base, head, ["oak"], side="base").missing == ()
    assert machine.version("betula") == "1.0"
    assert machine.said == ["installing Python packages"]
    assert record(machine.user) == before


def test_each_side_gets_its_own_version_and_keeps_what_it_uses_undeclared(machine):
    machine.venv("oak==1.0", "moss")
    base, head = manifest("oak<2"), manifest("oak>=2")
    machine.attach(head, base, ["oak", "moss"])
    assert (machine.version("oak"), machine.version("moss")) == ("2.0", "1.0")
    assert machine.attach(base, head, ["oak", "moss"], side="base").origin == "your .venv"
    assert machine.attach(head, base, ["oak"], may_install=False).origin == "your .venv"


def test_head_loses_a_dependency_that_the_change_removed(machine):
    machine.venv("oak", "moss")
    machine.attach(manifest("oak"), manifest("oak", "moss"), ["oak", "moss"])
    assert machine.version("moss") == "None"


def test_only_a_new_import_that_nothing_accounts_for_is_undeclared(machine):
    machine.venv("elm", "silver-birch")
    assert machine.attach(manifest("elm"), new=["betula", "moss", "absent"]).undeclared == ("betula",)
    assert machine.attach({"park.py": ""}, new=["betula"]).undeclared == ()


def lock(version, digest):
    files = f'files = [{{hash = "sha256:{digest}"}}]'
    return {"poetry.lock": f'[[package]]\nname = "oak"\nversion = "{version}"\n{files}\n'}


def test_the_lock_file_comes_first_and_then_the_manifest(machine):
    digest = hashlib.sha256((machine.wheels / "oak-1.0-py3-none-any.whl").read_bytes()).hexdigest()
    assert machine.attach(manifest("oak") | lock("1.0", digest)).origin.endswith("as in poetry.lock")
    assert machine.version("oak") == "1.0"
    assert "unlocked" in machine.attach(manifest("oak") | lock("0.5", digest)).origin
    assert machine.version("oak") == "2.0"


def test_a_wrong_hash_is_never_worked_around(machine):
    with pytest.raises(SetupError, match="Hash mismatch"):
        machine.attach(manifest("oak") | lock("1.0", "0" * 64))


def test_a_test_requirement_that_cannot_install_is_left_out_and_named(machine):
    groups = '[dependency-groups]\ntest = ["absent", "elm"]\ndocs = ["silver-birch"]'
    assert "without absent (" in machine.attach(manifest("oak", more=groups)).origin
    assert (machine.version("elm"), machine.version("betula")) == ("1.0", "None")


def test_a_runtime_dependency_that_cannot_install_stops_only_its_own_side(machine):
    base, head = manifest("oak"), manifest("oak", "absent")
    machine.attach(base, head, side="base")
    assert machine.version("oak") == "2.0"
    with pytest.raises(SetupError, match="absent was not found"):
        machine.attach(head, base)


def test_a_listed_package_that_nothing_imports_may_be_left_out_unless_the_change_adds_it(machine):
    base, head = ({"requirements.txt": text, "park.py": ""} for text in ("oak\n", "oak\nabsent\n"))
    assert "without absent (" in machine.attach(head, imports=["oak"]).origin
    for other, imports in ((base, ["oak"]), (head, ["oak", "absent"])):
        with pytest.raises(SetupError, match="absent was not found"):
            machine.attach(head, other, imports)


def test_a_pytest_that_works_on_no_interpreter_gives_way_to_a_newer_one(machine):
    files = manifest("oak==1.0", more='[dependency-groups]\ntest = ["pytest==5.0"]')
    assert "too old" in machine.attach(files, runner="pytest").origin
    assert (machine.version("pytest"), machine.version("oak")) == ("7.4", "1.0")


def test_the_build_belongs_to_its_side_and_is_not_repeated(machine):
    for gates, builds in (("1", 1), ("1", 1), ("2", 2)):
        machine.attach(BUILT | {"gates.txt": gates})
        assert machine.run("park") == f"{gates} {machine.checkout}/src/park/__init__.py"
        assert machine.said.count("building park") == builds
    assert machine.run("python -c \"import elm, importlib.metadata as m; print(m.version('park'))\"") == "4"


def test_a_project_that_does_not_build_runs_from_source(machine):
    assert "unbuilt" in machine.attach(BUILT | {"backend.py": "1 / 0"}).origin
    assert machine.run("python -c 'import park; print(park.__name__)'") == "park"


def test_changed_native_code_that_does_not_build_is_doubted(machine):
    broken = BUILT | {"backend.py": "1 / 0"}
    (doubt,) = machine.attach(broken | {"a.c": "int a;"}, broken | {"a.c": "int b;"}).doubts
    assert "ZeroDivisionError" in doubt


def test_a_sandbox_installs_builds_and_runs_without_the_users_tree(machine):
    if why_unavailable():
        pytest.skip(why_unavailable())
    environment = machine.attach(BUILT, sandboxed=True)
    sandbox = Sandbox(
        all_conventions().sandbox, (str(machine.checkout), str(machine.cache)), environment.readable
    )
    command = Command(
        (f"park && python -c 'import elm' && test ! -e {machine.user}",), str(machine.checkout), shell=True
    )
    output = execute(command, variables_for(environment, sandbox=sandbox), lambda _: False, sandbox)
    assert (output.exit_code, output.stdout[:2]) == (0, b"1 ")


def test_ignored_translations_are_compiled_from_this_side(machine):
    need("msgfmt")
    machine.attach(
        {"park.py": "", ".gitignore": "*.mo", "fr/LC_MESSAGES/park.po": 'msgid "oak"\nmsgstr "chene"\n'}
    )
    code = "import gettext; print(gettext.translation('park', '.', ['fr']).gettext('oak'))"
    assert machine.run(f'python -c "{code}"') == "chene"


def test_a_python_that_is_not_to_be_had_is_named(machine, monkeypatch):
    monkeypatch.setenv("UV_PYTHON_DOWNLOADS", "never")
    with pytest.raises(SetupError, match=r"no Python >=3\.99"):
        machine.attach(manifest(more='requires-python = ">=3.99"'))


def test_the_python_to_download_is_the_pinned_one(machine, monkeypatch):
    monkeypatch.setenv("UV_PYTHON_DOWNLOADS", "never")
    with pytest.raises(SetupError, match=r"no Python \S+,==3\.98\.\*"):
        machine.attach(manifest(more='requires-python = ">=3.97"') | {".python-version": "3.98\n"})


def test_a_package_that_needs_a_newer_python_has_one_looked_for(machine, monkeypatch):
    monkeypatch.setenv("UV_PYTHON_DOWNLOADS", "never")
    with pytest.raises(SetupError, match=r"no Python >=3\.98"):
        machine.attach(manifest("sapling==1.0"))
