"""Writes to stdout and stderr, whatever their encoding and whether or not anyone still reads them."""

import errno
import os
import shutil
import sys
from typing import TYPE_CHECKING, TextIO

import click

from provediff.model.errors import ProvediffError
from provediff.render.text import printable_lines

if TYPE_CHECKING:
    from provediff.model.receipt import Receipt


def write(text: str, stream: TextIO | None) -> None:
    """Writes text to a stream.

    A reader that has left, as `head` does, is no error: the exit code must still tell the verdict.
    """
    if stream is None:
        return
    encoding = stream.encoding or "ascii"
    try:
        click.echo(text.encode(encoding, "backslashreplace").decode(encoding), stream, nl=False)
    except OSError as error:
        # What is left in the buffer would fail again when Python exits.
        with open(os.devnull, "wb") as nowhere:
            os.dup2(nowhere.fileno(), stream.fileno())
        if stream is sys.stdout and error.errno not in (errno.EPIPE, errno.EINVAL):
            raise ProvediffError(
                f"Cannot write to standard output: {error.strerror}.", "Send it somewhere else."
            ) from None


def say(text: str = "") -> None:
    write(text + "\n", sys.stdout)


def complain(cause: str, fix: str = "") -> None:
    write("provediff: " + "\n  ".join(printable_lines(f"{cause}\n{fix}")) + "\n", sys.stderr)


def is_fancy(stream: TextIO | None) -> bool:
    """Tells whether colour and animation are welcome on a stream."""
    plain = os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb"
    return stream is not None and stream.isatty() and not plain


def is_unicode(stream: TextIO | None) -> bool:
    return stream is not None and (stream.encoding or "").lower().startswith("utf")


def screen_width() -> int:
    return max(40, min(shutil.get_terminal_size((100, 30)).columns, 120))


def show_receipt(receipt: "Receipt", as_json: bool = False) -> None:
    """Prints the receipt on stdout."""
    if as_json:
        from provediff.render.json import to_json

        write(to_json(receipt), sys.stdout)
        return
    from provediff.render.terminal import to_terminal

    stream = sys.stdout
    looks = {"colour": is_fancy(stream), "unicode": is_unicode(stream)}
    write(
        to_terminal(receipt, screen_width(), is_for_person=bool(stream and stream.isatty()), **looks), stream
    )
