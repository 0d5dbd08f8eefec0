"""Decides which servers a project's checkouts get, and what is left to share with the user."""

import contextlib
import os
import re
import socket
from collections import ChainMap
from collections.abc import Iterator, Mapping
from itertools import chain
from pathlib import Path

from msgspec import Struct

from provediff.analysis.services import find_migration, find_services
from provediff.execution.example_variables import example_variables, nearest_example_file, variables_in
from provediff.execution.variable_files import read_users_file, users_files, usual_places
from provediff.host.sandbox import why_unavailable
from provediff.model.project import Project
from provediff.model.services import TITLES, Engine, Migration, Service
from provediff.model.settings import Settings
from provediff.model.tree import Tree

_CONNECT_SECONDS = 1
_DATABASE_FILE = re.compile(r"(?:sqlite[\w+]*://|file:)?(/.*\.(?:db|sqlite3?))(?:\?.*)?")


class ServicePlan(Struct, frozen=True):
    """What one side's checkouts get."""

    private: tuple[tuple[Service, Path | Engine], ...] = ()  # each with what starts its server
    migration: Migration | None = None
    shared: tuple[str, ...] = ()  # for people: each store of the user's that tests may use, and why
    lacks_a_server: bool = False  # one that the project has a client for answers nowhere that we know of
    cuts_the_network: bool = False  # the private servers are why the tests reach no other

    def summary(self) -> Iterator[str]:
        """Says what was found, and what is done about it."""
        for service, starter in self.private:
            how = f", from the image {service.image}" if isinstance(starter, Engine) else ""
            yield f"a private {TITLES[service.kind]} for each checkout{how} (found by {service.found_by})"
        if self.cuts_the_network:
            yield "the tests reach no other network; `services = []` turns the private servers off"
        if self.migration:
            yield f"migrated with `{self.migration.command}`"
        yield from (f"runs take turns on {each}" for each in self.shared)


def plan_services(
    project: Project, tree: Tree, settings: Settings, repository: Path, is_sandboxed: bool
) -> ServicePlan:
    """Finds what the tests need. A sandbox hides all of the user's, so then nothing is shared."""
    users = {} if is_sandboxed else os.environ
    sources = _variables(project, tree, None if is_sandboxed else repository)
    shared = [] if is_sandboxed else list(_database_files(project, tree, repository))
    private, lacks_a_server = [], False
    for service in find_services(project, tree, settings, chain([users], sources)):
        starter = _starter(service, is_sandboxed)
        if starter and (service.can_be_moved or not why_unavailable()):
            private.append((service, starter))
            continue
        is_down = is_sandboxed or not any(map(_answers, service.ports))
        lacks_a_server |= is_down
        shared.append(_why_shared(service, bool(starter), is_down))
    has_tables = any(service.kind != "redis" for service, _ in private)
    # A migration must never reach a database of the user's.
    is_safe = has_tables and not (shared and why_unavailable())
    migration = find_migration(project, tree, settings) if is_safe else None
    if is_sandboxed:
        return ServicePlan(tuple(private), migration, (), lacks_a_server)
    cuts_the_network = bool(private) and not why_unavailable()
    return ServicePlan(tuple(private), migration, tuple(shared), lacks_a_server, cuts_the_network)


def _starter(service: Service, is_sandboxed: bool) -> Path | Engine | None:
    """An image is the repository's choice, and would run outside the sandbox."""
    from provediff.host.servers import SERVERS  # most projects need none
    from provediff.host.servers.containers import find_engine

    return SERVERS[service.kind].find() or (find_engine() if service.image and not is_sandboxed else None)


def _why_shared(service: Service, has_starter: bool, is_down: bool) -> str:
    why = f"no variable holds its address, and {why_unavailable()} for a private one"
    why = why if has_starter else "no server program for it is installed"
    silence = f". Nothing answers at localhost:{service.ports[0]}" if is_down else ""
    return f"your own {TITLES[service.kind]}, since {why}{silence}"


def _answers(port: int) -> bool:
    with contextlib.suppress(OSError), socket.create_connection(("localhost", port), _CONNECT_SECONDS):
        return True
    return False


def _variables(project: Project, tree: Tree, repository: Path | None) -> Iterator[Mapping[str, str]]:
    """The project's files of variables, the user's ignored ones among them, and then its example."""
    for path in usual_places(project.root):
        if path in tree.paths:
            yield example_variables(tree, path)
        elif repository and (repository / path).is_file():
            yield variables_in(read_users_file(repository, path))
    if example := nearest_example_file(tree, project.root):
        yield example_variables(tree, example)


def _database_files(project: Project, tree: Tree, repository: Path) -> Iterator[str]:
    files = users_files(repository, project.root, tree.paths)
    variables = ChainMap(os.environ, *(variables_in(read_users_file(repository, path)) for path in files))
    for name, value in sorted(variables.items()):
        if (found := _DATABASE_FILE.fullmatch(value)) and os.path.isfile(found[1]):
            yield f"the database file that {name} names"
