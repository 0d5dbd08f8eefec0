"""Runs the standard library's unittest through our driver."""

import posixpath
import re
from collections.abc import Sequence
from fnmatch import fnmatchcase

from provediff.model.project import Plan, Project, TestSetting
from provediff.model.run import Command, Output, Report, RunRequest
from provediff.model.settings import Settings
from provediff.model.tree import Tree, join, relative
from provediff.toolchains.python.runners.python_commands import agreed, stated_commands
from provediff.toolchains.python.runners.python_launch import launch, read_run, warm_process
from provediff.toolchains.python.runners.python_settings import python_settings
from provediff.toolchains.python.runners.python_signs import files_with_tests, has_test_case, needs_pytest
from provediff.toolkit.runner import USUAL_CAPABILITIES, Runner

_MODULES = ("unittest_loader", "unittest_results")
_PATTERNS = ("test*.py", "*_test.py", "*_tests.py")
_SEARCHED_FOLDER = re.compile(r"|src|lib|((src|lib)/)?([^/]+/)?(unit_?)?tests?(/.*)?")
_DATA_FOLDER = re.compile(r"(^|/)(fixtures?|(test_?)?data|examples?|samples?)(/|$)")
_SWITCH = re.compile(r"-[vqbfc]+|--(verbose|quiet|buffer|failfast|catch|locals)")
_PROJECT_FILES = ("pyproject.toml", "setup.py")


class Unittest(Runner):
    """The runner for unittest."""

    name = "unittest"
    ecosystem = "python"
    capabilities = USUAL_CAPABILITIES - {"rows"} | {"coverage", "fail-fast", "warm", "footprints"}

    def plan(self, project: Project, tree: Tree, settings: Settings) -> Plan:
        tests = list(files_with_tests(project.root, tree))
        stated = stated_commands(project.root, tree)
        commands = [command for command in stated if command.runner == self.name]
        case_file = next((file for file in tests if has_test_case(tree, file)), None)
        if not tests:
            confidence, reason = 0, "no Python test file"
        elif commands:
            # Where both are named, pytest wins: it runs TestCase classes too.
            confidence, reason = 3 if commands == stated else 2, commands[0].file
        elif case_file and not any(needs_pytest(tree, file) for file in tests):
            confidence, reason = 1, f"the style of {case_file}"
        else:
            confidence, reason = 0, "the tests are not all TestCase classes"
        return Plan(self.name, confidence, reason, *agreed(commands))

    def settings(self, project: Project, tree: Tree) -> list[TestSetting]:
        return python_settings(self.name, project.root, tree)

    def commands(self, request: RunRequest) -> list[Command]:
        names_tests = not all(_SWITCH.fullmatch(arg) for arg in request.plan.args)
        options = {} if names_tests else _discovery(request.project.root, request.tree)
        return [launch(request, self.name, _MODULES, options)]

    def warm(self, request: RunRequest) -> Command | None:
        return warm_process(request, self.name)

    def read(self, request: RunRequest, outputs: Sequence[Output]) -> Report:
        return read_run(request, self.name, outputs)


def _discovery(root: str, tree: Tree) -> dict[str, str]:
    """unittest only descends into packages, so it is started in each folder that holds the top one."""
    tests = list(files_with_tests(root, tree))
    for pattern in _PATTERNS:
        named = (file for file in tests if fnmatchcase(posixpath.basename(file), pattern))
        tops = {_import_root(file, root, tree) for file in named}
        if folders := sorted(relative(top, root) or "." for top in tops if _is_searched(top, root, tree)):
            return {"folders": "\n".join(folders), "pattern": pattern}
    return {"folders": ".", "pattern": _PATTERNS[0]}


def _import_root(file: str, root: str, tree: Tree) -> str:
    folder = posixpath.dirname(file)
    while folder != root and join(folder, "__init__.py") in tree.paths:
        folder = posixpath.dirname(folder)
    return folder


def _is_searched(folder: str, root: str, tree: Tree) -> bool:
    """Not sample data, nor another project's, nor a plain folder that a test package keeps apart."""
    name = relative(folder, root)
    if not _SEARCHED_FOLDER.fullmatch(name) or _DATA_FOLDER.search(name):
        return False
    while folder != root:
        is_test_package = "test" in posixpath.basename(folder) and join(folder, "__init__.py") in tree.paths
        if is_test_package or any(join(folder, file) in tree.paths for file in _PROJECT_FILES):
            return False
        folder = posixpath.dirname(folder)
    return True


RUNNER = Unittest()
