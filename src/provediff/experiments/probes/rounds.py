"""Spends the budget in rounds, so that the same probes run whatever the machine's speed."""

import time
from collections.abc import Generator, Sequence
from functools import partial

from provediff.experiments.matrix import Matrix
from provediff.experiments.probes.prober import Outcome, Probe, Prober
from provediff.model.options import DEFAULT_PROBES

# Yields the probes that it wants next, and is sent their outcomes.
Inquiry = Generator[list[Probe], list[Outcome], None]
# Only a safety net, for projects that build for minutes before each probe.
LEAST_SECONDS = 600
_SECONDS_FOR_EACH = 15


def run_inquiries(matrix: Matrix, prober: Prober, inquiries: Sequence[Inquiry]) -> None:
    """Each inquiry gets a turn in each round, the most telling first."""
    lab = matrix.lab
    most_seconds = LEAST_SECONDS + _SECONDS_FOR_EACH * max(lab.probes.budget - DEFAULT_PROBES, 0)

    def run(probe: Probe, deadline: float) -> Outcome:
        return prober.run(probe) if time.monotonic() < deadline else Outcome("no-budget")

    asking = {inquiry: probes for inquiry in inquiries if (probes := next(inquiry, None))}
    while asking:
        wanted = [probe for probes in asking.values() for probe in probes]
        affordable = wanted[: lab.probes.budget - lab.probes.ran] if lab.probe_seconds < most_seconds else []
        if affordable:
            matrix.say(
                f"probing the change ({lab.probes.ran + len(affordable)} of at most {lab.probes.budget})"
            )
        started = time.monotonic()
        deadline = started + most_seconds - lab.probe_seconds
        outcomes = matrix.together([partial(run, probe, deadline) for probe in affordable])
        lab.probe_seconds += time.monotonic() - started
        lab.count_probes([outcome.status for outcome in outcomes if outcome.status != "no-budget"])
        prober.likely = dict.fromkeys(o.test for o in outcomes if o.test) | prober.likely
        answers = iter([*outcomes, *[Outcome("no-budget")] * (len(wanted) - len(affordable))])
        for inquiry, probes in list(asking.items()):
            try:
                asking[inquiry] = inquiry.send([next(answers) for _ in probes])
            except StopIteration:
                del asking[inquiry]
