"""The runner for `cargo test`, and for nextest where the project uses it."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from msgspec.structs import replace

from provediff.formats.documents import strings, table
from provediff.model.project import Plan, Project, TestSetting
from provediff.model.run import Command, Output, Report, RunRequest
from provediff.model.settings import Settings
from provediff.model.tree import Tree, join, relative
from provediff.toolchains.rust import cargo_manifest
from provediff.toolchains.rust.cargo_manifest import Target, listed
from provediff.toolchains.rust.cargo_output import DOC_TESTS, Binary, read_output
from provediff.toolchains.rust.runners.cargo_crate import CANARY, Crate, is_doc_test
from provediff.toolchains.rust.runners.cargo_gates import gated_tests
from provediff.toolchains.rust.runners.cargo_report import Reading, has_crashed
from provediff.toolchains.rust.rust_source import TEST_ATTRIBUTE
from provediff.toolkit.runner import USUAL_CAPABILITIES, Runner
from provediff.toolkit.runners.recipes import ci_flags, recipe_flags
from provediff.toolkit.runners.shell_steps import quote

_RECIPE_FLAGS = ("--features=", "--all-features", "--no-default-features", "--release", "--lib", "--tests")
_TARGET_FLAG = re.compile(r"--(lib|bins?|tests?|examples?|bench(es)?|all-targets|doc)(=.*)?")
_NAMING = ("--test", "--bin", "--example", "--bench")  # a target's name follows
_TAKES_A_VALUE = ("--features", "-F", "--profile", "--target", "-j", "--test-threads", *_NAMING)
_LONGEST_FILTER = 6000  # cmd.exe allows a line of 8,191 characters
_TEST = ("test", "--message-format=json")
_NEXTEST = (
    *(
        "nextest",
        "run",
        "--cargo-message-format=json",
        "--no-tests=pass",
        "--retries=0",
        "--status-level=all",
    ),
    *("--final-status-level=none", "--failure-output=immediate", "--success-output=never"),
)
_NEXTEST_SETTINGS = ".config/nextest.toml"
_PLAIN_OUTPUT = {
    "CARGO_TERM_COLOR": "never",
    "CARGO_TERM_QUIET": "false",
    "CARGO_TERM_VERBOSE": "false",
    "RUST_BACKTRACE": "0",
    "RUST_TEST_NOCAPTURE": "0",
}


class CargoTest(Runner):
    """Runs a Cargo package's inline, integration and doc tests."""

    name = "cargo"
    ecosystem = "cargo"
    capabilities = USUAL_CAPABILITIES - {"load-isolation"} | {"fail-fast"}

    def plan(self, project: Project, tree: Tree, settings: Settings) -> Plan:
        crate = Crate(tree, project.root)
        has_tests = any(target.kind == "test" for target in crate.targets) or any(
            TEST_ATTRIBUTE.search(crate.text(file)) or crate.doc_tests(file)
            for files in crate.modules.values()
            for file in files
        )
        recipe = _stated_flags(project, tree)
        args = tuple(recipe.value.splitlines()) if recipe else ()
        return Plan(self.name, 2 if has_tests else 0, "Cargo.toml", args)

    def settings(self, project: Project, tree: Tree) -> list[TestSetting]:
        found = [_stated_flags(project, tree)]
        found += _settings_in(tree, join(project.root, "Cargo.toml"), _manifest_settings)
        for top in {project.root, project.workspace or ""}:
            found += _settings_in(tree, join(top, ".cargo/config.toml"), _config_settings)
            found += _settings_in(tree, join(top, _NEXTEST_SETTINGS), lambda config: iter([("", config)]))
        return [setting for setting in found if setting and setting.value]

    def commands(self, request: RunRequest) -> list[Command]:
        crate = Crate(request.tree, request.project.root)
        if not request.selection or _names_targets(request):
            return [_command(request, [], [], crate.targets)]
        if targets := _selected_targets(request, crate):
            flags = [flag for target in targets for flag in target.flags]
            return [_command(request, flags, _filter(request), targets)]
        nothing = Command((request.environment.tools.get("cargo", "cargo"), "--version"), request.folder)
        return _doc_tests(request, crate) or [nothing]

    def resume(self, request: RunRequest, outputs: Sequence[Output]) -> list[Command]:
        runs = [read_output(output.stdout) for output in outputs]
        history: dict[str, list[Binary]] = {}
        for binary in (binary for run in runs for binary in run.binaries):
            history.setdefault(binary.source, []).append(binary)
        failed = any(binary.has_failed and "fail" in binary.outcomes.values() for binary in runs[0].binaries)
        if not history or any(run.errors for run in runs) or (request.fail_fast and failed):
            return []
        crate = Crate(request.tree, request.project.root)
        # Cargo cannot be asked for doc tests together with other targets.
        is_due = len(outputs) == 1 and DOC_TESTS not in history
        commands = _doc_tests(request, crate) if is_due else []
        for target in crate.targets:
            tries = history.get(relative(target.file, crate.root))
            if tries and has_crashed(tries[-1]) and (tries[-1].running or len(tries) == 1):
                commands.append(_command(request, target.flags, _rest(request, tries), ()))
        return commands

    def read(self, request: RunRequest, outputs: Sequence[Output]) -> Report:
        reading = Reading(request, outputs)
        report = reading.report()
        # Only in a run that leaves out nothing else does a test's absence tell.
        is_narrowed = request.fail_fast or _has_own_filter(request) or "--ignored" in request.plan.args
        if is_narrowed or not report.finished or report.problem:
            return report
        reported = {result.id for result in report.results}
        gated = {
            result.id: result
            for target in reading.crate.targets
            if reading.has_run(target) or (target.settings.get("test", True) and not _names_targets(request))
            for result in gated_tests(reading.crate, target, reported, request.selection)
        }
        return replace(report, results=(*report.results, *gated.values()))


def _stated_flags(project: Project, tree: Tree) -> TestSetting | None:
    """CI's features may need its machine. But doc tests that it leaves out may not even end."""
    if recipe := recipe_flags(tree, project.root, "cargo", _RECIPE_FLAGS):
        return recipe
    in_ci = ci_flags(tree, project.root, "cargo", ("--lib", "--tests"))
    return in_ci if in_ci and "--tests" in in_ci.value else None


def _own_args(request: RunRequest) -> tuple[list[str], list[str]]:
    """The project's arguments for cargo, and those for the test programs."""
    args = [word for word in request.plan.args if word not in ("-q", "--quiet", "--workspace", "--all")]
    at = args.index("--") if "--" in args else len(args)
    return args[:at], args[at + 1 :]


def _uses_nextest(request: RunRequest) -> bool:
    """Tests that were written for it may count on a process each."""
    settings = join(request.project.top, _NEXTEST_SETTINGS)
    return "nextest" in request.environment.tools and settings in request.tree.paths


def _names_targets(request: RunRequest) -> bool:
    return any(map(_TARGET_FLAG.fullmatch, _own_args(request)[0]))


def _without_targets(args: Sequence[str]) -> list[str]:
    pairs = zip(("", *args), args, strict=False)
    return [word for previous, word in pairs if not _TARGET_FLAG.fullmatch(word) and previous not in _NAMING]


def _has_own_filter(request: RunRequest) -> bool:
    args = request.plan.args
    pairs = zip(("", *args), args, strict=False)
    return any(not word.startswith("-") and previous not in _TAKES_A_VALUE for previous, word in pairs)


def _command(
    request: RunRequest, flags: Sequence[str], for_tests: Sequence[str], canaries: Sequence[Target]
) -> Command:
    own, own_for_tests = _own_args(request)
    if flags:  # they name one of the project's targets, and cargo refuses a flag that comes twice
        own = _without_targets(own)
    manifest = cargo_manifest.read(request.tree, request.project.root)
    tool = _NEXTEST if _uses_nextest(request) and "--doc" not in (*own, *flags) else _TEST
    words = [request.environment.tools.get("cargo", "cargo"), *tool, *own, *flags]
    words += [] if request.fail_fast else ["--no-fail-fast"]
    words += ["-p", request.project.name] if "default-members" in table(manifest, "workspace") else []
    words += ["--", *own_for_tests, *for_tests]
    output = f"{request.cache}/target"
    variables = _PLAIN_OUTPUT | {"CARGO_TARGET_DIR": output, "CARGO_BUILD_BUILD_DIR": output}
    if CANARY in for_tests and "--exact" in for_tests:
        variables["RUST_TEST_THREADS"] = "1"  # then a hang or an abort names its test
    canary = f'\n#[test]\nfn {CANARY}() {{\n    assert_eq!("{request.canary}", "");\n}}\n'.encode()
    planted = [target for target in canaries if request.canary and target.settings.get("harness", True)]
    return Command(
        # Only their order says which of cargo's lines and the tests' lines belong together.
        (f"{' '.join(map(quote, words))} 2>&1",),
        request.folder,
        variables,
        shell=True,
        appended={f"{request.checkout}/{target.file}": canary for target in planted},
    )


def _wanted(request: RunRequest, doc: bool) -> list[str]:
    """The selected files whose doc tests, or whose other tests, are needed."""
    selection = request.selection
    if not selection or not selection.tests:
        return list(selection.files) if selection else []
    return sorted({test.file for test in selection.tests if not test.name or is_doc_test(test.name) == doc})


def _selected_targets(request: RunRequest, crate: Crate) -> list[Target]:
    """Cargo leaves some targets out of a whole run, and would run or refuse them if they were named."""
    manifest, given = cargo_manifest.read(request.tree, crate.root), " ".join(request.plan.args)
    features = [*re.findall(r"[\w-]+", given), *([] if "--no-default-features" in given else ["default"])]
    for feature in features:
        features += [
            each for each in strings(table(manifest, "features").get(feature)) if each not in features
        ]
    files = _wanted(request, doc=False)
    return [
        target
        for target in crate.targets
        if any(target in crate.holding(file) for file in files)
        and target.settings.get("test", True)
        and ("--all-features" in given or {*strings(target.settings.get("required-features"))} <= {*features})
    ]


def _filter(request: RunRequest) -> list[str]:
    """The canary of an earlier run may still be in a program that did not need rebuilding."""
    assert request.selection
    hidden = [] if request.canary else ["--skip", CANARY]
    names = sorted({test.name for test in request.selection.tests if not is_doc_test(test.name)})
    if not names or "" in names or _has_own_filter(request) or len("   ".join(names)) > _LONGEST_FILTER:
        return hidden
    return [*hidden, "--exact", *names, *([CANARY] if request.canary else [])]


def _rest(request: RunRequest, tries: Sequence[Binary]) -> list[str]:
    """One at a time. What failed runs again, since its message went down with the process."""
    culprits = [binary.running for binary in tries if binary.running]
    done = [name for binary in tries for name, outcome in binary.outcomes.items() if outcome != "fail"]
    skipped = culprits + (done if len(" --skip ".join(done)) < _LONGEST_FILTER else [])
    words = _filter(request) if request.selection else []
    words += [] if "--exact" in words or _has_own_filter(request) else ["--exact"]
    words += [] if any("--test-threads" in word for word in request.plan.args) else ["--test-threads=1"]
    return words + [word for name in skipped for word in ("--skip", name)]


def _doc_tests(request: RunRequest, crate: Crate) -> list[Command]:
    library = next((target for target in crate.targets if target.kind == "lib"), None)
    if not library or not library.settings.get("doctest", True) or _names_targets(request):
        return []
    kinds = strings(library.settings.get("crate-type")) or ["lib"]
    if not any(kind in ("lib", "rlib", "proc-macro") for kind in kinds):
        return []
    named = {test.file for test in request.selection.tests if test.name} if request.selection else set()
    files = [
        file
        for file in (_wanted(request, doc=True) if request.selection else crate.modules[library.file])
        if file in named or (crate.doc_tests(file) and library in crate.holding(file))
    ]
    names = [] if _has_own_filter(request) else sorted({file.rpartition("/")[2] for file in files})
    return [_command(request, ["--doc"], names if request.selection else [], ())] if files else []


def _settings_in(
    tree: Tree, file: str, read: Callable[[dict[str, Any]], Iterator[tuple[str, Any]]]
) -> list[TestSetting]:
    found = read(cargo_manifest.parse(tree.read(file)))
    return [
        TestSetting(file, name, json.dumps(value, sort_keys=True, default=str))
        for name, value in found
        if value
    ]


def _manifest_settings(manifest: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    def limits(target: dict[str, Any], *more: str) -> dict[str, Any]:
        off = {key: False for key in ("test", "doctest", "harness") if target.get(key) is False}
        return off | {key: target[key] for key in more if key in target}

    yield "lib", limits(table(manifest, "lib"))
    yield from ((f"bin.{each.get('name')}", limits(each)) for each in listed(manifest, "bin"))
    tests = listed(manifest, "test")
    yield from ((f"test.{each.get('name')}", limits(each, "required-features")) for each in tests)
    yield "package.autotests", table(manifest, "package").get("autotests") is False
    yield "profile.test", table(manifest, "profile", "test")


def _config_settings(config: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    yield "env", table(config, "env")
    targets = table(config, "target")
    yield from ((f"target.{name}.runner", table(targets, name).get("runner")) for name in targets)


RUNNER = CargoTest()
