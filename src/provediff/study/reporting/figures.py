"""Computes the figures of each group of changes, and the differences between agents and people."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar, get_args

from provediff.study.records import RunStatus
from provediff.study.reporting.rows import BASES
from provediff.study.reporting.shape import (
    Basis,
    ChangeRow,
    Failures,
    FindingFigures,
    FindingRow,
    GroupFigures,
    Judged,
    Proofs,
)
from provediff.study.statistics import (
    SMALL_GROUP,
    Clusters,
    Estimate,
    Rate,
    newcombe,
    pooled,
    pooled_difference,
    wilson,
)

_Counts = TypeVar("_Counts", Failures, Proofs)
_Rows = Sequence[ChangeRow]


def all_groups(rows: _Rows, seed: int) -> tuple[GroupFigures, ...]:
    """Computes each group's figures. All, agents and people come first, even when they are empty."""
    by_agents = _of_group(rows, "agent")
    groups = [
        ("all", "All", rows),
        ("agents", "Agents", by_agents),
        ("people", "People", _of_group(rows, "human")),
    ]
    if unknown := _of_group(rows, "unknown"):
        groups.append(("unattributed", "Unattributed", unknown))
    for agent in sorted({row.agent for row in by_agents if row.agent}):
        groups.append((f"agent:{agent}", agent, [row for row in by_agents if row.agent == agent]))
    return tuple(_group(id, name, members, seed) for id, name, members in groups)


def differences(rows: _Rows, agents: GroupFigures, people: GroupFigures, seed: int) -> dict[str, Estimate]:
    def between(clusters: Callable[[_Rows], Clusters]) -> Estimate:
        return pooled_difference(clusters(_of_group(rows, "agent")), clusters(_of_group(rows, "human")), seed)

    ours, theirs = rates(agents), rates(people)
    resampled = {
        "noBaseResult": _failing_tests,
        "proofRatePooled": _compared_tests,
        "proofRatePerChange": _own_rates,
    }
    return {
        name: between(resampled[name]) if name in resampled else newcombe(ours[name], theirs[name])
        for name in ours
    }


def rates(group: GroupFigures) -> dict[str, Rate]:
    found = {
        "ran": group.ran,
        "regressions": group.regressions,
        "noBaseResult": group.no_base_result,
        "proofRatePooled": group.proof_rate_pooled,
        "proofRatePerChange": group.proof_rate_per_change,
        "anyProof": group.any_proof,
        "notProven": group.not_proven,
        "witnessed": group.witnessed,
        "anyFinding": group.any_finding,
    }
    for basis, judged in group.findings.labels.items():
        found |= {f"{basis}.true": judged.true, f"{basis}.worthActingOn": judged.worth_acting_on}
    return found


def _group(id: str, name: str, rows: _Rows, seed: int) -> GroupFigures:
    statuses: Counter[str] = Counter(row.status for row in rows)
    ran = _measured(rows)
    tested = [row for row in ran if row.proofs.compared]
    findings = [finding for row in rows for finding in row.findings]
    unproven = [row for row in ran if _findings_of(row, "change-not-proven")]
    witnessed = [
        row for row in ran if any(each.has_witness for each in _findings_of(row, "change-not-proven"))
    ]

    return GroupFigures(
        id=id,
        name=name,
        small=len(ran) < SMALL_GROUP,
        changes=len(rows),
        repositories=len({row.repo for row in rows}),
        statuses={status: statuses[status] for status in (*get_args(RunStatus), "not-run")},
        ran=wilson(statuses["ran"], len(rows) - statuses["not-run"]),
        regressions=wilson(sum(bool(_findings_of(row, "test-regressed")) for row in ran), len(ran)),
        failures=_total(Failures, [row.failures for row in ran]),
        no_base_result=pooled(_failing_tests(rows), seed),
        proofs=_total(Proofs, [row.proofs for row in ran]),
        proof_rate_pooled=pooled(_compared_tests(rows), seed),
        proof_rate_per_change=pooled(_own_rates(rows), seed),
        any_proof=wilson(sum(row.proofs.proving > 0 for row in tested), len(tested)),
        not_proven=wilson(len(unproven), len(ran)),
        witnessed=wilson(len(witnessed), len(unproven)),
        any_finding=wilson(sum(bool(row.findings) for row in ran), len(ran)),
        findings=_finding_figures(findings),
        findings_by_id={
            finding_id: _finding_figures([each for each in findings if each.id == finding_id])
            for finding_id, _ in Counter(sorted(each.id for each in findings)).most_common()
        },
    )


def _findings_of(row: ChangeRow, finding_id: str) -> list[FindingRow]:
    return [each for each in row.findings if each.id == finding_id]


def _finding_figures(findings: Sequence[FindingRow]) -> FindingFigures:
    return FindingFigures(count=len(findings), labels={basis: _judged(findings, basis) for basis in BASES})


def _judged(findings: Sequence[FindingRow], basis: Basis) -> Judged:
    tally = Counter(finding.labels.get(basis) for finding in findings)
    true = tally["real"] + tally["harmless"]
    return Judged(
        real=tally["real"],
        harmless=tally["harmless"],
        wrong=tally["wrong"],
        unclear=tally["unclear"],
        unlabelled=tally[None],
        disputed=sum(basis in finding.disputed for finding in findings),
        true=wilson(true, true + tally["wrong"]),
        worth_acting_on=wilson(tally["real"], true + tally["wrong"]),
    )


def _of_group(rows: _Rows, group: str) -> _Rows:
    return [row for row in rows if row.group == group]


def _measured(rows: _Rows) -> _Rows:
    return [row for row in rows if row.status == "ran" and row.receipt]


def _total(kind: type[_Counts], parts: Sequence[_Counts]) -> _Counts:
    return kind(**{name: sum(getattr(part, name) for part in parts) for name in kind.__struct_fields__})


def _failing_tests(rows: _Rows) -> Clusters:
    return _by_repository(
        (row.repo, row.failures.no_base_result, row.failures.total) for row in _measured(rows)
    )


def _compared_tests(rows: _Rows) -> Clusters:
    return _by_repository((row.repo, row.proofs.proving, row.proofs.compared) for row in _measured(rows))


def _own_rates(rows: _Rows) -> Clusters:
    tested = [row for row in _measured(rows) if row.proofs.compared]
    return _by_repository((row.repo, row.proofs.proving / row.proofs.compared, 1) for row in tested)


def _by_repository(parts: Iterable[tuple[str, float, int]]) -> Clusters:
    sums: dict[str, tuple[float, int]] = defaultdict(lambda: (0, 0))
    for repo, count, of in parts:
        sums[repo] = sums[repo][0] + count, sums[repo][1] + of
    return dict(sums)
