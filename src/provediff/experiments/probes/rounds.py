"""Spends the budget in rounds, so that the same probes run whatever the machine's speed."""

from collections.abc import Generator, Sequence
from functools import partial

from provediff.experiments.matrix import Matrix
from provediff.experiments.probes.prober import Outcome, Probe, Prober

# Yields the probes that it wants next, and is sent their outcomes.
Inquiry = Generator[list[Probe], list[Outcome], None]


def run_inquiries(matrix: Matrix, prober: Prober, inquiries: Sequence[Inquiry]) -> None:
    """Each inquiry gets a turn in each round, the most telling first."""
    lab = matrix.lab
    asking = {inquiry: probes for inquiry in inquiries if (probes := next(inquiry, None))}
    while asking:
        wanted = [probe for probes in asking.values() for probe in probes]
        affordable = wanted[: lab.probes.budget - lab.probes.ran]
        if affordable:
            matrix.say(
                f"probing the change ({lab.probes.ran + len(affordable)} of at most {lab.probes.budget})"
            )
        outcomes = matrix.together([partial(prober.run, probe) for probe in affordable])
        lab.count_probes([outcome.status for outcome in outcomes])
        prober.likely = dict.fromkeys(o.test for o in outcomes if o.test) | prober.likely
        answers = iter([*outcomes, *[Outcome("no-budget")] * (len(wanted) - len(affordable))])
        for inquiry, probes in list(asking.items()):
            try:
                asking[inquiry] = inquiry.send([next(answers) for _ in probes])
            except StopIteration:
                del asking[inquiry]
