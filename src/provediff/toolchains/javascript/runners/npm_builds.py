"""Finds the builds that a project's tests take for granted: of workspace packages, and of generated code."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from typing import Any

from provediff.formats.gitignore import ignores
from provediff.model.project import Project
from provediff.model.tree import Tree, is_inside, join, read_text
from provediff.toolchains.javascript.runners.js_config import SCRIPT_SUFFIXES, resolve_modules
from provediff.toolchains.javascript.runners.npm_commands import Call, is_runner, resolve
from provediff.toolchains.javascript.runners.npm_scripts import (
    as_shell,
    dependency_names,
    manifest,
    packages_below,
    script_calls,
)

_AFTER_INSTALL = ("postinstall", "prepare")
_BUILDS = ("build", "compile", "prepack", "prepublishOnly", "prepublish")
# Their output is found by name, so no import shows that it is missing.
_GENERATOR = re.compile(r"prisma generate|svelte-kit sync|(nuxt|nuxi|wxt) prepare|astro sync|fumadocs-mdx")
# These write to git or to installed packages, which are not the checkout's own.
_NEVER = re.compile(
    r"husky|git-?hook|lefthook|ghooks|^git\b|pre-commit|is-ci|only-allow|\b(patch|install|rebuild)\b|node-gyp"
)
_FOR_LINTING = re.compile(r"lint|prettier|tsconfig|typescript-config")
_RELATIVE_IMPORT = re.compile(
    r"""(?:from|import|require)\s*\(?\s*["'](\.\.?(?:/[^"'\n?]*)?|[@~]/[^"'\n?]+)["']"""
)
_FOLLOWS_TSCONFIG = re.compile(r"tsconfig-?paths|pathsToModuleNameMapper|nxViteTsPaths|\btsx\s", re.I)
_TEST_PATH = re.compile(r"(^|[/._-])(tests?|specs?)[/._-]")
_ASIDE = re.compile(r"(^|/)(node_modules|_*fixtures_*|examples?|docs|bench\w*|\.\w+)/")
_USUAL_CONDITIONS = ("node", "import", "require", "default")


def groundwork(project: Project, tree: Tree, settings: str, planned: Sequence[str]) -> tuple[str, ...]:
    """Lists the shell commands to run in the project's root before its tests.

    Each package is built after those that it uses.
    `settings` is the text of the runner's, and `planned` what the test script builds by itself.
    """
    steps = _Groundwork(project, tree, settings, bool(planned)).steps()
    return tuple(dict.fromkeys(step for step in steps if step not in planned))


class _Groundwork:
    def __init__(self, project: Project, tree: Tree, settings: str, builds_itself: bool) -> None:
        self._project = project
        self._tree = tree
        self._settings = settings
        self._builds_itself = builds_itself
        self._top = project.top
        own = manifest(tree, self._top)
        is_workspace = project.workspace is not None or "workspaces" in own
        is_workspace |= any(
            join(self._top, name) in tree.paths for name in ("pnpm-workspace.yaml", "lerna.json")
        )
        self._members = packages_below(self._top, tree) if is_workspace else {}
        self._seen: set[tuple[str, bool]] = set()

    def steps(self) -> Iterator[str]:
        root = self._project.root
        if root != self._top:
            yield from self._generated(self._top, is_needed=False)
        for folder in (root, *(self._members.values() if root == self._top else ())):
            if folder == root or self._has_tests(folder):
                yield from self._dependencies(folder, for_a_build=False)
        has_script = any(self._calls(root, name) for name in (*_AFTER_INSTALL, "build"))
        absent = set(self._absent_imports(root)) if has_script and not self._builds_itself else set()
        yield from self._generated(root, bool(absent))
        output = {target.partition("/")[0] for target in self._entries(root)} | {"dist", "build", "out"}
        is_built = any(path.removeprefix(root).lstrip("/").partition("/")[0] in output for path in absent)
        if is_built and self._calls(root, "build"):
            yield from self._dependencies(root, for_a_build=True)
            yield from self._build(root)
        elif has_script and not self._builds_itself and self._tests_start_an_unbuilt_command(root):
            yield from (f"({step}) || exit 0" for step in self._build(root))  # the other tests need none

    def _tests_start_an_unbuilt_command(self, root: str) -> bool:
        named = manifest(self._tree, root).get("bin")
        declared = named.values() if isinstance(named, dict) else [named]
        commands = {posixpath.normpath(each) for each in declared if isinstance(each, str)}
        unbuilt = [each for each in commands if self._needs_output(resolve(root, each))]
        tests = (read_text(self._tree, path) for path in self._sources(root) if _TEST_PATH.search(path))
        return bool(unbuilt) and any(posixpath.basename(each) in text for text in tests for each in unbuilt)

    def _needs_output(self, file: str) -> bool:
        modules = (each for each in _RELATIVE_IMPORT.findall(read_text(self._tree, file)) if each[0] == ".")
        paths = (file, *(resolve(posixpath.dirname(file), module) for module in modules))
        return any(not self._exists(path) and self._is_ignored(path) for path in paths)

    def _dependencies(self, user: str, for_a_build: bool) -> Iterator[str]:
        package = manifest(self._tree, user)
        for name in dependency_names(package):
            folder = self._folder_of(name, user, package)
            if folder is None or (folder, for_a_build) in self._seen or _FOR_LINTING.search(name):
                continue
            self._seen.add((folder, for_a_build))
            needs_build = self._is_unbuilt(folder) and (for_a_build or not self._is_aliased(name))
            yield from self._dependencies(folder, for_a_build or needs_build)
            yield from self._generated(folder, is_needed=False)
            if needs_build:
                yield from self._build(folder)

    def _folder_of(self, name: str, user: str, package: dict[str, Any]) -> str | None:
        specs = (
            each.get(name)
            for key, each in package.items()
            if key.endswith("ependencies") and isinstance(each, dict)
        )
        if path := re.match(r"(?:file|link|portal):(.+)", str(next(filter(None, specs), ""))):
            folder = resolve(user, path[1])
            return folder if join(folder, "package.json") in self._tree.paths else None
        return self._members.get(name)

    def _build(self, folder: str) -> list[str]:
        calls = next(filter(None, (self._calls(folder, name) for name in (*_BUILDS, "prepare"))), [])
        return [as_shell(call, self._project.root) for call in calls]

    def _generated(self, folder: str, is_needed: bool) -> Iterator[str]:
        """One that fails, say for want of a download, leaves the tests that do not need it to run."""
        for name in _AFTER_INSTALL:
            for call in self._calls(folder, name):
                if is_needed or _GENERATOR.match(" ".join([call.program, *call.args])):
                    yield f"({as_shell(call, self._project.root)}) || exit 0"

    def _calls(self, folder: str, script: str) -> list[Call]:
        workspace = self._top if folder != self._top else None
        calls = script_calls(Project(folder, "node", workspace=workspace), self._tree, script)
        wanted = (call for call in calls if not is_runner(call) and call.program not in ("exit", "true"))
        return [call for call in wanted if script in _BUILDS or not self._touches_others(call)]

    def _touches_others(self, call: Call) -> bool:
        scripts = (read_text(self._tree, resolve(call.folder, arg)) for arg in call.args)
        return bool(_NEVER.search(" ".join(call.words))) or any(
            re.search(r"husky|hooksPath|\.git\b|(npm|pnpm|yarn) (install|i|ci)\b", text) for text in scripts
        )

    def _entries(self, folder: str) -> list[str]:
        package = manifest(self._tree, folder)
        named = package.get("exports") or package.get("main") or package.get("module") or package.get("bin")
        return [posixpath.normpath(target) for target in self._targets(named)]

    def _targets(self, entry: Any) -> Iterator[str]:
        if isinstance(entry, str):
            yield entry
        elif isinstance(entry, dict):
            is_set = re.search(r"(?i)conditions|\s-C\s", self._settings)
            custom = [key for key in entry if is_set and key not in _USUAL_CONDITIONS and key[:1] != "."]
            custom = [
                key for key in custom if re.search(rf"""["'`= ]{re.escape(key)}(["'`\s]|$)""", self._settings)
            ]
            usual = [key for key in entry if key in _USUAL_CONDITIONS or key[:1] == "."]
            for key in custom[:1] or usual or list(entry):
                yield from self._targets(entry[key])

    def _is_unbuilt(self, folder: str) -> bool:
        targets = (re.sub(r"\*.*", "_", target) for target in self._entries(folder))
        paths = (resolve(folder, target) for target in targets)
        return any(not self._exists(path) and self._is_ignored(path) for path in paths)

    def _is_aliased(self, name: str) -> bool:
        quoted = rf"""["'`^]({re.escape(name)}[$"'`/(]|{re.escape(name.partition("/")[0])}\\?/[(*$])"""
        if re.search(r"alias|moduleNameMapper", self._settings) and re.search(quoted, self._settings):
            return True
        if not _FOLLOWS_TSCONFIG.search(self._settings):
            return False
        files = (
            join(at, each)
            for at in (self._project.root, self._top)
            for each in ("tsconfig.json", "tsconfig.base.json")
        )
        return any(re.search(quoted, read_text(self._tree, file)) for file in files)

    def _absent_imports(self, root: str) -> Iterator[str]:
        """The ignored files that the project's code imports."""
        name = str(manifest(self._tree, root).get("name"))
        own = [resolve(root, target) for target in self._entries(root)] if self._is_unbuilt(root) else []
        by_name = re.compile(rf"""(?:\bfrom|\bimport|\brequire)\s*\(?\s*["']{re.escape(name)}["'/]""")
        targets: dict[str, bool] = {}  # whether a test imports it
        members = tuple(folder + "/" for folder in self._members.values() if root == self._top)
        others = (*members, *self._projects_below(root))
        for path in (path for path in self._sources(root) if not path.startswith(others)):
            text, is_test = read_text(self._tree, path), bool(_TEST_PATH.search(path))
            if own and is_test and by_name.search(text) and not self._is_aliased(name):
                yield from own
            for module in set(_RELATIVE_IMPORT.findall(text)):
                start = posixpath.dirname(path) if module[0] == "." else join(root, "src")
                target = resolve(start, module if module[0] == "." else module[2:])
                targets[target] = is_test or targets.get(target, False)
        for target, by_a_test in targets.items():
            if target == root:
                yield from own if by_a_test else ()
            elif is_inside(target, root) and not self._exists(target) and self._is_ignored(target):
                is_output = re.match(r"/?(dist|build|out|lib)(/|$)", target.removeprefix(root))
                yield from [target] if by_a_test or not is_output else ()

    def _projects_below(self, root: str) -> Iterator[str]:
        """Packages with a test script of their own, such as those that try the published build."""
        folders = (posixpath.dirname(path) for path in self._tree.paths if path.endswith("/package.json"))
        for folder in (each for each in folders if each != root and is_inside(each, root)):
            if any(map(is_runner, script_calls(Project(folder, "node"), self._tree, "test"))):
                yield folder + "/"

    def _sources(self, root: str) -> Iterator[str]:
        start = root and root + "/"
        inside = (path for path in self._tree.paths if path.startswith(start))
        return (p for p in inside if p.endswith(SCRIPT_SUFFIXES) and not _ASIDE.search(p[len(start) :]))

    def _has_tests(self, folder: str) -> bool:
        return any(_TEST_PATH.search(path[len(folder) :]) for path in self._sources(folder))

    def _exists(self, path: str) -> bool:
        return bool(resolve_modules(self._tree, "", [path, re.sub(r"\.[cm]?jsx?$", "", path)]))

    def _is_ignored(self, path: str) -> bool:
        """`path` is as an import names it, so it may lack its suffix or stand for a folder."""
        if "node_modules" in path.split("/"):
            return False
        if path.endswith((*SCRIPT_SUFFIXES, ".json")) and ignores(self._tree, path) is False:
            return False
        return any(ignores(self._tree, path + end) for end in ("", ".js", ".ts", ".json", "/_.js", "/_.ts"))
