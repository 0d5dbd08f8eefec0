"""Sets of steps, held as the bits of an integer so that a large suite's footprints stay small."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache

from provediff.model.run import Place

READ = 0  # as a line: the file was read as data
UNKNOWN = Place("", 0)  # something that cannot be followed, such as a child process
LISTING = Place("", 1)  # a folder of the checkout was listed


def docstring_of(function: Place) -> Place:
    """Gives the step of reading a function's docstring, and the other way round."""
    return Place(function.file, -function.line)


class StepTable:
    """Gives each step its bit. A step is a line of a function that was entered, or one of the above."""

    def __init__(self, steps: Iterable[Place] = ()) -> None:
        self.steps = list(steps)
        self._bits = {step: bit for bit, step in enumerate(self.steps)}

    def mask(self, steps: Iterable[Place]) -> int:
        """Gives the set of these steps, and adds those that are new to the table."""
        mask = 0
        for step in steps:
            if (bit := self._bits.setdefault(step, len(self.steps))) == len(self.steps):
                self.steps.append(step)
            mask |= 1 << bit
        return mask

    def where(self, holds: Callable[[Place], bool]) -> int:
        """Gives the set of the table's steps for which something holds."""
        return sum(1 << bit for bit, step in enumerate(self.steps) if holds(step))

    def members(self, mask: int) -> Iterator[Place]:
        """Yields the steps of a set."""
        return (self.steps[bit] for bit in _bits_of(mask))

    def adopting(self, steps: Sequence[Place | None]) -> Callable[[int], int]:
        """Gives what turns a set over another table's steps into one over this table's. None is left out."""
        return cache(lambda mask: self.mask(step for bit in _bits_of(mask) if (step := steps[bit])))


def _bits_of(mask: int) -> Iterator[int]:
    while mask:
        bit = mask.bit_length() - 1
        yield bit
        mask ^= 1 << bit
