"""Keeps the user's text as text: nothing in it may act on a terminal or a CI log."""

import re
import textwrap
import unicodedata
from itertools import takewhile
from operator import eq

from provediff.formats.locations import strip_escapes

# CI services take commands from a log: `::error` at the start of a line, `##[error]` anywhere in it.
_LOG_COMMAND = re.compile(r"^\s*:(?=:)|#(?=#(?:vso|teamcity)?\[)")


def printable(text: str) -> str:
    """Makes text into one line, in which control, direction and other invisible characters are spelt out."""
    text = re.sub(r"\r?\n", " ", strip_escapes(text)).replace("\t", "  ")
    if not text.isprintable():
        text = "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)
    return _LOG_COMMAND.sub(r"\g<0> ", text)


def printable_lines(text: str) -> list[str]:
    """Returns each line that is not blank, made printable."""
    return [line for raw in text.split("\n") if (line := printable(raw.rstrip())).strip()]


def columns(text: str) -> int:
    """Measures how wide a terminal shows the text."""
    if text.isascii():
        return len(text)
    return sum(0 if unicodedata.combining(c) else 1 + (unicodedata.east_asian_width(c) in "WF") for c in text)


def clip(text: str, width: int, *, keep_end: bool = False) -> str:
    if len(text) <= 2 * width and columns(text) <= width:
        return text
    room = max(width - 3, 0)
    kept = (text[::-1] if keep_end else text)[:room]
    while columns(kept) > room:
        kept = kept[:-1]
    return "..." + kept[::-1] if keep_end else kept + "..."


def wrap(text: str, width: int, most_rows: int) -> list[str]:
    """Breaks printable text into rows. The last is cut if the text goes on."""
    rows = textwrap.wrap(text[: width * (most_rows + 2)], width, break_on_hyphens=False) or [""]
    rows[most_rows - 1 :] = [" ".join(rows[most_rows - 1 :])] if rows[most_rows - 1 :] else []
    return [clip(row, width) for row in rows]


def where_they_differ(old: str, new: str, width: int) -> tuple[str, str]:
    """Cutting only the ends could leave two values that look the same."""
    shared = old[: sum(takewhile(bool, map(eq, old, new)))]
    if max(columns(old), columns(new)) > width and columns(shared) > width // 2:
        lead = clip(shared, width // 3, keep_end=True)
        old, new = lead + old[len(shared) :], lead + new[len(shared) :]
    return clip(old, width), clip(new, width)
