"""Reads from the runs of the suite, and their follow-ups, which results stand for head."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from provediff.evidence.causes import cause_of
from provediff.evidence.results import Results
from provediff.model.assignment import Assignment
from provediff.model.evidence import Caveat, Suite, SuiteStatus
from provediff.model.receipt import TestCounts
from provediff.model.run import TestId
from provediff.model.scenario import Purpose

SUITE_PURPOSES: tuple[Purpose, ...] = (
    "suite",
    "suite-again",
    "hang-on-base",
    "hang-on-head",
    "nearest-tests",
)
_SLOW_TO_FAIL_SECONDS = 2
# Base has to finish with time to spare, or a suite that sits at the limit would fail by chance.
_CLEARLY_IN_TIME = 0.8


@dataclass(frozen=True, eq=False)
class HeadSuite:
    """The results that stand for head's suite, before any failure in it has been rerun."""

    results: Results
    status: SuiteStatus
    is_whole: bool
    caveats: tuple[Caveat, ...] = ()

    def without(self, kind: str) -> "HeadSuite":
        """Leaves out the caveats of one kind."""
        return replace(self, caveats=tuple(each for each in self.caveats if each.kind != kind))


def read_suite(assignment: Assignment, runs: Sequence[Results]) -> HeadSuite | None:
    """Reads the runs that have one of `SUITE_PURPOSES`. None until the suite has run."""

    def made_for(purpose: Purpose) -> list[Results]:
        return [each for each in runs if each.run.scenario.purpose == purpose]

    if not made_for("suite"):
        return None
    first, limit = made_for("suite")[0], assignment.invocations["head"].settings.timeout_sec
    selection = first.run.scenario.selection
    suite = HeadSuite(first, status_of(first), selection is None)
    if suite.status == "finished" and selection != assignment.due:
        return replace(suite, caveats=(Caveat("known-too-long", limit=limit),))
    for again in made_for("suite-again"):
        if status_of(again) == "finished":
            caveat = Caveat("failed-once", first.run.trouble.message)
            return HeadSuite(again, "finished", suite.is_whole, (caveat,))
    for on_base, alone in zip(made_for("hang-on-base"), made_for("hang-on-head"), strict=False):
        hung = [test for test in alone.run.scenario.about if _hangs(alone, test)]
        suite = replace(suite, results=first.updated_by(alone, hung))
        if any(on_base.observe(test).outcome == "pass" for test in hung):
            return HeadSuite(suite.results, "finished", False, (Caveat("hung", limit=limit),))
    return _with_nearest(suite, made_for("nearest-tests"), limit)


def _hangs(results: Results, test: TestId) -> bool:
    seen = results.observe(test)
    return seen.kind == "hang" and seen.cause != "service"


def _with_nearest(suite: HeadSuite, stand_ins: Sequence[Results], limit: float) -> HeadSuite:
    results, caveat = suite.results, Caveat("too-long", limit=limit)
    if results.run.ending == "starved":
        # Tests that wait for a server would wait on base as well, and one finding speaks for them all.
        results = results.without({test for test in results.failures if _has_waited(results, test)})
        caveat = Caveat("starved", results.run.trouble.message)
    if narrow := next((each for each in stand_ins if status_of(each) == "finished"), None):
        return HeadSuite(narrow.filled_from(results), "finished", False, (caveat,))
    return replace(suite, results=results)


def _has_waited(results: Results, test: TestId) -> bool:
    return results.observe(test).cause == "service" or results.by_test[test].seconds > _SLOW_TO_FAIL_SECONDS


def status_of(results: Results) -> SuiteStatus:
    """Says how one run of a suite ended."""
    run = results.run
    if run.was_stopped:
        return "timed-out"
    if not run.started or not run.built:
        return "build-failed"
    if not run.finished:
        if run.unloaded and run.exit_code and not (run.results and run.compiled):
            return "finished"  # a file that did not load is to blame
        return "ended-early" if run.exit_code == 0 else "crashed"
    # Most runners fail when they find no test, which is reported as that.
    if run.has_problem or (run.exit_code and run.results and not run.failures and not run.unloaded):
        return "unblamed"
    return "finished"


def summarise_base(assignment: Assignment, results: Results) -> Suite | None:
    """Sums up a run of base's suite. None if base has no environment."""
    if not results.run.started:
        return None
    in_time = results.run.seconds < _CLEARLY_IN_TIME * assignment.invocations["base"].settings.timeout_sec
    status = status_of(results) if in_time else "timed-out"
    return summarise(results, status, results.run.scenario.selection is None)


def summarise(results: Results, status: SuiteStatus, is_whole: bool) -> Suite:
    """Counts a suite's results, a flaky test as a pass, and says what went wrong with it as a whole."""
    run = results.run
    outcomes = Counter(
        "pass" if test in results.doubted else r.outcome for test, r in results.by_test.items()
    )
    errored = outcomes["error"] + len(run.unloaded)
    reused = sum(result.is_reused for result in results.by_test.values())
    counts = TestCounts(
        outcomes["pass"],
        outcomes["fail"],
        errored,
        outcomes["skip"],
        "full" if is_whole else "changed",
        reused,
    )
    is_troubled = status != "finished" or not run.compiled
    return Suite(
        status,
        counts,
        run.trouble.message if is_troubled else "",
        cause_of(run.trouble.diagnosis, results.absent, False) if is_troubled else "behaviour",
        run.canary,
        run.forged,
        run.tail,
        run.compiled,
        ignored_file=run.trouble.ignored_file if is_troubled else "",
    )
