"""A source file as footprints see it: functions that tests enter, and the rest, which all of them share."""

import re
from collections.abc import Mapping, Sequence, Set
from typing import Literal

from msgspec import Struct

# What a call may leave for later tests. "result": it is memoised, so they get that without entering it.
# "shared": it writes to something outside itself. "attribute": it keeps a value in its object, lazily.
Leftover = Literal["nothing", "attribute", "shared", "result"]


class Unit(Struct, frozen=True):
    """A function that is inside no other."""

    name: str  # with its classes; several may share one
    first: int  # the line by which a footprint names it
    last: int
    text: str  # all that only matters once it is entered
    docstring: str = ""  # which only matters to whoever reads it


class Units:
    """One version of a file, cut into units."""

    functions: Sequence[Unit]
    frame: str  # all else, such as constants, imports and signatures; a test's own header is not in it
    acts: str  # the part of the frame that does more than declare names
    # The declarations of names that the frame does not use, and that matter only to code which mentions them.
    loose: Mapping[str, str] = {}

    def at(self, line: int) -> Unit | None:
        """Finds the unit around a line."""
        return next((each for each in self.functions if each.first <= line <= each.last), None)

    def leftover(self, line: int) -> Leftover:
        """Says what the function that starts on this line, at any depth, may leave behind."""
        return "shared"

    def readers(self, line: int) -> Sequence[Unit]:
        """Lists the units that mention something shared which that function writes to."""
        return self.functions

    def naming(self, names: Set[str]) -> Sequence[Unit]:
        """Lists the units that may use one of this file's loose names."""
        return self.functions

    def signs_of_reaching(self, names: Set[str]) -> re.Pattern[bytes]:
        """Gives a pattern that is found in any other file which may use one of those."""
        return re.compile(b"")

    def reaching(self, names: Set[str]) -> Sequence[Unit] | None:
        """Lists the units that may use one of another file's loose names. None if the frame may."""
        return None
