"""JavaScript and TypeScript imports."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from posixpath import dirname, splitext

from provediff.model.project import Project
from provediff.model.tree import Tree, is_inside, join, read_text
from provediff.toolchains.javascript.source.node_modules import (
    SUFFIXES,
    NodeModules,
    is_published,
    is_relative,
    package_name,
)
from provediff.toolkit.imports import ImportReader, Imports, folders_above

# Only comments that start a line: elsewhere `/*` may be part of a glob or a regular expression.
# One that never ends is kept, and ends the search.
_COMMENT = re.compile(r"^[ \t]*+(?://[^\n]*|/\*.*?\*/|(/\*.*))", re.M | re.S)
_LOADER = r"(?:require(?:\.resolve|Actual|Mock)?|import(?:Actual|Mock)?|proxyquire|esmock|rewire)"
_MOCKER = r"(?:vi|jest|mock)\.(?:mock|doMock|unmock|unstable_mockModule|module)"
_IMPORT = re.compile(
    rf"""\b(?:from|import|(?:{_LOADER}|{_MOCKER})\s*(?:<[^<>\n]*>)?\()\s*+(?:/\*[^*]*\*/\s*+)?"""
    r"""(["'`])((?>(?:\\.|(?!\1)[^\\\n])+))\1"""
)
_RELATIVE_STRING = re.compile(r"""(["'`])(\.\.?/(?>(?:(?!\1)[^\n])+))\1""")
_FROM_THE_ROOT = re.compile(r"""<rootDir>/([^"'`\n]+)""")
_ESCAPED_QUOTE = re.compile(r"""\\(["'`])""")
_UNBOUNDED = re.compile(
    r"""\b(?:require|import)\s*\((?!\s*(?:"[^"\n]*"|'[^'\n]*'|`[^`$\n]*`)\s*[,)])"""
    r"|\b(?:import\.meta\.glob|require\.context|Bun\.spawn|Deno\.Command|new Worker)"
    r"|\b(?:require(?:Actual|Mock)|import(?:Actual|Mock))\((?!\s*[\"'`])"
    r"|(?<!\brequire = )(?<!\brequire = module\.)\bcreateRequire\("
)
_STARTS_PROCESSES = frozenset(
    {"child_process", "worker_threads", "cluster", "vm", "execa", "cross-spawn", "tinyexec", "shelljs", "zx"}
)
_FRAMEWORK = re.compile(
    r"(?:vitest|mocha|chai|jest|sinon|ava|tap|tape|uvu|supertest|node:test|bun:test)(?:/|$)"
    r"|@(?:jest|testing-library)/|@playwright/test"
)
_FRAMEWORK_GLOBAL = re.compile(r"^(?:jest\.\w+|expect\.extend|(?:before|after)(?:Each|All))\(", re.M)
_TEST_CALL = re.compile(
    r"""^(?:await )?(?:describe|it|(?:t\.|tap\.)?test|suite)(?:\.\w+)*(?:\(\s*["'`]|(?<=\.each)[(`])""", re.M
)
# In a loop, a condition or a function.
_NESTED_TEST_CALL = re.compile(r"""(?:^[ \t]+|=> ?)(?:await )?(?:describe|it|test|suite)(?:\.\w+)*\(""", re.M)
_TEST_FOLDER = re.compile(r"(?:^|/)(?:tests?|specs?|__tests__)/")
_EXPORTS = re.compile(r"^export\b|\bexports\b", re.M)
# Stricter than _IMPORT, since a word in a string must not pass for a package.
_STATEMENT = re.compile(
    r"""(?:^|;)[ \t]*+(?:import|export)\b\s*+"""
    r"""(?:((?:(?!^(?:import|export)\b)[\w$\s,*{}])*?)\bfrom\s*)?["']([^"'\n]+)["']""",
    re.M,
)
_CALL_OR_STRING = re.compile(
    r"""(?<![\w$.])(?:require|await import|(?<==> )import)\(\s*["']([^"'\n]+)["']\s*\)"""
    r"""|"[^"\n]*+"|'[^'\n]*+'|//[^\n]*"""
)
_ONLY_TYPES = re.compile(r"type\s+[\w${*].*|\{(?:\s*type\s+[\w$]+(?:\s+as\s+[\w$]+)?\s*,?)+\s*\}\s*", re.S)
_LINE_END_COMMENT = re.compile(r"(?<=[\s,])//[^\n`]*")
_TEMPLATE = re.compile(r"`(?>(?:[^`\\]++|\\.)*)`", re.S)


class JavaScriptImports(ImportReader):
    """Reads the imports of JavaScript and TypeScript files."""

    suffixes = SUFFIXES

    def __init__(self, tree: Tree, projects: Sequence[Project]) -> None:
        super().__init__(tree, projects)
        self._modules = NodeModules(tree)

    def read(self, path: str) -> Imports:
        code = self._code(path)
        files: set[str] = set()
        unbounded = bool(_UNBOUNDED.search(code))
        uses_framework = bool(_FRAMEWORK_GLOBAL.search(code))
        for module in {_ESCAPED_QUOTE.sub(r"\1", module) for _, module in _IMPORT.findall(code)}:
            found = self.resolve(path, module)
            files.update(found)
            uses_framework |= bool(_FRAMEWORK.match(module))
            unbounded |= package_name(module.removeprefix("node:")) in _STARTS_PROCESSES
            unbounded |= not found and (self.is_local(path, module) or self._is_unknown_alias(module))
        named = {name for _, name in _RELATIVE_STRING.findall(code)}
        named.update(f"./{name}" for name in _FROM_THE_ROOT.findall(code))
        mentions = {file for name in named for file in self.resolve(path, name)}
        mocks = (join(dirname(file), "__mocks__/" + file.rpartition("/")[2]) for file in files)
        mentions.update(mock for mock in mocks if mock in self.tree.paths)
        packages = frozenset(self._packages(path, code))
        # A name that no manifest declares is likely an alias that a runner's or a bundler's settings define.
        foreign = (name for name in packages if not _FRAMEWORK.match(name))
        unbounded |= any(self._modules.is_undeclared(dirname(path), name) for name in foreign)
        return Imports(
            frozenset(files - {path}), frozenset(mentions - {path}), unbounded, uses_framework, packages
        )

    def _packages(self, path: str, code: str) -> Iterator[str]:
        if re.search(r"\.d\.[cm]?ts$", path):
            return
        code = _TEMPLATE.sub("``", _LINE_END_COMMENT.sub("", code))
        modules = {module for names, module in _STATEMENT.findall(code) if not _ONLY_TYPES.fullmatch(names)}
        if "require(" in code or "import(" in code:
            modules.update(_CALL_OR_STRING.findall(code))
        for module in modules:
            if is_published(module) and not self.is_local(path, module):
                yield package_name(module)

    def resolve(self, path: str, module: str) -> tuple[str, ...]:
        return self._modules.resolve(dirname(path), module)

    def is_local(self, path: str, module: str) -> bool:
        return self._modules.is_local(dirname(path), module)

    def holds_tests(self, path: str) -> bool:
        code = self._code(path)
        # A helper that declares tests for other files exports the function that does so.
        stands_alone = _TEST_FOLDER.search(path) and not _EXPORTS.search(code)
        calls = (_TEST_CALL, _NESTED_TEST_CALL) if stands_alone else (_TEST_CALL,)
        return any(call.search(code) and call.search(_TEMPLATE.sub("``", code)) for call in calls)

    def implicit_support(self, test_file: str) -> tuple[str, ...]:
        """Mocks of installed packages apply to every test below them; others only when asked for."""
        if not self._mocks:
            return ()
        code = self._code(test_file)
        modules = [module for _, module in _IMPORT.findall(code) if is_relative(module)]
        asked = {splitext(file)[0] for module in modules for file in self.resolve(test_file, module)}
        return tuple(
            mock
            for mock, folder, subject in self._mocks
            if subject in asked
            or (is_inside(test_file, folder) and not self._modules.resolve("", "./" + subject))
        )

    @cached_property
    def _mocks(self) -> list[tuple[str, str, str]]:
        """Each mock, the folder that holds its `__mocks__`, and the path that it stands in for."""
        mocks = []
        for path in sorted(path for path in self.tree.paths if "__mocks__/" in path):
            folder, _, name = path.partition("__mocks__/")
            mocks.append((path, folder.rstrip("/"), splitext(folder + name)[0]))
        return mocks

    @cached_property
    def _folder_names(self) -> set[str]:
        folders = {dirname(path) for path in self.tree.paths if "node_modules/" not in path}
        return {above.rpartition("/")[2] for folder in folders for above in folders_above(folder + "/_")}

    def _is_unknown_alias(self, module: str) -> bool:
        """`@utils/date` or `src/date`, which a runner's settings may map to a folder of that name."""
        first, slash, _ = module.partition("/")
        return (bool(slash) or first[:1] in "@~$") and first.lstrip("@~$") in self._folder_names

    def _code(self, path: str) -> str:
        return _COMMENT.sub(r"\1", read_text(self.tree, path))


READER = JavaScriptImports
