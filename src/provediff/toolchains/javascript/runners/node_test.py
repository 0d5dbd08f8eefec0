"""Runs `node --test`, also through tsx. A preload follows each file inside its process."""

from collections.abc import Sequence

from msgspec.structs import replace

from provediff.model.project import Project
from provediff.model.run import RunRequest
from provediff.model.tree import Tree, read_text
from provediff.toolchains.javascript.runners.js_config import resolve_modules
from provediff.toolchains.javascript.runners.js_runner import PRELOAD_FLAGS, JavaScriptRunner, launch
from provediff.toolchains.javascript.runners.npm_scripts import Invocation
from provediff.toolkit.runner import USUAL_CAPABILITIES
from provediff.toolkit.runners.flags import without_flags

_SWITCHES = {"--test", "--watch", "--watch-preserve-output", "--test-update-snapshots"}
_VALUED = {
    *(
        "--test-reporter",
        "--test-reporter-destination",
        "--watch-path",
        "--test-shard",
        "--test-rerun-failures",
    ),
    *("--test-isolation", "--experimental-test-isolation"),
}
_COVERAGE = {"--experimental-test-coverage"}
_THRESHOLDS = {"--test-coverage-lines", "--test-coverage-branches", "--test-coverage-functions"}


class NodeTest(JavaScriptRunner):
    """The runner for `node --test`."""

    name = "node-test"
    capabilities = USUAL_CAPABILITIES | {"coverage", "fail-fast", "uses"}
    coverage_gate = ("|".join(sorted(_THRESHOLDS)),)
    package = "node:test"
    programs = ("node", "tsx")
    injected_files = ("node_test_file.cjs", "node_test_preload.cjs")
    config_flags = ()
    setup_flags = (*PRELOAD_FLAGS, "--test-global-setup")

    def invocations(self, project: Project, tree: Tree) -> list[Invocation]:
        calls = super().invocations(project, tree)
        return [call for call in calls if "--test" in call.args or self._runs_test_file(call, project, tree)]

    def is_declared(self, project: Project, tree: Tree) -> bool:
        return False  # it comes with Node

    def with_added(self, call: Invocation, added: Sequence[str]) -> Invocation:
        # Node takes all that follows the first file for another file.
        if added and added[0].startswith("-"):
            return replace(call, args=(*added, *call.args))
        return super().with_added(call, added)

    def arguments(self, request: RunRequest, call: Invocation) -> list[str]:
        args = without_flags(call.args, _SWITCHES, _VALUED)
        if request.selection:
            args = without_flags(args, _COVERAGE, _THRESHOLDS)
        start: Sequence[str] = call.node_args
        if call.program == "tsx":  # its launcher opens a socket, which a search may not
            start = ("--import", "tsx") if request.search else launch(request, call)
        return [*start, f"--require={request.scratch}/node_test_preload.cjs", "--test", *args]

    def _runs_test_file(self, call: Invocation, project: Project, tree: Tree) -> bool:
        """`node test.js`, unless that file starts a runner of its own."""
        sources = [read_text(tree, path) for path in resolve_modules(tree, project.root, call.args[-1:])]
        return any(self.is_imported(source) and "node:test/reporters" not in source for source in sources)


RUNNER = NodeTest()
