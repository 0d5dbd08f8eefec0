"""Decides whose fault it is that a test fails on head, or that head does not build."""

from typing import Literal

from msgspec.structs import replace

from provediff.judge.wording import gist
from provediff.model.evidence import MACHINE_CAUSES, HeadTest, ProjectEvidence
from provediff.model.run import Place

Blame = Literal["regressed", "failing", "already", "unknown"]
ON_THE_CHANGE: tuple[Blame, ...] = ("regressed", "failing")


def with_build_blame(project: ProjectEvidence) -> ProjectEvidence:
    """Blames the suite as a whole for compile errors that base does not have, in place of each file."""
    if not project.suite or not project.only_base_compiles:
        return project
    tests = tuple(test for test in project.tests if test.id.name or test.head.loaded)
    return replace(project, suite=replace(project.suite, status="build-failed"), tests=tests)


def blames(project: ProjectEvidence) -> dict[HeadTest, Blame]:
    """Says of each test that fails on head whether the change is to blame."""
    seen_on_base = {t.before.message for t in project.tests if t.novelty == "old" and t.before.failed}
    old_spots = {_spot(t) for t in project.tests if t.novelty == "old" and _fails_as_before(t)} - {None}
    return {
        # Base cannot run a test of new code, but an old test may stop at the very same spot on both sides.
        test: "already"
        if _is_about_new_code(test) and _spot(test) in old_spots
        else _blame(test, seen_on_base)
        for test in project.tests
        if test.head.failed
    }


def _fails_as_before(test: HeadTest) -> bool:
    return test.head.failed and test.before.failed and test.head.message == test.before.message


def _is_about_new_code(test: HeadTest) -> bool:
    return test.novelty == "new" and test.on_base.failed and test.on_base.cause == "name"


def _spot(test: HeadTest) -> tuple[str, Place | str] | None:
    """The error and where it arose. Within the test's own file, a copy of the line is the same spot."""
    seen = test.head
    if not seen.frames or seen.kind == "assertion":
        return None
    where = seen.code if seen.frames[-1].file == test.id.file else seen.frames[-1]
    return (seen.message, where) if where else None


def _lacks_an_ignored_file_on_both_sides(test: HeadTest) -> bool:
    """Not a test that itself opens such a file as it runs: that is a fixture which was never committed."""
    head, base = test.head, test.on_base
    if not head.ignored_file or not base.failed:
        return False
    if head.ignored_file == base.ignored_file:
        return not head.loaded or head.raised_in_source or head.cause == "variable"
    # On base it stops sooner, at a name that the change adds.
    return not head.loaded and not base.loaded and test.before.outcome != "pass"


def _never_loaded(test: HeadTest) -> bool:
    """Its file gave the same error before the change edited it, so its unchanged tests show that on base."""
    return not test.head.loaded and not test.before.loaded and _fails_as_before(test)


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
    if _lacks_an_ignored_file_on_both_sides(test) or _never_loaded(test):
        return "already"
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
