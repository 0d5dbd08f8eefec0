"""Vitest. Our reporter adds a set-up file to each of its projects, so their configuration stays their own."""

from provediff.model.run import RunRequest
from provediff.runners.js_flags import without_flags
from provediff.runners.js_runner import JavaScriptRunner, launch
from provediff.runners.npm_scripts import Invocation

_SUFFIXES = ("ts", "mts", "cts", "js", "mjs", "cjs")
_MODES = ("run", "watch", "dev")
_SWITCHES = {
    *("--", "--run", "--watch", "-w", "--no-watch", "--ui", "--open", "--standalone", "--update", "-u"),
    *("--cache", "--no-cache", "--allowOnly", "--allow-only"),
}
_VALUED = {"--bail", "--changed", "--reporter", "--outputFile", "--shard"}
_COVERAGE = {"--coverage", "--no-coverage"}


class Vitest(JavaScriptRunner):
    name = "vitest"
    package = "vitest"
    programs = ("vitest",)
    injected_files = ("vitest_reporter.mjs", "vitest_setup.mjs", "vitest_tasks.cjs")
    config_files = tuple(
        f"vitest.{kind}.{suffix}"
        for kind in ("config", "workspace", "projects")
        for suffix in (*_SUFFIXES, "json")
    )
    config_sections = tuple((f"vite.config.{suffix}", "test") for suffix in _SUFFIXES)
    setup_keys = ("setupFiles", "globalSetup")

    def arguments(self, request: RunRequest, call: Invocation) -> list[str]:
        args = without_flags(call.args, _SWITCHES | (_COVERAGE if request.selection else set()), _VALUED)
        if mode := next((word for word in args if word in _MODES), None):
            args.remove(mode)
        return [
            *launch(request, call),
            "run",
            *args,
            "--reporter=default",
            f"--reporter={request.scratch}/vitest_reporter.mjs",
            "--no-cache",
            "--allowOnly",  # otherwise the outcome of a focused test depends on the variable CI
            *(["--coverage.enabled=false"] if request.selection else []),
        ]


RUNNER = Vitest()
