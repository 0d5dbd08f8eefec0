"""Runs head's tests on base's code: do they fail without the change?"""

from collections.abc import Collection, Sequence

from provediff.evidence.probing import read_reach
from provediff.evidence.results import Results
from provediff.evidence.suite import HeadSuite
from provediff.experiments.reruns import rerun
from provediff.experiments.runs import ProjectRuns
from provediff.model.evidence import MACHINE_CAUSES
from provediff.model.run import Selection, TestId
from provediff.model.scenario import Instrument, select, select_files_of
from provediff.toolchains import conventions_of, runner_named

MANY_FILES = 20


def look_for_proofs(runs: ProjectRuns, instruments: Collection[Instrument]) -> None:
    """Runs the new and changed tests on base, and the old ones if none of those fails there.

    It goes on beside the suite's run, which has these instruments.
    """
    if runs.assignment.is_new:
        return
    if files := runs.assignment.changed_tests["head"]:
        runs.say("running the new and changed tests on base")
        _run(runs, files)
    has_failures = any(results.failing() or results.pruned for results in runs.read.runs_on_base())
    if not has_failures and not ("coverage" in instruments and _is_worth_waiting_for_coverage(runs)):
        _run_old_tests(runs)


def finish_looking(runs: ProjectRuns, suite: HeadSuite) -> None:
    """Follows up what could not be told without the suite's results."""
    if runs.assignment.is_new:
        return
    passing = suite.results.passing()
    for index, results in enumerate(runs.read.runs_on_base()):
        # After a hang, the tests behind it could not be named until the suite had listed them.
        untried = (test for test in passing if test not in results.by_test and results.covers(test))
        if results.run.interrupted and (due := list(untried)):
            runs.make("proofs-after-hang", "base", "head", select(due), due)
        _confirm(runs, index)
    on_base = runs.read.on_base(suite)
    if suite.results.run.finished and passing and not any(on_base.observe(test).failed for test in passing):
        _run_old_tests(runs)


def _run_old_tests(runs: ProjectRuns) -> None:
    selections = (run.scenario.selection for run in runs.log.runs("proofs"))
    done = {file for selection in selections if selection for file in selection.files}
    files = tuple(file for file in _old_test_files(runs) if file not in done)
    if runs.assignment.needs_proof and files:
        runs.say("running the old tests that reach the change on base")
        _run(runs, files)


def _old_test_files(runs: ProjectRuns) -> Sequence[str]:
    """Once the suite has run, it shows which files hold tests, and which of them ran within its time."""
    assignment, suite = runs.assignment, runs.read.suite()
    files = assignment.nearest if assignment.is_known_too_long else assignment.reaching
    if not suite:
        return files
    ran = {test.file for test in suite.results.by_test if suite.results.covers(test)}
    if suite.results.run.coverage and _is_worth_waiting_for_coverage(runs):
        statements = assignment.changed_edits.statements()
        ran = {test.file for test in read_reach(assignment, suite.results).tests(statements)}
    return [file for file in dict.fromkeys((*files, *assignment.possible_tests)) if file in ran]


def _is_worth_waiting_for_coverage(runs: ProjectRuns) -> bool:
    """Of many files that import the change, few may run it. But a core that the suite leaves idle is free."""
    assignment = runs.assignment
    capabilities = runner_named(assignment.invocations["head"].plan.runner).capabilities
    is_core_idle = runs.may_overlap and "uses" not in capabilities  # those give each file a process
    is_all_in_edits = bool(assignment.changed_edits.edits) and not assignment.everything_affected
    is_telling = "coverage" in capabilities and is_all_in_edits and len(assignment.reaching) >= MANY_FILES
    return is_telling and not is_core_idle and not conventions_of(assignment.project.ecosystem).keeps


def _run(runs: ProjectRuns, files: tuple[str, ...]) -> None:
    runs.make("proofs", "base", "head", Selection(files))
    _confirm(runs, -1)


def _confirm(runs: ProjectRuns, index: int) -> None:
    """A proof fails again on base, and passes on head when it is run in the same way."""
    results = runs.read.runs_on_base()[index]
    failed = _unconfirmed(runs, results)
    rerun(runs, results, failed)
    results = runs.read.runs_on_base()[index]
    doubtful = [
        test for test in failed if test not in results.doubted and results.observe(test).cause != "name"
    ]
    if doubtful:
        alone = runs.make("order-alone", "head", "head", select(doubtful), doubtful)
        doubtful = _passing_in_suite(
            runs, [test for test in doubtful if alone.observe(test).outcome != "pass"]
        )
    if doubtful:
        runs.make("order-with-file", "head", "head", select_files_of(doubtful), doubtful)


def _unconfirmed(runs: ProjectRuns, results: Results) -> Sequence[TestId]:
    done = {test for each in runs.read.reruns("base", "head") for test in each.run.scenario.about}
    failed = [test for test in results.failing() if test.name and test not in done]
    if runs.read.suite():
        return _passing_in_suite(runs, failed)
    # What this machine lacks most likely fails head too, so that can wait until it is known.
    return [test for test in failed if results.observe(test).cause not in MACHINE_CAUSES]


def _passing_in_suite(runs: ProjectRuns, tests: list[TestId]) -> list[TestId]:
    """All of them, while the suite is still running."""
    suite = runs.read.suite()
    return [test for test in tests if not suite or suite.results.observe(test).outcome == "pass"]
