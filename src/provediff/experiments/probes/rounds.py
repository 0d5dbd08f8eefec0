"""Spends the budget in rounds, so that the same probes run whatever the machine's speed."""

import time
from collections.abc import Generator, Sequence
from dataclasses import dataclass
from functools import partial

from provediff.evidence.log import ProbeRequest
from provediff.experiments.probes.prober import Prober
from provediff.experiments.runs import ProjectRuns
from provediff.model.options import DEFAULT_PROBES
from provediff.model.probes import Probe, ProbeResult

# Yields the probes that it wants next, and is sent their results.
Inquiry = Generator[list[Probe], list[ProbeResult], None]
# Safety nets, for probes that each take a build or much of a long suite.
LEAST_SECONDS, _COMPILED_SECONDS = 120, 600
SUITES = 1.5
_SECONDS_FOR_EACH = 15


@dataclass
class ProbeBudget:
    """Counts the probes, and the time, that all projects have spent."""

    most: int
    spent: int = 0
    seconds: float = 0.0

    def seconds_left(self, runs: ProjectRuns) -> float:
        """Says how long this project's probes may still be started."""
        suite = runs.read.suite()
        assert suite
        run = suite.results.run
        least = _COMPILED_SECONDS if run.is_compiled_language else max(LEAST_SECONDS, SUITES * run.seconds)
        return least + _SECONDS_FOR_EACH * max(self.most - DEFAULT_PROBES, 0) - self.seconds


def run_in_rounds(
    runs: ProjectRuns, prober: Prober, budget: ProbeBudget, inquiries: Sequence[Inquiry]
) -> None:
    """Gives each inquiry a turn in each round, in their order, until none wants more."""
    asking = {inquiry: probes for inquiry in inquiries if (probes := next(inquiry, None))}
    while asking:
        answers = iter(
            _round(runs, prober, budget, [probe for probes in asking.values() for probe in probes])
        )
        for inquiry, probes in list(asking.items()):
            try:
                asking[inquiry] = inquiry.send([next(answers) for _ in probes])
            except StopIteration:
                del asking[inquiry]


def _round(
    runs: ProjectRuns, prober: Prober, budget: ProbeBudget, wanted: Sequence[Probe]
) -> list[ProbeResult]:
    def run(probe: Probe, deadline: float) -> ProbeResult:
        is_granted = time.monotonic() < deadline
        runs.log.append(ProbeRequest(probe, is_granted))
        return prober.run(probe) if is_granted else ProbeResult("no-budget")

    seconds_left = budget.seconds_left(runs)
    affordable = wanted[: budget.most - budget.spent] if seconds_left > 0 else []
    if affordable:
        runs.say(f"probing the change ({budget.spent + len(affordable)} of at most {budget.most})")
    started = time.monotonic()
    results = runs.together([partial(run, probe, started + seconds_left) for probe in affordable])
    budget.seconds += time.monotonic() - started
    budget.spent += sum(result.status != "no-budget" for result in results)
    prober.prefer([result.test for result in results if result.test])
    for probe in wanted[len(affordable) :]:
        runs.log.append(ProbeRequest(probe, is_granted=False))
        results.append(ProbeResult("no-budget"))
    return results
