"""Runs Jest, and the scripts around it. We wrap its test framework, so its configuration stays as it is."""

from msgspec.structs import replace

from provediff.model.project import Plan, Project
from provediff.model.run import RunRequest
from provediff.model.settings import Settings
from provediff.model.tree import Tree
from provediff.toolchains.javascript.runners.js_config import resolve_modules
from provediff.toolchains.javascript.runners.js_runner import JavaScriptRunner, checks_types, launch
from provediff.toolchains.javascript.runners.npm_scripts import Invocation, declares
from provediff.toolkit.runner import USUAL_CAPABILITIES
from provediff.toolkit.runners.flags import flag_values, without_flags

_WRAPPERS = {
    "react-scripts": "react-scripts",
    "craco": "@craco/craco",
    "react-app-rewired": "react-app-rewired",
}
_SWITCHES = {
    *(
        "--",
        "--watch",
        "--watchAll",
        "--no-watch",
        "--no-watchAll",
        "--watchman",
        "--no-watchman",
        "--notify",
    ),
    *("--bail", "-b", "--updateSnapshot", "--update-snapshot", "-u", "--ci", "--forceExit", "--force-exit"),
    *(
        "--onlyChanged",
        "--only-changed",
        "-o",
        "--onlyFailures",
        "-f",
        "--lastCommit",
        "--changedFilesWithAncestor",
    ),
    *("--json", "--passWithNoTests", "--pass-with-no-tests"),
}
_VALUED = {"--changedSince", "--outputFile", "--cacheDirectory", "--testResultsProcessor", "--shard"}
_COVERAGE = {"--coverage", "--no-coverage", "--collectCoverage", "--collect-coverage"}


class Jest(JavaScriptRunner):
    """The runner for Jest."""

    name = "jest"
    capabilities = USUAL_CAPABILITIES | {"coverage", "fail-fast", "uses", "warm"}
    coverage_gate = (r"--coverage\b|(?i:collect-?coverage)\b", "coverageThreshold")
    package = "@jest/globals"
    programs = ("jest", *_WRAPPERS)
    injected_files = ("jest_filter.cjs", "jest_packages.cjs", "jest_reporter.cjs", "jest_runner.cjs")
    config_files = tuple(
        f"jest.config.{suffix}" for suffix in ("js", "ts", "mjs", "mts", "cjs", "cts", "json")
    )
    config_sections = (("package.json", "jest"), ("craco.config.js", "jest"))
    warm_files = ("jest_warm.cjs",)
    setup_keys = ("setupFiles", "setupFilesAfterEnv", "globalSetup", "globalTeardown")
    setup_flags = tuple(f"--{key}" for key in setup_keys)

    def default_invocation(self, project: Project, tree: Tree) -> Invocation:
        if declares(project, tree, "react-scripts"):
            return Invocation("react-scripts", ("test",))
        return Invocation("jest")

    def plan(self, project: Project, tree: Tree, settings: Settings) -> Plan:
        plan = super().plan(project, tree, settings)
        if not declares(project, tree, "react-scripts"):
            return plan
        implied = resolve_modules(tree, project.root, ["src/setupTests"])
        return replace(plan, setup_files=(*plan.setup_files, *implied))

    def can_stay_warm(self, request: RunRequest, call: Invocation) -> bool:
        return call.program == self.name and not checks_types(request)

    def arguments(self, request: RunRequest, call: Invocation) -> list[str]:
        keeps_coverage = self.keeps_own_coverage(request, call)
        switches = _SWITCHES | (set() if keeps_coverage else _COVERAGE)
        args = [
            *launch(request, call, _WRAPPERS.get(call.program, "")),
            *without_flags(call.args, switches, _VALUED, lists={"--reporters"}),
            "--reporters=default",
            f"--reporters={request.scratch}/jest_reporter.cjs",
            f"--cacheDirectory={request.cache}/jest",
            *("--ci", "--bail=0", "--forceExit", "--watchAll=false", "--watchman=false"),
        ]
        has_own_framework = declares(request.project, request.tree, "jest-jasmine2")
        if not has_own_framework and not flag_values(call.args, {"--testRunner"}):
            args.append(f"--testRunner={request.scratch}/jest_runner.cjs")
        if is_narrowed := request.selection or (request.tracing and request.tracing.spared):
            args.append(f"--filter={request.scratch}/jest_filter.cjs")
        if not keeps_coverage:
            args.append("--coverage=false")
        if is_narrowed or {"--passWithNoTests", "--pass-with-no-tests"} & set(call.args):
            args.append("--passWithNoTests")
        return args


RUNNER = Jest()
