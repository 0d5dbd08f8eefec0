"""Renders the report as one page that needs no other file."""

import base64
import hashlib
from collections.abc import Iterator

from markupsafe import Markup

from provediff.render import summary
from provediff.render.html import templates
from provediff.study import statistics
from provediff.study.labelling.labels import MEANINGS
from provediff.study.reporting import wording
from provediff.study.reporting.charts import interval_chart
from provediff.study.reporting.figures import rates
from provediff.study.reporting.shape import GroupFigures, Report

_NOT_CHARTED = ("regressions", "noBaseResult", "anyProof", "witnessed")


def to_html(report: Report) -> str:
    pages = templates("provediff.study.reporting")
    script = pages.get_template("search.js").render()
    groups = [group for group in report.groups if group.changes]
    return pages.get_template("report.html").render(
        report=report,
        everyone=report.groups[0],
        groups=groups,
        charts=list(_charts(report, groups)),
        rates=rates,
        wording=wording,
        statistics=statistics,
        count=summary.count,
        meanings=MEANINGS,
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _charts(report: Report, groups: list[GroupFigures]) -> Iterator[tuple[str, Markup]]:
    bars = {bar.name: bar.bar for bar in report.bars}
    for name in wording.shown_figures(report):
        if name not in _NOT_CHARTED and rates(report.groups[0])[name].of:
            yield (
                name,
                interval_chart(name, [(group.name, rates(group)[name]) for group in groups], bars.get(name)),
            )
