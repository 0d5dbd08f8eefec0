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
    imports: tuple[re.Pattern[bytes], bytes] | None = None  # matches the file up to their place; their text
    unfit_function: re.Pattern[bytes] | None = None  # the first line of one that cannot hold the code
    unfit_flags: frozenset[str] = frozenset()  # of a runner, whose checks the code would get in the way of
