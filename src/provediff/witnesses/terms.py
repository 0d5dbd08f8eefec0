"""Reads and edits the terms of an input."""

from collections.abc import Iterable, Iterator, Mapping
from operator import is_
from typing import NamedTuple

from provediff.model.inputs import CALLS, CONTAINERS, OPAQUE, PATCHES, Input, Term
from provediff.toolkit.witnesses.listing import own_name, results_in

SCALARS = frozenset({"null", "truth", "integer", "decimal", "text", "bytes"})
NEEDED = "needed by "  # starts the name of a patch's value, or of one that a test's own function uses
# A step's number, and then the index of a part at each level below it.
Path = tuple[int, ...]


class Slot(NamedTuple):
    """A place in an input where a value stands."""

    path: Path
    term: Term
    name: str  # the same for the like place in other inputs
    holder: Term  # the term around it


def slots(input: Input) -> list[Slot]:
    """Lists the values of an input, with those inside its containers."""
    return [slot for number, step in enumerate(input) for slot in _slots(step, (number,), own_name(step))]


def _slots(holder: Term, path: Path, name: str) -> Iterator[Slot]:
    for at, term in enumerate(holder.parts):
        is_needed = holder.kind in OPAQUE or holder.kind in PATCHES
        own = f"{NEEDED}{own_name(holder)}" if is_needed else f"{name}.{_label(holder, at)}"
        if term.kind in SCALARS or term.kind in CONTAINERS:
            yield Slot((*path, at), term, own, holder)
        yield from _slots(term, (*path, at), own)


def _label(holder: Term, at: int) -> str:
    if holder.kind == "map":
        return "key" if at % 2 == 0 else holder.parts[at - 1].text
    if holder.kind in ("list", "named", "typed"):
        return holder.text
    return "" if holder.parts[at].kind == "named" else str(at)


def replaced(input: Input, path: Path, term: Term) -> Input:
    """Gives the input with another term at this path."""

    def within(holder: Term, rest: Path) -> Term:
        if not rest:
            return term
        at, parts = rest[0], holder.parts
        return with_parts(holder, (*parts[:at], within(parts[at], rest[1:]), *parts[at + 1 :]))

    return (*input[: path[0]], within(input[path[0]], path[1:]), *input[path[0] + 1 :])


def with_parts(term: Term, parts: Iterable[Term]) -> Term:
    """Gives the term with other parts."""
    return Term(term.kind, term.text, tuple(parts))


def renumbered(term: Term, numbers: Mapping[int, int]) -> Term:
    """Gives the term with other numbers for the results that it uses."""
    if term.kind == "result":
        return Term("result", str(numbers[int(term.text)]))
    parts = [renumbered(part, numbers) for part in term.parts]
    is_same = all(map(is_, parts, term.parts))  # then thousands of seeds can share it
    return term if is_same else with_parts(term, parts)


def keeping(steps: Mapping[int, Term], numbers: Iterable[int]) -> Input:
    """Makes an input of some numbered steps, in this order. They must use no others."""
    new_numbers = {old: new for new, old in enumerate(numbers)}
    return tuple(renumbered(steps[old], new_numbers) for old in new_numbers)


def without_step(input: Input, number: int) -> Input:
    """Takes out a step, and all that use its result."""
    gone = {number}
    for at in range(number + 1, len(input)):
        if not gone.isdisjoint(results_in([input[at]])):
            gone.add(at)
    return keeping(dict(enumerate(input)), (at for at in range(len(input)) if at not in gone))


def with_step(input: Input, at: int, step: Term) -> Input:
    """Puts a step before the one with this number. It may use only results before that."""
    return keeping(
        {**dict(enumerate(input)), len(input): step}, (*range(at), len(input), *range(at, len(input)))
    )


def calls(input: Input) -> list[tuple[Path, Term]]:
    """Lists the steps that are calls, also under an `await`."""
    found = (((at, 0), s.parts[0]) if s.kind == "await" else ((at,), s) for at, s in enumerate(input))
    return [(path, term) for path, term in found if term.kind in CALLS]


def nested_calls(terms: Iterable[Term], path: Path = ()) -> Iterator[tuple[Path, Term]]:
    """Yields every call in an input, also those that make its values."""
    for at, term in enumerate(terms):
        if term.kind in CALLS:
            yield (*path, at), term
        if term.parts and term.kind not in OPAQUE:
            yield from nested_calls(term.parts, (*path, at))


def shape(input: Input) -> tuple[str, ...]:
    """Says what an input does, without its values."""
    return tuple(f"{own_name(step)}/{len(step.parts)}" for step in input)


def size(input: Input) -> int:
    """Estimates how much there is to read in an input."""
    return sum(_size(term) for step in input for term in step.walk()) + 4 * len(input)


def _size(term: Term) -> int:
    if term.kind == "name":
        return 4
    return 1 + len(term.text) + 3 * (term.kind == "decimal") + 3 * (not term.text.isascii())
