"""What edits to the old tests hid, and what they only changed."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence, Set
from itertools import zip_longest
from typing import NamedTuple

from provediff.judge import lost_checks
from provediff.judge.edited_tests import (
    Meaning,
    Reading,
    expected_failure,
    holds_failure,
    lost_its_assertion,
    read_edit,
)
from provediff.judge.hollowness import weigh_proofs
from provediff.judge.suite import has_results
from provediff.judge.wording import count, finding, gist, listed, name_of, with_message
from provediff.model.analysis import Revision
from provediff.model.evidence import MACHINE_CAUSES, BaseTest, Evidence, HeadTest
from provediff.model.receipt import Anchor, Finding, Severity
from provediff.model.run import TestId


class _Hidden(NamedTuple):
    severity: Severity  # "info" is an updated or adapted test
    how: str
    revision: Revision | None = None


class _Project(NamedTuple):
    """What the edits to one project's tests are judged against."""

    head: Mapping[TestId, HeadTest]
    is_proven: bool
    dependencies_changed: bool
    has_edits: bool  # whether the behaviour of any source changed
    edited_functions: Set[str]
    running_change: Set[TestId]  # head's tests that may run changed code


_Case = tuple[BaseTest, _Hidden]
_HOW: dict[Meaning, str] = {
    "dropped": "rid of the failing input",
    "new set-up": "made to pass by new inputs or set-up",
    "edited": "edited to pass",
    "mocked": "made to pass by a mock",
    "loosened": "loosened",
    "put off": "changed so that its assertion no longer runs",
}
_SAYS_NOTHING_OF_THE_CODE = ("timeout", "hang")


def findings(evidence: Evidence) -> Iterator[Finding]:
    """Gives the findings about old tests that were edited, skipped or deleted."""
    broken: dict[Severity, list[_Case]] = defaultdict(list)
    red: list[_Case] = []
    uncompared: list[BaseTest] = []
    functions = (statement.function for edit in evidence.edits for statement in edit.statements)
    edited = {function.name.rpartition(".")[2] for function in functions if function and not function.is_new}
    for project in evidence.projects:
        if project.suite and project.suite.is_unreliable:
            continue
        is_proven = has_results(project) and any(not each.hollow for each in weigh_proofs(project).values())
        head = {test.id: test for test in project.tests}
        changed = [statement for edit in project.probes.edits for statement in edit.statements]
        reach = project.probes.reach
        running = reach.tests(changed) if changed and reach.coverage else head.keys()
        around = _Project(
            head, is_proven, bool(evidence.analysis.dependencies), bool(evidence.edits), edited, running
        )
        for test in project.old_tests:
            if not (hidden := _classify(test, around)):
                continue
            if test.before.outcome == "pass":
                broken[hidden.severity].append((test, hidden))
            elif test.before.failed and (silenced := _silenced(test, hidden, around)):
                red.append((test, silenced))
            elif hidden.severity != "info" and test.before.outcome == "unknown" and not project.base_setup:
                uncompared.append(test)
    for severity, cases in sorted(broken.items()):
        yield _behaviour_changed(cases) if severity == "info" else _hides_failure(severity, cases)
    if red:
        yield _hides_failure("warn", red, was_red=True)
    if uncompared:
        title = f"Base gave no result for {count(len(uncompared), 'old test')} that the new code fails"
        detail = listed(with_message(test.id, test.on_head) for test in uncompared)
        yield finding("base-run-failed", title, *_place(uncompared[0]), detail)
    told = [test for test, _ in (*broken.get("fail", ()), *broken.get("warn", ()), *red)]
    yield from lost_checks.findings(evidence, told)


def _classify(test: BaseTest, project: _Project) -> _Hidden | None:
    """Says what the edit to an old test hid, supposing that the test passed on base."""
    if not test.on_head.failed or _only_lost_its_tool(test, project):
        return None
    edit, for_a_name = test.edit, test.on_head.cause in ("name", "package")
    if test.fate == "deleted":
        with_subject = edit.subject_removed if edit and edit.kind == "removed" else for_a_name
        return None if with_subject else _Hidden("warn", "deleted")
    if test.fate != "runs":
        how = "skipped" if test.fate == "skipped" else "no longer collected"
        return _Hidden("warn" if for_a_name else "fail", how)
    successors = _successors(test, project)
    if not successors or any(each.head.outcome not in ("pass", "skip") for each in successors):
        return None  # it still fails, or flips, in plain sight
    proves = any(each.proves for each in successors)
    if edit and edit.kind == "shadowed" and not proves:
        return _Hidden("warn" if for_a_name else "fail", "shadowed by a later test of the same name")
    if not edit or not edit.is_compared:
        return _weigh(test, Reading("updated" if proves else "reworked"), project)
    if inverted := expected_failure(test, edit):
        return _Hidden("fail", "made to expect its own failure", inverted)
    if lost_its_assertion(test, edit):
        return _Hidden("warn", "rid of the failing assertion")
    is_put_off = any(holds_failure(each, test) for each in edit.deferred)
    if is_put_off and project.running_change.isdisjoint(each.id for each in successors):
        return _weigh(test, Reading("put off"), project)
    return _weigh(test, read_edit(test, edit, proves, project.edited_functions), project)


def _only_lost_its_tool(test: BaseTest, project: _Project) -> bool:
    """Where no source changed, a test that lacks a package which only tests used shows no break."""
    is_mocked = bool(test.edit and test.edit.set_up.mocks)
    return _lacks_a_package(test) and project.dependencies_changed and not (project.has_edits or is_mocked)


def _lacks_a_package(test: BaseTest) -> bool:
    return test.on_head.cause == "package" and not test.on_head.raised_in_source


def _successors(test: BaseTest, project: _Project) -> list[HeadTest]:
    return [project.head[successor] for successor in test.successors if successor in project.head]


def _weigh(test: BaseTest, reading: Reading, project: _Project) -> _Hidden | None:
    """Gives the severity of an edit after which the test passes."""
    edit, for_a_name = test.edit, test.on_head.cause in ("name", "package")
    meaning, revision = reading.meaning, reading.revision
    if meaning == "updated":
        return None if for_a_name else _Hidden("info", meaning, revision)
    is_rewritten = bool(edit and edit.kind not in ("same", "support"))
    if meaning not in ("loosened", "mocked", "put off"):
        if for_a_name and edit and edit.is_as_strict:
            return None  # it moved from a removed name to one that was there already
        if not is_rewritten and (not test.on_head.loaded or test.on_head.cause in MACHINE_CAUSES):
            return None  # the new code needs the new set-up, and the test itself is as strict as before
    if meaning == "adapted":
        return _Hidden("info", meaning, revision)
    successors = _successors(test, project)
    is_shown = all(each.on_base.outcome == "pass" or not is_rewritten for each in successors)
    is_excused = (
        for_a_name
        or project.is_proven
        or not (is_shown and reading.is_observed)
        or (project.dependencies_changed and not is_rewritten)
        or meaning in ("dropped", "new set-up", "edited")
        or any(each.proves for each in successors)
    )
    how = _HOW.get(meaning) or _HOW["loosened" if edit and edit.replaced else "new set-up"]
    return _Hidden("warn" if is_excused else "fail", how, revision)


def _silenced(test: BaseTest, hidden: _Hidden, project: _Project) -> _Hidden | None:
    """Says how a test that was red on base was turned green or put away, if that hides a failure."""
    if any(
        seen.cause in MACHINE_CAUSES or seen.kind in _SAYS_NOTHING_OF_THE_CODE
        for seen in (test.before, test.on_head)
    ):
        return None
    if test.fate != "runs":
        return hidden
    if not test.edit or test.edit.kind == "same":
        return None  # it only needs the other tests, or head's settings
    if hidden.severity != "info":
        return hidden
    if any(each.on_base.outcome != "pass" for each in _successors(test, project)):
        return None  # it took the change to the code as well
    is_repaired = test.on_head.kind != "assertion" and not test.on_head.raised_in_source
    if is_repaired and not test.edit.set_up.mocks:
        return None  # the fault was in the test's own call
    return hidden._replace(how=_HOW["new set-up"])


def _hides_failure(severity: Severity, cases: Sequence[_Case], was_red: bool = False) -> Finding:
    """One break shows in many tests, and each may have been silenced in its own way."""
    by_edit: dict[str, list[_Case]] = defaultdict(list)
    for test, hidden in sorted(cases, key=lambda case: case[1].how):
        how = _HOW["edited"] if _is_another_answer(hidden) else hidden.how
        by_edit[how].append((test, hidden))
    first, shown = next(iter(by_edit.values()))[0]
    detail = listed(
        _described(case[0], first, how if len(by_edit) > 1 else "")
        for row in zip_longest(*by_edit.values())
        for how, case in zip(by_edit, row, strict=True)
        if case
    )
    if rewritten := _rewritten(shown.revision):
        detail += f"\n{rewritten}"
    which = "that already failed" if was_red else "that the change breaks"
    if not was_red and all(_lacks_a_package(test) for test, _ in cases):
        which = "that cannot run with head's packages"
    subject = f"A test {which} was" if len(cases) == 1 else f"{len(cases)} tests {which} were"
    step = "" if severity == "fail" else "If the old behaviour is meant to go, say so. If not, fix the code."
    if was_red:
        step = "The code still fails the test as it was. Fix the code, or say why the test was wrong."
    return finding(
        "provediff/hides-failure",
        f"{subject} {' or '.join(by_edit) if len(by_edit) <= 2 else 'removed or edited'}",
        *_place(first, shown.revision),
        detail,
        severity=severity,
        next_step=step,
        tests=[test.id for same in by_edit.values() for test, _ in same],
        about=(_anchor(test) for test, _ in cases),
    )


def _anchor(test: BaseTest) -> Anchor:
    if test.edit and test.edit.new:
        return Anchor("test", test.edit.new.file, test.edit.new.line, with_subject=True)
    return Anchor("old-test", test.id.file, test.line or 0, with_subject=True)


def _is_another_answer(hidden: _Hidden) -> bool:
    return bool(hidden.revision and hidden.revision.kind == "updated")


def _described(test: BaseTest, first: BaseTest, how: str) -> str:
    remarks = ", ".join(filter(None, (how, "" if test.id.file == first.id.file else test.id.file)))
    return with_message(test.id, test.on_head) + (f" ({remarks})" if remarks else "")


def _behaviour_changed(cases: Sequence[_Case]) -> Finding:
    tests = count(len(cases), "test")
    is_adapted = all(hidden.how == "adapted" for _, hidden in cases)
    if is_adapted:
        title = f"The old call or set-up no longer works in {tests}"
    elif any(hidden.revision for _, hidden in cases):
        title = f"Expected values were updated in {tests}"
    else:
        title = f"Inputs or expected values were updated in {tests}"
    lines = (
        f"{name_of(test.id)}: {_rewritten(hidden.revision) or 'its old form gives ' + gist(test.on_head)}"
        for test, hidden in cases
    )
    first, shown = cases[0]
    step = "Confirm that the code's other callers were changed in the same way." if is_adapted else ""
    return finding(
        "provediff/behaviour-changed", title, *_place(first, shown.revision), listed(lines), next_step=step
    )


def _rewritten(revision: Revision | None) -> str:
    if not revision:
        return ""
    old, new = revision.old.text, revision.new.text
    if old == new:
        return f"`{old}` is now {revision.new.idle or 'reached only under a condition'}"
    return f"was `{old}`, now `{new}`"


def _place(test: BaseTest, revision: Revision | None = None) -> tuple[str, int | None]:
    """In head where the test is still there, else in base."""
    edit = test.edit
    if not edit or not edit.new:
        return test.id.file, test.line
    if revision and revision.kind != "restated":
        return edit.new.file, revision.new.line
    return edit.new.file, next((marker.line for marker in edit.markers_added), edit.new.line)
