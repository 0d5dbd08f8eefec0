"""Code of ours that goes into the changed functions of a compiled language."""

import re

from msgspec import Struct


class Insertion(Struct, frozen=True):
    """A piece of code, and what its file needs so that it builds.

    Each piece has a `PROVEDIFF_NUMBER`, which is below `PROVEDIFF_COUNT`. `PROVEDIFF_PATH` is where it may
    write, and `PROVEDIFF_HELPER` is a name that only this file has.
    """

    code: bytes  # its comments and line ends are dropped
    helper: bytes = b""  # goes at the end of the file
    imports: bytes = b""  # go right after the file's first statement, on its line
    unfit_function: re.Pattern[bytes] | None = None  # the first line of one that cannot hold the code
    noticed_by: re.Pattern[str] | None = None  # a runner's flag, or a test, whose result the code may change
