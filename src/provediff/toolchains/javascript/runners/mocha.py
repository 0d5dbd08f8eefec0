"""Runs Mocha in one process, with a plug-in that keeps one broken file from stopping the rest."""

from provediff.model.run import RunRequest
from provediff.toolchains.javascript.runners.js_runner import PRELOAD_FLAGS, JavaScriptRunner, launch
from provediff.toolchains.javascript.runners.npm_scripts import Invocation, manifest
from provediff.toolkit.runner import USUAL_CAPABILITIES
from provediff.toolkit.runners.flags import without_flags

_SWITCHES = {"--", "--watch", "-w", "--bail", "-b", "--parallel", "-p", "--exit", "--no-exit", "--growl"}
_VALUED = {"--reporter", "-R", "--reporter-option", "--reporter-options", "-O", "--jobs", "-j"}


class Mocha(JavaScriptRunner):
    """The runner for Mocha."""

    name = "mocha"
    capabilities = USUAL_CAPABILITIES | {"coverage", "fail-fast", "warm"}
    searches_everywhere = False
    package = "mocha"
    programs = ("mocha", "_mocha")
    injected_files = ("mocha_files.cjs", "mocha_plugin.cjs")
    config_files = tuple(
        f".mocharc.{suffix}" for suffix in ("cjs", "mjs", "js", "yaml", "yml", "jsonc", "json")
    )
    config_sections = (("package.json", "mocha"),)
    config_flags = ("--config",)
    setup_keys = ("require", "file", "import")
    setup_flags = (*PRELOAD_FLAGS, "--file")
    warm_files = ("mocha_warm.cjs", "pristine.cjs")

    def can_stay_warm(self, request: RunRequest, call: Invocation) -> bool:
        """Not with ES modules or with what Node loads at its start, since neither can be loaded again."""
        is_preloading = call.node_args or any(
            flag in call.variables.get("NODE_OPTIONS", "") for flag in (*PRELOAD_FLAGS, "loader")
        )
        return not is_preloading and manifest(request.tree, request.project.root).get("type") != "module"

    def arguments(self, request: RunRequest, call: Invocation) -> list[str]:
        return [
            *launch(request, call, "mocha"),
            *without_flags(call.args, _SWITCHES, _VALUED),
            f"--require={request.scratch}/mocha_plugin.cjs",
            *("--reporter=dot", "--exit", "--no-bail", "--no-parallel"),
            "--watch=false",  # Mocha takes `--no-watch` for a flag of Node's, and starts a second process
        ]


RUNNER = Mocha()
