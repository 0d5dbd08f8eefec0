"""Which files import which, read one project at a time and only when asked."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cache, cached_property
from posixpath import splitext

from provediff.analysis.file_names import VENDORED_FOLDERS
from provediff.languages.imports import reader_types
from provediff.languages.imports.base import ImportReader, Imports, folders_above
from provediff.model.project import Project
from provediff.model.tree import Tree


def closure(start: Iterable[str], step: Callable[[str], Iterable[str]]) -> set[str]:
    """`start`, and all that repeated steps lead to."""
    found = set(start)
    pending = list(found)
    while pending:
        fresh = set(step(pending.pop())) - found
        found |= fresh
        pending += fresh
    return found


class ImportGraph:
    def __init__(self, tree: Tree, projects: Sequence[Project]) -> None:
        self._tree = tree
        self._projects = projects
        self.roots = {"", *(project.root for project in projects)}
        self._names = {project.name.lower().replace("-", "_") for project in projects}
        readers = [reader_type(tree, projects) for reader_type in reader_types()]
        self._readers = {suffix: reader for reader in readers for suffix in reader.suffixes}
        self.imports = cache(self._read)
        self.users_of = cache(self._find_users)
        self._importers_in = cache(self._index_project)

    def reader(self, path: str) -> ImportReader | None:
        return self._readers.get(splitext(path)[1])

    def root_of(self, path: str) -> str:
        """The root of the innermost project that holds the file."""
        return next((folder for folder in folders_above(path) if folder in self.roots), "")

    def is_project_name(self, name: str) -> bool:
        return name.lower().replace("-", "_") in self._names

    def direct_importers(self, path: str) -> list[str]:
        """The files with an import statement for it, in the projects that can use it."""
        roots = self.users_of(self.root_of(path))
        return [file for root in roots for file in self._importers_in(root).get(path, ())]

    @cached_property
    def readable(self) -> dict[str, list[str]]:
        """The files that have a reader, by project root."""
        files: dict[str, list[str]] = {root: [] for root in self.roots}
        for path in self._tree.paths:
            if self.reader(path) and VENDORED_FOLDERS.isdisjoint(path.split("/")):
                files[self.root_of(path)].append(path)
        return files

    def _read(self, path: str) -> Imports:
        reader = self.reader(path)
        return reader.read(path) if reader else Imports()

    def _find_users(self, root: str) -> set[str]:
        """The project, those that depend on it, and those that contain any of these."""

        def dependents(used: str) -> list[str]:
            return [project.root for project in self._projects if used in project.depends_on]

        return closure(closure([root], dependents), lambda inner: [self.root_of(inner)])

    def _index_project(self, root: str) -> dict[str, list[str]]:
        importers = defaultdict(list)
        for path in self.readable[root]:
            for imported in self.imports(path).files:
                importers[imported].append(path)
        return dict(importers)
