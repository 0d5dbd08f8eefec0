"""Python imports."""

import re
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from functools import cache, cached_property
from posixpath import basename, dirname

from provediff.model.project import Project
from provediff.model.tree import Tree, is_inside, join, read_text
from provediff.toolkit.imports import ImportReader, Imports, folders_above

_PROSE = re.compile(
    r"""\#[^\n]*|\"\"\"(?>(?:[^"\\]++|\\.|"(?!""))*)\"\"\"|'''(?>(?:[^'\\]++|\\.|'(?!''))*)'''"""
    r"""|"(?>(?:[^"\\\n]|\\.)*)"|'(?>(?:[^'\\\n]|\\.)*)'""",
    re.S,
)
_IMPORT = re.compile(
    r"(?:^|[;:])[ \t]*+(?:from\b[ \t]*([\w. ]+?)[ \t]*\bimport\b[ \t]*(\([^()]*\)|[^\n;]*)"
    r"|import[ \t]+([^\n;]+))",
    re.M,
)
_DOTTED = re.compile(r"""["']([A-Za-z_]\w*(?:\.\w+)+)(?::[\w.]+)?["']""")
_PLUGINS = re.compile(r"^pytest_plugins\b[^=\n]*=\s*(\[[^\]]*\]|\([^)]*\)|.*)", re.M)
_CONFIGURED_PLUGIN = re.compile(
    r"""(?:(?<![\w-])-p[ "',]*+|pytest11["']?(?:\]| *=)\s*+[\w"'.-]+ *= *["']?)([\w.]+)"""
)
# Django loads applications, views and models by the names in its settings.
_LOADERS = (
    "subprocess multiprocessing pexpect runpy pytester testdir script_runner import_module __import__ "
    "importorskip spec_from_file_location SourceFileLoader iter_modules walk_packages entry_points "
    "os.system os.popen os.exec os.spawn exec( django doctest resolve_name import_string import_from_string"
)
_TEST_FUNCTION = re.compile(r"^(?:async +)?def test", re.M)
_TEST_METHOD = re.compile(r"^[ \t]+(?:async +)?def test", re.M)
_TEST_CLASS = re.compile(r"^class +(?:Test|\w+\([^)]*Test)", re.M)
_CHECK = re.compile(r"\bassert|\bpytest\.")
_FILE_PATTERNS = re.compile(r"^python_files\s*[=:]\s*(\[[^\]]*\]|.*(?:\n[ \t]+\S.*)*)", re.M)
_SETTINGS = ("pytest.toml", "pytest.ini", ".pytest.ini", "pyproject.toml", "tox.ini", "setup.cfg")
_FRAMEWORKS = frozenset({"pytest", "_pytest", "unittest", "hypothesis", "mock", "pytest_asyncio", "nose"})
_SOURCE_FOLDERS = ("", "src", "lib", "python")
# Modules below these are not importable from elsewhere, so they must not capture an installed name.
_PRIVATE_FOLDER = re.compile(r"(?:.*?/)??(?:tests?|testing|examples?|docs?|fixtures|node_modules)(?=/|$)")
_NOT_PACKAGES = {
    *sys.stdlib_module_names,
    *("__main__", "_typeshed", "annotationlib", "compression", "asynchat", "asyncore", "distutils", "imp"),
}
# A statement, its indented body, and the clauses that go on from it.
_BLOCK = r"^([ \t]*+){}.*\n(?:(?:\1[ \t].*|[ \t]*{})\n)*"
_OPTIONAL = re.compile(
    _BLOCK.format(
        r"(?:if +(?:\w+\.)?TYPE_CHECKING\b|with +(?:\w+\.)?suppress\(.*(?:Import|ModuleNotFound)Error)", ""
    ),
    re.M,
)
_TRY = re.compile(_BLOCK.format(r"try *:", r"|\1(?:except\b|else *:|\)).*"), re.M)
_MOST_NESTED = 20  # Python compiles no deeper `try`
_HANDLES_IMPORTS = r"^{}except\b(?: *:|[^:]*\b(?:ImportError|ModuleNotFoundError|(?:Base)?Exception)\b)"


def _unguarded(code: str) -> str:
    """Without the blocks whose imports may fail or never run."""

    def outside(block: re.Match[str], depth: int = 1) -> str:
        if "import" not in block[0] or re.search(_HANDLES_IMPORTS.format(block[1]), block[0], re.M):
            return ""
        if depth > _MOST_NESTED:
            return block[0]
        first, _, rest = block[0].partition("\n")
        return f"{first}\n{_TRY.sub(lambda inner: outside(inner, depth + 1), rest)}"

    if "TYPE_CHECKING" in code or "suppress" in code:
        code = _OPTIONAL.sub("", code + "\n")
    return _TRY.sub(outside, code + "\n") if "except" in code else code


def _code(text: str) -> str:
    """Without comments, strings and line continuations."""
    return _PROSE.sub("", text.replace("\r\n", "\n")).replace("\\\n", " ")


def _statements(code: str) -> Iterator[tuple[str, list[str]]]:
    """Each imported module, with the names taken from it."""
    # Most files have all their imports at the top, and scanning the rest is slow.
    last = code.rfind("import")
    end = code.find("\n", max(last, code.find(")", last))) if last >= 0 else 0
    for source, names, plain in _IMPORT.findall(code if end < 0 else code[:end]):
        listed = [words[0] for part in (names or plain).strip("()").split(",") if (words := part.split())]
        if source:
            yield source.replace(" ", ""), listed
        else:
            yield from ((module, []) for module in listed)


class PythonImports(ImportReader):
    """Reads the imports of Python files."""

    suffixes = (".py",)
    tests_look_like_code = True

    def __init__(self, tree: Tree, projects: Sequence[Project]) -> None:
        super().__init__(tree, projects)
        self._roots = cache(self._find_roots)
        self._files = cache(self._find_files)
        self._patterns = cache(self._find_patterns)
        self._plugins = cache(self._find_plugins)
        self._configured_plugins = cache(self._find_configured_plugins)
        self._project_roots = {project.root for project in projects}
        self._project_names = {re.sub(r"[-.]", "_", project.name.lower()) for project in projects}

    def read(self, path: str) -> Imports:
        text = read_text(self.tree, path)
        code = _code(text)
        files: set[str] = set()
        unbounded = any(word in code for word in _LOADERS.split())
        uses_framework = False
        mentions = {file for name in set(_DOTTED.findall(text)) for file in self._along(path, name)}
        moves_search_path = "sys.path" in code or "syspath" in code
        for module, names in _statements(code):
            uses_framework |= module.partition(".")[0] in _FRAMEWORKS
            files.update(self._along(path, module))
            prefix = module if module.endswith(".") else module + "."
            members = [file for name in names for file in self.resolve(path, prefix + name)]
            files.update(members)
            if not members and not self.resolve(path, module) and self.is_local(path, module):
                unbounded = True
            if names == ["*"]:
                mentions.update(self._exported_modules(path, prefix))
            if moves_search_path or not self.is_local(path, module):
                mentions.update(self._namesakes(module, names, moves_search_path))
        mentions.update(self._packages_above(path))
        if "pytest_plugins" in code:
            mentions.update(self._plugins(path))
        packages = self._packages(path, code)
        return Imports(
            frozenset(files - {path}), frozenset(mentions - {path}), unbounded, uses_framework, packages
        )

    def _exported_modules(self, path: str, prefix: str) -> Iterator[str]:
        """A star also imports the modules that the package's `__all__` names."""
        for file in self.resolve(path, prefix if not prefix.strip(".") else prefix[:-1]):
            if basename(file) == "__init__.py":
                for name in re.findall(r"""["'](\w+)["']""", read_text(self.tree, file)):
                    yield from self.resolve(path, prefix + name)

    def _namesakes(self, module: str, names: Sequence[str], anywhere: bool) -> Iterator[str]:
        """What the import would load from any folder, since settings and code can add to the search path."""
        parts = module.split(".")
        if parts[0] in _NOT_PACKAGES:
            return
        stems = ["/".join(parts[:length]) for length in range(1, len(parts) + 1)]
        stems += [f"{stems[-1]}/{name}" for name in names]
        for home in self._homes.get(parts[0], ()):
            # A package's own `redis.py` is not what `import redis` loads, unless the path was moved to it.
            if anywhere or join(home, "__init__.py") not in self.tree.paths:
                files = (join(home, stem + end) for stem in stems for end in (".py", "/__init__.py"))
                yield from (file for file in files if file in self.tree.paths)

    def _packages(self, path: str, code: str) -> frozenset[str]:
        tops = {module.partition(".")[0] for module, _ in _statements(_unguarded(code))}
        foreign = (top for top in tops - _NOT_PACKAGES if top.isidentifier())
        return frozenset(top for top in foreign if not self.is_local(path, top))

    def resolve(self, path: str, module: str) -> tuple[str, ...]:
        return self._files(path.rpartition("/")[0], module)

    def _find_files(self, folder: str, module: str) -> tuple[str, ...]:
        name = module.lstrip(".")
        if name != module:
            above = list(folders_above(join(folder, "_")))
            level = len(module) - len(name)
            roots = tuple(above[level - 1 : level])
        else:
            roots = self._roots(folder, name.partition(".")[0])
        for root in roots:
            stem = join(root, name.replace(".", "/"))
            for file in (join(stem, "__init__.py"), *((stem + ".py", stem + ".pyx") if name else ())):
                if file in self.tree.paths:
                    return (file,)
        return ()

    def is_local(self, path: str, module: str) -> bool:
        top = module.partition(".")[0]
        if not top:
            return bool(module)
        if top in sys.stdlib_module_names:
            return bool(self.resolve(path, module))
        return top in self._project_names or bool(self._roots(dirname(path), top))

    def clue(self, path: str) -> str:
        name = basename(self.folder_of_package(path) or path).partition(".")[0]
        return name if name.isascii() and name != "__init__" else ""

    def folder_of_package(self, path: str) -> str:
        return dirname(path) if basename(path) == "__init__.py" else ""

    def is_in_package(self, path: str) -> bool:
        return f"{path.rpartition('/')[0]}/__init__.py" in self.tree.paths

    def holds_tests(self, path: str) -> bool:
        text = read_text(self.tree, path)
        if "def test" not in text:
            return False
        code = _code(text)
        declared = _TEST_FUNCTION.search(code) or (_TEST_CLASS.search(code) and _TEST_METHOD.search(code))
        return bool(declared and _CHECK.search(code))

    def is_configured_test(self, path: str) -> bool:
        patterns = self._patterns(path.rpartition("/")[0])
        return bool(patterns) and any(
            fnmatchcase(path, "*/" + pattern) or fnmatchcase(basename(path), pattern) or path == pattern
            for pattern in patterns
            if "/" in pattern or pattern.strip("*") != ".py"
        )

    def implicit_support(self, test_file: str) -> tuple[str, ...]:
        conftests = [join(folder, "conftest.py") for folder in folders_above(test_file)]
        found = [file for file in conftests if file in self.tree.paths]
        plugins = [plugin for file in (test_file, *found) for plugin in self._plugins(file)]
        plugins += self._configured_plugins(dirname(test_file))
        return (*found, *self._packages_above(test_file), *plugins)

    def _along(self, path: str, module: str) -> Iterator[str]:
        """The module, and the packages that load on the way to it."""
        name = module.lstrip(".")
        dots, parts = module[: len(module) - len(name)], name.split(".")
        for length in range(1, len(parts) + 1):
            yield from self.resolve(path, dots + ".".join(parts[:length]))

    def _packages_above(self, path: str) -> list[str]:
        markers = (join(folder, "__init__.py") for folder in folders_above(path))
        return [file for file in markers if file in self.tree.paths]

    def _find_plugins(self, path: str) -> tuple[str, ...]:
        listed = " ".join(_PLUGINS.findall(read_text(self.tree, path)))
        names = re.findall(r"""["']([\w.]+)["']""", listed)
        return tuple(file for name in names for file in self.resolve(path, name))

    def _find_configured_plugins(self, folder: str) -> tuple[str, ...]:
        """Those that `-p` or an entry point names in the settings at or above a folder."""
        files = (file for name in _SETTINGS if (file := join(folder, name)) in self.tree.paths)
        own = [
            plugin
            for file in files
            for name in _CONFIGURED_PLUGIN.findall(read_text(self.tree, file))
            for plugin in self.resolve(file, name)
        ]
        return (*own, *(self._configured_plugins(dirname(folder)) if folder else ()))

    def _find_patterns(self, folder: str) -> tuple[str, ...]:
        for name in _SETTINGS:
            file = join(folder, name)
            if file in self.tree.paths and (found := _FILE_PATTERNS.search(read_text(self.tree, file))):
                return tuple(re.findall(r"[\w*?/.-]+\.py", found[1]))
        return self._patterns(dirname(folder)) if folder else ()

    @cached_property
    def _homes(self) -> dict[str, list[str]]:
        """For each name, the folders that hold a module or a folder of modules by that name."""
        homes: dict[str, list[str]] = defaultdict(list)
        known: set[str] = set()
        for path in self.tree.paths:
            stem = path.rpartition(".")[0] if path.endswith((".py", ".pyx")) else ""
            while stem and stem not in known:
                known.add(stem)
                stem, _, name = stem.rpartition("/")
                homes[name].append(sys.intern(stem))
        return dict(homes)

    def _find_roots(self, folder: str, top: str) -> tuple[str, ...]:
        """Where a file in `folder` may find the top-level name, likeliest first."""
        paths = self.tree.paths
        homes = {
            home
            for home in self._homes.get(top, ())
            if join(home, "__init__.py") not in paths
            or home in self._project_roots
            or basename(home) in ("", "src")
        }
        near = [join(above, name) for above in folders_above(join(folder, "_")) for name in _SOURCE_FOLDERS]
        roots = [root for root in near if root in homes]
        if top in sys.stdlib_module_names:
            return tuple(roots)
        for home in sorted(homes.difference(roots), key=lambda home: (home.count("/"), home)):
            private = _PRIVATE_FOLDER.match(home)
            stem = join(home, top)
            in_project = home in self._project_roots or basename(home) == "src"
            importable = in_project or stem + ".py" in paths or stem + "/__init__.py" in paths
            if importable and (not private or is_inside(folder, private[0])):
                roots.append(home)
        return tuple(roots)


READER = PythonImports
