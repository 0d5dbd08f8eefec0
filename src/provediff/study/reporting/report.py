"""Builds the report from a study's files, and from nothing else: not the clock, not the machine."""

from collections.abc import Iterator
from typing import Literal

from provediff.study.folder import StudyFolder
from provediff.study.labelling.labels import agreements, by_labeller
from provediff.study.records import Bars
from provediff.study.registration import frozen_state, read_registration
from provediff.study.reporting.cautions import cautions
from provediff.study.reporting.figures import all_groups, differences
from provediff.study.reporting.rows import change_row
from provediff.study.reporting.shape import Bar, Basis, GroupFigures, Report
from provediff.study.statistics import Rate


def build_report(folder: StudyFolder) -> Report:
    registration, freeze = read_registration(folder), frozen_state(folder)
    labelled = by_labeller(folder.labels())
    changes = sorted(folder.changes(), key=lambda change: change.id)
    records = {change.id: record for change in changes if (record := folder.record(change.id))}
    rows = [change_row(folder, change, records.get(change.id), labelled) for change in changes]
    groups = all_groups(rows, registration.sampling.seed)
    everyone, agents, people = groups[:3]
    return Report(
        status="frozen" if freeze else "exploratory",
        registration=registration,
        freeze=freeze,
        tool_versions=tuple(sorted({record.tool_version for record in records.values()})),
        cautions=tuple(cautions(freeze, rows, list(records.values()), labelled)),
        bars=tuple(
            _bars(everyone, registration.bars, (freeze.registration if freeze else registration).bars)
        ),
        groups=groups,
        agents_minus_people=differences(rows, agents, people, registration.sampling.seed),
        labellers=tuple(labelled),
        agreement=tuple(agreements(labelled, [finding.key for row in rows for finding in row.findings])),
        changes=tuple(rows),
    )


def _bars(everyone: GroupFigures, bars: Bars, first: Bars) -> Iterator[Bar]:
    def bar(
        figure: Literal["ran", "true", "worthActingOn"],
        basis: Basis | None,
        rate: Rate,
        now: float,
        then: float,
    ) -> Bar:
        is_unlabelled = basis is not None and everyone.findings.labels[basis].unlabelled > 0
        return Bar(
            figure=figure,
            basis=basis,
            bar=now,
            rate=rate,
            met=_reaches(rate, now),
            provisional=is_unlabelled or everyone.statuses["not-run"] > 0,
            first_frozen=None if then == now else then,
            first_frozen_met=None if then == now else _reaches(rate, then),
        )

    yield bar("ran", None, everyone.ran, bars.ran, first.ran)
    for basis, judged in everyone.findings.labels.items():
        yield bar("true", basis, judged.true, bars.true, first.true)
        yield bar("worthActingOn", basis, judged.worth_acting_on, bars.worth_acting_on, first.worth_acting_on)


def _reaches(rate: Rate, bar: float) -> bool | None:
    return rate.count / rate.of >= bar if rate.of else None
