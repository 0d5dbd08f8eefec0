"""Whose fault it is that a test fails on head."""

from typing import Literal

from provediff.judge.wording import gist
from provediff.model.evidence import MACHINE_CAUSES, HeadTest, ProjectEvidence

Blame = Literal["regressed", "failing", "already", "unknown"]
ON_THE_CHANGE: tuple[Blame, ...] = ("regressed", "failing")


def blames(project: ProjectEvidence) -> dict[HeadTest, Blame]:
    """For each test that fails on head."""
    seen_on_base = {t.before.message for t in project.tests if t.novelty == "old" and t.before.failed}
    return {test: _blame(test, seen_on_base) for test in project.tests if test.head.failed}


def _blame(test: HeadTest, seen_on_base: set[str]) -> Blame:
    lacks_something = test.head.cause in MACHINE_CAUSES
    if test.novelty in ("old", "support"):
        if test.before.outcome == "pass" or test.on_base.outcome == "pass":
            return "regressed"
        if test.before.failed:
            return "already"
        if test.before.outcome == "unknown":
            return "unknown"
    # It did not run on base as it is now: it is new, changed, or was skipped there.
    if test.on_base.failed:
        is_same_error = gist(test.on_base) == gist(test.head)
        # New code cannot give the same error on base, where it is missing, so the old tests speak for it.
        is_excused = is_same_error or test.on_base.cause in ("name", test.head.cause)
        if lacks_something and is_excused and (test.on_base.cause != "name" or test.head.cause == "service"):
            return "already"
        if test.head.message in seen_on_base and (is_same_error or lacks_something):
            return "already"
    elif lacks_something and test.on_base.outcome != "pass":
        return "already" if test.head.message in seen_on_base else "unknown"
    return "failing"
