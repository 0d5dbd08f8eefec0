"""Finds the test runners that CI starts by itself, for a project whose scripts start none."""

from provediff.model.project import Project
from provediff.model.tree import Tree
from provediff.toolchains.javascript.runners import npm_scripts
from provediff.toolchains.javascript.runners.npm_commands import is_runner, unwrap
from provediff.toolkit.runners.ci_steps import ci_steps


def started_by_ci(project: Project, tree: Tree) -> dict[str, str]:
    """Gives each runner's program, with a CI file that starts it at the top of the repository."""
    if project.root or npm_scripts.test_invocations(project, tree):
        return {}
    calls = ((path, unwrap(step, {}, "", tree)) for path, step in ci_steps(tree))
    return {call.program: path for path, call in calls if is_runner(call)}
