"""Which changed lines a test holds in place, and findings about those that none does."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

from msgspec.structs import replace

from provediff.judge.statuses import Reason, StatementStatus, statuses_in
from provediff.judge.wording import RUN_IT_ELSEWHERE, count, finding, listed, name_of
from provediff.model.edits import Statement
from provediff.model.evidence import Evidence
from provediff.model.receipt import Anchor, EditCounts, Finding, Region, Severity, Status

# One project's tests are enough to hold a line, and it is unexecuted only if that is so for all.
_BEST_FIRST: tuple[Status, ...] = ("proven", "guarded", "unknown", "executed", "unexecuted")
_MANY_UNRUN = 5  # changed statements of one function or script, from which on it is a warning
_REASONS: dict[Reason | None, str] = {
    "probes-off": "probes are off",
    "no-results": "the suite gave no results",
    "unreliable": "the results are unreliable",
    "breaks-tests": "the change breaks tests",
    "fails-its-tests": "a test of the change fails",
    "no-budget": "the probe budget ran out",
    "unbuilt": "its probes do not build",
    "timed-out": "its probes timed out",
    "unclear": "its tests gave no steady answer",
    "no-test-ran": "no test ran",
    "nothing-to-break": "nothing to break",
    "no-passing-test": "no passing test runs it",
    "only-crude-breaks": "no test needs this addition, and it has only crude breaks",
    "no-coverage": "no coverage tool, and another break in the edit was missed",
    "pattern": "no test tells the new pattern from the old, and no break tries its parts",
}


def merged(evidence: Evidence) -> list[StatementStatus]:
    """Gives one status for each changed statement, in the order of the files."""
    found: dict[Statement, list[StatementStatus]] = defaultdict(list)
    for each in statuses_in(evidence.projects):
        found[each.statement].append(each)
    return [
        min(found[statement], key=lambda region: _BEST_FIRST.index(region.status))
        if statement in found
        else StatementStatus(statement, "unknown", reason="no-test-ran")
        for statement in sorted(
            (statement for edit in evidence.edits for statement in edit.statements),
            key=lambda statement: (statement.file, statement.line),
        )
    ]


def lines(regions: Sequence[StatementStatus]) -> tuple[Region, ...]:
    """Joins neighbouring statements that have the same status into the receipt's regions."""
    runs: list[Region] = []
    for region in regions:
        statement = region.statement
        test = name_of(region.test) if region.test else None
        run = Region(
            statement.file,
            statement.line,
            statement.end_line,
            region.status,
            test,
            region.probe or None,
            _REASONS.get(region.reason),
            region.fault.shown if region.fault else None,
        )
        last = runs[-1] if runs else None
        if last and last.end + 1 == run.start and replace(last, start=run.start, end=run.end) == run:
            runs[-1] = replace(last, end=run.end)
        else:
            runs.append(run)
    return tuple(runs)


def edit_counts(evidence: Evidence, regions: Sequence[StatementStatus]) -> EditCounts | None:
    """Counts the edits by status. An edit is as good as its weakest statement, logging aside."""
    if not evidence.edits or not evidence.probes.budget:
        return None
    statuses = {region.statement: region.status for region in regions}
    tally: dict[str, int] = defaultdict(int)
    for edit in evidence.edits:
        telling = [statement for statement in edit.statements if not statement.is_quiet] or edit.statements
        tally[max((statuses[statement] for statement in telling), key=_BEST_FIRST.index)] += 1
    return EditCounts(len(evidence.edits), tally["proven"], tally["guarded"], tally["unknown"])


def misses(regions: Sequence[StatementStatus], file: str) -> list[str]:
    """Describes each line that never runs, and each unnoticed break. Lines of `file` need no path."""
    found = []
    for region in regions:
        statement = region.statement
        place = f"line {region.line}" if statement.file == file else f"{statement.file}:{region.line}"
        if region.status == "executed" and region.fault:
            before, after = region.fault.shown or (statement.code, region.probe)
            found.append(f"The tests still pass with {place} broken:\n  - {before}\n  + {after}")
        elif region.status == "unexecuted":
            found.append(f"No test runs {place}: {statement.code}")
    return found


def findings(regions: Sequence[StatementStatus], told: Collection[str], absentee: str) -> Iterator[Finding]:
    """Gives the findings about changed code that no test runs or checks.

    `told` are the files whose misses `change-not-proven` has listed.
    `absentee` tells of a new or changed test that could not run here, if there is one.
    """
    regions = [r for r in regions if r.statement.file not in told and not r.statement.is_quiet]
    functions: dict[object, list[StatementStatus]] = defaultdict(list)
    for region in regions:
        if (function := region.statement.function) and function.is_new:
            functions[region.statement.file, function].append(region)
    unrun = [each for each in functions.values() if all(region.status == "unexecuted" for region in each)]
    unchecked = [each for each in functions.values() if _is_unchecked(each)]
    if unrun:
        names = (f"{_name(each)} ({each[0].statement.file}:{_start(each)})" for each in unrun)
        subject = f"{len(unrun)} new functions" if unrun[1:] else _titled(unrun[0])
        detail = listed(names) if unrun[1:] else ""
        whole = [region for each in unrun for region in each]
        yield _untested(subject, whole, _start(unrun[0]), detail, absentee)
    if unchecked:
        subject = f"{len(unchecked)} new functions" if unchecked[1:] else _titled(unchecked[0])
        missed = [region for each in unchecked for region in each if region.status == "executed"]
        yield _finding("provediff/unnoticed-change", f"Tests miss most breaks of {subject}", missed, "warn")
    warned = {region for each in (*unrun, *unchecked) for region in each}
    if rewritten := _unrun_rewrites([region for region in regions if region not in warned]):
        yield _unrun_rewrites_finding(rewritten, absentee)
        warned.update(*rewritten)
    rest = [region for region in regions if region not in warned]
    if missed := [region for region in rest if region.status == "executed" and region.probe]:
        title = f"{count(len(missed), 'break')} of the change went unnoticed"
        yield _finding("provediff/unnoticed-change", title, missed, "info")
    if unexecuted := [region for region in rest if region.status == "unexecuted"]:
        title = f"{count(len(unexecuted), 'changed statement')} never run{'' if unexecuted[1:] else 's'}"
        yield _finding("provediff/untested-code", title, unexecuted, "info")


def not_checked(evidence: Evidence, regions: Sequence[StatementStatus]) -> Iterator[str]:
    """Says how much was left unprobed for want of budget."""
    left = [region for region in regions if region.reason == "no-budget"]
    if left:
        budget = evidence.probes.budget
        yield f"{count(len(left), 'changed statement')}: all {budget} probes were spent (--probes N)."


def _unrun_rewrites(regions: Sequence[StatementStatus]) -> list[list[StatementStatus]]:
    """Gives the statements that no test runs, for each function or script that has many of them."""
    groups: dict[object, list[StatementStatus]] = defaultdict(list)
    for region in regions:
        if region.status == "unexecuted":
            groups[region.statement.file, region.statement.function].append(region)
    return [each for each in groups.values() if _is_much_code([region.statement for region in each])]


def _is_much_code(statements: Sequence[Statement]) -> bool:
    written = [each for each in statements if not each.is_moved and not each.stands_for_deletion]
    # A top level that only declares values is data, and no script.
    acts = any(each.function or any(fault.kind == "drop" for fault in each.breaks) for each in written)
    # The changed rows of one long statement share its trap.
    return acts and len({each.trap or each.line for each in written}) >= _MANY_UNRUN


def _unrun_rewrites_finding(groups: Sequence[Sequence[StatementStatus]], absentee: str) -> Finding:
    regions = [region for each in groups for region in each]
    first = regions[0].statement
    others = f" and {count(len(groups) - 1, 'other place')}" if groups[1:] else ""
    subject = f"{len(regions)} changed statements of {_name(groups[0]) or first.file}{others}"
    return _untested(subject, regions, first.line, listed(misses(regions, first.file)), absentee)


def _untested(
    subject: str, regions: Sequence[StatementStatus], line: int, detail: str, absentee: str
) -> Finding:
    return finding(
        "provediff/untested-code",
        f"No test that can run here reaches {subject}" if absentee else f"No test runs {subject}",
        regions[0].statement.file,
        line,
        "\n".join(filter(None, (detail, absentee))),
        severity="warn",
        next_step=RUN_IT_ELSEWHERE if absentee else "",
        about=map(_anchor, regions),
    )


def _anchor(region: StatementStatus) -> Anchor:
    return Anchor("change", region.statement.file, region.statement.line)


def _is_unchecked(function: Sequence[StatementStatus]) -> bool:
    """Whether most of its breaks were missed.

    A statement counts once, as its breaks stop at the first catch. Each part of a condition counts too.
    """
    caught = missed = 0
    for region in function:
        if region.parts:
            caught, missed = caught + region.parts[0], missed + region.parts[1]
        elif region.status == "executed":
            missed += 1
        elif region.status != "unexecuted" and region.statement.breaks:
            caught += 1  # what was not measured gets the benefit of the doubt
    owner = function[0].statement.function
    # Few tests read back every field that a constructor stores.
    return missed > caught and not (caught and owner and owner.is_constructor)


def _finding(id: str, title: str, regions: Sequence[StatementStatus], severity: Severity) -> Finding:
    first = regions[0]
    detail, about = listed(misses(regions, first.statement.file)), map(_anchor, regions)
    return finding(id, title, first.statement.file, first.line, detail, severity=severity, about=about)


def _name(function: Sequence[StatementStatus]) -> str:
    return function[0].statement.function.name if function[0].statement.function else ""


def _titled(function: Sequence[StatementStatus]) -> str:
    owner = function[0].statement.function
    return "a new constructor" if owner and owner.is_constructor else f"the new function {_name(function)}"


def _start(function: Sequence[StatementStatus]) -> int:
    return (function[0].statement.function or function[0].statement).line
