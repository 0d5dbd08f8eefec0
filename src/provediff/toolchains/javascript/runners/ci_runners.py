"""Finds the test runners that CI starts by itself, for a project whose scripts start none."""

import re

from provediff.model.project import Project
from provediff.model.tree import Tree, read_text
from provediff.toolchains.javascript.runners import npm_scripts
from provediff.toolchains.javascript.runners.npm_commands import is_runner, unwrap
from provediff.toolkit.runners.automation import actions_in, kind_of
from provediff.toolkit.runners.shell_steps import split_steps

_CHANGES_FOLDER = re.compile(r"working[-_]?directory|\bcd\s", re.IGNORECASE)


def started_by_ci(project: Project, tree: Tree) -> dict[str, str]:
    """Gives each runner's program, with a CI file that starts it at the top of the repository."""
    if project.root or npm_scripts.test_invocations(project, tree):
        return {}
    texts = {path: read_text(tree, path) for path in sorted(tree.paths) if kind_of(path) == "ci"}
    return {
        call.program: path
        for path, text in texts.items()
        if not _CHANGES_FOLDER.search(text)
        for action in actions_in(path, text, lambda command: False) or ()
        for step in split_steps(action.command)
        if is_runner(call := unwrap(step, {}, "", tree))
    }
