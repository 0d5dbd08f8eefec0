"""Asks every question about one project, in order."""

from collections.abc import Mapping, Set
from functools import partial

from provediff.analysis.layout import Layout
from provediff.evidence.log import OutOfTime
from provediff.experiments import head_failures, head_suite, new_tests_on_base, old_tests_on_head
from provediff.experiments.narrowing import narrowed
from provediff.experiments.overlap import rule_out_overlap
from provediff.experiments.probes.campaign import run_probes
from provediff.experiments.probes.rounds import ProbeBudget
from provediff.experiments.runs import ProjectRuns
from provediff.model.analysis import Analysis
from provediff.model.change import Change, Side
from provediff.model.edits import Statement
from provediff.model.evidence import Stage
from provediff.model.run import Selection
from provediff.model.scenario import ContentionError, Instrument, LateError, OutOfTimeError


class Experiments:
    """Chooses the runs for each project of a change. The projects share one budget of probes."""

    def __init__(
        self, change: Change, analysis: Analysis, layouts: Mapping[Side, Layout], probes: int
    ) -> None:
        self._change = change
        self._analysis = analysis
        self._layouts = layouts
        self._budget = ProbeBudget(probes)
        self._stage: Stage = "tests"
        self._is_time_up = False
        self._instruments: tuple[Instrument, ...] = ("canary", "coverage") if probes else ("canary",)

    def run(self, runs: ProjectRuns, proven: Set[Statement]) -> None:
        """Fills one project's log. `proven` are the statements that an earlier project's tests hold."""
        if runs.assignment.due == Selection(()) and not runs.assignment.changed_tests["base"]:
            return
        if self._is_time_up:
            runs.log.append(OutOfTime("tests"))
            return
        while True:
            try:
                if self._ask(runs, proven):
                    return
                runs.start_over("example-variables")
            except OutOfTimeError:
                self._is_time_up = True
                runs.log.append(OutOfTime(self._stage))
                return
            except LateError as late:
                runs.say("the suite does not fit the time limit; running only the tests nearest the change")
                seen = suite.results.by_test.values() if (suite := runs.read.suite()) else late.results
                runs.assignment = narrowed(runs.assignment, seen)
                runs.start_over("late")
            except ContentionError:
                runs.say(
                    "the tests need a port, a lock or a store to themselves; starting over, one run at a time"
                )
                runs.start_over("contention")

    def _ask(self, runs: ProjectRuns, proven: Set[Statement]) -> bool:
        """Gives False if the tests need the example variables, so that all has to run again with them."""
        self._stage = "tests"
        # Lines that a few tests do not run are not untested.
        instruments: tuple[Instrument, ...] = (
            ("canary",) if runs.log.has_restarted_for("late") else self._instruments
        )
        runs.stopwatch.enter("tests")
        runs.together(
            [
                partial(head_suite.run_suite, runs, instruments),
                partial(new_tests_on_base.look_for_proofs, runs, instruments),
                partial(old_tests_on_head.run_old_tests, runs, self._layouts["base"]),
            ]
        )
        runs.stopwatch.enter("reruns")
        together = list(runs.log.runs("suite", "proofs", "old-tests"))
        (first,) = runs.read.made_for("suite")
        if not first.run.started:
            head_suite.run_base_suite(runs, None)
            return True
        if head_suite.needs_example_variables(runs, first, instruments):
            return False
        head_suite.follow_up(runs, first, instruments)
        suite = runs.read.suite()
        assert suite
        head_failures.run_failures_on_base(runs, suite, self._change.paths_only_in("head"))
        head_failures.rerun_failures(runs, suite)
        rule_out_overlap(runs, together)
        new_tests_on_base.finish_looking(runs, suite)
        old_tests_on_head.run_skipped_tests_on_base(runs, suite, self._layouts["head"])
        if runs.log.has_restarted_for("late"):
            runs.log.append(OutOfTime("suite"))
            return True
        self._stage = "probes"
        runs.stopwatch.enter("probes")
        run_probes(runs, self._budget, proven, bool(self._analysis.dependencies))
        self._stage = "search"
        if runs.confined and self._budget.most:
            from provediff.experiments.witnesses.project_search import search_project  # slow to import

            search_project(runs, runs.confined, self._change, self._layouts)
        return True
