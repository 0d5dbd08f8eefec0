"""Finds the projects, which of them a file concerns, and how each runs its tests."""

import posixpath
import re
from collections.abc import Collection, Mapping, Sequence

from msgspec.structs import replace

from provediff.model.assignment import Invocation
from provediff.model.change import Side
from provediff.model.project import Plan, Project
from provediff.model.settings import Settings
from provediff.model.tree import Tree, is_inside
from provediff.pipeline.policy import Policy
from provediff.toolchains import (
    conventions_of,
    discover_projects,
    ecosystems_reading,
    runner_named,
    runners_for,
)
from provediff.toolkit.ecosystem import owner

_BENCHMARKS = re.compile(r"(^|/)bench(es|marks?)?(/|$)")


class Survey:
    """The projects of a repository, how they depend on each other, and how each runs its tests."""

    def __init__(self, trees: Mapping[Side, Tree], policy: Policy, changed: Sequence[str] = ()) -> None:
        self._changed = changed
        self._trees = trees
        self._policy = policy
        found = discover_projects(trees["head"])
        self._named = self._named_project(found)
        self.projects = found if not self._named or self._named in found else [*found, self._named]
        self._ecosystems = {project.ecosystem for project in self.projects}
        self._invocations: dict[Project, dict[Side, Invocation] | None] = {}

    def is_checked(self, path: str) -> bool:
        """Tells whether the path is in a folder that this verification covers."""
        return any(is_inside(path, root) for root in self._policy.roots)

    def owners(self, path: str) -> list[Project]:
        """Gives the innermost project of the file's language, or those of any language if there is none."""
        suffix = posixpath.splitext(path)[1]
        fitting = {each.name for each in ecosystems_reading(path) if each.is_manifest(path)}
        fitting.update(name for name in self._ecosystems if suffix in conventions_of(name).suffixes)
        if own := owner(path, [project for project in self.projects if project.ecosystem in fitting]):
            return [own]
        innermost = owner(path, self.projects)
        return [project for project in self.projects if innermost and project.root == innermost.root]

    def testers(self, project: Project) -> list[Project]:
        """Finds who tests a project: itself if it has tests to run, else the nearest project around it."""
        if (
            self._named
            and self._policy.settings["head"].command
            and is_inside(project.root, self._named.root)
        ):
            return [self._named]
        around = [
            p for p in self.projects if p.ecosystem == project.ecosystem and is_inside(project.root, p.root)
        ]
        around.sort(key=lambda each: -len(each.root))
        return next(([each] for each in around if self.is_checked(each.root) and self.invocations(each)), [])

    def dependents(self, project: Project) -> list[Project]:
        """Lists the project and those that use it, however indirectly. Benchmarks only measure it."""
        users = [each for each in self.projects if not _BENCHMARKS.search(each.root)]
        found = [project]
        for used in found:
            found.extend(each for each in users if used.root in each.depends_on and each not in found)
        return found

    def benchmarks_of(self, projects: Collection[Project]) -> list[str]:
        """Lists the folders of the benchmarks that use one of these projects, and are not among them."""
        roots = {project.root for project in projects}
        others = (each for each in self.projects if each.root not in roots and _BENCHMARKS.search(each.root))
        return [
            each.root for each in others if roots.intersection(each.depends_on) and self.invocations(each)
        ]

    def members(self, project: Project) -> list[Project]:
        """Lists the projects of the workspace whose top is this project."""
        return [p for p in self.projects if p.workspace == project.root and p.ecosystem == project.ecosystem]

    def invocations(self, project: Project) -> dict[Side, Invocation] | None:
        """Says how each side runs the project's tests.

        None if neither side has tests that a runner knows. A side that has none takes the other's.
        """
        if project not in self._invocations:
            head, base = self._invocation(project, "head"), self._invocation(project, "base")
            either = head or base
            self._invocations[project] = {"head": head or either, "base": base or either} if either else None
        return self._invocations[project]

    def _invocation(self, project: Project, side: Side) -> Invocation | None:
        settings = self._policy.settings[side]
        if not (plan := self._plan(project, self._trees[side], settings)):
            return None
        plan = runner_named(plan.runner).covering(plan, project, self._trees[side], self._changed)
        return Invocation(
            replace(plan, args=plan.args + settings.args, variables=plan.variables | settings.env), settings
        )

    def _plan(self, project: Project, tree: Tree, settings: Settings) -> Plan | None:
        name = settings.runner or ("command" if settings.command else "")
        chosen = runner_named(name) if name else None
        if chosen and chosen.ecosystem in (None, project.ecosystem):
            plan = chosen.plan(project, tree, settings)
            if plan.confidence or project.root == settings.root:
                return plan
        plans = [each.plan(project, tree, settings) for each in runners_for(project.ecosystem)]
        return max(
            (plan for plan in plans if plan.confidence), key=lambda plan: plan.confidence, default=None
        )

    def _named_project(self, found: list[Project]) -> Project | None:
        """The project that the settings speak of, whether or not it can be discovered."""
        settings = self._policy.settings["head"]
        root = settings.root or ""
        wanted = runner_named(settings.runner).ecosystem if settings.runner else None
        fitting = [project for project in found if wanted in (None, project.ecosystem)]
        at_root = [project for project in fitting if project.root == root]
        if settings.command and not wanted:
            return at_root[0] if at_root else Project(root, "")
        if any(is_inside(project.root, root) for project in fitting):
            return None
        around = owner(root + "/", fitting)
        return (
            Project(root, wanted or around.ecosystem) if around else Project(root, wanted) if wanted else None
        )
