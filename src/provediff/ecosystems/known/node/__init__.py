"""JavaScript and TypeScript projects, run with links to the user's installed packages."""

from provediff.ecosystems.base import Ecosystem, SetupRequest
from provediff.ecosystems.known.node import discovery, manifests
from provediff.model.errors import SetupError
from provediff.model.project import Environment, Project
from provediff.model.tree import Tree


class Node(Ecosystem):
    name = "node"
    suffixes = discovery.SUFFIXES

    def discover(self, tree: Tree) -> list[Project]:
        return discovery.discover(tree)

    def dependencies(self, path: str, content: bytes) -> str | None:
        return manifests.dependencies(path, content)

    def attach(self, request: SetupRequest) -> Environment:
        from provediff.ecosystems.known.node.install import users_install
        from provediff.ecosystems.known.node.overlay import attach_install

        install = users_install(request)
        try:
            return attach_install(install, request)
        except OSError as error:
            cause = f"The checkout could not use {install.origin}: {error.strerror}."
            raise SetupError(cause, "Check that it is readable and that the disk has space.") from error


ECOSYSTEM = Node()
