"""One side's files: the part that each plays, and which tests can reach it."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import cache, cached_property
from posixpath import basename

from provediff.analysis import file_names as names
from provediff.analysis.import_graph import ImportGraph, closure
from provediff.analysis.roles import Role, Roles
from provediff.languages import language_of
from provediff.model.outline import Outline
from provediff.model.project import Project
from provediff.model.tree import Tree, is_inside

__all__ = ["Layout", "Role"]


class Layout:
    """Lazy and cached. Threads may share it: at worst, two of them compute the same value."""

    def __init__(self, tree: Tree, projects: Sequence[Project], setup_files: Collection[str] = ()) -> None:
        self.tree = tree
        self._setup_files = sorted(setup_files)
        self._graph = ImportGraph(tree, projects)
        self._roles = Roles(tree, self._graph, setup_files)
        self._outlines = cache(self._read_outline)

    def role(self, path: str) -> Role:
        """A file that this side lacks is judged by its name and place."""
        return self._roles.of(path)

    def outline(self, path: str) -> Outline | None:
        """None without a language, or if there is no such file."""
        return self._outlines(path)

    def test_files(self, root: str = "") -> list[str]:
        """With the source files that hold inline tests."""
        inside = (path for path in self.tree.paths if is_inside(path, root))
        return sorted(path for path in inside if self._roles.is_test(path) or self.has_inline_tests(path))

    def has_inline_tests(self, path: str) -> bool:
        language = language_of(path)
        return bool(language and language.has_inline_tests(path, self.tree)) and self.role(path) == "source"

    def resolve(self, path: str, module: str) -> tuple[str, ...]:
        """The files that `module`, as written in `path`, names. For `from a import b`, also ask for `a.b`."""
        reader = self._graph.reader(path)
        return reader.resolve(path, module) if reader else ()

    def is_local_module(self, path: str, module: str) -> bool:
        """Whether the name belongs to this repository, even if its file is missing."""
        reader = self._graph.reader(path)
        return bool(reader and reader.is_local(path, module))

    def packages(self, path: str) -> frozenset[str]:
        """The third-party modules that the file imports."""
        return self._graph.imports(path).packages if path in self.tree.paths else frozenset()

    def project_packages(self, root: str) -> set[str]:
        """Those that a project's code and tests import."""
        files = (path for path in self._graph.readable.get(root, ()) if self.packages(path))
        return {name for path in files if self.role(path) != "inert" for name in self.packages(path)}

    def implicit_support(self, test_file: str) -> tuple[str, ...]:
        """What is loaded for it unasked. An `__init__.py` among these may be source."""
        graph = self._graph
        reader = graph.reader(test_file)
        setup = [
            file
            for file in self._setup_files
            if is_inside(test_file, graph.root_of(file)) and graph.reader(file) in (reader, None)
        ]
        found = [*(reader.implicit_support(test_file) if reader else ()), *setup]
        return tuple(file for file in dict.fromkeys(found) if file != test_file)

    def importers(self, paths: Collection[str]) -> set[str]:
        """The files that load any of these, however indirectly, by known imports and implicit support."""
        return closure((file for path in paths for file in self._loaders(path)), self._loaders)

    def nearest_tests(self, path: str) -> set[str]:
        """The test files with the shortest chain of imports to the file."""
        seen, ring = {path}, {path}
        while ring := {file for loaded in ring for file in self._loaders(loaded)} - seen:
            if tests := {file for file in ring if self.role(file) == "test"}:
                return tests
            seen |= ring
        return set()

    def reaching(self, paths: Collection[str]) -> set[str]:
        """The test files that may run any of these files. Errs on the side of including."""
        graph = self._graph
        reached = closure(paths, self._loaders)
        if all(self.role(path) == "test" and graph.reader(path) for path in paths):
            return reached.intersection(self._tests)
        live = {path for path in reached if names.is_code(path) or not self._is_decoration(path)}
        exposed = {root for path in live for root in graph.users_of(graph.root_of(path))}
        shared = [path for path in live.intersection(paths) if self._is_untraceable(path)]
        shared += [path for path in reached if names.RUNNER_SETTINGS.fullmatch(basename(path))]
        whole = {root for path in shared for root in self._projects_served_by(path)}
        unbounded = (
            path for root in exposed for path in graph.readable[root] if graph.imports(path).unbounded
        )
        reached |= closure(unbounded, self._loaders)
        return {
            test
            for test in self._tests
            if test in reached
            or graph.root_of(test) in whole
            # A test that seems to import nothing gets at its subject in a way that we do not see.
            or (graph.root_of(test) in exposed and not graph.imports(test).files)
        }

    def _is_untraceable(self, path: str) -> bool:
        return not self._graph.reader(path) or self._is_settings(path) or path in self._setup_files

    def _projects_served_by(self, path: str) -> set[str]:
        """Settings and data also serve the projects nested in their own."""
        own = self._graph.root_of(path)
        nested = [root for root in self._graph.roots if is_inside(root, own)]
        roots = nested if self.role(path) in ("inert", "data") else [own]
        return {user for root in roots for user in self._graph.users_of(root)}

    def _is_decoration(self, path: str) -> bool:
        return self.role(path) == "inert" and not self._is_settings(path)

    def _is_settings(self, path: str) -> bool:
        name = basename(path)
        return self.role(path) == "inert" and bool(
            names.SETTINGS.fullmatch(name) or names.TOP_SETTINGS.fullmatch(name) or name.startswith(".env")
        )

    def _loaders(self, path: str) -> Collection[str]:
        return self._loaded_by.get(path, ())

    @cached_property
    def _tests(self) -> list[str]:
        return self.test_files()

    @cached_property
    def _loaded_by(self) -> dict[str, set[str]]:
        loaded_by = defaultdict(set)
        for files in self._graph.readable.values():
            for path in files:
                imports = self._graph.imports(path)
                for loaded in imports.files | imports.mentions:
                    loaded_by[loaded].add(path)
        for test in self._tests:
            for loaded in self.implicit_support(test):
                loaded_by[loaded].add(test)
        return dict(loaded_by)

    def _read_outline(self, path: str) -> Outline | None:
        language = language_of(path)
        content = self.tree.read(path) if language else None
        return language.outline(path, content) if language and content is not None else None
