"""Runs Django's `manage.py test`, with the project's own settings and test runner."""

import posixpath
import re
from collections.abc import Sequence

from provediff.model.project import Plan, Project, TestSetting
from provediff.model.run import Command, Output, Report, RunRequest
from provediff.model.settings import Settings
from provediff.model.tree import Tree, is_inside, join, read_text, relative
from provediff.toolchains.python.runners.python_commands import StatedCommand, agreed, stated_commands
from provediff.toolchains.python.runners.python_launch import launch, read_run
from provediff.toolchains.python.runners.python_settings import pytest_sections, python_settings
from provediff.toolchains.python.runners.python_signs import (
    conftests,
    declaring_file,
    files_with_tests,
    needs_pytest,
)
from provediff.toolkit.packages.layout import resolve
from provediff.toolkit.runner import USUAL_CAPABILITIES, Runner

_MODULES = ("unittest_main", "unittest_loader", "unittest_results")
_OWN_SCRIPTS = ("runtests.py", "run_tests.py")  # with which a reusable application configures Django
_STARTS_DJANGO = re.compile(r"\b(execute_from_command_line|get_runner|DiscoverRunner|call_command)\b")
_SETS_UP_DJANGO = re.compile(r"(?i)DJANGO_SETTINGS_MODULE|--ds\b|django\.setup\(|settings\.configure\(")
_USES_DJANGO = re.compile(r"^\s*(from|import) (django|rest_framework)\b", re.MULTILINE)
_DATABASE_CASE = re.compile(
    r"\b(?<!unit)test(\.| import (\([^)]*|.*))\b(API)?(Transaction|LiveServer)?TestCase\b|\bStaticLiveServer"
)
_TEST_SETTINGS = re.compile(r"((?:\w+/)*settings[/_]test(?:s|ing)?)\.py")
_PYTEST_DJANGO = re.compile(r"^[^#\n]*\bpytest[-_]django\b", re.MULTILINE)


class Django(Runner):
    """The runner for Django's test command."""

    name = "django"
    ecosystem = "python"
    capabilities = USUAL_CAPABILITIES - {"rows"} | {"coverage", "fail-fast", "footprints"}

    def plan(self, project: Project, tree: Tree, settings: Settings) -> Plan:
        root = project.root
        stated = stated_commands(root, tree)
        commands = [command for command in stated if command.runner == self.name]
        scripts = _scripts(root, tree)
        tests = list(files_with_tests(root, tree)) if commands or scripts else []
        commands = [each for each in commands if each.args or _finds_most(each.folder, tests)]
        script = next((each for each in scripts if _finds_most(posixpath.dirname(each), tests)), "")
        if not tests or not (commands or script):
            return Plan(self.name, 0, "no manage.py above the tests")
        if commands:
            first = commands[0]
            commands = [
                each for each in commands if (each.folder, each.script) == (first.folder, first.script)
            ]
            folder, script, reason = first.folder, first.script, first.file
        else:
            folder, reason = posixpath.dirname(script), script
        options = {
            "folder": relative(folder, root) or ".",
            "script": posixpath.relpath(f"/{script}", f"/{folder}") if script else "",
            "subcommand": "" if posixpath.basename(script) in _OWN_SCRIPTS else "test",
        }
        confidence = _confidence(
            project, tree, tests, [each for each in stated if each.runner != self.name] + commands
        )
        return Plan(self.name, confidence, reason, *agreed(commands), options=options)

    def settings(self, project: Project, tree: Tree) -> list[TestSetting]:
        return python_settings(self.name, project.root, tree)

    def commands(self, request: RunRequest) -> list[Command]:
        root, tree = request.project.root, request.tree
        texts = (read_text(tree, path) for path in tree.paths if path.endswith(".py") and "test" in path)
        has_database = any(map(_DATABASE_CASE.search, texts))
        usual = {"folder": ".", "script": "manage.py" * (join(root, "manage.py") in tree.paths)}
        options = usual | {"subcommand": "test", "database": "yes" * has_database} | request.plan.options
        options["spare_settings"] = _settings_for_tests(resolve(root, options["folder"]) or "", tree)
        return [launch(request, self.name, _MODULES, options)]

    def read(self, request: RunRequest, outputs: Sequence[Output]) -> Report:
        return read_run(request, self.name, outputs)


def _scripts(root: str, tree: Tree) -> list[str]:
    """Lists the scripts that can start Django's tests: a script made for that first, then the outermost."""
    managers = (path for path in tree.paths if path.endswith("manage.py") and is_inside(path, root))
    found = [join(root, name) for name in _OWN_SCRIPTS]
    found += sorted((path for path in managers if posixpath.basename(path) == "manage.py"), key=len)
    texts = ((path, read_text(tree, path)) for path in found if path in tree.paths)
    return [path for path, text in texts if _STARTS_DJANGO.search(text) and "pytest" not in text]


def _settings_for_tests(folder: str, tree: Tree) -> str:
    """Names the one module below the folder that holds settings for tests, or gives an empty text."""
    below = (relative(path, folder) for path in tree.paths if is_inside(path, folder))
    found = [match[1] for match in map(_TEST_SETTINGS.fullmatch, below) if match]
    return found[0].replace("/", ".") if len(found) == 1 else ""


def _finds_most(folder: str, tests: Sequence[str]) -> bool:
    """A library's example site has a manage.py too, but not the library's tests."""
    below = [file for file in tests if is_inside(file, folder)]
    return 2 * len(below) > len(tests) and any(posixpath.basename(file).startswith("test") for file in below)


def _confidence(project: Project, tree: Tree, tests: Sequence[str], stated: Sequence[StatedCommand]) -> int:
    """Of runners with the same confidence pytest wins, and unittest loses."""
    root, named = project.root, {command.runner for command in stated}
    texts = [str(section.values) for section in pytest_sections(root, tree)]
    texts += [read_text(tree, file) for file in conftests(root, tree)]
    if "pytest" in named or any(map(_SETS_UP_DJANGO.search, texts)):
        return 1
    if "django" in named:
        return 3
    if named or declaring_file(_PYTEST_DJANGO, root, project.workspace, tree):
        return 1
    if any(needs_pytest(tree, file) for file in tests):
        return 2 if any(_USES_DJANGO.search(read_text(tree, file)) for file in tests) else 1
    return 3


RUNNER = Django()
