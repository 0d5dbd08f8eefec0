"""One pure function from evidence to findings and a verdict."""

from msgspec import Struct

from provediff.judge import failing, hiding, proving, regions, source, suite
from provediff.judge.risks import rank
from provediff.model.evidence import Evidence
from provediff.model.receipt import EditCounts, Finding, Proof, Region, Risk, Verdict

_SEVERITY_ORDER = {"fail": 0, "warn": 1, "info": 2}


class Judgement(Struct, frozen=True):
    verdict: Verdict
    findings: tuple[Finding, ...]  # most important first
    proofs: tuple[Proof, ...]
    risks: tuple[Risk, ...]
    not_checked: tuple[str, ...]
    regions: tuple[Region, ...]
    edits: EditCounts | None


def judge(evidence: Evidence) -> Judgement:
    held = regions.merged(evidence)
    gaps = (*suite.not_checked(evidence), *source.not_checked(evidence), *regions.not_checked(evidence, held))
    found = [
        *proving.findings(evidence, held),
        *suite.findings(evidence),
        *failing.findings(evidence),
        *hiding.findings(evidence),
        *source.findings(evidence),
    ]
    findings = tuple(sorted(dict.fromkeys(found), key=lambda finding: _SEVERITY_ORDER[finding.severity]))
    worst = findings[0].severity if findings else "info"
    return Judgement(
        "pass" if worst == "info" else worst,
        findings,
        proving.proofs(evidence),
        rank(evidence, findings),
        tuple(dict.fromkeys(gaps)),
        regions.lines(held),
        regions.edit_counts(evidence, held),
    )
