"""JavaScript and TypeScript projects, run with links to installed packages: the user's, or cached ones."""

from provediff.ecosystems.base import Ecosystem, SetupRequest
from provediff.ecosystems.known.node import discovery, manifests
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
        from provediff.ecosystems.known.node.declared import Declared
        from provediff.ecosystems.known.node.install import choose_install
        from provediff.ecosystems.known.node.overlay import attach_install

        declared = Declared(request.tree, request.project)
        return attach_install(choose_install(request, declared), request, declared.family)


ECOSYSTEM = Node()
