"""Learns which numbers are too large for a call to finish in time, so that no more of them are tried."""

from collections import defaultdict

from provediff.model.inputs import Input
from provediff.toolkit.witnesses.listing import own_name
from provediff.witnesses.numbers import value_of

_LARGE = 10_000
_ENOUGH_HANGS = 3


class Sizes:
    """For each name of a last step, the largest number in each input that ran out of time."""

    def __init__(self) -> None:
        self._hung: dict[str, list[float]] = defaultdict(list)

    def note_hang(self, input: Input) -> None:
        """Takes note of an input that neither side finished."""
        if (largest := _largest_in(input)) >= _LARGE:
            self._hung[own_name(input[-1])].append(largest)

    def is_too_large(self, input: Input) -> bool:
        """Says whether several inputs with numbers no larger have hung."""
        hung = self._hung.get(own_name(input[-1]), ())
        return len(hung) >= _ENOUGH_HANGS and _largest_in(input) >= sorted(hung)[_ENOUGH_HANGS - 1]


def _largest_in(input: Input) -> float:
    numbers = (value_of(term.text) for step in input for term in step.walk() if term.kind == "integer")
    return max(numbers, default=0)
