"""Follows up the tests that fail in head's suite: were they already failing, and do they fail again?"""

from collections.abc import Callable, Mapping, Sequence, Set

from provediff.evidence.probing import read_reach
from provediff.evidence.results import Results
from provediff.evidence.suite import HeadSuite
from provediff.experiments.reruns import rerun
from provediff.experiments.runs import ProjectRuns
from provediff.model.evidence import MACHINE_CAUSES, UNKNOWN, Observation
from provediff.model.run import TestId, table_of
from provediff.model.scenario import select, select_files_of


def run_failures_on_base(runs: ProjectRuns, suite: HeadSuite, new_files: Set[str]) -> None:
    """Runs base's own version of the old tests that fail on head. `new_files` are those that base lacks."""
    results = suite.results
    if runs.assignment.is_new or not results.failing():
        return
    lineage = runs.read.lineage(suite)
    origins = (lineage.origin(test) for test in results.failing() if lineage.novelty(test) != "new")
    if not (failing := [test for test in origins if test.file not in new_files]):
        return
    runs.say("checking whether the failing tests passed on base")
    # A set-up file that did not load stands for every test that was due.
    blocking = {file for file, failure in results.unloaded.items() if failure.file_role == "support"}
    is_blocked = any(test.file in blocking for test in failing)
    alone = runs.make(
        "before", "base", "base", results.run.scenario.selection if is_blocked else select(failing)
    )
    _run_with_their_files(runs, {test: alone.observe(test) for test in failing if test.name})


def _run_with_their_files(runs: ProjectRuns, seen: Mapping[TestId, Observation]) -> None:
    # One that fails alone on base may only need its neighbours, as it had them on head.
    lonely = [test for test in seen if seen[test].failed and seen[test].cause not in MACHINE_CAUSES]
    # A row may have another name there, as when it is named after a line of a document.
    renamed = [test for test in seen if seen[test].outcome == "missing" and table_of(test) != test]
    if doubtful := [*lonely, *renamed]:
        runs.make("before-with-file", "base", "base", select_files_of(doubtful), doubtful)


def rerun_failures(runs: ProjectRuns, suite: HeadSuite) -> None:
    """Reruns the suite's failures that have not been seen twice yet."""
    head, on_base = runs.read.on_head(suite), runs.read.on_base(suite)
    before = found.results if (found := runs.read.before()) else None
    doubtful = [
        test
        for test in head.failing()
        if not _was_seen_twice(
            head.observe(test), on_base.observe(test), before.observe(test) if before else UNKNOWN
        )
    ]
    if doubtful:
        _rerun_doubtful(runs, doubtful, head, before, runs.read.lineage(suite).origin)


def _rerun_doubtful(
    runs: ProjectRuns,
    doubtful: Sequence[TestId],
    head: Results,
    before: Results | None,
    origin: Callable[[TestId], TestId],
) -> None:
    was = {test: before.observe(origin(test)) if before else UNKNOWN for test in doubtful}
    passed_before = [test for test in doubtful if was[test].outcome == "pass"]
    reach, statements = read_reach(runs.assignment, head), runs.assignment.changed_edits.statements()
    unexplained = [test for test in passed_before if statements and reach.is_beside(test, statements)]
    rerun(runs, head, doubtful, [test for test in doubtful if not was[test].failed], unexplained)
    _run_among_the_others(runs, {test: origin(test) for test in passed_before})


def _run_among_the_others(runs: ProjectRuns, origins: Mapping[TestId, TestId]) -> None:
    """A test that needs the others to fail on head has not passed on base until it has had them there."""
    for again in runs.read.reruns("head", "head"):
        scenario = again.run.scenario
        if scenario.purpose == "rerun-as-before" and (
            failed := [
                origins[test] for test in scenario.about if test in origins and again.observe(test).failed
            ]
        ):
            runs.make("before-among-others", "base", "base", scenario.selection, failed)


def _was_seen_twice(on_head: Observation, *on_base: Observation) -> bool:
    """A hang has been rerun already, and what this machine lacks on both sides needs no third wait."""
    is_shared = on_head.cause in MACHINE_CAUSES and any(each.cause == on_head.cause for each in on_base)
    return is_shared or on_head.kind == "hang"
