"""The focus markers that a change adds, and that switch other tests off."""

from provediff.model.analysis import TestEdit
from provediff.model.evidence import Evidence, HeadTest


def focus_markers(evidence: Evidence) -> dict[tuple[str, int], str]:
    """Gives the added markers by place. One under a condition counts only if the run shows it at work."""
    return {
        (edit.new.file, marker.line): marker.text
        for edit in evidence.analysis.tests
        for marker in edit.markers_added
        if edit.new and marker.is_focus and (marker.kind == "focus" or _was_focused(edit.new.file, evidence))
    }


def _was_focused(file: str, evidence: Evidence) -> bool:
    """Whether a test of the file was left out for no reason of its own, and no unmarked test ran."""
    edits = {edit.new.line: edit for edit in evidence.analysis.tests if edit.new and edit.new.file == file}
    new = [t for p in evidence.projects for t in p.tests if t.id.file == file and t.novelty == "new"]
    old = [t for p in evidence.projects for t in p.old_tests if t.id.file == file and t.has_stopped]

    def written_as(test: HeadTest) -> list[TestEdit]:
        """A test that was not traced to its text may be any of the file's."""
        return [edits[test.line]] if test.line in edits else list(edits.values())

    if any(test.head.outcome == "pass" and not any(map(_may_focus, written_as(test))) for test in new):
        return False
    left_out = [written_as(test) for test in new if test.head.outcome == "skip"]
    left_out += [[test.edit] if test.edit else list(edits.values()) for test in old]
    return any(not any(map(_may_skip, each)) for each in left_out)


def _may_focus(edit: TestEdit) -> bool:
    return any(marker.is_focus for marker in edit.markers_added)


def _may_skip(edit: TestEdit) -> bool:
    return any(not marker.is_focus for marker in edit.markers_added)
