"""Chooses what a job in a checkout may reach."""

import os
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from provediff.change import Checkout
from provediff.execution.attempt import Job
from provediff.host.confinement import confinement, write_guard
from provediff.host.folders import short_lived_folder
from provediff.host.overlays import Overlays, folders_to_overlay, new_store
from provediff.host.sandbox import LinkGuard, Sandbox
from provediff.model.errors import UnavailableError
from provediff.model.project import Environment
from provediff.toolchains import all_conventions

if TYPE_CHECKING:
    from provediff.execution.service_lease import ServiceLease

_LONGEST_BEFORE_A_SOCKET = 48  # a socket's whole path holds 104 bytes on macOS


class Guards:
    """Gives each job of one checkout its sandbox."""

    def __init__(
        self,
        checkout: Checkout,
        environment: Environment,
        repository: Path,
        is_sandboxed: bool,
        held: ExitStack,
    ) -> None:
        self.lease: ServiceLease | None = None
        self.shares_a_store = False
        self._checkout = checkout
        self._environment = environment
        self._repository = repository
        self._is_sandboxed = is_sandboxed
        self._held = held
        self._overlaid = _overlaid(environment, repository, is_sandboxed)
        self._overlay_store = ""
        is_long = os.name == "posix" and len(str(checkout.cache)) > _LONGEST_BEFORE_A_SOCKET
        self.short_folder = os.path.realpath(held.enter_context(short_lived_folder())) if is_long else ""

    def keep_writes_to_packages(self) -> None:
        """Lets what a build writes into the installed packages last for the jobs after it."""
        if self._overlaid and not self._overlay_store:
            self._overlay_store = self._held.enter_context(new_store(len(self._overlaid)))

    def around(self, job: Job) -> Sandbox | None:
        """Gives the job's sandbox, if it needs one. Raises UnavailableError."""
        sandbox = self._for_files(job)
        if self.lease and self.lease.has_own_network:
            return self.lease.within(sandbox or LinkGuard(all_conventions().sandbox, ()))
        # Broken code must not reach the user's network, even if its tests then tell nothing.
        is_served = job.keeps_network or job.invocation.settings.setup  # perhaps from outside the sandbox
        return sandbox and replace(sandbox, is_cut_off=job.probing and not is_served)

    def _for_files(self, job: Job) -> Sandbox | None:
        checkout, needs = self._checkout, all_conventions().sandbox
        writable = tuple(map(str, (checkout.path, checkout.scratch, checkout.cache)))
        writable += tuple(filter(None, [self.short_folder]))
        overlays = Overlays(self._overlaid, self._overlay_store)
        readable = (*self._environment.readable, *map(str, checkout.git_folders))
        # A store of the user's may answer at a socket or be a file, which only confinement keeps away.
        if job.confined or (job.probing and self.shares_a_store):
            writable += tuple(filter(None, [job.mailbox]))  # and no cache that the user's own runs trust
            if confined := confinement(needs, writable, readable, overlays, not self._is_sandboxed):
                return confined
            raise UnavailableError("Made-up inputs and broken code cannot be confined here.")
        if self._is_sandboxed:
            return Sandbox(needs, writable, readable, overlays=overlays)
        writable += self._environment.writable
        if job.probing and (guard := write_guard(needs, writable, str(self._repository), overlays)):
            return guard
        return LinkGuard(needs, writable, overlays=overlays) if self._overlaid else None


def for_builds(sandbox: Sandbox | None) -> Sandbox | None:
    """Loosens a sandbox: tests may need what a build downloads, or generates in an installed package."""
    return sandbox and replace(
        sandbox, overlays=replace(sandbox.overlays, is_build=True), is_cut_off=False, relay=()
    )


def _overlaid(environment: Environment, repository: Path, sandboxed: bool) -> tuple[str, ...]:
    """An overlay shows a folder too, so the sandbox gets none of what it hides."""
    if not sandboxed:
        return folders_to_overlay(environment.linked, repository)
    shown = (each for each in environment.linked if any(map(Path(each).is_relative_to, environment.readable)))
    return folders_to_overlay(shown)
