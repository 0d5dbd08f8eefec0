"""Renders the receipt as one self-contained page: the diff, with each edit's status beside it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from msgspec import Struct

from provediff.model.change import DiffLine, FileDiff
from provediff.model.receipt import Receipt, Region, Status, Witness
from provediff.render import summary, witnesses
from provediff.render.text import printable, printable_lines

MEANINGS: dict[Status, str] = {
    "proven": "a test fails when it is undone or, if new, broken",
    "guarded": "undoing it changes nothing, and every break is caught",
    "executed": "tests run it, but miss a break",
    "unexecuted": "no test runs it",
    "unknown": "not measured",
}


class _Row(Struct, frozen=True):
    line: DiffLine
    region: Region | None
    note: str  # only beside a region's first line
    witnesses: tuple[Witness, ...]


def templates(*packages: str) -> Environment:
    """Loads the templates of these packages and our own, set up so that users' text stays text."""
    return Environment(
        loader=ChoiceLoader([PackageLoader(package) for package in (*packages, "provediff.render")]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        finalize=lambda value: printable(value.expandtabs(4)) if type(value) is str else value,
    )


def to_html(receipt: Receipt, diffs: Sequence[FileDiff]) -> str:
    regions: dict[str, dict[int, Region]] = defaultdict(dict)
    for region in receipt.regions:
        regions[region.file].update(dict.fromkeys(range(region.start, region.end + 1), region))
    ordered = sorted(diffs, key=lambda diff: diff.file.path not in regions)
    return (
        templates()
        .get_template("receipt.html")
        .render(
            receipt=receipt,
            summary=summary,
            witnesses=witnesses,
            lines_of=printable_lines,
            meanings=MEANINGS,
            files=[
                (diff, list(_rows(diff, regions.get(diff.file.path, {}), receipt.witnesses)))
                for diff in ordered
            ],
        )
    )


def _rows(diff: FileDiff, regions: dict[int, Region], found: Sequence[Witness]) -> Iterator[_Row]:
    previous = None
    for line in diff.lines:
        region = regions.get(line.new or 0)
        here = tuple(each for each in found if (each.file, each.line) == (diff.file.path, line.new))
        yield _Row(line, region, _note(region) if region and region is not previous else "", here)
        previous = region or previous


def _note(region: Region) -> str:
    what = "with this fault:" if region.broken else "when this edit is undone"
    if region.test:
        return f"“{region.test}” fails {what}"
    if region.probe:
        return f"The tests still pass {what}"
    return region.reason or MEANINGS[region.status]
