"""Reads one project's log: for the experiments as it grows, and for the judge when it is complete."""

from collections.abc import Sequence
from functools import cache, lru_cache

from msgspec.structs import replace

from provediff.evidence import probing
from provediff.evidence.before import Before
from provediff.evidence.environments import with_environments
from provediff.evidence.flakes import with_flakes
from provediff.evidence.head_tests import HeadTests
from provediff.evidence.lineage import Lineage
from provediff.evidence.log import RunLog
from provediff.evidence.old_tests import OldTests, results_of_old_tests, skipped_by_the_code
from provediff.evidence.on_base import OnBase, completed, read_on_base
from provediff.evidence.probe_results import Confirmations, ProbeRun, read_probe
from provediff.evidence.results import Results
from provediff.evidence.search import read_search
from provediff.evidence.suite import (
    SUITE_PURPOSES,
    HeadSuite,
    read_suite,
    status_of,
    summarise,
    summarise_base,
)
from provediff.model.analysis import Analysis
from provediff.model.assignment import Assignment
from provediff.model.change import Change, Side
from provediff.model.evidence import (
    BaseTest,
    Caveat,
    ProbeEvidence,
    ProjectEvidence,
    Stage,
    Suite,
    Unfinished,
)
from provediff.model.probes import Probe, ProbeResult, undo_of
from provediff.model.run import TestId
from provediff.model.scenario import Purpose, Run


class LogReader:
    """Answers from the log alone, so that a saved log gives the same answers as a live one."""

    def __init__(
        self, log: RunLog, assignment: Assignment, change: Change, analysis: Analysis, budget: int
    ) -> None:
        self._log = log
        self._assignment = assignment
        self._change = change
        self._analysis = analysis
        self._budget = budget
        self._absent = {
            side: analysis.absent_names(side) | analysis.absent_imports(side)
            for side in assignment.invocations
        }
        # These take long on large suites. Each is keyed by the very runs that it reads.
        self.results = cache(self._read_run)
        self._suite_of = lru_cache(1)(self._read_suite)
        self._lineage_of = lru_cache(1)(self._read_lineage)
        self._tests_of = lru_cache(1)(self._read_tests)

    def made_for(self, *purposes: Purpose) -> list[Results]:
        """Reads the runs that have one of these purposes."""
        return [self.results(run) for run in self._log.runs(*purposes)]

    def reruns(self, code: Side, tests: Side) -> list[Results]:
        """Reads the reruns of the failures that one side's tests had on one side's code."""
        found = self.made_for("rerun-alone", "rerun-as-before", "rerun-unsteady")
        return [each for each in found if (each.run.scenario.code, each.run.scenario.tests) == (code, tests)]

    def suite(self) -> HeadSuite | None:
        """Reads head's suite. None until it has run."""
        return self._suite_of(self._log.runs(*SUITE_PURPOSES))

    def base_suite(self) -> Suite | None:
        """Sums up base's suite, if it has run."""
        results = self._first("base-suite")
        return summarise_base(self._assignment, results) if results else None

    def lineage(self, suite: HeadSuite) -> Lineage:
        """Ties the suite's tests to base's."""
        return self._lineage_of(suite, self._first("old-tests"), self._first("old-tests-before"))

    def before(self) -> Before | None:
        """Reads base's own run of the old tests that fail in the suite, if one was made."""
        if not (alone := self._first("before")):
            return None
        return Before(alone, self._first("before-with-file"), self._first("before-among-others"))

    def on_head(self, suite: HeadSuite) -> Results:
        """Reads what head's tests did on head's code, with the flaky ones marked."""
        results = suite.results
        if before := self.before():
            passed, origin = before.results.by_test, self.lineage(suite).origin
            slow = [
                test for test in results.failing() if results.just_timed_out(test, passed.get(origin(test)))
            ]
            results = results.doubting(slow, "flaky")
        return with_flakes(results, self.reruns("head", "head"))

    def runs_on_base(self) -> list[Results]:
        """Reads each run of head's tests on base's code, with the flaky ones marked."""
        after_hangs, reruns = self.made_for("proofs-after-hang"), self.reruns("base", "head")
        return [completed(results, after_hangs, reruns) for results in self.made_for("proofs")]

    def on_base(self, suite: HeadSuite) -> OnBase:
        """Reads what head's tests did on base's code, less the failures that prove nothing."""
        controls = self.made_for("order-with-file")
        return read_on_base(self.runs_on_base(), controls, suite.results, self._assignment.is_new)

    def confirmations(self, proofs: Sequence[TestId]) -> Confirmations:
        """Reads the reruns and controls of all probes so far."""
        return Confirmations(frozenset(proofs), self.made_for("probe-again"), self.made_for("probe-control"))

    def probe_result(self, probe: Probe, proofs: Sequence[TestId]) -> ProbeResult:
        """Reads whether a test caught a probe that has run."""
        own = (run for run in self._log.runs("probe") if run.scenario.probe == probe)
        return read_probe(
            probe, [ProbeRun(probe, self.results(run)) for run in own], self.confirmations(proofs)
        )

    def evidence(self) -> ProjectEvidence:
        """Reads everything."""
        evidence = self._tests_of(tuple(run for run in self._log.runs() if not run.scenario.is_probing))
        if (suite := self.suite()) and evidence.suite and not evidence.probes.obstacle:
            evidence = replace(evidence, probes=self._with_results(evidence.probes, suite))
        if outcome := self._log.search():
            evidence = replace(evidence, search=read_search(outcome, self.made_for("pins")))
        if unfinished := self._log.unfinished():
            evidence = replace(evidence, unfinished=self._unfinished(*unfinished))
        return with_environments(evidence, self._log.runs())

    def _unfinished(self, stage: Stage, runs: tuple[Run, ...]) -> Unfinished:
        suite = next((self.results(run) for run in runs if run.scenario.purpose == "suite"), None)
        if not suite or not suite.by_test:
            return Unfinished(stage)
        is_whole = suite.run.finished and suite.run.scenario.selection is None
        return Unfinished(stage, summarise(suite, status_of(suite), is_whole).counts, tuple(suite.failing()))

    def _first(self, purpose: Purpose) -> Results | None:
        run = self._log.first(purpose)
        return self.results(run) if run else None

    def _read_run(self, run: Run) -> Results:
        scenario = run.scenario
        if scenario.is_probing:
            return Results.of(run, self._absent["base"] if scenario.is_undoing else frozenset())
        return Results.of(run, self._absent[scenario.code])

    def _read_suite(self, runs: tuple[Run, ...]) -> HeadSuite | None:
        suite = read_suite(self._assignment, [self.results(run) for run in runs])
        # The time limit, which has its own finding, is then why so few tests ran.
        return suite and suite.without("known-too-long") if self._log.has_restarted_for("late") else suite

    def _read_lineage(self, suite: HeadSuite, on_head: Results | None, before: Results | None) -> Lineage:
        added = {file.path for file in self._change.files if not file.old_path}
        return Lineage(
            self._assignment.edits,
            results_of_old_tests(on_head, before),
            suite.results.by_test.values(),
            added.intersection(self._assignment.changed_tests["head"]),
        )

    def _read_tests(self, _runs: tuple[Run, ...]) -> ProjectEvidence:
        """All but the probes' runs and the environments. The argument is only the cache's key."""
        assignment = self._assignment
        evidence = ProjectEvidence(
            assignment.project, assignment.invocations["head"].plan.runner, base_suite=self.base_suite()
        )
        if self._log.has_restarted_for("example-variables"):
            evidence = replace(evidence, caveats=(Caveat("example-variables", assignment.example_file),))
        suite = self.suite()
        return self._with_suite(evidence, suite) if suite and suite.results.run.started else evidence

    def _with_suite(self, evidence: ProjectEvidence, suite: HeadSuite) -> ProjectEvidence:
        head, on_base, before = self.on_head(suite), self.on_base(suite), self.before()
        edits, reach = self._assignment.changed_edits.edits, probing.read_reach(self._assignment, head)
        old_tests, old_run = self._old_tests(suite, head), self._first("old-tests")
        tests = HeadTests(
            head,
            on_base,
            before,
            self.lineage(suite),
            self._change.paths_only_in("head") | head.run.untracked_files,
            frozenset(self._analysis.test_side),
            reach.surely_running(statement for edit in edits for statement in edit.statements),
        )
        runs_on_base = [*on_base.runs, *([before.results] if before else [])]
        evidence = replace(
            evidence,
            suite=summarise(head, suite.status, suite.is_whole),
            tests=tuple(tests.telling({successor for test in old_tests for successor in test.successors})),
            old_tests=old_tests,
            base_trouble=next((each.run.trouble.message for each in runs_on_base if each.gave_no_answer), ""),
            caveats=evidence.caveats + suite.caveats,
            old_tests_trouble=old_run.run.trouble.message if old_run and old_run.gave_no_answer else "",
        )
        return replace(evidence, probes=probing.before_probes(evidence, edits, reach, self._budget))

    def _old_tests(self, suite: HeadSuite, head: Results) -> tuple[BaseTest, ...]:
        found = [
            test for each in self.made_for("skipped-on-base") for test in skipped_by_the_code(each, head)
        ]
        if on_head := self._first("old-tests"):
            before = self._first("old-tests-before")
            untracked = on_head.run.untracked_files.union(before.run.untracked_files if before else ())
            gone = self._change.paths_only_in("base") | (untracked - self._change.paths_only_in("head"))
            on_head = with_flakes(on_head, self.reruns("head", "base"))
            found += OldTests(self._assignment, on_head, before, head, self.lineage(suite), gone).histories()
        by_id = {test.id: test for test in found}
        return tuple(by_id[test] for test in sorted(by_id))

    def _count_reused_probes(self) -> int:
        runs = [(run.scenario.probe.target, run) for run in self._log.runs("probe") if run.scenario.probe]
        return len({target for target, _ in runs} - {target for target, run in runs if not run.is_reused})

    def _with_results(self, probes: ProbeEvidence, suite: HeadSuite) -> ProbeEvidence:
        requests = self._log.probe_requests()
        results = {
            request.probe.target: self.probe_result(request.probe, probes.proofs)
            if request.is_granted
            else ProbeResult("no-budget")
            for request in requests
        }
        indifferent = probing.indifferent_proofs(results)
        probes = replace(
            probes,
            reach=probes.reach.without(indifferent),
            proofs=tuple(test for test in probes.proofs if test not in indifferent),
            indifferent=indifferent,
            of_new_code=tuple(results[each.probe.target] for each in requests if each.probe.is_of_new_code),
            ran=tuple(results[each.probe.target].status for each in requests if each.is_granted),
            reused=self._count_reused_probes(),
        )
        shown = probing.undoing_shown_by_base(probes, self._analysis, self.on_base(suite))
        return replace(probes, results={undo_of(0): shown, **results} if shown else results)
