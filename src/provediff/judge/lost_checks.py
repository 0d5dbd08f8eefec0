"""Tests and assertions that no longer run, whether or not they would fail."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from msgspec import Struct

from provediff.judge.focus import focus_markers
from provediff.judge.wording import count, finding, listed, name_of, title_of
from provediff.model.analysis import TestEdit
from provediff.model.evidence import BaseTest, Evidence
from provediff.model.receipt import Anchor, Finding


class _Loss(Struct, frozen=True):
    file: str
    line: int | None
    text: str
    is_in_base: bool = False  # the line is


def findings(evidence: Evidence, told: Sequence[BaseTest]) -> Iterator[Finding]:
    """Gives the findings about lost checks, less the tests that were `told` of as hiding a failure."""
    told_edits, told_ids = {test.edit for test in told}, {test.id for test in told}
    edits = [edit for edit in evidence.analysis.tests if edit not in told_edits]
    old_tests = [test for p in evidence.projects for test in p.old_tests if test.id not in told_ids]
    focused = focus_markers(evidence)
    for (file, line), text in focused.items():
        yield finding("test-focused", "A focus marker switches other tests off", file, line, text)
    marked = {edit: loss for edit in edits if (loss := _gained_skip(edit))}
    # A focus marker is the one cause of the tests that it keeps from running.
    stopped = [] if focused else [_stopped(t) for t in old_tests if t.has_stopped and t.edit not in marked]
    for losses in _by_file([*marked.values(), *stopped]):
        title = "A test is skipped or no longer runs"
        yield _finding("test-skipped", title, f"{len(losses)} tests are skipped or no longer run", losses)
    rows = [] if focused else [_lost_row(t) for t in old_tests if _is_lost_row(t)]
    for losses in _by_file([*filter(None, map(_removed, edits)), *rows]):
        yield _finding("tests-removed", "A test was removed", f"{len(losses)} tests were removed", losses)
    for losses in _by_file(loss for edit in edits for loss in _lost_assertions(edit)):
        many = f"{count(len(losses), 'assertion')} were removed or can no longer fail"
        yield _finding("assertions-removed", "An assertion was removed or can no longer fail", many, losses)


def _gained_skip(edit: TestEdit) -> _Loss | None:
    if not edit.new:
        return None
    if edit.kind == "uncollected":
        return _Loss(edit.new.file, edit.new.line, f"{title_of(edit.old or edit.new)}: no longer a test")
    # A condition on a new test is a guard. On an old one it takes the test away from some machine.
    kinds = ("skip",) if edit.kind == "added" else ("skip", "skip-if")
    marker = next((marker for marker in edit.markers_added if marker.kind in kinds), None)
    if marker:
        return _Loss(edit.new.file, marker.line, f"{title_of(edit.new)}: {marker.text}")
    if edit.kind == "shadowed":
        return _Loss(
            edit.new.file, edit.new.line, f"{title_of(edit.new)}: shadows an earlier test of its name"
        )
    return None


def _stopped(test: BaseTest) -> _Loss:
    case = test.edit.new if test.edit else None
    file, line = (case.file, case.line) if case else (test.id.file, test.line)
    how = "skipped" if test.fate == "skipped" else "no longer collected"
    reason = f" ({test.on_head.message})" if test.on_head.outcome == "skip" and test.on_head.message else ""
    return _Loss(file, line, f"{name_of(test.id)}: {how}{reason}", is_in_base=not case)


def _lost_row(test: BaseTest) -> _Loss:
    return _Loss(test.id.file, test.line, name_of(test.id), is_in_base=True)


def _is_lost_row(test: BaseTest) -> bool:
    """Gone from the results, though the test as written is still there."""
    is_written = not test.edit or test.edit.kind != "removed"
    return test.fate == "deleted" and test.on_head.outcome == "pass" and is_written


def _removed(edit: TestEdit) -> _Loss | None:
    if edit.kind != "removed" or not edit.old or edit.heirs or edit.subject_removed:
        return None
    return _Loss(edit.old.file, edit.old.line, title_of(edit.old), is_in_base=True)


def _lost_assertions(edit: TestEdit) -> Iterator[_Loss]:
    if edit.new and edit.kind not in ("shadowed", "uncollected"):
        idle = {each.old: f" (now {each.new.idle})" for each in edit.revisions if each.new.idle}
        for assertion in (each for each in edit.lost if each not in edit.restated):
            text = f"{title_of(edit.new)}: {assertion.text}{idle.get(assertion, '')}"
            yield _Loss(edit.new.file, edit.new.line, text)


def _by_file(losses: Iterable[_Loss]) -> list[list[_Loss]]:
    """One list a file, or one for all where so many files lose checks that they must share a cause."""
    groups: dict[str, list[_Loss]] = defaultdict(list)
    for loss in losses:
        groups[loss.file].append(loss)
    return (
        list(groups.values()) if len(groups) <= 3 else [[loss for group in groups.values() for loss in group]]
    )


def _finding(id: str, one: str, many: str, losses: Sequence[_Loss]) -> Finding:
    title = one if len(losses) == 1 else many
    about = (Anchor("old-test" if loss.is_in_base else "test", loss.file, loss.line or 0) for loss in losses)
    detail = listed(loss.text for loss in losses)
    return finding(id, title, losses[0].file, losses[0].line, detail, about=about)
