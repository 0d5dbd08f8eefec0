"""The core, which is all of the package outside toolchains/, names no language, tool or suffix."""

import ast
import re
from functools import cache
from pathlib import Path

import pytest

import provediff
from provediff.toolchains import all_conventions, all_toolchains

PACKAGE = Path(provediff.__file__).parent

# What a file or folder may name, and why.
ALLOWED = {
    # provediff is itself a Python program, with settings, files and assets of its own.
    "pipeline/settings.py": {"pyproject.toml"},
    "cli/exits.py": {"python"},
    "execution/setup_command.py": {".py", "setup.py"},
    "host/servers/relaying.py": {".py"},
    "host/servers/containers.py": {"docker", ".sql"},  # as an engine for servers
    "host/servers/postgres.py": {".s"},  # in the name of its socket
    "host/landlock.py": {".py"},
    "hooks/agents/opencode.py": {".js", ".mjs"},
    # The demo repository and the trial's tasks are in Python. The study also has web pages and addresses.
    "cli/demo_repository.py": {".py", "__init__", "__pycache__", "unittest"},
    "study/": {".py", "__pycache__", "unittest", "pip", ".js", "javascript", ".sh"},
    # The hook's fast path has no time to import the conventions.
    "hooks/stamp.py": {"__pycache__", "node_modules"},
    # Helpers that several toolchains share, and that lie below the registry.
    "toolkit/packages/layout.py": {"node_modules", "site-packages", "venv"},
    "toolkit/runners/automation.py": {".sh", ".bash"},
    "toolkit/runners/recipes.py": {"makefile", "justfile"},
    # Data that any language may read.
    "analysis/file_names.py": {".sql"},
    # Which files deserve a reviewer's eye does not depend on a toolchain.
    "judge/risks.py": {".rb", ".sql", "docker", "dockerfile", "jenkinsfile"},
}

TOOLS = """
    typescript kotlin csharp golang pip uv poetry tox mypy ruff django conftest npm npx yarn pnpm eslint
    node_env mvn nuget msbuild xunit nunit bundler composer xctest docker dockerfile makefile justfile
    cmake jenkinsfile
"""
# These are also plain words, so they count only as a whole string.
EVERYDAY = {"go", "node"}
NO_TOOL = {"command", "generic", "vendor", "index", "mod"}
# The alternatives that follow a dot in a regular expression, as in `\.(?:a|b)`.
SUFFIX_CHOICE = re.compile(r"\\\.\((?:\?:)?([^()]*)\)")


@cache
def names():
    every = all_conventions()
    found = {*TOOLS.split(), *every.runners, *every.install_folders, *every.install_layout.folder_names}
    found |= {*every.files.project_files, *every.files.folder_modules, *every.files.vendored_folders}
    found |= {name for name in every.manifests if "*" not in name}
    for each in all_toolchains():
        found |= {each.package.rpartition(".")[2], each.conventions.ecosystem or "generic"}
    return {name.lower() for name in found} - NO_TOOL


def names_in(text):
    """The languages, tools and suffixes of code that a string names."""
    plain = text.replace("\\.", ".").lower()
    found = {name for name in names() - EVERYDAY if name in plain}
    found = {name for name in found if re.search(rf"(?<![a-z]){re.escape(name)}(?![a-z])", plain)}
    endings = set(re.findall(r"\.[a-z]\w*(?![\w(])", text))
    endings |= {f".{each}" for choice in SUFFIX_CHOICE.findall(text) for each in choice.split("|")}
    code = {*all_conventions().suffixes, *all_conventions().files.other_code}
    return found | (endings & code) | ({text} & EVERYDAY)


def strings_in(source):
    """Its string literals, without docstrings and without comments in verbose regular expressions."""
    nodes = list(ast.walk(ast.parse(source)))
    docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
    for node in nodes:
        if isinstance(node, ast.Constant) and isinstance(node.value, str | bytes) and node not in docstrings:
            text = node.value.decode("latin-1") if isinstance(node.value, bytes) else node.value
            yield re.sub(r"  # .*", "", text)


@cache
def names_by_file():
    files = (file.relative_to(PACKAGE).as_posix() for file in PACKAGE.rglob("*.py"))
    core = (file for file in files if not file.startswith("toolchains/"))
    return {file: set().union(*map(names_in, strings_in((PACKAGE / file).read_bytes()))) for file in core}


def test_the_core_names_only_what_is_allowed():
    def allowed_in(file):
        return {name for place, allowed in ALLOWED.items() if file.startswith(place) for name in allowed}

    leaks = {file: found - allowed_in(file) for file, found in names_by_file().items()}
    assert {file: found for file, found in leaks.items() if found} == {}


@pytest.mark.parametrize("place", ALLOWED)
def test_all_that_is_allowed_is_still_needed(place):
    used = {name for file, found in names_by_file().items() if file.startswith(place) for name in found}
    assert ALLOWED[place] <= used


@pytest.mark.parametrize(
    ("source", "found"),
    [
        ('path.endswith(".go")', {".go"}),
        (r're.compile(r"_test\.(?:dart|rb)$")', {"dart", ".dart", ".rb"}),
        (r're.compile(rb"Cargo\.toml")', {"cargo", "cargo.toml"}),
        ('f"{folder}/__init__.py"', {"__init__", ".py"}),
        ('"node" in tools', {"node"}),
        ('say("Let it go.")', set()),
        ('"""Like pytest."""', set()),
    ],
)
def test_the_search_finds_names_but_not_prose(source, found):
    assert set().union(*map(names_in, strings_in(source))) == found
