"""Reruns failures, since one that flips is no evidence."""

from collections.abc import Collection, Sequence

from provediff.evidence.flakes import passing_among
from provediff.evidence.results import Results
from provediff.experiments.runs import ProjectRuns
from provediff.model.evidence import Observation
from provediff.model.run import TestId
from provediff.model.scenario import select, select_files_of

_MORE_RERUNS_IF_UNSTEADY = 3
_MOST_SECONDS_TO_REPEAT = 120  # beyond this, a failure is repeated with its file and not the whole suite


def rerun(
    runs: ProjectRuns,
    first: Results,
    failed: Sequence[TestId],
    grave: Collection[TestId] = (),
    unexplained: Collection[TestId] = (),
) -> None:
    """Reruns these failures of a run.

    The `grave` ones could give a FAIL, and may be rerun more often. So are the `unexplained` ones among them,
    which ran no changed code.
    """
    if not failed:
        return
    scenario = first.run.scenario
    code, tests = scenario.code, scenario.tests
    runs.say(f"rerunning what failed on {code}")
    alone = runs.make("rerun-alone", code, tests, select(failed), failed)
    # Passing alone may only show that it takes the other tests to bring the failure out.
    if len(first.by_test) > len(failed) and (passed := passing_among(alone, failed)):
        is_short = first.run.seconds < _MOST_SECONDS_TO_REPEAT
        runs.make(
            "rerun-as-before",
            code,
            tests,
            scenario.selection if is_short else select_files_of(passed),
            passed,
        )
    # A failure that reads differently each time depends on the clock or on chance, so two say little.
    unsteady = [
        test
        for test in grave
        if _fails_differently(first.observe(test), alone.observe(test))
        or (test in unexplained and alone.observe(test).failed)
    ]
    for _ in range(_MORE_RERUNS_IF_UNSTEADY):
        if unsteady:
            again = runs.make("rerun-unsteady", code, tests, select(unsteady), unsteady)
            flipped = set(passing_among(again, unsteady))
            unsteady = [test for test in unsteady if test not in flipped]


def _fails_differently(first: Observation, second: Observation) -> bool:
    return first.failed and second.failed and first.message != second.message
