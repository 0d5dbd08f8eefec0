"""Chooses the installed packages that a JavaScript project runs with."""

import shutil
from pathlib import Path

from msgspec import Struct

from provediff.ecosystems.base import SetupRequest
from provediff.ecosystems.known.node import manifests
from provediff.ecosystems.layout import table, upwards
from provediff.ecosystems.links import entries
from provediff.model.errors import SetupError
from provediff.model.tree import join

_LOCAL = ("workspace:", "file:", "link:", "portal:")


class Install(Struct, frozen=True):
    node: str
    source: Path  # the copy of the repository whose folders hold node_modules
    origin: str  # for people


def users_install(request: SetupRequest) -> Install:
    """Raises SetupError if the project needs packages and has none that Node can load by itself."""
    node = shutil.which("node")
    if not node:
        raise SetupError("Node.js is not on PATH.", "Install Node.js 18 or newer.")
    project, repository = request.project, request.repository
    top = project.root if project.workspace is None else project.workspace
    where = f" in {top}" if top else ""
    if any((repository / top / name).exists() for name in (".pnp.cjs", ".pnp.js")):
        raise SetupError(
            "The packages are installed with Yarn Plug'n'Play, which ties them to your own folder.",
            f"Run{where}: YARN_NODE_LINKER=node-modules yarn install",
        )
    for folder in upwards(project.root):
        place = join(folder, "node_modules")
        if any(not entry.name.startswith(".") for entry in entries(repository / place)):
            return Install(node, repository, f"your {place}")
    for manifest in (manifests.read(request.tree, root) for root in (project.root, top)):
        wanted = table(manifest, "dependencies") | table(manifest, "devDependencies")
        if any(not str(spec).startswith(_LOCAL) for spec in wanted.values()):
            raise SetupError(
                f"{join(top, 'node_modules')} is missing, and package.json declares dependencies.",
                f"Run{where}: {package_manager(request, top)} install",
            )
    return Install(node, repository, "Node.js with no packages")


def package_manager(request: SetupRequest, top: str) -> str:
    pinned = str(manifests.read(request.tree, top).get("packageManager")).partition("@")[0]
    if pinned in manifests.LOCK_FILES.values():
        return pinned
    signs = {**manifests.LOCK_FILES, "pnpm-workspace.yaml": "pnpm"}
    return next((name for file, name in signs.items() if join(top, file) in request.tree.paths), "npm")
