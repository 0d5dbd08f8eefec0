"""One pure function from evidence to findings and a verdict."""

from msgspec import Struct

from provediff.judge import failing, hiding, proving, source, suite
from provediff.judge.risks import rank
from provediff.model.evidence import Evidence
from provediff.model.receipt import Finding, Proof, Risk, Verdict

_SEVERITY_ORDER = {"fail": 0, "warn": 1, "info": 2}


class Judgement(Struct, frozen=True):
    verdict: Verdict
    findings: tuple[Finding, ...]  # most important first
    proofs: tuple[Proof, ...]
    risks: tuple[Risk, ...]
    not_checked: tuple[str, ...]


def judge(evidence: Evidence) -> Judgement:
    found = [
        *proving.findings(evidence),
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
        tuple(dict.fromkeys((*suite.not_checked(evidence), *source.not_checked(evidence)))),
    )
