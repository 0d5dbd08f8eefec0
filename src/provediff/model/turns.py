"""Orders things so that each group has a turn before any has a second."""

from collections.abc import Iterable, Iterator
from itertools import chain, zip_longest
from typing import TypeVar

from provediff.model.edits import Break, Statement

_T = TypeVar("_T")


def in_turns(groups: Iterable[Iterable[_T]]) -> Iterator[_T]:
    """Yields each group's first member, then each one's second, and so on."""
    return (each for each in chain.from_iterable(zip_longest(*groups)) if each is not None)


def breaks_in_turns(breaks: Iterable[tuple[Statement, Iterable[Break]]]) -> list[tuple[Statement, Break]]:
    """Orders breaks: each statement's first, then each one's second, and so on."""
    return list(in_turns([(statement, fault) for fault in faults] for statement, faults in breaks))
