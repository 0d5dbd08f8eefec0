"""Joins the footprints that the processes of one run reported."""

from collections.abc import Callable, Sequence

from msgspec import Struct

from provediff.model.run import ANY_TEST, Footprints, Place, TestId
from provediff.model.steps import StepTable


class Reported(Struct, frozen=True):
    """One process's footprints. Files are relative to the checkout, but those of tests are as in events."""

    steps: tuple[tuple[str, int], ...]
    masks: dict[str, dict[str, str]]  # in hexadecimal, by the owner's file and name
    traced: tuple[str, ...]
    untraced: tuple[str, ...]  # also ran in a way that reports nothing
    callers: tuple[tuple[str, int], ...]
    imported: tuple[str, ...]


def joined(reports: Sequence[Reported], path_of: Callable[[str], str | None]) -> Footprints | None:
    """Gives the footprints of a whole run, or None if no process reported any."""
    if not reports:
        return None
    table, masks = StepTable(), dict[TestId, int]()
    for report in reports:
        adopt = table.adopting([Place(*step) for step in report.steps])
        for named, of_file in report.masks.items():
            file = path_of(named)
            for name, mask in of_file.items():
                owner = TestId(file, name) if file else ANY_TEST
                masks[owner] = masks.get(owner, 0) | adopt(int(mask, 16))
    untraced = frozenset(file for report in reports for file in report.untraced)
    return Footprints(
        tuple(table.steps),
        masks,
        frozenset(file for report in reports for file in report.traced) - untraced,
        untraced,
        frozenset(Place(*step) for report in reports for step in report.callers),
        frozenset(file for report in reports for file in report.imported),
    )
