"""Prepares what our code inside a JavaScript test process is told about the run."""

import hashlib
import json
import re

from provediff.model.run import RunRequest
from provediff.model.tree import read_text
from provediff.toolchains.javascript.injecting import injected_script
from provediff.toolchains.javascript.inlining import may_be_inlined
from provediff.toolkit.runners.wanted import wanted

_SHARED_FILES = ("canary.cjs", "errors.cjs", "events.cjs", "launch.cjs", "request.cjs", "watch.cjs")
_WATCH_FILES = (
    "footprint.cjs",
    "source_maps.cjs",
    "watch_hooks.cjs",
    "watch_recorder.cjs",
    "watched_scripts.cjs",
)
_SCRIPT = re.compile(r"(?<!\.d)\.[cm]?[jt]sx?$")
_READ_ONCE = re.compile(
    r"(^|/)(package\.json|[jt]sconfig[^/]*\.json|\.env[^/]*|\.babelrc|[^/]*\.config\.\w+)$"
)


def measurable(request: RunRequest) -> dict[str, tuple[tuple[int, int], ...]]:
    return {
        file: spans
        for file, spans in request.watch.items()
        if _SCRIPT.search(file) and not may_be_inlined(read_text(request.tree, file))
    }


def scratch_files(request: RunRequest, own: tuple[str, ...]) -> dict[str, bytes]:
    """Returns the injected code and request that a run needs, by path.

    `own` are the runner's files in `injected`.
    """
    names = (*_SHARED_FILES, *own, *(_WATCH_FILES if _counts_calls(request) else ()))
    files = {name: injected_script(name) for name in names}
    files["request.json"] = _describe(request)
    if _counts_calls(request):
        files["tracked.json"] = json.dumps(sorted(request.tree.paths)).encode()
    return {f"{request.scratch}/{name}": content for name, content in files.items()}


def cache_variables(request: RunRequest) -> dict[str, str]:
    """Returns the variables that turn Node's compile cache on or off.

    Code from Node's compile cache has no counters, so whole runs, which may measure, go without it.
    """
    if _counts_calls(request):
        return {"NODE_DISABLE_COMPILE_CACHE": "1"}
    return {"NODE_COMPILE_CACHE": f"{request.cache}/node-compiled"} if request.selection else {}


def layout_of(request: RunRequest) -> bytes:
    """Gives digests of what a warm process reads only once."""
    paths, settings = sorted(request.tree.paths), hashlib.sha256()
    for path in filter(_READ_ONCE.search, paths):
        settings.update(request.tree.read(path) or b"")
    listing = hashlib.sha256(json.dumps(paths).encode())
    return json.dumps({"paths": listing.hexdigest(), "settings": settings.hexdigest()}).encode()


def _counts_calls(request: RunRequest) -> bool:
    return bool(request.watch or request.tracing)


def _describe(request: RunRequest) -> bytes:
    """What `injected/request.cjs` reads."""
    described = wanted(request, unnumbered=True) | {
        "setupFiles": [f"{request.checkout}/{path}" for path in request.plan.setup_files],
        "watch": measurable(request),  # relative to the checkout
        "tracksPackages": any("node_modules/" in path for path in request.tree.paths),
        "spared": request.tracing and [f"{request.checkout}/{each.file}" for each in request.tracing.spared],
    }
    return json.dumps(described).encode()
