"""Decides which packages a side runs with: the user's where they fit, else an install of ours."""

import contextlib
import re
from collections.abc import Callable
from functools import cache, partial
from typing import Any

from msgspec.structs import replace

from provediff.formats.documents import items
from provediff.model.errors import NotInstalledError, SetupError
from provediff.model.project import Environment
from provediff.model.tree import join
from provediff.toolchains.python.packages import old_runner
from provediff.toolchains.python.packages.audit import Audit, Sides, needs_pytest
from provediff.toolchains.python.packages.build_inputs import BuildInputs
from provediff.toolchains.python.packages.builds import Build, build
from provediff.toolchains.python.packages.cached_packages import Installed, Order, install_packages
from provediff.toolchains.python.packages.checkout_venv import attach_install
from provediff.toolchains.python.packages.install import Install, other_installs, own_install
from provediff.toolchains.python.packages.installer import UnreachableError
from provediff.toolchains.python.packages.interpreter import Interpreter
from provediff.toolchains.python.packages.inventory import Inventory, may_provide
from provediff.toolchains.python.packages.lock_files import Lock, Pin
from provediff.toolchains.python.packages.needs import Need, allows
from provediff.toolchains.python.packages.pythons import choose_python, oldest_python
from provediff.toolchains.python.packages.selection import Declarations
from provediff.toolkit.ecosystem import SetupRequest

_NEEDS_NEWER_PYTHON = re.compile(r"(?:does not satisfy|requires) Python ?(>=3\.\d+)")


class Provision:
    """Chooses or installs one side's packages, and attaches them to its checkout."""

    def __init__(self, request: SetupRequest) -> None:
        self._request = request
        trees = [request.tree] if request.other is None else [request.tree, request.other]
        self._declared = [Declarations(tree, request.project) for tree in trees]

    def attach(self) -> Environment:
        request = self._request
        install, problem = own_install(request)
        own = Audit(request, self._declared, install) if install else None
        if own and own.has_runner and not (request.may_install and own.is_stale()):
            return self._use(own)
        others: list[Audit] = []
        for install in () if own and request.may_install else other_installs(request):
            others.append(other := Audit(request, self._declared, install))
            if not request.may_install:
                if other.has_runner and not other.missing():
                    return self._use(other)
            elif not other.is_stale() if other.holds_the_project else other.satisfies():
                return self._use(other)
        if not request.may_install:
            raise self._not_installed(own or next(iter(others), None), problem)
        own = own or next((other for other in others if other.holds_the_project), None)
        try:
            return self._install(own, others)
        except SetupError as error:
            # A stale install is better than none, unless it would hide that the change does not install.
            if (
                own
                and own.has_runner
                and not own.sides.edited
                and (isinstance(error, UnreachableError) or not own.missing())
            ):
                environment = self._use(own)
                return replace(environment, origin=f"{environment.origin}, which is out of date")
            raise

    def _use(self, audit: Audit) -> Environment:
        request, install = self._request, audit.install
        names = {root: name for name, root in self._declared[0].names.items()}

        def needs_a_build(root: str) -> bool:
            if names.get(root, "") in audit.installed:
                return not BuildInputs(request.tree, root).fits(audit.installed, names[root])
            return not install.place  # the user's own tests run without it

        roots = audit.sides.own.roots if request.may_install else []
        builds = [self._build(install, root) for root in roots if needs_a_build(root)]
        environment = self._attach(install, builds, may_build_more=len(builds) < len(roots))
        if environment.doubts and len(builds) < len(roots):  # compiled files are of other sources
            environment = self._attach(install, [self._build(install, root) for root in roots])
        return replace(
            environment, missing=audit.missing() if install.place else (), undeclared=audit.undeclared()
        )

    def _install(self, own: Audit | None, others: list[Audit]) -> Environment:
        """Where a project states no Python, only its packages may tell that this one is too old."""
        usual = [install.interpreter for install in other_installs(self._request)]
        choose = partial(
            choose_python, self._request, self._declared, own.install.interpreter if own else None, usual
        )
        try:
            return self._install_for(choose(), own, others)
        except SetupError as error:
            if not (needed := _NEEDS_NEWER_PYTHON.search(error.cause)):
                raise
            return self._install_for(choose(needed[1]), own, others)

    def _install_for(self, python: Interpreter, own: Audit | None, others: list[Audit]) -> Environment:
        request = self._request
        build_for = cache(lambda python, root: self._build(Install(python, request.repository, ""), root))
        built = partial(build_for, python)

        def metadata(root: str) -> str:
            exists = any(join(root, name) in request.tree.paths for name in ("pyproject.toml", "setup.py"))
            return built(root).read("METADATA") if exists and built(root).note.is_built else ""

        sides = Sides(request, self._declared, python.version, metadata, is_fresh=True)
        here = own or next((other for other in others if other.has_runner), None)
        installed = install_packages(request, python, self._order(sides, python.version, own, here))
        if needs_pytest(request) and not installed.runner_works:
            python, installed = self._with_working_runner(python, metadata, own, here) or (python, installed)
        interpreter = installed.interpreter
        builds = [build_for(python, root) for root in sides.own.roots]
        install = Install(
            interpreter, request.repository, installed.origin, own.install.place if own else None
        )
        environment = self._attach(install, builds)
        missing = own.missing(Inventory(interpreter.site_folders())) if own and own.install.place else ()
        return replace(environment, missing=missing, undeclared=here.undeclared() if here else ())

    def _with_working_runner(
        self, python: Interpreter, metadata: Callable[[str], str], own: Audit | None, here: Audit | None
    ) -> tuple[Interpreter, Installed] | None:
        """Tries the pinned pytest on an interpreter of its day, and then a newer pytest."""
        request, declared = self._request, self._declared

        def order_for(version: str) -> Order:
            return self._order(Sides(request, declared, version, metadata, is_fresh=True), version, own, here)

        is_edited = "pytest" in Sides(request, declared, python.version, metadata).edited
        is_edited |= len({side.lock(python.version).pins.get("pytest") for side in declared}) > 1
        # Where the sides have different runners, another interpreter for one would be a second difference.
        older = None if is_edited else oldest_python(request, declared, python)
        with contextlib.suppress(SetupError):
            if older and (found := install_packages(request, older, order_for(older.version))).runner_works:
                return older, found
        if is_edited and request.side == "head":
            return None  # a version that the change itself chose is never loosened
        order = order_for(python.version)
        order = Order(
            [*old_runner.freed(order.required), old_runner.NEWER],
            old_runner.freed(order.optional),
            old_runner.freed_lock(order.lock),
            old_runner.freed_constraints(order.constraints),
            order.settings,
        )
        with contextlib.suppress(SetupError):
            if (found := install_packages(request, python, order)).runner_works:
                return python, replace(found, origin=f"{found.origin}, but for a pytest that is too old")
        return None

    def _order(self, sides: Sides, python: str, own: Audit | None, here: Audit | None) -> Order:
        declared = self._declared if self._request.side == "base" else self._declared[:1]
        required = [need for need in sides.own.runtime if not self._may_be_a_tool(need, sides)]
        required += [Need("pytest")] if needs_pytest(self._request) else []
        optional = [need for need in sides.additions if need in sides.other.runtime]
        optional += [*sides.own.everything(), *sides.additions, *(here.unlisted() if here else ())]
        optional = [need for need in dict.fromkeys(optional) if need not in required]
        lock = declared[0].lock(python)
        if lock.pins:
            lock = replace(lock, pins=declared[-1].lock(python).pins | lock.pins)
        elif own:  # the versions that the user tests with, where this side allows them
            installed = own.installed
            unfit = {
                need.name
                for need in required + optional
                if need.name in installed
                and (need.url or not allows(need.specifier, installed.version(need.name)))
            }
            names = (
                name for name in installed.names if name not in unfit and installed.is_from_a_registry(name)
            )
            lock = Lock(own.install.origin, {name: Pin(installed.version(name)) for name in names})

        def held(need: Need) -> Need:
            """A version that the change itself chose is never loosened."""
            return replace(need, is_frozen=False) if need.name in sides.edited else need

        constraints = [line for root in declared[0].tops for line in declared[0].of(root).constraints]
        return Order(
            list(map(held, required)), list(map(held, optional)), lock, constraints, self._settings()
        )

    def _may_be_a_tool(self, need: Need, sides: Sides) -> bool:
        """Tells whether only a requirements file asks for the package, and nothing imports it."""
        request = self._request
        is_listed = self._declared[0].of(request.project.root).is_only_listed
        return is_listed and need.name not in sides.edited and not may_provide(need.name, request.imports())

    def _settings(self) -> dict[str, Any]:
        own = self._declared[0]
        found = [own.of(root).uv for root in reversed(own.tops)]
        settings = {key: value for each in found for key, value in each.items()}
        settings["sources"] = {name: source for each in found for name, source in each["sources"].items()}
        indexes = [index for each in reversed(found) for index in items(each.get("index"))]
        settings["index"] = [index for at, index in enumerate(indexes) if index not in indexes[:at]]
        return {key: value for key, value in settings.items() if value != [] and value != {}}

    def _build(self, install: Install, root: str) -> Build:
        return build(self._request, install.interpreter, root, self._settings())

    def _attach(self, install: Install, builds: list[Build], may_build_more: bool = False) -> Environment:
        request = self._request
        environment = attach_install(install, request, self._declared[0].projects, builds, may_build_more)
        for failed in (each for each in builds if each.note.failure):
            name = failed.root or request.project.name or "the project"
            environment = replace(
                environment, origin=f"{environment.origin}; {name} runs from source, unbuilt"
            )
            trees = (side.tree for side in self._declared)
            if len({BuildInputs(tree, failed.root).compiled() for tree in trees}) > 1:
                doubt = f"the changed sources of {name} were not compiled: {failed.note.failure}"
                environment = replace(environment, doubts=(*environment.doubts, doubt))
        return environment

    def _not_installed(self, audit: Audit | None, problem: str) -> NotInstalledError:
        if audit and not problem:
            lacking = ", ".join(audit.missing()) if audit.has_runner else "pytest"
            verb = "are" if "," in lacking else "is"
            problem = f"{lacking} {verb} not installed in {audit.install.origin}."
        place = (audit and audit.install.place) or join(self._request.project.root, ".venv")
        fix = f"Install the project's packages into {place}, or run without --no-install."
        return NotInstalledError(problem or "No Python interpreter was found.", fix)
