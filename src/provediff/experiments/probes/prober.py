"""Chooses the runs for one probe. A test that catches it gets a rerun and a control before it counts."""

from collections.abc import Iterable, Sequence

from provediff.evidence.probe_results import ProbeRun
from provediff.evidence.results import Results
from provediff.experiments.runs import ProjectRuns
from provediff.model.probes import TRAP_ALL, UNDO_ALL, Probe, ProbeResult
from provediff.model.run import Selection, TestId
from provediff.model.scenario import Instrument, Purpose

_FEW = 30  # with more tests than this, those that caught something before get a run of their own first
_MOST_DISTRUSTED = 3  # times that a probe is repeated without tests that fail by themselves
_BRIEF_SECONDS, _LONG_SECONDS = 1, 20  # tests that are brief always run warm, and long ones never
_SECONDS_AROUND_A_TEST = 0.001  # that a runner spends and does not report


class Prober:
    """Runs probes, trying first the tests that are likely to catch them."""

    def __init__(self, runs: ProjectRuns, likely: Iterable[TestId], proofs: Sequence[TestId]) -> None:
        self._runs = runs
        self._likely = dict.fromkeys(likely)
        self._proofs = proofs
        suite = runs.read.suite()
        self._in_the_suite = suite.results.by_test if suite else {}
        in_tests = sum(each.seconds for each in self._in_the_suite.values() if not each.is_reused)
        self._starting_seconds = suite.results.run.seconds - in_tests if suite else 0

    def prefer(self, tests: Iterable[TestId]) -> None:
        """Puts these tests first in later probes."""
        self._likely = dict.fromkeys(tests) | self._likely

    def run(self, probe: Probe) -> ProbeResult:
        """Runs the probe's tests until one catches it or all have passed, and reads the result."""
        if probe.target in (TRAP_ALL, UNDO_ALL):
            self._look_for_passes(probe)
            return self._runs.read.probe_result(probe, self._proofs)
        first = [test for test in self._likely if test in probe.tests]
        first += sorted(probe.each_of - self._likely.keys())
        rest = sorted(probe.tests.difference(first))
        for tests in [first, rest] if first and len(rest) > _FEW else [first + rest]:
            if not self._goes_unnoticed(probe, tests):
                break
        return self._runs.read.probe_result(probe, self._proofs)

    def _look_for_passes(self, probe: Probe) -> None:
        """Runs all of the probe's tests, and again in a fresh process if one passes in a warm one."""
        tests = sorted(probe.tests)
        run = ProbeRun(probe, self._make("probe", probe, tests, fail_fast=len(tests) == 1))
        if run.results.run.warm and run.passed:
            self._make("probe", probe, tests, warm=False)

    def _goes_unnoticed(self, probe: Probe, tests: list[TestId]) -> bool:
        """Runs these tests to an answer, leaving out any that fail for a name or by themselves."""
        fail_fast = probe.each_of.isdisjoint(tests) or len(tests) == 1
        warm, distrusted = not self._take_long(tests), 0
        while tests and distrusted <= _MOST_DISTRUSTED:
            run = ProbeRun(probe, self._make("probe", probe, tests, fail_fast, warm))
            if not run.hung_warm and self._settles(run):
                return False
            if not run.hung_warm and (set_aside := run.lacking_names.union(run.telling[:1])):
                distrusted += bool(run.telling)
                fail_fast = fail_fast and not run.lacking_names
                tests = [test for test in tests if test not in set_aside]
            elif run.results.run.warm:
                warm = False  # state left in a warm process could hide a failure, or cause a hang
            else:
                return run.is_clear and not distrusted
        return not distrusted

    def _take_long(self, tests: Iterable[TestId]) -> bool:
        """A warm process saves at most the runner's start, and a miss in it has the tests run twice."""
        results = filter(None, map(self._in_the_suite.get, tests))
        seconds = sum(each.seconds + _SECONDS_AROUND_A_TEST for each in results)
        return seconds > min(max(self._starting_seconds, _BRIEF_SECONDS), _LONG_SECONDS)

    def _settles(self, run: ProbeRun) -> bool:
        """Confirms the tests that seem to catch the probe, and says whether it needs no further run."""
        if run.mishap:
            return True
        probe, known = run.probe, self._runs.read.confirmations
        so_far = known(self._proofs)
        if unsteady := [test for test in run.catchers if not so_far.is_steady(test, probe)]:
            self._make("probe-again", probe, unsteady)
            so_far = known(self._proofs)
        steady = (test for test in run.catchers if so_far.is_steady(test, probe))
        if uncontrolled := [test for test in steady if so_far.passes_unprobed(test) is None]:
            self._make("probe-control", None, uncontrolled)
        return bool(known(self._proofs).trusted(run))

    def _make(
        self,
        purpose: Purpose,
        probe: Probe | None,
        tests: Sequence[TestId],
        fail_fast: bool = False,
        warm: bool = True,
    ) -> Results:
        selection = Selection(tuple(dict.fromkeys(test.file for test in tests)), tuple(tests))
        wanted: dict[Instrument, bool] = {"fail-fast": fail_fast, "warm": warm}
        instruments = (instrument for instrument, is_wanted in wanted.items() if is_wanted)
        return self._runs.make(purpose, "head", "head", selection, selection.tests, instruments, probe)
