"""Python projects, run in an overlay on the user's packages or on an install of ours."""

from provediff.ecosystems.base import Ecosystem, SetupRequest
from provediff.ecosystems.known.python import discovery, manifests
from provediff.model.project import Environment, Project
from provediff.model.tree import Tree


class Python(Ecosystem):
    name = "python"
    suffixes = (".py", ".pyi")

    def discover(self, tree: Tree) -> list[Project]:
        return discovery.discover(tree)

    def dependencies(self, path: str, content: bytes) -> str | None:
        return manifests.dependencies(path, content)

    def attach(self, request: SetupRequest) -> Environment:
        from provediff.ecosystems.known.python.provision import Provision

        return Provision(request).attach()


ECOSYSTEM = Python()
