"""Reads a run whose driver writes events: those, and what it printed where they do not explain its end."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from provediff.formats.events import read_events
from provediff.formats.locations import places_in, strip_escapes
from provediff.model.run import LoadError, Output, Report, RunRequest

_NO_FILES = re.compile(r"^(Error: )?No (tests|test files) found", re.MULTILINE)
# Only lines that state an error are quoted, since tests may print secrets.
_ERROR_LINE = r"(?:\w*(?i:error)|Could not find)\b.*"
_LONGEST_QUOTE = 300


def read_report(request: RunRequest, outputs: Sequence[Output], error_lines: Sequence[str] = ()) -> Report:
    """Reads the run's report. `error_lines` are patterns of its tool's own ways to state an error."""
    errors = re.compile(rf"^\W*({'|'.join([_ERROR_LINE, *error_lines])})", re.MULTILINE)
    report = read_events(request, outputs)
    alone = [read_events(request, [output]) for output in outputs] if len(outputs) > 1 else [report]
    parts = [_explained(request, part, output, errors) for part, output in zip(alone, outputs, strict=False)]
    return replace(
        report,
        load_errors=tuple(dict.fromkeys(error for part in parts for error in part.load_errors)),
        finished=bool(parts) and all(part.finished for part in parts),
        problem="\n".join(dict.fromkeys(part.problem for part in parts if part.problem)),
    )


def _explained(request: RunRequest, report: Report, output: Output, errors: re.Pattern[str]) -> Report:
    failed = report.load_errors or any(result.has_failed for result in report.results)
    if report.problem or output.exit_code is None or (report.finished and (failed or not output.exit_code)):
        return report
    printed = strip_escapes(b"\n".join((output.stderr, output.stdout)).decode(errors="replace"))
    ran = report.results or report.interrupted or report.load_errors
    if not ran and _NO_FILES.search(printed):
        problem = (
            f"{request.plan.runner} found no test file" if output.exit_code and not request.selection else ""
        )
        return replace(report, finished=True, problem=problem)
    if not output.exit_code:
        return report  # it ended green before its tests did, which a problem would turn into a crash
    error = _first_error(printed, errors)
    if error and not ran:
        frames = places_in(printed, request.checkout, request.project.root, request.tree.paths)[::-1]
        if setup := next((frame.file for frame in frames if frame.file in request.plan.setup_files), None):
            return replace(report, load_errors=(LoadError(setup, error, frames),), finished=False)
    when = "although no test failed" if report.finished else "before its tests had ended"
    problem = f"{request.plan.runner} exited with code {output.exit_code} {when}"
    return replace(report, problem=f"{problem}: {error}" if error else problem)


def _first_error(printed: str, errors: re.Pattern[str]) -> str:
    match = errors.search(printed)
    if not match:
        return ""
    line = match[1].strip()
    if line.endswith(":"):
        line += " " + printed[match.end() :].strip().partition("\n")[0]
    return line.removeprefix("ERROR: ")[:_LONGEST_QUOTE]
