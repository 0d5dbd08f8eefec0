"""How long a run may take, given the runs before it."""

from provediff.execution.time_limits import TimeLimits
from provediff.model.probes import TRAP_ALL, Probe
from provediff.model.run import TestId, TestResult
from provediff.model.scenario import Run, Scenario

RESULTS = (TestResult(TestId("a_test.go", "TestA"), "pass", seconds=1),)
SUITE = Scenario("suite", "head", "head", None, instruments=frozenset({"canary"}))
PROBE = Scenario("probe", "head", "head", None, probe=Probe(TRAP_ALL, (), frozenset()))


def finished(scenario, seconds):
    return Run(scenario, "exited", seconds=seconds, finished=True, results=RESULTS)


def test_a_rebuild_is_not_allowed_the_time_of_the_first_build_once_a_probe_has_been_timed():
    limits = TimeLimits()
    limits.learn(finished(SUITE, 101))
    assert limits.limit(None, 5, is_rebuild=True)() == 5 + 3 * 101

    for seconds in (4, 2):
        limits.learn(finished(PROBE, seconds))

    assert limits.limit(None, 5, is_rebuild=True)() == 5 + 3 * 4
    assert limits.limit(None, 5, is_rebuild=False)() == 5 + 3 * 101
