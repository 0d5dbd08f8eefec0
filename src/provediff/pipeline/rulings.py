"""Applies what people have decided to a receipt: the severities in the settings, and acceptances."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, combinations, islice

from msgspec.structs import replace

from provediff.model.acceptance import Acceptance
from provediff.model.catalogue import can_be_accepted
from provediff.model.receipt import SEVERITIES, Finding, Part, Receipt, Severity
from provediff.pipeline.keys import family, key_of, same_code

_MOST_SUBSETS = 5000


def with_findings(receipt: Receipt, findings: Iterable[Finding]) -> Receipt:
    """Gives the receipt these findings, worst first, and the verdict that they call for."""
    ordered = tuple(sorted(findings, key=lambda finding: SEVERITIES.index(finding.severity)))
    worst = ordered[0].severity if ordered else "info"
    return replace(receipt, findings=ordered, verdict="pass" if worst == "info" else worst)


def with_severities(receipt: Receipt, severities: Mapping[str, Severity]) -> Receipt:
    """Gives each finding the severity that the settings have for its id, if they have one."""
    return with_findings(receipt, (_as(each, severities.get(each.id)) for each in receipt.findings))


def with_acceptances(receipt: Receipt, acceptances: Sequence[Acceptance]) -> Receipt:
    """Applies the acceptances to the receipt's findings, and to its verdict."""
    return with_findings(receipt, accepted(receipt.findings, acceptances))


def accepted(findings: Sequence[Finding], acceptances: Sequence[Acceptance]) -> Iterator[Finding]:
    """Lowers to `info` each finding whose code has all been accepted, under one key or several."""
    for finding in findings:
        is_due = acceptances and finding.severity != "info" and can_be_accepted(finding)
        if is_due and (used := _covering(finding, findings, acceptances)):
            reason = "; ".join(dict.fromkeys(each.reason for each in used))
            where = " and ".join(dict.fromkeys(each.where for each in used))
            finding = replace(_as(finding, "info"), accepted=reason, accepted_where=where)
        yield finding


def _as(finding: Finding, severity: Severity | None) -> Finding:
    if severity in (None, finding.severity):
        return finding
    return replace(finding, severity=severity, judged=finding.judged or finding.severity)


def _covering(
    finding: Finding, others: Sequence[Finding], acceptances: Sequence[Acceptance]
) -> list[Acceptance]:
    """A branch's finding may be about the code of several turns, each of which was accepted by itself."""
    if exact := [each for each in acceptances if each.key == finding.key]:
        return exact[-1:]
    kin = (each for each in (finding, *others) if family(each.id) == family(finding.id))
    by_key = {key_of(finding.id, parts): parts for parts in _subsets([p for each in kin for p in each.about])}
    left, used = set(map(same_code, finding.about)), []
    for acceptance in acceptances:
        is_kin = family(acceptance.id) == family(finding.id)
        if covered := left & set(
            map(same_code, acceptance.about if is_kin else by_key.get(acceptance.key, ()))
        ):
            left -= covered
            used.append(acceptance)
    return [] if left else used


def _subsets(parts: Sequence[Part]) -> Iterator[tuple[Part, ...]]:
    """What a trailer's key may have been made from: all parts, those of a file, or any few."""
    parts = list(dict.fromkeys(map(same_code, parts)))
    yield tuple(parts)
    for file in {part.file for part in parts}:
        yield tuple(part for part in parts if part.file == file)
    yield from islice(
        chain.from_iterable(combinations(parts, n) for n in range(1, len(parts))), _MOST_SUBSETS
    )
