"""What Vitest, Jest, Mocha and `node --test` share: finding them in a project, and starting them."""

import json
import posixpath
import re
import shlex
import sys
from abc import abstractmethod
from collections.abc import Iterator, Sequence

import msgspec
from msgspec.structs import replace

from provediff.formats.events import events_pattern
from provediff.model.project import Plan, Project, TestSetting
from provediff.model.run import Command, Output, Report, RunRequest
from provediff.model.settings import Settings
from provediff.model.tree import Tree, is_inside, join, read_text, relative
from provediff.toolchains.javascript.injecting import injected_script
from provediff.toolchains.javascript.runners import npm_scripts
from provediff.toolchains.javascript.runners.ci_runners import started_by_ci
from provediff.toolchains.javascript.runners.js_config import (
    SCRIPT_SUFFIXES,
    config_setting,
    named_files,
    resolve_modules,
)
from provediff.toolchains.javascript.runners.js_request import (
    cache_variables,
    layout_of,
    measurable,
    scratch_files,
)
from provediff.toolchains.javascript.runners.npm_builds import groundwork
from provediff.toolchains.javascript.runners.npm_scripts import Invocation
from provediff.toolkit.runner import Runner
from provediff.toolkit.runners.event_report import read_report
from provediff.toolkit.runners.flags import flag_values

PRELOAD_FLAGS = ("--require", "-r", "--import")
_WARM_JOBS = "warm_jobs.cjs"
_COVERAGE_FILES = (
    *(f".nycrc{suffix}" for suffix in ("", ".json", ".yml", ".yaml")),
    *(f"nyc.config{suffix}" for suffix in (".js", ".cjs", ".mjs")),
    ".c8rc",
    ".c8rc.json",
)
_ERROR_LINES = (r"Validation \w*(?i:error)\b.*", r".*(?:coverage threshold|bad option).*")
_TEST_PATH = re.compile(r"(^|[/._-])(tests?|specs?)([/._-])", re.IGNORECASE)
_TEST_CALL = re.compile(r"\b(describe|it|test|suite)(\.\w+)*\(\s*['\"`]")
_FANS_OUT = re.compile(
    r"\b(turbo|lerna|nx|workspaces?|wireit|moon)\b|\s(-r|-ws|-w|-F|--recursive|--filter)\b"
)
_NARROWS = re.compile(
    r'"(include|dir|root|rootDir|roots|projects|workspace|testMatch|testRegex)" :|vitest\.workspace'
)
_EXCLUSIONS = re.compile(r'"\w*([eE]xclude|[iI]gnore|[cC]overage)\w*" : (\[[^\]]*\]|\{[^}]*\})|"![^"]*"')
_SHARED_SETTINGS = re.compile(r"(config|shared|base|preset|alias)[^/]*$")
# Wider than `coverage_gate`, since settings that are merged with others may hold one that we cannot see.
_MAY_HOLD_THRESHOLD = re.compile(
    r"[tT]hreshold|\b(lines|functions|branches|statements|100)\b|mergeConfig|\.\.\.\w"
)
_PLAIN_GLOB = re.compile(r"[\w./@{},\[\]-]*[*?][\w./@{},\[\]*?-]*")


class JavaScriptRunner(Runner):
    """The base class of the runners that a package.json script starts."""

    ecosystem = "node"
    package: str  # what a project installs, and its tests import
    programs: tuple[str, ...]
    injected_files: tuple[str, ...]
    config_files: tuple[str, ...] = ()
    config_sections: tuple[tuple[str, str], ...] = ()  # files of which only one property is ours
    config_flags: tuple[str, ...] = ("--config", "-c")
    setup_keys: tuple[str, ...] = ()
    setup_flags: tuple[str, ...] = ()
    warm_files: tuple[str, ...] = ()  # the injected script that is its warm process, and what that loads
    searches_everywhere = True  # for test files, when it is given none

    @abstractmethod
    def arguments(self, request: RunRequest, call: Invocation) -> list[str]:
        """Returns the command line that follows `node`."""

    def invocations(self, project: Project, tree: Tree) -> list[Invocation]:
        return [call for call in npm_scripts.test_invocations(project, tree) if call.program in self.programs]

    def default_invocation(self, project: Project, tree: Tree) -> Invocation:
        return Invocation(self.programs[0])

    def plan(self, project: Project, tree: Tree, settings: Settings) -> Plan:
        scripted = self.invocations(project, tree)
        calls = scripted or [self.default_invocation(project, tree)]
        confidence, reason = self._evidence(project, tree, scripted)
        shared = dict(set.intersection(*(set(call.variables.items()) for call in calls)))
        build = tuple(dict.fromkeys(step for call in calls for step in call.build))
        return Plan(
            self.name,
            confidence,
            reason,
            args=calls[0].args,
            variables=dict(sorted(shared.items())),
            build=build,
            setup_files=tuple(dict.fromkeys(self._setup_files(project, tree, calls))),
            options={
                "calls": msgspec.json.encode(calls).decode(),
                "shell-globs": json.dumps(_unquoted_globs(project, tree, calls)),
            },
            groundwork=groundwork(project, tree, self._all_settings(project, tree, calls), build)
            if confidence
            else (),
        )

    def settings(self, project: Project, tree: Tree) -> list[TestSetting]:
        places = [
            *self._configs(project, tree, self.invocations(project, tree)),
            *((join(project.root, name), "") for name in _COVERAGE_FILES),
            *((join(project.root, "package.json"), section) for section in ("nyc", "c8")),
        ]
        found = (config_setting(tree, path, section) for path, section in places)
        return [*filter(None, found), *npm_scripts.script_settings(project, tree)]

    def commands(self, request: RunRequest) -> list[Command]:
        plan = request.plan
        calls = msgspec.json.decode(plan.options["calls"], type=list[Invocation])
        added = plan.args[len(calls[0].args) :]
        if "uses" not in self.capabilities or checks_types(request):
            request = replace(request, tracing=None)
        files = scratch_files(request, self.injected_files)
        files |= {f"{request.scratch}/layout.json": layout_of(request)} if self.warm_files else {}
        preload = [f"--require={request.scratch}/watch.cjs"] if measurable(request) or request.tracing else []
        node = request.environment.tools.get("node", "node")
        commands = []
        for call in calls:
            argv = (node, *preload, *self.arguments(request, self.with_added(call, added)))
            own = {name: value for name, value in call.variables.items() if name not in plan.variables}
            own |= cache_variables(request)
            command = Command(argv, request.folder, own, files=files, reports=(events_pattern(request),))
            commands.append(_expanding(command, json.loads(plan.options["shell-globs"])))
        return commands

    def warm(self, request: RunRequest) -> Command | None:
        call, *others = msgspec.json.decode(request.plan.options["calls"], type=list[Invocation])
        if others or json.loads(request.plan.options["shell-globs"]) or not self.can_stay_warm(request, call):
            return None
        node, host = request.environment.tools.get("node", "node"), f"{request.cache}/{self.warm_files[0]}"
        files = {f"{request.cache}/{name}": injected_script(name) for name in (*self.warm_files, _WARM_JOBS)}
        return Command((node, *call.node_args, host), request.folder, files=files)

    def can_stay_warm(self, request: RunRequest, call: Invocation) -> bool:
        """Says whether its warm process can carry out this call."""
        return bool(self.warm_files)

    def keeps_own_coverage(self, request: RunRequest, call: Invocation) -> bool:
        """Says whether the project's coverage must be measured. It is slow, and keeps ours from working."""
        if request.selection:
            return False
        return bool(_MAY_HOLD_THRESHOLD.search(self._all_settings(request.project, request.tree, [call])))

    def with_added(self, call: Invocation, added: Sequence[str]) -> Invocation:
        """Returns the invocation with the arguments from provediff's settings added."""
        return replace(call, args=(*call.args, *added))

    def read(self, request: RunRequest, outputs: Sequence[Output]) -> Report:
        return read_report(request, outputs, _ERROR_LINES)

    def _evidence(self, project: Project, tree: Tree, scripted: Sequence[Invocation]) -> tuple[int, str]:
        sources = _sources(project, tree)
        if not scripted and _only_fans_out(project, tree):
            return 0, "the workspace's members run their own tests"
        configs = [place[0] for place in self._configs(project, tree, ()) if config_setting(tree, *place)]
        if not scripted and self._is_run_from_the_top(project, tree, bool(configs)):
            return 0, "the workspace's root runs these tests"
        if not scripted and not configs:
            sources = _outside_members(project, tree, sources)
        tests = [path for path in sources if _TEST_PATH.search(relative(path, project.root))]
        declared = self.is_declared(project, tree)
        if not tests and (scripted or configs or declared):
            tests = [path for path in sources if _TEST_CALL.search(read_text(tree, path))]
        if not tests:
            return 0, "no test file"
        if scripted:
            return 3, f"package.json scripts.{scripted[0].script}"
        if workflow := next(filter(None, map(started_by_ci(project, tree).get, self.programs)), None):
            return 3, workflow
        if configs:
            return 2, relative(configs[0], project.root)
        if declared:
            return 2, "package.json dependencies"
        if importer := next((path for path in tests if self.is_imported(read_text(tree, path))), None):
            return 1, f"{relative(importer, project.root)} imports {self.package}"
        return 0, f"nothing names {self.package}"

    def _is_run_from_the_top(self, project: Project, tree: Tree, has_config: bool) -> bool:
        if project.workspace is None:
            return False
        top = Project(project.workspace, project.ecosystem)
        if not (calls := self.invocations(top, tree)):
            return False
        settings = self._settings_text(top, tree, calls)
        folder = relative(project.root, top.root)
        for named in re.findall(r"[\w@.*/{},-]+", _EXCLUSIONS.sub("", settings)):
            parts = named.removeprefix(".").strip("/").split("/")
            fits = (a in ("*", b) or "{" in a for a, b in zip(parts, folder.split("/"), strict=False))
            if parts[0] == "**" or ("{" not in parts[0] and all(fits)):
                return not has_config or bool(re.search(r"projects|[wW]orkspace", settings))
        has_paths = any(
            re.match(r"[\w.].*[/*]|(tests?|spec|src)$", arg) for call in calls for arg in call.args
        )
        return self.searches_everywhere and not (has_config or has_paths or _NARROWS.search(settings))

    def _settings_text(self, project: Project, tree: Tree, calls: Sequence[Invocation]) -> str:
        found = (config_setting(tree, *place) for place in self._configs(project, tree, calls))
        words = (word for call in calls for word in call.args)
        return " ".join(
            [*words, *(f"{posixpath.basename(each.file)} {each.value}" for each in found if each)]
        )

    def _all_settings(self, project: Project, tree: Tree, calls: Sequence[Invocation]) -> str:
        """The text in which aliases could be: the runner's files, those that they import, and its flags."""
        paths = [path for path, _ in self._configs(project, tree, calls)]
        for path in paths:
            names = (
                re.findall(r"""["'](\.\.?/[^"']+)["']""", read_text(tree, path)) if len(paths) < 12 else []
            )
            stems = [each for name in names for each in (name, name.removesuffix(".js"))]
            found = resolve_modules(tree, posixpath.dirname(path), stems)
            paths += [each for each in found if each not in paths and _SHARED_SETTINGS.search(each)]
        texts = (
            json.dumps(npm_scripts.manifest(tree, posixpath.dirname(path)).get(self.name))
            if path.endswith("package.json")
            else read_text(tree, path)
            for path in paths
        )
        flags = (word for c in calls for word in (c.program, *c.node_args, *c.args, *c.variables.values()))
        return "\n".join([*texts, " ".join(flags)])

    def is_declared(self, project: Project, tree: Tree) -> bool:
        return npm_scripts.declares(project, tree, self.default_invocation(project, tree).program)

    def is_imported(self, source: str) -> bool:
        return bool(re.search(rf"""(from|require\(|import)\s*["']{re.escape(self.package)}["']""", source))

    def _configs(self, project: Project, tree: Tree, calls: Sequence[Invocation]) -> list[tuple[str, str]]:
        """Each as its path and its section."""
        sections = dict(self.config_sections)
        named = [value for call in calls for value in flag_values(call.args, self.config_flags)]
        names = dict.fromkeys([*self.config_files, *sections, *map(posixpath.normpath, named)])
        places = ((posixpath.normpath(join(project.root, name)), sections.get(name, "")) for name in names)
        return [(path, section) for path, section in places if path in tree.paths]

    def _setup_files(self, project: Project, tree: Tree, calls: Sequence[Invocation]) -> Iterator[str]:
        for path, section in self._configs(project, tree, calls):
            yield from named_files(tree, path, self.setup_keys, section if path.endswith(".json") else "")
        for call in calls:
            node_args = [*call.node_args, *call.variables.get("NODE_OPTIONS", "").split()]
            names = [*flag_values(node_args, PRELOAD_FLAGS), *flag_values(call.args, self.setup_flags)]
            yield from resolve_modules(tree, project.root, names)


def launch(request: RunRequest, call: Invocation, package: str = "") -> list[str]:
    """Returns Node's arguments for starting an installed program, up to that program's own."""
    return [*call.node_args, f"{request.scratch}/launch.cjs", package or call.program]


def checks_types(request: RunRequest) -> bool:
    """Says whether a test file may fail for the types of modules that it never loads."""
    return any(npm_scripts.declares(request.project, request.tree, each) for each in ("ts-jest", "ts-node"))


def _sources(project: Project, tree: Tree) -> list[str]:
    inside = (path for path in tree.paths if path.endswith(SCRIPT_SUFFIXES) and is_inside(path, project.root))
    return sorted(path for path in inside if "node_modules/" not in path)


def _outside_members(project: Project, tree: Tree, paths: Sequence[str]) -> list[str]:
    own = join(project.root, "package.json")
    manifests = (path for path in tree.paths if path.endswith("/package.json") and path != own)
    members = tuple(path.removesuffix("package.json") for path in manifests if is_inside(path, project.root))
    return [path for path in paths if not path.startswith(members)]


def _only_fans_out(project: Project, tree: Tree) -> bool:
    has_members = "workspaces" in npm_scripts.manifest(tree, project.root) or any(
        join(project.root, name) in tree.paths for name in ("pnpm-workspace.yaml", "lerna.json")
    )
    return has_members and bool(_FANS_OUT.search(npm_scripts.scripts_of(tree, project.root).get("test", "")))


def _unquoted_globs(project: Project, tree: Tree, calls: Sequence[Invocation]) -> list[str]:
    words = {
        word for script in npm_scripts.scripts_of(tree, project.root).values() for word in script.split()
    }
    return [arg for call in calls for arg in call.args if arg in words and _PLAIN_GLOB.fullmatch(arg)]


def _expanding(command: Command, globs: Sequence[str]) -> Command:
    """Leaves these patterns to the shell, as npm does: its `**` differs, and it sees built files."""
    if sys.platform == "win32" or not set(globs) & set(command.argv):
        return command
    words = (word if word in globs else shlex.quote(word) for word in command.argv)
    return replace(command, argv=("exec " + " ".join(words),), shell=True)
