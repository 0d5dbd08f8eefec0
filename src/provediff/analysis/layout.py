"""One side's files: the part that each plays, and which tests can reach it."""

import threading
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import cache, cached_property
from posixpath import basename

from provediff.analysis import file_names as names
from provediff.analysis.import_graph import ImportGraph, closure
from provediff.analysis.roles import Role, Roles
from provediff.model.outline import Outline
from provediff.model.project import Project
from provediff.model.tree import Tree, is_inside
from provediff.toolchains import language_of
from provediff.toolkit.doc_tests import DocTests
from provediff.toolkit.language import Language

__all__ = ["Layout", "Role"]


class Layout:
    """Answers questions about one side's files: their roles, outlines and imports.

    Lazy and cached. Threads may share it: at worst, two of them compute the same value.
    """

    def __init__(
        self,
        tree: Tree,
        projects: Sequence[Project],
        setup_files: Collection[str] = (),
        doc_tests: Mapping[str, DocTests] = {},
        outline_of: Callable[[Language, str, bytes], Outline] = Language.outline,
    ) -> None:
        self._outline_of = outline_of
        self.tree = tree
        self._doc_tests = doc_tests
        self._setup_files = sorted(setup_files)
        self._graph = ImportGraph(tree, projects)
        self._roles = Roles(tree, self._graph, setup_files)
        self._outlines = cache(self._read_outline)
        self._tests_in = cache(self._find_tests)
        self._traced: set[str] = set()
        self._traced_roots: set[str] = set()
        self._traced_loaders: dict[str, list[str]] = defaultdict(list)
        self._tracing = threading.Lock()

    def role(self, path: str) -> Role:
        """Gives the part that a file plays. One that this side lacks is judged by its name and place."""
        is_document = path in self._doc_tests and not names.is_code(path)
        return "test" if is_document else self._roles.of(path)

    def doc_tests(self, path: str) -> DocTests | None:
        """Gives the reader of a source file or a document whose examples the project runs as tests."""
        reader = self._doc_tests.get(path)
        return reader if reader and (not names.is_code(path) or self.role(path) == "source") else None

    def outline(self, path: str) -> Outline | None:
        """Gives a file's outline, or None if it has no language or does not exist."""
        return self._outlines(path)

    def test_files(self, root: str = "") -> list[str]:
        """Lists the test files below a folder, with the source files that hold inline tests."""
        return list(self._tests_in(root))

    def has_inline_tests(self, path: str) -> bool:
        """Tells whether this is a source file that holds tests too."""
        if self.doc_tests(path):
            return bool((outline := self.outline(path)) and outline.inline_tests)
        language = language_of(path)
        return bool(language and language.has_inline_tests(path, self.tree)) and self.role(path) == "source"

    def resolve(self, path: str, module: str) -> tuple[str, ...]:
        """Gives the files that `module`, as written in `path`, names.

        For `from a import b`, also ask for `a.b`.
        """
        reader = self._graph.reader(path)
        return reader.resolve(path, module) if reader else ()

    def is_local_module(self, path: str, module: str) -> bool:
        """Says whether the name belongs to this repository, even if its file is missing."""
        reader = self._graph.reader(path)
        return bool(reader and reader.is_local(path, module))

    def share_a_project(self, one: str, other: str) -> bool:
        """Says whether two files have the same project's folder nearest above them."""
        return self._graph.root_of(one) == self._graph.root_of(other)

    def packages(self, path: str) -> frozenset[str]:
        """Gives the third-party modules that the file imports."""
        return self._graph.imports(path).packages if path in self.tree.paths else frozenset()

    def project_packages(self, root: str) -> set[str]:
        """Gives the third-party modules that a project's code and tests import."""
        self.tree.preload(readable := self._graph.readable.get(root, ()))
        files = (path for path in readable if self.packages(path))
        return {name for path in files if self.role(path) != "inert" for name in self.packages(path)}

    def implicit_support(self, test_file: str) -> tuple[str, ...]:
        """Gives the files that are loaded implicitly for a test file. A package's own file may be source."""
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
        """Gives the files that load any of these, however indirectly, by imports or implicit support."""

        def loaders(path: str) -> list[str]:
            return [*self._graph.loaders.of(path), *self._supported.get(path, ())]

        return closure((file for path in paths for file in loaders(path)), loaders)

    def loaded_on_the_test_side(self, tests: Collection[str]) -> list[str]:
        """Lists the helpers and set-up files that these test files load, however indirectly."""

        def loaded(path: str) -> list[str]:
            is_readable = path in self.tree.paths and self._graph.is_readable(path)
            files = [*(self._graph.imports(path).files if is_readable else ()), *self.implicit_support(path)]
            return [file for file in files if self.role(file) in ("test", "support")]

        return sorted(closure(tests, loaded).intersection(self.tree.paths).difference(tests))

    def nearest_tests(self, path: str) -> set[str]:
        """Gives the test files with the shortest chain of imports to the file."""
        self._trace()
        seen, ring = {path}, {path}
        while ring := {file for loaded in ring for file in self._loaders(loaded)} - seen:
            if tests := {file for file in ring if self.role(file) == "test"}:
                return tests
            seen |= ring
        return set()

    def has_loader(self, path: str) -> bool:
        """Tells whether any file is known to load this one."""
        self._trace()
        return bool(self._loaders(path) or self._graph.loaders.of(path))

    def serves_the_runner(self, path: str) -> bool:
        """Tells whether the runner's settings or set-up files load this one, perhaps outside any test."""
        self._trace()
        loaders = closure([path], self._loaders)
        return any(
            each in self._setup_files or names.RUNNER_SETTINGS.fullmatch(basename(each)) for each in loaders
        )

    def loaded_by_tests(self) -> list[str]:
        """Lists the test files, and the code that they are known to load."""
        self._trace()
        return [path for path in tuple(self._traced) if path in self.tree.paths and names.is_code(path)]

    @cached_property
    def possible_tests(self) -> list[str]:
        """The code in which we see no test, but that a runner may collect for its name or place."""
        self._trace()
        placed = filter(self._roles.may_be_collected, self.tree.paths)
        return [path for path in placed if names.has_test_path(path) or not self._loaders(path)]

    @cached_property
    def folder_names(self) -> frozenset[str]:
        """The names of all folders, at any depth."""
        folders = {path.rpartition("/")[0] for path in self.tree.paths}
        return frozenset(part for folder in folders for part in folder.split("/"))

    def reaching(self, paths: Collection[str], others: Collection[str] = ()) -> set[str]:
        """Gives the test files, and those of `others`, that may run any of these. In doubt, a file does."""
        graph = self._graph
        if all(self.role(path) == "test" and graph.reader(path) for path in paths):
            return self.importers(paths).union(paths).intersection([*self._tests, *others])
        # A file that no test loads matters only if it can expose one more project.
        exposed = self._exposed_to(filter(self._is_live, paths))
        self._trace([root for root in graph.roots if not graph.users_of(root) <= exposed], others)
        reached = closure(paths, self._loaders)
        live = set(filter(self._is_live, reached))
        exposed = self._exposed_to(live)
        shared = [path for path in live.intersection(paths) if self._is_untraceable(path)]
        shared += [path for path in reached if names.RUNNER_SETTINGS.fullmatch(basename(path))]
        whole = {root for path in shared for root in self._projects_served_by(path)}
        traced = (path for root in exposed for path in graph.readable[root] if path in self._traced)
        unbounded = (path for path in traced if graph.imports(path).unbounded)
        reached |= closure(unbounded, self._loaders)
        return reached.intersection(others) | {
            test
            for test in self._tests
            if test in reached
            or graph.root_of(test) in whole
            # A test that seems to import nothing gets at its subject in a way that we do not see.
            or (graph.root_of(test) in exposed and not graph.imports(test).files)
        }

    def _exposed_to(self, paths: Iterable[str]) -> set[str]:
        return {user for root in set(map(self._graph.root_of, paths)) for user in self._graph.users_of(root)}

    def _is_untraceable(self, path: str) -> bool:
        return not self._graph.reader(path) or self._is_settings(path) or path in self._setup_files

    def _projects_served_by(self, path: str) -> set[str]:
        """Settings and data also serve the projects nested in their own."""
        own = self._graph.root_of(path)
        nested = [root for root in self._graph.roots if is_inside(root, own)]
        roots = nested if self.role(path) in ("inert", "data") else [own]
        return {user for root in roots for user in self._graph.users_of(root)}

    def _is_live(self, path: str) -> bool:
        return names.is_code(path) or self.role(path) != "inert" or self._is_settings(path)

    def _is_settings(self, path: str) -> bool:
        name = basename(path)
        return self.role(path) == "inert" and bool(
            names.SETTINGS.fullmatch(name) or names.TOP_SETTINGS.fullmatch(name) or name.startswith(".env")
        )

    def _trace(self, roots: Collection[str] = (), files: Collection[str] = ()) -> None:
        """Makes `_loaders` know all that tests, runners' settings and these projects and files load."""
        graph = self._graph
        with self._tracing:
            pending = [
                path for root in roots if root not in self._traced_roots for path in graph.readable[root]
            ]
            pending += files
            self._traced_roots.update(roots)
            if not self._traced:
                settings = (
                    p for p in self.tree.paths if names.RUNNER_SETTINGS.fullmatch(p.rpartition("/")[2])
                )
                pending += [*self._tests, *self._supported, *settings]
            while pending:
                if (path := pending.pop()) in self._traced:
                    continue
                self._traced.add(path)
                if path in self.tree.paths and graph.is_readable(path):
                    imports = graph.imports(path)
                    for loaded in imports.files | imports.mentions:
                        self._traced_loaders[loaded].append(path)
                        pending.append(loaded)

    def _loaders(self, path: str) -> list[str]:
        return [*self._traced_loaders.get(path, ()), *self._supported.get(path, ())]

    @property
    def _tests(self) -> list[str]:
        return self._tests_in("")

    def _find_tests(self, root: str) -> list[str]:
        inside = [path for path in self.tree.paths if is_inside(path, root)]
        self.tree.preload(filter(self._graph.reader, inside))
        return sorted(
            path
            for path in inside
            if self._roles.is_test(path) or self.has_inline_tests(path) or self.doc_tests(path)
        )

    @cached_property
    def _supported(self) -> dict[str, list[str]]:
        """The tests for which each file is loaded unasked."""
        supported = defaultdict(list)
        for test in self._tests:
            for loaded in self.implicit_support(test):
                supported[loaded].append(test)
        return dict(supported)

    def _read_outline(self, path: str) -> Outline | None:
        if (reader := self.doc_tests(path)) and (examples := self.tree.read(path)) is not None:
            return reader.outline(path, examples)
        language = language_of(path)
        content = self.tree.read(path) if language else None
        return self._outline_of(language, path, content) if language and content is not None else None
