"""A source file as footprints see it: functions that tests enter, and the rest, which all of them share."""

from collections.abc import Sequence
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


class Units:
    """One version of a file, cut into units."""

    functions: Sequence[Unit]
    frame: str  # all else, such as constants, imports and signatures; a test's own header is not in it
    acts: str  # the part of the frame that does more than declare names

    def at(self, line: int) -> Unit | None:
        """Finds the unit around a line."""
        return next((each for each in self.functions if each.first <= line <= each.last), None)

    def leftover(self, line: int) -> Leftover:
        """Says what the function that starts on this line, at any depth, may leave behind."""
        return "shared"

    def readers(self, line: int) -> Sequence[Unit]:
        """Lists the units that mention something shared which that function writes to."""
        return self.functions
