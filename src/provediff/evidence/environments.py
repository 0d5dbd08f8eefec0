"""Reads from the runs what is known of each side's packages and checkouts."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from provediff.model.change import Side
from provediff.model.evidence import Caveat, Gap, ProjectEvidence
from provediff.model.scenario import EnvironmentFacts, Run


def with_environments(evidence: ProjectEvidence, runs: Sequence[Run]) -> ProjectEvidence:
    """Adds to the evidence where the packages came from, and what was wrong with them."""

    def gap(side: Side) -> Gap | None:
        return next(
            (run.setup_failure for run in runs if run.scenario.code == side and run.setup_failure), None
        )

    on_head = (run.environment for run in runs if run.scenario.code == "head" and run.environment)
    head, suite = next(on_head, EnvironmentFacts()), evidence.suite
    if head.shortfall and suite and suite.problem and not suite.counts.passed:
        suite = replace(suite, problem=f"{head.shortfall}. {suite.problem}")
    return replace(
        evidence,
        suite=suite,
        environment=head.origin or None,
        caveats=(*evidence.caveats, *_caveats(head, runs)),
        missing=head.missing,
        undeclared=head.undeclared,
        schema_error=_schema_error(runs),
        head_setup=gap("head"),
        base_setup=gap("base"),
        rewritten=tuple(sorted({file for run in runs for file in run.rewritten})),
        doubts=tuple(sorted({doubt for run in runs if run.environment for doubt in run.environment.doubts})),
    )


def _caveats(facts: EnvironmentFacts, runs: Sequence[Run]) -> Iterator[Caveat]:
    on_head = (run for run in runs if run.scenario.code == "head" and not run.scenario.is_probing)
    lacks = (each.diagnosis.lacks for run in on_head for each in run.failures)
    if facts.cuts_the_network and "service" in lacks:
        yield Caveat("own-network")
    yield from (Caveat("shared-store", each) for each in facts.shared_stores)
    yield from (Caveat("unrun-migration", each) for each in facts.unrun_migrations)


def _schema_error(runs: Sequence[Run]) -> str:
    return next(
        (each.message for run in runs for each in run.failures if each.diagnosis.lacks == "store"), ""
    )
