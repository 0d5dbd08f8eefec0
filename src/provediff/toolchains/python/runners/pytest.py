"""Runs pytest 6 to 9, reporting through our plug-in."""

from collections.abc import Sequence

from provediff.model.project import Plan, Project, TestSetting
from provediff.model.run import Command, Output, Report, RunRequest, Selection
from provediff.model.settings import Settings
from provediff.model.tree import Tree, join
from provediff.toolchains.python.runners.pytest_doctests import doctest_files
from provediff.toolchains.python.runners.pytest_examples import example_files, imported_modules
from provediff.toolchains.python.runners.python_commands import agreed, stated_commands
from provediff.toolchains.python.runners.python_launch import launch, read_run, warm_process
from provediff.toolchains.python.runners.python_settings import PYTEST_OWN_FILES, python_settings
from provediff.toolchains.python.runners.python_signs import (
    conftests,
    files_with_tests,
    has_test_case,
    needs_pytest,
    pytest_sign,
)
from provediff.toolkit.runner import USUAL_CAPABILITIES, Runner

_MODULES = (
    *("pytest_plugin", "pytest_items", "pytest_collection", "pytest_canary"),
    *("pytest_results", "pytest_progress", "pytest_watching", "pytest_leniency", "rows"),
)
# Up to these sizes, starting xdist's workers costs more than they save.
_FEW_TESTS = 50
_FEW_FILES = 3


class Pytest(Runner):
    """The runner for pytest."""

    name = "pytest"
    ecosystem = "python"
    capabilities = USUAL_CAPABILITIES | {"coverage", "fail-fast", "warm", "footprints"}
    coverage_gate = (r"--cov\b", "fail.under")

    def plan(self, project: Project, tree: Tree, settings: Settings) -> Plan:
        root = project.root
        commands = [command for command in stated_commands(root, tree) if command.runner == self.name]
        args, variables = agreed(commands)
        tests = list(files_with_tests(root, tree)) or doctest_files(root, tree, (*args, *settings.args))
        if not tests:
            confidence, reason = 0, "no Python test file"
        elif commands:
            confidence, reason = 3, commands[0].file
        elif sign := pytest_sign(root, project.workspace, tree):
            confidence, reason = 2, sign
        elif file := next((file for file in tests if needs_pytest(tree, file)), None):
            confidence, reason = 1, f"the style of {file}"
        elif any(has_test_case(tree, file) for file in tests):
            confidence, reason = 0, "only TestCase classes, and no sign of pytest"
        else:
            confidence, reason = 1, f"the name of {tests[0]}"
        own_files = [join(root, name) for name in PYTEST_OWN_FILES if join(root, name) in tree.paths]
        setup_files = (*conftests(root, tree), *own_files)
        return Plan(self.name, confidence, reason, args, variables, setup_files=setup_files)

    def doc_test_files(self, plan: Plan, project: Project, tree: Tree) -> list[str]:
        return doctest_files(project.root, tree, plan.args)

    def settings(self, project: Project, tree: Tree) -> list[TestSetting]:
        return python_settings(self.name, project.root, tree)

    def example_files(self, plan: Plan, project: Project, tree: Tree) -> list[str]:
        return example_files(plan, project.root, tree)

    def built_files(self, plan: Plan, project: Project, tree: Tree) -> list[str]:
        return imported_modules(plan, project.root, tree)

    def commands(self, request: RunRequest) -> list[Command]:
        workers = "off" if request.fail_fast or request.search or _is_small(request.selection) else "as set"
        options = {
            "basetemp": f"{request.short_folder or request.cache}/tmp",
            "workers": workers,
            "lenient": "yes" * request.is_crossed,
        }
        return [launch(request, self.name, _MODULES, options)]

    def warm(self, request: RunRequest) -> Command | None:
        return warm_process(request, self.name)

    def read(self, request: RunRequest, outputs: Sequence[Output]) -> Report:
        return read_run(request, self.name, outputs)


def _is_small(selection: Selection | None) -> bool:
    if selection is None:
        return False
    return 0 < len(selection.tests) <= _FEW_TESTS or len(selection.files) <= _FEW_FILES


RUNNER = Pytest()
