"""Lays a finding's evidence out for the terminal. A line before and after a change stays together."""

from collections.abc import Callable

import click

from provediff.render.summary import count
from provediff.render.text import clip, printable_lines, where_they_differ, wrap

_BEFORE, _AFTER = "  - ", "  + "


def evidence_lines(
    detail: str, width: int, most: int, most_rows: int, safe: Callable[[str], str]
) -> list[str]:
    """Shows about `most` lines of the detail, and counts the rest. `safe` makes text printable."""
    lines = [*map(safe, printable_lines(detail))]
    end = min(most, len(lines))
    while 1 < end < len(lines) and _continues(lines, end):
        end -= 1
    while most > 1 and end < len(lines) and _continues(lines, end):  # the first piece is shown whole
        end += 1
    # Spare rows go to the end of a long message, which is where its values are.
    rows_each = most_rows if len(lines) + most_rows <= most or len(lines) == 1 else 1
    rows: list[str] = []
    for index, line in enumerate(lines[:end]):
        if line.startswith(_AFTER) and index and lines[index - 1].startswith(_BEFORE):
            old, new = where_they_differ(
                lines[index - 1][len(_BEFORE) :], line[len(_AFTER) :], width - len(_AFTER)
            )
            rows[-1:] = [click.style(_BEFORE + old, fg="red"), click.style(_AFTER + new, fg="green")]
        elif line.startswith((_BEFORE, _AFTER)):
            rows.append(click.style(clip(line, width), fg="red" if line.startswith(_BEFORE) else "green"))
        else:
            rows += wrap(line, width, most_rows if not index and most > 2 else rows_each)
    if left_out := len(lines) - end:
        more = f" (+{count(left_out, 'line')})"
        if len(click.unstyle(rows[-1])) + len(more) <= width or most <= 2:
            rows[-1] = clip(click.unstyle(rows[-1]), width - len(more)) + click.style(more, dim=True)
        else:
            rows.append(click.style(more.lstrip(), dim=True))
    return rows


def _continues(lines: list[str], index: int) -> bool:
    """Whether a line means little without the one above it."""
    line, above = lines[index], lines[index - 1]
    return (line.startswith(_AFTER) and above.startswith(_BEFORE)) or (
        line.startswith(_BEFORE) and above.endswith(":")
    )
