"""Words the figures for both the page and the terminal. The text is raw: each makes it safe."""

from collections.abc import Iterator

from provediff.render.summary import count
from provediff.study.reporting.figures import rates
from provediff.study.reporting.shape import Bar, Basis, Report
from provediff.study.statistics import Estimate, Rate, percent

BASIS_NAMES: dict[Basis, str] = {"confirmed": "confirmed by people", "modelLabelled": "model-labelled"}

_DECIDED = "of findings labelled real, harmless or wrong"
# Each figure's name and denominator.
FIGURES = {
    "ran": ("Ran", "of changes that were tried"),
    "regressions": ("With a regression", "of changes that ran"),
    "noBaseResult": ("Failures with no base result", "of tests that fail on head"),
    "proofRatePooled": ("Proof rate, pooled", "of new or changed tests with a result on both sides"),
    "proofRatePerChange": ("Proof rate, per change", "mean over changes with such a test"),
    "anyProof": ("With a proof", "of changes with such a test"),
    "notProven": ("With change-not-proven", "of changes that ran"),
    "witnessed": ("Not proven, with a witness", "of changes with change-not-proven"),
    "anyFinding": ("With any finding", "a warning or failure; of changes that ran"),
    **{
        f"{basis}.{figure}": (f"{name}, {who}", _DECIDED)
        for basis, who in BASIS_NAMES.items()
        for figure, name in (("true", "True"), ("worthActingOn", "Worth acting on"))
    },
}
STATUSES = {
    "ran": "Ran",
    "setup-failed": "Setup failed",
    "no-runner": "No runner",
    "timeout": "Timed out",
    "error": "Error",
    "missing": "Commits missing",
    "not-run": "Not yet run",
}


def shown_figures(report: Report) -> list[str]:
    """Lists the figures to show, without those of a kind of labeller that has labelled nothing."""
    return [name for name in FIGURES if "." not in name or name.partition(".")[0] in report.bases]


def shown_bars(report: Report) -> list[Bar]:
    return [bar for bar in report.bars if bar.basis in (None, *(report.bases or ["confirmed"]))]


def fraction(rate: Rate, figure: str = "") -> str:
    return count(rate.of, "change") if figure == "proofRatePerChange" else f"{rate.count:,.0f}/{rate.of:,}"


def interval(rate: Rate) -> str:
    return "no interval" if rate.low is None else f"{percent(rate.low)} to {percent(rate.high)}"


def points(share: float) -> str:
    return f"{round(share * 100):+d}".replace("+0", "0")


def points_interval(difference: Estimate) -> str:
    if difference.low is None or difference.high is None:
        return "no interval"
    return f"{points(difference.low)} to {points(difference.high)}"


def bar_result(bar: Bar) -> str:
    if bar.met is None:
        return "not measured"
    return ("met" if bar.met else "missed") + (" so far" if bar.provisional else "")


def bar_detail(bar: Bar) -> str:
    """Words a rate beside its bar. It gives a decimal, since 98.6% misses a bar of 99%."""
    text = f"bar {bar.bar * 100:g}%"
    if bar.rate.value is not None:
        text = f"{bar.rate.value:.1%} ({fraction(bar.rate)}; {interval(bar.rate)}), {text}"
    if bar.first_frozen is not None:
        result = {True: ": met", False: ": missed", None: ""}[bar.first_frozen_met]
        text += f", moved from {bar.first_frozen * 100:g}%{result}"
    return text


def summary_lines(report: Report) -> Iterator[str]:
    everyone, freeze = report.groups[0], report.freeze
    state = f"Frozen on {freeze.date[:10]}" if freeze else "Exploratory"
    state += f", with {count(len(freeze.amendments), 'amendment')}" if freeze and freeze.amendments else ""
    repositories = count(everyone.repositories, "repository", "repositories")
    yield f"{state}: {count(everyone.changes, 'change')} from {repositories}."
    yield from (f"! {caution.text}" for caution in report.cautions)
    if not everyone.ran.of:
        return
    groups = [group for group in report.groups[:3] if group.changes]
    figures = {FIGURES[name][0]: [rates(group)[name] for group in groups] for name in shown_figures(report)}
    width = max(map(len, figures))
    yield " " * width + "".join(f"{group.name:>8} " for group in groups).rstrip()
    for name, own in figures.items():
        cells = (f"{percent(rate.value):>8}{'*' if rate.small and rate.of else ' '}" for rate in own)
        yield f"{name:<{width}}{''.join(cells)}".rstrip()
    if any(rate.small and rate.of for own in figures.values() for rate in own):
        yield "* a small group"
    yield from (f"{FIGURES[bar.name][0]}: {bar_result(bar)}, {bar_detail(bar)}" for bar in shown_bars(report))
    yield from map(str, report.agreement)
