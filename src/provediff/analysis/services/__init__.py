"""Finds the servers that a project's tests need, and how the project reaches and migrates them."""

import re
from collections.abc import Iterable, Iterator, Mapping
from posixpath import basename

from provediff.analysis.services.addresses import Addresses
from provediff.analysis.services.declared import declared_variables, image_of, published_ports
from provediff.model.project import Project
from provediff.model.services import Migration, Service, ServiceKind
from provediff.model.settings import Settings
from provediff.model.tree import Tree, is_inside, join, read_text, relative
from provediff.toolchains import service_signs_of

_MOST_SETTINGS_FILES = 30


def find_services(
    project: Project, tree: Tree, settings: Settings, variables: Iterable[Mapping[str, str]]
) -> list[Service]:
    """Lists the servers that the settings name, or else those for which the project declares a client.

    `variables` are sets of the project's variables, of which an earlier one overrules a later.
    """
    if settings.services is not None:
        kinds = dict.fromkeys(settings.services, 'the "services" setting')
    else:  # `setup` is there to start them
        kinds = {} if settings.setup else dict(_declared_clients(project, tree))
    if not kinds:
        return []
    signs = service_signs_of(project.ecosystem)
    own = sorted(path for path in tree.paths if is_inside(path, project.root))
    files = [path for path in own if signs and re.search(signs.settings_files, path)]
    addresses = Addresses(list(kinds))
    for each in (settings.env, *variables, *declared_variables(tree)):
        addresses.read_variables(each)
    for file in sorted(files, key=lambda path: path.count("/"))[:_MOST_SETTINGS_FILES]:
        addresses.read_source(read_text(tree, file))
    return [
        addresses.service(kind, found_by, published_ports(tree, kind), image_of(tree, kind))
        for kind, found_by in kinds.items()
    ]


def _declared_clients(project: Project, tree: Tree) -> Iterator[tuple[ServiceKind, str]]:
    if not (signs := service_signs_of(project.ecosystem)):
        return
    near = (relative(path, project.root) for path in tree.paths if is_inside(path, project.root))
    # One folder down are `requirements/` and the like; only their own manifests tell of other projects.
    shallow = (path for path in near if "/" not in path or re.match(r"(requirements|prisma)/[^/]+$", path))
    names = sorted(
        x for x in shallow if any(re.fullmatch(signs.manifests, each) for each in (x, basename(x)))
    )
    texts = {name: read_text(tree, join(project.root, name)) for name in reversed(names)}
    if any("testcontainers" in text for text in texts.values()):
        return  # its tests start servers of their own, which a private network would hide from them
    for name, text in texts.items():
        for kind, pattern in signs.drivers.items():
            if found := re.search(pattern, text):
                yield kind, f"{found[found.lastindex or 0]} in {name}"


def find_migration(project: Project, tree: Tree, settings: Settings) -> Migration | None:
    """Gives the command that the settings name, or else that of the project's tool for migrations."""
    if settings.migrate is not None:
        return Migration(settings.migrate, project.root) if settings.migrate else None
    signs = service_signs_of(project.ecosystem)
    found = (
        each for each in (signs.migrators if signs else ()) if join(project.root, each.marker) in tree.paths
    )
    return next((Migration(each.command, project.root) for each in found), None)


def is_migration(project: Project, path: str, is_run_by_us: bool = False) -> bool:
    """Says whether the file is one of the project's migrations, or one that its test runner leaves to us."""
    signs = service_signs_of(project.ecosystem)
    if not signs or not is_inside(path, project.root) or not re.search(signs.migration_files, path):
        return False
    return not (is_run_by_us and re.search(signs.self_migrating, path))
