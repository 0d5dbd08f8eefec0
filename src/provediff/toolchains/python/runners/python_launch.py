"""Starts our drivers in the project's Python, and reads what they wrote."""

import hashlib
import json
import re
import sys
from collections.abc import Sequence

from msgspec.structs import replace

from provediff.formats.events import events_pattern, read_events
from provediff.formats.locations import strip_escapes
from provediff.model.run import Command, Output, Report, RunRequest
from provediff.toolchains.python import TOOLCHAIN
from provediff.toolkit.runners.wanted import wanted, wanted_tracing

_SHARED_MODULES = (
    *("__init__", "request", "events", "refusals", "describe"),
    *("canary", "imports", "watching", "tracing", "compiled"),
)
_TRACE_MODULES = ("trace/__init__", "trace/tracer", "trace/outside", "trace/loading", "trace/docstrings")
_WATCH_MODULES = ("__init__", "boot", "start", "recorder", "sources", "strangers", "monitoring", "rewriting")
_LAST_WORDS = 6
# A search must repeat, and a witness must not rest on the order of a set.
_HASH_SEEDS = {"inputs": {"PYTHONHASHSEED": "0"}, "pins": {"PYTHONHASHSEED": "1"}}


def launch(request: RunRequest, runner: str, modules: Sequence[str], options: dict[str, str]) -> Command:
    """Builds the command that runs `injected/RUNNER_main.py`, which may import `modules`."""
    home = f"{request.scratch}/python"
    fields = wanted(request, unnumbered=True)
    watch = {file: spans for file, spans in fields["watch"].items() if file.endswith(".py")}
    fields |= {
        "runner": runner,
        "scratch": request.scratch,
        "cache": request.cache,
        "imports": f"{_own_name(request, runner)}-imports.json",
        "watch": watch,
        "tracing": wanted_tracing(request),
        "args": request.plan.args,
        "options": options,
        "lacks_a_server": request.lacks_a_server,
    }
    modules = (*modules, *(_TRACE_MODULES if request.tracing else ()))
    package = {
        f"{home}/_provediff/{module}.py": TOOLCHAIN.injected(f"{module}.py")
        for module in (*_SHARED_MODULES, f"{runner}_main", *modules)
    }
    for module in _WATCH_MODULES if watch else ():
        package[f"{home}/_provediff_watch/{module}.py"] = TOOLCHAIN.injected(f"watch/{module}.py")
    entry = {
        f"{home}/__main__.py": TOOLCHAIN.injected("start.py"),
        f"{home}/request.json": json.dumps(fields).encode(),
    }
    return Command(
        (request.environment.tools.get("python", "python3"), home),
        request.folder,
        _import_path(request) | _HASH_SEEDS.get(request.search, {}),
        files=package | entry,
        reports=(events_pattern(request),),
    )


def warm_process(request: RunRequest, runner: str) -> Command | None:
    if sys.platform == "win32":  # no fork
        return None
    name, python = _own_name(request, runner), request.environment.tools.get("python", "python3")
    return Command(
        (python, f"{name}/warm.py", runner, request.checkout, f"{name}-imports.json"),
        request.folder,
        {**_import_path(request), "PROVEDIFF_WARM": "1"},
        files={f"{name}/warm.py": TOOLCHAIN.injected("warm.py")},
    )


def _own_name(request: RunRequest, runner: str) -> str:
    """Projects share a checkout's cache."""
    return f"{request.cache}/{runner}-{hashlib.sha256(ascii(request.project.root).encode()).hexdigest()[:8]}"


def _import_path(request: RunRequest) -> dict[str, str]:
    """The plan's PYTHONPATH must hold in any working folder, and must not displace the environment's."""
    stated = request.plan.variables.get("PYTHONPATH")
    if not stated:
        return {}
    separator = ":" if request.checkout.startswith("/") else ";"
    folders = [
        folder if re.match(r"/|[A-Za-z]:[\\/]", folder) else f"{request.folder}/{folder}"
        for folder in re.split(r";|:(?![\\/])" if separator == ";" else ":", stated)
        if folder
    ]
    inherited = request.environment.variables.get("PYTHONPATH", "")
    return {"PYTHONPATH": separator.join(filter(None, [*folders, inherited]))}


def read_run(request: RunRequest, runner: str, outputs: Sequence[Output]) -> Report:
    report = read_events(request, outputs)
    if not report.finished:
        report = replace(report, coverage=None)  # hits are written when their test ends
    stopped_by_a_file = report.load_errors and not report.results and not report.interrupted
    if report.finished or report.problem or stopped_by_a_file:
        return report
    # Usage errors and a missing runner are only printed.
    failed = (output.stderr for output in outputs if output.exit_code and not report.results)
    printed = strip_escapes(b"\n".join(failed)[-4000:].decode(errors="replace"))
    lines = [line.removeprefix("INTERNALERROR> ") for line in printed.splitlines() if line.strip()]
    frames = [at for at, line in enumerate(lines) if line.startswith('  File "')]
    if frames:
        lines = [line for line in lines[frames[-1] :] if not line.startswith(" ")]
    return replace(report, problem="\n".join(lines[-_LAST_WORDS:]) or f"{runner} ended before its tests did")
