"""The runner for `go test`."""

import json
import re
import sys
from collections.abc import Sequence
from posixpath import basename, dirname

from provediff.model.project import Plan, Project, TestSetting
from provediff.model.run import Command, Output, Report, RunRequest
from provediff.model.settings import Settings
from provediff.model.tree import Tree, join, read_text, relative
from provediff.toolchains.go import TOOLCHAIN, go_events, go_source
from provediff.toolchains.go.runners.go_packages import Packages
from provediff.toolchains.go.runners.go_report import CANARY, Reading, culprits, has_crashed
from provediff.toolkit.runner import USUAL_CAPABILITIES, Runner
from provediff.toolkit.runners.recipes import recipe_flags

_RECIPE_FLAGS = ("-tags=", "-short", "-run=", "-skip=", "-vet=", "-p=")
_MAJOR_VERSION = re.compile(r"/v([2-9]|[1-9]\d+)$")
_LONGEST_FILTER = 20_000  # Windows allows a command line of 32,767 characters


class GoTest(Runner):
    """Runs a Go module's tests and reads their JSON events."""

    name = "go"
    ecosystem = "go"
    capabilities = USUAL_CAPABILITIES | {"coverage", "fail-fast"}
    row_separator = "/"

    def plan(self, project: Project, tree: Tree, settings: Settings) -> Plan:
        has_tests = bool(Packages(tree, project.root).test_files)
        args = tuple(flag for setting in self.settings(project, tree) for flag in setting.value.splitlines())
        return Plan(self.name, 2 if has_tests else 0, "go.mod", args)

    def settings(self, project: Project, tree: Tree) -> list[TestSetting]:
        recipe = recipe_flags(tree, project.root, "go", _RECIPE_FLAGS)
        return [recipe] if recipe and recipe.value else []

    def built_files(self, plan: Plan, project: Project, tree: Tree) -> list[str]:
        packages = Packages(tree, project.root)
        untested = packages.sources.keys() - packages.test_files.keys()
        return [file for folder in untested for file in packages.sources[folder]]

    def commands(self, request: RunRequest) -> list[Command]:
        packages = Packages(request.tree, request.project.root)
        folders, flags = list(packages.test_files), []
        if selection := request.selection:
            wanted = dict.fromkeys(map(dirname, selection.files))
            folders = [each for each in wanted if each in packages.test_files or each in packages.sources]
            if not folders:
                return [Command((request.environment.tools.get("go", "go"), "version"), request.folder)]
            flags += _filter(request, _selected(request, packages))
        files = _canary(request, packages, folders)
        if files:
            flags.append(_overlay_flag(request))
        elif selection and len(folders) == 1 and not request.search:
            flags.append(f"-o={_kept_program(request, packages, folders[0])}")
        reports: tuple[str, ...] = ()
        # A measured package with no tests needs `go tool covdata`, which some toolchains lack.
        if watched := sorted({dirname(file) for file in request.watch}.intersection(packages.test_files)):
            reports = (f"{request.scratch}/cover.out",)
            flags += [f"-coverpkg={','.join(map(packages.pattern, watched))}", f"-coverprofile={reports[0]}"]
        patterns = [packages.pattern(folder) for folder in folders] if selection else ["./..."]
        argv = _argv(request, flags, patterns)
        return [Command(argv, request.folder, _variables(request), False, files, reports)]

    def resume(self, request: RunRequest, outputs: Sequence[Output]) -> list[Command]:
        if request.fail_fast or request.search == "inputs" or not any(output.exit_code for output in outputs):
            return []
        history: dict[str, list[go_events.Package]] = {}
        for output in outputs:
            for path, package in go_events.read_events(output.stdout, b"").packages.items():
                history.setdefault(path, []).append(package)
        packages = Packages(request.tree, request.project.root)
        chosen = _selected(request, packages)
        commands = []
        for path, runs in history.items():
            if not has_crashed(runs[-1]) or not runs[-1].tests:
                continue
            folder, done = packages.folder(path), set[str]()
            for run in runs:
                blamed = culprits(run)
                done |= {name for name, test in run.tests.items() if test.outcome}
                done |= {name.partition("/")[0] for name in blamed if len(blamed) == 1 or run is not runs[0]}
            rest = [name for name in packages.top_level(folder) if name not in done]
            rest = [name for name in rest if chosen is None or name in chosen]
            files = _canary(request, packages, [folder]) if CANARY not in done else {}
            if (rest or files) and (flags := _filter(request, rest)):
                # One at a time, so that the next crash has one suspect.
                flags += ["-parallel=1"] if len(culprits(runs[0])) > 1 else []
                flags += [_overlay_flag(request)] if files else []
                argv = _argv(request, flags, [packages.pattern(folder)])
                commands.append(Command(argv, request.folder, _variables(request), files=files))
        return commands

    def read(self, request: RunRequest, outputs: Sequence[Output]) -> Report:
        return Reading(request, outputs).report()


def _argv(request: RunRequest, flags: Sequence[str], patterns: Sequence[str]) -> tuple[str, ...]:
    go = request.environment.tools.get("go", "go")
    quick = ("-failfast", "-vet=off") if request.fail_fast else ()
    if request.search == "inputs":  # one test at a time, so that each mark belongs to one call
        quick = ("-vet=off", "-parallel=1")
    # `-e` lifts the compiler's limit of ten errors. Flags for the tests themselves must come last.
    return (
        go,
        "test",
        "-json",
        "-count=1",
        "-gcflags=./...=-e",
        *quick,
        *flags,
        *patterns,
        *request.plan.args,
    )


def _variables(request: RunRequest) -> dict[str, str]:
    return ({"PROVEDIFF_CANARY": request.canary} if request.canary else {}) | _confined_variables(request)


def _overlay_flag(request: RunRequest) -> str:
    return f"-overlay={request.scratch}/overlay.json"


def _kept_program(request: RunRequest, packages: Packages, folder: str) -> str:
    """Go does not link a test program again that it finds up to date, and that is most of a short run."""
    path = join(packages.module, relative(folder, packages.root))
    name = basename(_MAJOR_VERSION.sub("", path))  # as Go names it, for tests that look at their own name
    return f"{request.cache}/go-tests/{name}.test" + (".exe" if sys.platform == "win32" else "")


def _confined_variables(request: RunRequest) -> dict[str, str]:
    """A confined run can only read the user's build cache. Go bears that, but for its index of packages."""
    own = request.plan.variables.get("GODEBUG")
    return {"GODEBUG": f"{own},goindex=0" if own else "goindex=0"} if request.search else {}


def _selected(request: RunRequest, packages: Packages) -> list[str] | None:
    """The top-level tests to run, or None for all in the selected packages."""
    selection = request.selection
    if not selection or not all(file.endswith("_test.go") for file in selection.files):
        return None
    names = {test.name.partition("/")[0] for test in selection.tests if test.name}
    whole = set(selection.files) - {test.file for test in selection.tests if test.name}
    for folder in {dirname(file) for file in whole}:
        names.update(name for name, place in packages.declared(folder).items() if place.file in whole)
    # Which test starts a suite's methods is not known.
    return None if any(name.startswith("/") for name in names) else sorted(names)


def _filter(request: RunRequest, names: Sequence[str] | None) -> list[str]:
    """None of ours where the project has its own, since the last one given would win."""
    if names is None or any(re.match(r"--?(test\.)?run\b", word) for word in request.plan.args):
        return []
    pattern = "|".join(map(re.escape, [*names, *([f"{CANARY}"] if request.canary else [])]))
    return [f"-run=^({pattern})$"] if len(pattern) < _LONGEST_FILTER else []


def _canary(request: RunRequest, packages: Packages, folders: Sequence[str]) -> dict[str, bytes]:
    """One for each package, which is a process of its own. Only the compiler sees these files."""
    files: dict[str, bytes] = {}
    places = {}
    for folder in folders if request.canary else ():
        beside = packages.always_built(folder)
        if beside and (name := go_source.package_name(read_text(request.tree, beside)).removesuffix("_test")):
            copy = f"{request.scratch}/canary_{len(files)}.go"
            files[copy] = TOOLCHAIN.injected("canary_test.go").replace(b"canary", name.encode(), 1)
            places[f"{request.checkout}/{folder}".rstrip("/") + "/provediff_canary_test.go"] = copy
    return files and files | {f"{request.scratch}/overlay.json": json.dumps({"Replace": places}).encode()}


RUNNER = GoTest()
