"""Makes the checkouts of one verification, and gives them a project's packages."""

from collections.abc import Mapping, Set
from contextlib import ExitStack
from functools import cached_property
from typing import NamedTuple

from msgspec.structs import replace

from provediff.change import Checkout, Snapshot
from provediff.change.files import disk_errors_explained
from provediff.execution.carried_files import carry, is_carried
from provediff.execution.prepared_checkout import PreparedCheckout
from provediff.execution.service_plan import ServicePlan, plan_services
from provediff.execution.sides import Sides
from provediff.execution.variable_files import copy_with, secrets_in, users_files, usual_places
from provediff.model.assignment import Assignment, other
from provediff.model.change import Side
from provediff.model.errors import SetupError, UnavailableError
from provediff.model.options import Options, Progress
from provediff.model.project import Environment
from provediff.toolchains import all_conventions, ecosystem_named, language_of
from provediff.toolkit.ecosystem import SetupRequest
from provediff.toolkit.packages.links import stays_inside


class CheckoutId(NamedTuple):
    """Names one of a side's checkouts. Head may have several, so that its runs can overlap."""

    code: Side
    number: int


class CheckoutStore:
    """Keeps the checkouts until the verification ends. Its projects use them one after another."""

    def __init__(self, snapshot: Snapshot, sides: Sides, options: Options, progress: Progress) -> None:
        self.sides = sides
        self.installs: set[str] = set()  # folders of packages that the results depend on
        self.secrets: dict[str, str] = {}  # values of the user's that tests could see, with their names
        self._snapshot = snapshot
        self._options = options
        self._progress = progress
        self._checkouts: dict[CheckoutId, Checkout] = {}
        self._held = ExitStack()
        self._failed_installs: dict[str, SetupError] = {}

    def close(self) -> None:
        """Releases the checkouts, and the cached packages that they use."""
        self._held.close()

    def with_variable_files(self, assignment: Assignment) -> Assignment:
        """Adds the user's `.env` files. A sandbox hides those that the `carry` setting does not name."""
        repository, root = self._snapshot.repository, assignment.project.root
        self.installs |= {str(repository / path) for path in usual_places(root)}
        patterns = assignment.invocations["head"].settings.carry
        found = users_files(repository, root, self._tracked)
        files = tuple(
            path for path in found if not self._options.sandbox or is_carried(path, patterns, repository)
        )
        public = self.sides.example_values(assignment.example_file).values() if files else ()
        self.secrets |= {value: name for value, name in secrets_in(repository, files) if value not in public}
        # A `.env` alone may hold the development database, which its `.env.test` is there to overrule.
        return replace(
            assignment, variable_files=files, example_file=next(iter(files), assignment.example_file)
        )

    def prepare(
        self, which: CheckoutId, assignment: Assignment, addresses: Mapping[str, str]
    ) -> PreparedCheckout:
        """Gives a checkout its own side's files and the project's packages. Raises SetupError.

        `addresses` are the variables that point to its private servers.
        """
        checkout, root, repository = self._checkout(which), assignment.project.root, self._snapshot.repository
        if not stays_inside(checkout.path / root, checkout.path):
            raise UnavailableError(f"On {which.code}, {root} is a link that leads out of the repository.")
        if patterns := assignment.invocations["head"].settings.carry:
            carry(patterns, repository, checkout.path, self._tracked)
        if assignment.variable_files:
            with disk_errors_explained():
                copy_with(addresses, assignment.variable_files, repository, checkout.path)
        environment = self._attach(which.code, checkout, assignment)
        checkout.seal()
        # An install of the user's that appears later would be preferred, so its absence counts too.
        usual = (
            top / name
            for top in (repository / root, repository)
            for name in all_conventions().install_folders
        )
        self.installs |= {*environment.readable, *map(str, usual)}
        # Only code: tests may well write to a data file that is tracked.
        source = [
            each.file for each in self.sides.analysis.sources if each.behaviour and language_of(each.file)
        ]
        return PreparedCheckout(
            assignment.project, checkout, environment, self._options.sandbox, repository, source, self._held
        )

    def services(self, code: Side, assignment: Assignment) -> ServicePlan:
        """Finds the servers that a side's tests need, and decides how to provide them."""
        tree, settings = self.sides.layouts[code].tree, assignment.invocations[code].settings
        return plan_services(
            assignment.project, tree, settings, self._snapshot.repository, self._options.sandbox
        )

    @cached_property
    def _tracked(self) -> Set[str]:
        return {*self.sides.layouts["base"].tree.paths, *self.sides.layouts["head"].tree.paths}

    def _checkout(self, which: CheckoutId) -> Checkout:
        if which in self._checkouts:
            self._checkouts[which].arrange()
        else:
            made = self._snapshot.checkout(which.code, all_conventions().keeps, str(which.number))
            self._checkouts[which] = self._held.enter_context(made)
        return self._checkouts[which]

    def _attach(self, code: Side, checkout: Checkout, assignment: Assignment) -> Environment:
        project, layouts = assignment.project, self.sides.layouts
        if not (ecosystem := ecosystem_named(project.ecosystem)):
            return Environment("this machine's programs")
        request = SetupRequest(
            project,
            assignment.invocations[code].plan,
            layouts[code].tree,
            self._snapshot.repository,
            checkout.path,
            checkout.cache,
            layouts[other(code)].tree,
            self._options.install,
            self._options.sandbox,
            checkout.git_folders,
            lambda: layouts[code].project_packages(project.root),
            (lambda: self.sides.new_imports(project.root).keys()) if code == "head" else frozenset,
            self._progress,
            self.sides.must_stop,
            self._held,
            side=code,
            committed_at=lambda: self._snapshot.committed_at,
            failed_installs=self._failed_installs,
            sandbox_needs=all_conventions().sandbox,
        )
        try:
            return ecosystem.attach(request)
        except OSError as error:
            cause = f"The checkout could not be given its packages: {error.strerror}."
            raise UnavailableError(
                cause, "Check that they are readable and that the disk has space."
            ) from error
