"""Makes the input of a difference as short as it can be while it shows the same."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import islice

from provediff.model.inputs import CALLS, Input, Term
from provediff.model.turns import in_turns
from provediff.witnesses.comparison import Comparison
from provediff.witnesses.differences import Difference
from provediff.witnesses.kinds import traits
from provediff.witnesses.numbers import value_of
from provediff.witnesses.seeds import Seed
from provediff.witnesses.supply import tokens
from provediff.witnesses.terms import Slot, calls, replaced, size, slots, with_parts, without_step

_ROUNDS = 10
_LONG_RUN = re.compile(r"(.)\1{7,}")  # one token, which no cut between tokens shortens
_TRIES = 24  # for each difference in a round
_WHEN_HURRIED = (2, 4)  # rounds and tries
_SHORT_TEXT = 24  # one that a person would write tells more than a shorter one


def shrink(
    differences: Sequence[Difference],
    seeds: Sequence[Seed],
    comparison: Comparison,
    is_wanted: Callable[[Difference], bool],
    is_hurried: bool = False,
) -> list[Difference | None]:
    """Shrinks all the differences side by side, in a fixed number of rounds.

    One that turns out to be an unwanted one, with more around it, becomes None.
    """
    best, tried = list(differences), [set[Input]() for _ in differences]
    unwanted = set[int]()
    rounds, tries = _WHEN_HURRIED if is_hurried else (_ROUNDS, _TRIES)
    for _ in range(rounds):
        asked = []
        for at, difference in enumerate(best):
            candidate = difference.candidate
            fresh = (
                each
                for each in _simpler(candidate.input, seeds[candidate.seed].input)
                if each not in tried[at]
            )
            inputs = dict.fromkeys(islice(filter(None, fresh), tries))
            tried[at].update(inputs)
            asked += [(at, replace(candidate, input=input)) for input in inputs]
        trials = comparison.run([candidate for _, candidate in asked])
        for (at, _candidate), trial in zip(asked, trials, strict=True):
            found, known = comparison.difference(trial), best[at]
            is_alike = found and found.outcomes == known.outcomes and found.marks <= differences[at].marks
            if not found or not is_alike or _cost(found, seeds) >= _cost(known, seeds):
                continue
            if is_wanted(found):
                best[at] = found
            elif _only_wraps(known, found):
                unwanted.add(at)
    return [None if at in unwanted else each for at, each in enumerate(best)]


def _only_wraps(outer: Difference, inner: Difference) -> bool:
    """Whether the outer input is the inner one with other steps, which play no part."""
    steps, all_steps = inner.candidate.input, outer.candidate.input
    if all_steps[: len(steps)] == steps and outer.view == inner.view:
        return True
    is_one_step_less = any(without_step(all_steps, at) == steps for at in range(len(all_steps)))
    return is_one_step_less and (outer.old, outer.new) == (inner.old, inner.new)


def _cost(difference: Difference, seeds: Sequence[Seed]) -> int:
    """A value or a sign that the seed has too is less to wonder about."""
    candidate = difference.candidate
    seed = seeds[candidate.seed].input
    known, oddities = {slot.term for slot in slots(seed)}, len(traits(candidate.input) - traits(seed))
    return (
        difference.size
        + 8 * oddities
        + 6 * sum(not s.term.parts and s.term not in known for s in slots(candidate.input))
    )


def _simpler(input: Input, seed: Input) -> Iterator[Input]:
    yield from (without_step(input, at) for at in reversed(range(len(input))))
    for path, call in calls(input):
        named = [at for at, part in enumerate(call.parts) if part.kind == "named"]
        for at in named or range(max(len(call.parts) - 1, 2), len(call.parts)):
            yield replaced(input, path, with_parts(call, (*call.parts[:at], *call.parts[at + 1 :])))
    originals = {(slot.name, slot.path[1:]): slot.term for slot in slots(seed)}
    places = sorted(slots(input), key=lambda slot: -size((slot.term,)))
    yield from in_turns(_in_slot(input, slot, originals.get((slot.name, slot.path[1:]))) for slot in places)


def _in_slot(input: Input, slot: Slot, original: Term | None) -> Iterator[Input]:
    term = slot.term
    if original and original != term and not any(each.kind == "result" for each in original.walk()):
        yield replaced(input, slot.path, original)
    if slot.holder.kind not in CALLS or term.kind != "null":
        yield from (replaced(input, slot.path, each) for each in _smaller(term))


def _smaller(term: Term) -> Iterator[Term]:
    if term.kind == "integer":
        value = int(value_of(term.text))
        sign, digits = (-1 if value < 0 else 1), len(str(abs(value)))
        values = (0, sign, sign * 10 ** (digits - 1), sign * (abs(value) // 10), sign * (abs(value) // 2))
        yield from (Term("integer", str(each)) for each in values if len(str(each)) < len(term.text))
    elif term.kind == "decimal" and len(term.text) > 4:
        yield from (Term("decimal", repr(round(float(value_of(term.text)), places))) for places in (1, 3))
    elif term.kind in ("text", "bytes") and len(term.text) > _SHORT_TEXT:
        if (shorter := _LONG_RUN.sub(r"\1", term.text)) != term.text:
            yield Term(term.kind, shorter)
        lines = term.text.splitlines(keepends=True)
        for pieces in ([lines] if len(lines) > 2 else []) + [tokens(term.text)]:
            yield from (
                Term(term.kind, "".join(pieces[:start] + pieces[end:])) for start, end in _cuts(len(pieces))
            )
    elif term.parts:
        step, parts = 2 if term.kind == "map" else 1, term.parts
        yield from (
            with_parts(term, parts[: a * step] + parts[b * step :]) for a, b in _cuts(len(parts) // step)
        )


def _cuts(count: int) -> Iterator[tuple[int, int]]:
    """The stretches to take out: halves, then quarters, and so on down to single members."""
    length = count
    while length > 1 or length == count:
        length = (length + 1) // 2 if length > 1 else 1
        yield from ((start, start + length) for start in range(0, count, length))
        if length == 1:
            return
