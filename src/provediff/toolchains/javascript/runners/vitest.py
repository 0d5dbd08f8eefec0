"""Runs Vitest.

Our reporter adds a set-up file to each of its projects, so their configuration stays their own.
"""

import base64
import json
import re
from collections.abc import Sequence
from urllib.parse import quote

import msgspec
from msgspec.structs import replace

from provediff.model.project import Plan, Project
from provediff.model.run import RunRequest
from provediff.model.tree import Tree, is_inside, join, relative
from provediff.toolchains.javascript.runners.js_globs import collects
from provediff.toolchains.javascript.runners.js_runner import JavaScriptRunner, launch
from provediff.toolchains.javascript.runners.npm_commands import resolve
from provediff.toolchains.javascript.runners.npm_scripts import Invocation, other_invocations
from provediff.toolkit.runner import USUAL_CAPABILITIES
from provediff.toolkit.runners.flags import flag_values, without_flags

_SUFFIXES = ("ts", "mts", "cts", "js", "mjs", "cjs")
_TEST = re.compile(r"\.(test|spec)\.[cm]?[jt]sx?$")
_MODES = ("run", "watch", "dev")
_TAKE_A_NAME = ("--mode", "--project", "--dir", "--root", "-r", "--testNamePattern", "-t")
_SWITCHES = {
    *("--", "--run", "--watch", "-w", "--no-watch", "--ui", "--open", "--standalone", "--update", "-u"),
    *("--cache", "--no-cache", "--allowOnly", "--allow-only"),
}
_VALUED = {"--bail", "--changed", "--reporter", "--outputFile", "--shard"}
_COVERAGE = {"--coverage", "--no-coverage"}


class Vitest(JavaScriptRunner):
    """The runner for Vitest."""

    name = "vitest"
    capabilities = USUAL_CAPABILITIES | {"coverage", "fail-fast", "warm", "uses"}
    coverage_gate = (r"--coverage\b|\benabled\b", "thresholds")
    package = "vitest"
    programs = ("vitest",)
    injected_files = ("vitest_reporter.mjs", "vitest_setup.mjs", "vitest_tasks.cjs")
    config_files = tuple(
        f"vitest.{kind}.{suffix}"
        for kind in ("config", "workspace", "projects")
        for suffix in (*_SUFFIXES, "json")
    )
    config_sections = tuple((f"vite.config.{suffix}", "test") for suffix in _SUFFIXES)
    warm_files = ("vitest_warm.mjs",)
    setup_keys = ("setupFiles", "globalSetup")

    def covering(self, plan: Plan, project: Project, tree: Tree, changed: Sequence[str]) -> Plan:
        def verdicts(call: Invocation, file: str) -> set[bool | None]:
            usual = [name for name in self.config_files if join(project.root, name) in tree.paths]
            named = flag_values(call.args, self.config_flags) or usual
            return {collects(tree, resolve(project.root, name), file) for name in named} or {None}

        calls = msgspec.json.decode(plan.options["calls"], type=list[Invocation])
        files = [relative(f, project.root) for f in changed if is_inside(f, project.root) and _TEST.search(f)]
        left = [file for file in files if all(verdicts(call, file) == {False} for call in calls)]
        more = []
        for call in other_invocations(project, tree) if left else ():
            is_plain = call.program == self.name and not any(map(_TEST.search, call.args))
            if own := [file for file in left if is_plain and verdicts(call, file) == {True}]:
                more.append(replace(call, args=(*call.args, *own)))
                left = [file for file in left if file not in own]
        if not more:
            return plan
        # One side may lack the files, and a selection may leave one command with nothing.
        calls = [replace(call, args=(*call.args, "--passWithNoTests")) for call in (*calls, *more)]
        options = plan.options | {"calls": msgspec.json.encode(calls).decode()}
        return replace(plan, args=calls[0].args, options=options)

    def example_files(self, plan: Plan, project: Project, tree: Tree) -> list[str]:
        if not any("includeSource" in each.value for each in self.settings(project, tree)):
            return []
        inside = (path for path in tree.paths if is_inside(path, project.root))
        scripts = (path for path in inside if path.rpartition(".")[2].removesuffix("x") in _SUFFIXES)
        return [path for path in scripts if b"import.meta.vitest" in (tree.read(path) or b"")]

    def arguments(self, request: RunRequest, call: Invocation) -> list[str]:
        keeps_coverage = self.keeps_own_coverage(request, call)
        args = without_flags(call.args, _SWITCHES | (set() if keeps_coverage else _COVERAGE), _VALUED)
        for at, (word, before) in enumerate(zip(args, ["", *args], strict=False)):
            if word in _MODES and before not in _TAKE_A_NAME:
                del args[at]
                break
        return [
            *launch(request, call),
            "run",
            *args,
            "--reporter=default",
            f"--reporter={_reporter(request)}",
            "--no-cache",
            "--allowOnly",  # otherwise the outcome of a focused test depends on the variable CI
            *([] if keeps_coverage else ["--coverage.enabled=false"]),
        ]


def _reporter(request: RunRequest) -> str:
    """Vite 6 refuses to load a file from outside the project, but every version leaves a data URL to Node."""
    address = "file:///" + quote(f"{request.scratch}/vitest_reporter.mjs".lstrip("/"), safe="/:")
    code = f"export {{ default }} from {json.dumps(address)};"
    return "data:text/javascript;base64," + base64.b64encode(code.encode()).decode()


RUNNER = Vitest()
