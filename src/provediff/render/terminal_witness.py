"""Lays a witness out for the terminal. Its call is never cut or broken, so that it can be pasted."""

from collections.abc import Callable

import click

from provediff.model.receipt import Witness
from provediff.render.summary import place
from provediff.render.text import clip, columns, where_they_differ
from provediff.render.witnesses import in_the_past

_GAP = "   "
_UNDER = "  "


def witness_lines(
    witness: Witness, width: int, safe: Callable[[str], str], with_key: bool = False
) -> list[str]:
    """Puts the call, the results and the place on as few lines as fit. `safe` makes text printable."""
    room = width - len(_UNDER)
    old, new = safe(witness.old), safe(witness.new)
    key = f"{_GAP}key {witness.key}" if with_key else ""
    aside = clip(safe(place(witness.file, witness.line) + key), room, keep_end=True)
    lines = [click.style(safe(witness.call), bold=True)]

    def add(text: str) -> None:
        if columns(click.unstyle(lines[-1] + _GAP + text)) <= width:
            lines[-1] += _GAP + text
        else:
            lines.append(_UNDER + text)

    if columns(both := f"{in_the_past(old)}, now {new}") <= room:
        add(both)
    else:
        old, new = where_they_differ(old, new, room - len("was "))
        lines += [_UNDER + clip(in_the_past(old), room), f"{_UNDER}now {new}"]
    add(click.style(aside, dim=True))
    return lines
