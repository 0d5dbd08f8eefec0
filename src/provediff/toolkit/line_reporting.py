"""How a language's statements report that they ran, where its runners measure no coverage."""

import re

from msgspec import Struct


class LineReporting(Struct, frozen=True):
    """Code that takes the place of a trap, and appends a line to the file `PROVEDIFF_LOG`.

    The line has the statement's `PROVEDIFF_NUMBER`, which is below `PROVEDIFF_COUNT`. After tabs come names,
    of which one may be the running test's.
    """

    statement: bytes  # its comments and line ends are dropped
    helper: bytes = b""  # goes at the end of the file. `PROVEDIFF_HELPER` is a name that only this file has
    unfit_function: re.Pattern[bytes] | None = None  # the first line of one that cannot hold the statement
