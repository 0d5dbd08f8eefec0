"""One pure function from evidence to a receipt. Every finding and verdict is decided in this package."""

from collections.abc import Sequence

from msgspec.structs import replace

from provediff.judge import failing, hiding, proving, regions, source, suite, witnesses
from provediff.judge.blame import with_build_blame
from provediff.judge.risks import rank
from provediff.model.evidence import Evidence
from provediff.model.receipt import (
    SEVERITIES,
    SPEC_VERSION,
    Producer,
    ProjectSummary,
    Receipt,
    Subject,
    TestCounts,
)
from provediff.model.version import VERSION


def judge(evidence: Evidence, with_output_tail: bool = False) -> Receipt:
    """Gives the receipt that the evidence calls for."""
    evidence = replace(evidence, projects=tuple(map(with_build_blame, evidence.projects)))
    change, projects, held = evidence.change, evidence.projects, regions.merged(evidence)
    gaps = (
        *suite.not_checked(evidence),
        *source.not_checked(evidence),
        *regions.not_checked(evidence, held),
        *witnesses.not_checked(evidence),
    )
    found = [
        *proving.findings(evidence, held),
        *suite.findings(evidence),
        *failing.findings(evidence),
        *hiding.findings(evidence),
        *source.findings(evidence),
    ]
    findings = tuple(sorted(dict.fromkeys(found), key=lambda finding: SEVERITIES.index(finding.severity)))
    worst = findings[0].severity if findings else "info"
    suites = [project.suite for project in projects if project.suite]
    so_far = [p.unfinished.counts for p in projects if p.unfinished and p.unfinished.counts]
    tails = "\n\n".join(each.tail for each in suites if each.tail)
    return Receipt(
        SPEC_VERSION,
        Producer("provediff", VERSION),
        Subject(change.base, change.head, change.head_ref),
        "pass" if worst == "info" else worst,
        findings,
        _total([*(each.counts for each in suites), *so_far]),
        proving.proofs(evidence),
        rank(evidence, findings),
        tuple(dict.fromkeys(gaps)),
        tuple(ProjectSummary(p.project.root or ".", p.runner, p.environment) for p in projects),
        setup_failed=bool(projects) and all(map(suite.could_not_start, projects)) and worst != "fail",
        output_tail=tails if with_output_tail and tails else None,
        regions=regions.lines(held),
        edits=regions.edit_counts(evidence, held),
        probes=evidence.probes if evidence.probes.ran else None,
        witnesses=tuple(each.witness for each in witnesses.shown(evidence)),
        search=witnesses.counts(evidence),
    )


def _total(counts: Sequence[TestCounts]) -> TestCounts | None:
    if not counts:
        return None
    return TestCounts(
        sum(each.passed for each in counts),
        sum(each.failed for each in counts),
        sum(each.errored for each in counts),
        sum(each.skipped for each in counts),
        "full" if all(each.scope == "full" for each in counts) else "changed",
        sum(each.reused for each in counts),
    )
