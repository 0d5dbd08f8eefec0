"""Gives a checkout node_modules folders of its own, whose entries link to an install's."""

import os
import re
import shutil
from collections.abc import Sequence, Set
from dataclasses import dataclass
from pathlib import Path

from provediff.model.project import Environment, Project
from provediff.model.tree import is_inside, join
from provediff.toolchains.javascript.packages import discovery, manifests
from provediff.toolchains.javascript.packages.copied_packages import STORES, must_be_copied, packages_in
from provediff.toolchains.javascript.packages.install import Install
from provediff.toolchains.javascript.packages.stand_in import stand_in_folders
from provediff.toolkit.ecosystem import SetupRequest
from provediff.toolkit.packages.layout import upwards
from provediff.toolkit.packages.links import Relocation, entries, is_link, link, remove, stays_inside
from provediff.toolkit.packages.private_copies import LinkTarget, link_targets

_CACHE = re.compile(r"\.(vite.*|.*cache.*|te?mp|astro|nitro|ignored.*)")
_PACKAGE_NAME = re.compile(r"(@\w[\w.-]*/)?\w[\w.-]*")
_DONE = ".provediff"  # members of a workspace are attached in turn, and share their folders


def attach_install(install: Install, request: SetupRequest, projects: Sequence[Project]) -> Environment:
    checkout, project = request.checkout, request.project
    relocation = Relocation(install.source, checkout)
    inner = [folder for folder in discovery.manifest_folders(request.tree) if is_inside(folder, project.root)]
    folders = sorted({*inner, *(above for each in projects for above in upwards(each.root))})
    _detach_others(checkout, folders, install.source)
    places = [join(folder, "node_modules") for folder in folders if (checkout / folder).is_dir()]
    places = [place for place in places if (install.source / place).is_dir()]
    declared = _declared_links(projects, request, install)
    installed = [install.source / place for place in places]
    if pending := [place for place in places if not (checkout / place / _DONE).exists()]:
        local = {name for _, name in declared} | _linked_names(installed, relocation)
        copied = must_be_copied(installed, local)
        mirror = _Mirror(copied, relocation, _link_targets(install, request))
        for place in pending:
            if is_link(checkout / place):
                remove(checkout / place)
            mirror.fill(install.source / place, checkout / place)
            (checkout / place / _DONE).write_bytes(bytes(install.source))
        for command in (each for place in pending for each in entries(checkout / place / ".bin")):
            _make_executable(command, checkout)
    for (root, name), folder in declared.items():
        at = checkout / root / "node_modules" / name
        if stays_inside(at.parent, checkout) and at.resolve() != (checkout / folder).resolve():
            remove(at)
            at.parent.mkdir(parents=True, exist_ok=True)
            link(checkout / folder, at)
    path = [str(checkout / folder / "node_modules" / ".bin") for folder in upwards(project.root)]
    runtime = install.runtime
    if os.path.realpath(shutil.which("node") or "") != runtime.program:
        path.append(runtime.folder)
    path += stand_in_folders(request, runtime)
    readable = _readable(installed, request) if request.sandboxed else ()
    return Environment(
        install.origin,
        # From version 11 on, `pnpm run` would first install, and so change the checkout's packages.
        relocation.search_path("NODE_PATH") | {"pnpm_config_verify_deps_before_run": "false"},
        path=tuple(path),
        tools={"node": runtime.program},
        readable=(*readable, runtime.home),
        build=request.plan.groundwork,
        missing=install.missing,
        undeclared=install.undeclared,
        shortfall=install.runtime.shortfall,
        linked=_linked(installed, relocation),
    )


def _link_targets(install: Install, request: SetupRequest) -> LinkTarget:
    """Takes all of the repository's node_modules, so that its projects share one copy if they need any."""
    folders = sorted({"", *discovery.manifest_folders(request.tree)})
    everywhere = [install.source / folder / "node_modules" for folder in folders]
    return link_targets(request, everywhere, lambda path: "/" not in path and bool(_CACHE.fullmatch(path)))


def _linked(folders: Sequence[Path], relocation: Relocation) -> tuple[str, ...]:
    """These node_modules, and what they link to outside the repository, as after `npm link`."""
    found = set(folders)
    for path in (path for folder in folders for _, path in packages_in(folder)):
        if is_link(path) and not _moved_target(path, relocation):
            found.add(_outermost_install(path.resolve()) or path.resolve())
    return tuple(sorted(map(str, found)))


def _outermost_install(path: Path) -> Path | None:
    return next((above for above in reversed(path.parents) if above.name == "node_modules"), None)


def _detach_others(checkout: Path, folders: Sequence[str], source: Path) -> None:
    """An earlier project in this checkout may have needed another install."""
    for place in (checkout / folder / "node_modules" for folder in folders):
        if (place / _DONE).is_file() and (place / _DONE).read_bytes() != bytes(source):
            remove(place)


def _readable(folders: Sequence[Path], request: SetupRequest) -> tuple[str, ...]:
    """These node_modules, and the ones elsewhere that they link to, such as a global store's."""
    found = set(folders)
    for path in (path for folder in folders for _, path in packages_in(folder) if is_link(path)):
        if outermost := _outermost_install(path.resolve()):
            found.add(outermost)
    return tuple(sorted(str(each) for each in found if not request.repository.is_relative_to(each)))


def _declared_links(
    projects: Sequence[Project], request: SetupRequest, install: Install
) -> dict[tuple[str, str], str]:
    """The folder for each (project, dependency) that the install may hold a copy of, or lack."""
    packages = {each.root: manifests.read(request.tree, each.root) for each in projects}
    workspaces = {each.root: each.workspace for each in projects if each.workspace is not None}
    links = {}
    for root, manifest in packages.items():
        for name, folder in discovery.local_dependencies(root, packages, workspaces).items():
            is_path = manifests.local_folder(root, spec := manifests.required(manifest)[name]) is not None
            found = [at for f in upwards(root) if (at := install.source / f / "node_modules" / name).exists()]
            # A plain version range may well be met by a published release of the same name.
            is_copy = bool(found) and "node_modules" in found[0].resolve().parts[len(install.source.parts) :]
            wanted = not found or (is_copy and (is_path or spec.startswith("workspace:")))
            if wanted and _PACKAGE_NAME.fullmatch(name) and (request.checkout / folder).is_dir():
                links[root, name] = folder
    return links


def _linked_names(folders: Sequence[Path], relocation: Relocation) -> set[str]:
    """The packages that are links to the repository's own folders."""
    hoisted = [folder / store / "node_modules" for folder in folders for store in STORES]
    return {
        name
        for folder in (*folders, *hoisted)
        for name, path in packages_in(folder)
        if is_link(path)
        and (moved := _moved_target(path, relocation))
        and "node_modules" not in moved.relative_to(relocation.checkout).parts
    }


def _moved_target(entry: Path, relocation: Relocation) -> Path | None:
    target = os.path.normpath(
        entry.parent / os.readlink(entry).removeprefix("\\\\?\\")
    )  # as Windows gives it
    return relocation.path(target if os.path.exists(target) else os.path.realpath(entry))


@dataclass(frozen=True)
class _Mirror:
    copied: Set[Path]
    relocation: Relocation
    target: LinkTarget

    def fill(self, folder: Path, into: Path, copy_all: bool = False) -> None:
        into.mkdir(exist_ok=True)
        for entry in entries(folder):
            name, at = entry.name, into / entry.name
            holds_packages = name.startswith("@") or name in (".bin", "node_modules", *STORES)
            holds_packages = holds_packages and not (folder.name in STORES and name != "node_modules")
            if (not copy_all and _CACHE.fullmatch(name)) or (os.path.lexists(at) and not holds_packages):
                continue
            if is_link(entry):
                link(_moved_target(entry, self.relocation) or entry.resolve(), at)
            elif not entry.is_dir():
                # pnpm's shims set NODE_PATH to folders of the install.
                (self.relocation.copy if folder.name == ".bin" else shutil.copy)(entry, at)
            elif copy_all or entry in self.copied:
                self.fill(entry, at, copy_all=True)
            elif holds_packages:
                self.fill(entry, at)
            else:
                link(self.target(entry), at)


def _make_executable(command: Path, checkout: Path) -> None:
    """Installers do this to a workspace's commands, and git may not have recorded it."""
    if command.is_file() and not os.access(command, os.X_OK) and stays_inside(command, checkout):
        command.chmod(0o755)
