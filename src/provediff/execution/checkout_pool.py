"""Decides which checkout a job runs in, and when."""

import os
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING

from msgspec.structs import replace

from provediff.execution.attempt import Attempt, Job
from provediff.execution.checkout_store import CheckoutId, CheckoutStore
from provediff.execution.prepared_checkout import PreparedCheckout
from provediff.execution.service_plan import ServicePlan
from provediff.model.assignment import Assignment
from provediff.model.change import Side
from provediff.model.errors import ServerError, SetupError
from provediff.model.project import Environment
from provediff.model.scenario import EnvironmentFacts, LateError
from provediff.model.services import TITLES
from provediff.toolchains import conventions_of

if TYPE_CHECKING:
    from provediff.execution.service_lease import ServiceLease

_FEW_FILES = 2000
_CHECKOUT_SECONDS_PER_FILE = 0.0002
_MOST_CHECKOUTS = 8


class CheckoutPool:
    """Starts one project's jobs in its checkouts, one job in each at a time. It is the real Machine."""

    def __init__(self, store: CheckoutStore, assignment: Assignment) -> None:
        self._store = store
        self._assignment = assignment
        self._services = {side: store.services(side, assignment) for side in assignment.invocations}
        # Runs that share a `setup` command may share its ports and files too.
        is_serial = any(
            each.settings.setup or each.settings.serial for each in assignment.invocations.values()
        )
        is_shared = any(each.shared for each in self._services.values())
        self.most_at_once = 1 if is_serial or is_shared else max(2, os.cpu_count() or 1)
        # A second checkout of head pays only where it needs no build of its own.
        is_built = (
            conventions_of(assignment.project.ecosystem).keeps or assignment.invocations["head"].plan.build
        )
        self._most_of_head = 1 if is_built else min(self.most_at_once, _MOST_CHECKOUTS)
        files = len(store.sides.layouts["head"].tree.paths)
        self._patience = files * _CHECKOUT_SECONDS_PER_FILE if files > _FEW_FILES else 0
        self._busy: set[CheckoutId] = set()
        self._changed = threading.Condition()
        self._prepared: dict[CheckoutId, PreparedCheckout] = {}
        self._facts: dict[Side, EnvironmentFacts] = {}
        self._failures: dict[Side, SetupError] = {}

    def start(self, job: Job) -> Attempt:
        """Carries out a job once a checkout of its side is free. Raises SetupError and LateError."""
        with self._reserved(job.code, job.confined) as which:
            if which not in self._prepared:
                self._prepare(which)
            if job.is_late():  # it may have waited long, and a build that has started is not stopped
                raise LateError
            if job.invocation.settings.setup:  # each checkout's wants the same ports
                for other in self._prepared.keys() - {which}:
                    self._prepared[other].end_setup()
            try:
                attempt, had_servers = (
                    self._prepared[which].start(job),
                    self._services[job.code] != ServicePlan(),
                )
                return replace(attempt, had_servers=had_servers, environment=self._facts[job.code])
            except ServerError as error:
                self._failures[job.code] = error
                self._prepared.pop(which).close()
                raise

    def take_turns(self) -> None:
        """Allows one job at a time from now on. The checkouts are prepared anew, as jobs were cut off."""
        self.close()
        self.most_at_once = self._most_of_head = 1

    def close(self) -> None:
        """Ends the warm processes and servers, and forgets the checkouts."""
        for checkout in self._prepared.values():
            checkout.close()
        self._prepared, self._failures = {}, {}

    def _prepare(self, which: CheckoutId) -> None:
        if which.code in self._failures:
            raise self._failures[which.code]
        services = self._services[which.code]
        with ExitStack() as unless_handed_over:
            if lease := self._lease(services, which.code):
                unless_handed_over.callback(lease.close)
            try:
                prepared = self._store.prepare(which, self._assignment, lease.variables if lease else {})
            except SetupError as error:
                self._failures[which.code] = error
                raise
            unless_handed_over.pop_all()
        prepared.provide(services, lease)
        self._facts[which.code] = self._facts_of(prepared.environment, services)
        self._prepared[which] = prepared

    def _lease(self, services: ServicePlan, code: Side) -> "ServiceLease | None":
        if not services.private:
            return None
        from provediff.execution.service_lease import ServiceLease  # most projects need none

        is_stated = bool(self._assignment.invocations[code].settings.migrate)
        return ServiceLease(services, is_stated or bool(self._assignment.changed_migrations))

    def _facts_of(self, environment: Environment, services: ServicePlan) -> EnvironmentFacts:
        root = self._assignment.project.root
        importers = self._store.sides.new_imports(root) if environment.undeclared else {}
        undeclared = tuple((module, importers.get(module, "")) for module in environment.undeclared)
        private = " and ".join(TITLES[service.kind] for service, _ in services.private)
        return EnvironmentFacts(
            environment.origin + (private and f", with a private {private}"),
            environment.missing,
            undeclared,
            environment.doubts,
            environment.shortfall,
            services.shared,
            () if services.migration else self._assignment.changed_migrations,
            services.cuts_the_network,
        )

    @contextmanager
    def _reserved(self, code: Side, is_confined: bool) -> Iterator[CheckoutId]:
        with self._changed:
            while (which := self._free(code, is_confined)) is None or self._is_better_to_wait(which):
                self._wait(which)
            self._busy.add(which)
        try:
            yield which
        finally:
            with self._changed:
                self._busy.remove(which)
                self._changed.notify_all()

    def _free(self, code: Side, is_confined: bool) -> CheckoutId | None:
        # Confined runs share no port or file, and the two sides' must be up at once.
        if len(self._busy) >= self.most_at_once and not is_confined:
            return None
        every = (CheckoutId(code, number) for number in range(self._most_of_head if code == "head" else 1))
        return next((which for which in every if which not in self._busy), None)

    def _is_better_to_wait(self, which: CheckoutId) -> bool:
        """A further checkout is made once the waits have cost about as much as it does."""
        return which.number > 0 and which not in self._prepared and self._patience > 0

    def _wait(self, unmade: CheckoutId | None) -> None:
        is_counted, started = unmade and CheckoutId(unmade.code, 0) in self._prepared, time.monotonic()
        self._changed.wait(self._patience if unmade else None)
        if is_counted:
            self._patience -= time.monotonic() - started
