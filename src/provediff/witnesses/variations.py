"""Makes new inputs from known ones, one small change at a time."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from provediff.model.inputs import CALLS, Dialect, Input, Reading, Term
from provediff.toolkit.witnesses.listing import own_name, results_in
from provediff.witnesses.numbers import boundaries, other_number, term_like, towards, value_of
from provediff.witnesses.supply import Supply
from provediff.witnesses.terms import (
    NEEDED,
    Slot,
    calls,
    nested_calls,
    replaced,
    slots,
    with_parts,
    with_step,
    without_step,
)
from provediff.witnesses.texts import first_texts, other_text, spellings, with_long_ending

# How an input leaves the types that the tests use. "other" is for any further way, and for a guess.
Stretch = Literal["", "null", "iterator", "decimal", "other"]
_NUMBERS = ("integer", "decimal")
_MAY_BE_NULL = ("list", "map", "bytes")  # where types are fixed
_TRUE, _FALSE = Term("truth", "true"), Term("truth", "false")
_OPERATORS = (("==", "!=", "<", "<=", ">", ">="), ("+", "-", "*", "/", "%"))
_LONGEST_LIST = 300


class Variation(NamedTuple):
    """A changed input."""

    input: Input
    stretch: Stretch = ""


@dataclass
class Parent:
    """An input to vary, with what is known of it."""

    input: Input
    reading: Reading  # head's
    described: Reading  # of the seed that it comes from, if the steps are still those

    @cached_property
    def slots(self) -> list[Slot]:
        """Its values, starting with the arguments of its own calls."""
        return sorted(slots(self.input), key=lambda slot: slot.name.startswith(NEEDED))


class Variations:
    """Draws changes to values, arguments and steps."""

    def __init__(self, supply: Supply, dialect: Dialect, steps: Sequence[Term]) -> None:
        """`steps` are those of the tests, whose arguments may serve other calls of the same name."""
        self._supply, self._chance, self._dialect = supply, supply.chance, dialect
        self._known_calls: dict[str, list[Term]] = {}
        for step in dict.fromkeys(steps):
            if step.kind in CALLS and not results_in(step.parts[1:]):
                self._known_calls.setdefault(own_name(step), []).append(step)
        self._ways: dict[Callable[[Parent], Variation | None], int] = {
            self._other_value: 60,
            self._to_meet_a_comparison: 6,
            self._other_type: 10 if dialect.odd_values else 6,
            self._other_arguments: 12,
            self._one_more_step: 12,
            self._other_steps: 3,
        }

    def first(self, parent: Parent) -> Iterator[Variation]:
        """Yields the changes that are always worth trying."""
        names = self._supply.hints.functions
        for offer in parent.described.offers:
            if any(own_name(term) in names for term in offer.walk()):
                yield Variation((*parent.input, offer))
        yield from self._completed(parent.input)
        for slot in parent.slots[:6]:
            for term in self._first_values(slot.term):
                yield Variation(replaced(parent.input, slot.path, term))
        for slot in parent.slots[:6]:
            for term, stretch in self._stretched(slot):
                yield Variation(replaced(parent.input, slot.path, term), stretch)

    def respelled(self, parent: Parent) -> Iterator[Variation]:
        """Yields the input with its innermost container or longest text in forms that often mean the same."""
        if containers := [slot for slot in parent.slots if self._other_flavours(slot.term)]:
            innermost = max(containers, key=lambda each: len(each.path))
            for term in self._other_flavours(innermost.term):
                yield Variation(replaced(parent.input, innermost.path, term), "other")
        texts = [slot for slot in parent.slots if slot.term.kind == "text"]
        if slot := max(texts, key=lambda each: len(each.term.text), default=None):
            has_new_pattern = bool(self._supply.hints.patterns[0])
            for text in spellings(slot.term.text) + with_long_ending(slot.term.text) * has_new_pattern:
                yield Variation(replaced(parent.input, slot.path, Term("text", text)))

    def draw(self, parent: Parent) -> Variation | None:
        """Draws one change. None if the one drawn does not fit this input."""
        return self._chance.choices(list(self._ways), list(self._ways.values()))[0](parent)

    def _completed(self, input: Input) -> Iterator[Variation]:
        """Gives values such as times a further argument, such as a zone."""
        for path, call in nested_calls(input) if self._dialect.further_arguments else ():
            given = {each.text for each in call.parts if each.kind == "named"}
            for further in self._dialect.further_arguments.get(call.parts[0].text, ()):
                if further.text not in given:
                    yield Variation(replaced(input, path, with_parts(call, (*call.parts, further))))

    def _first_values(self, term: Term) -> Iterator[Term]:
        if term.kind in _NUMBERS:
            yield from (term_like(term, value, self._dialect) for value in boundaries(self._supply))
        elif term.kind == "text":
            yield from (Term("text", text) for text in first_texts(term.text, self._supply))
        elif term.kind == "truth":
            yield _FALSE if term == _TRUE else _TRUE
        elif term.parts:
            yield with_parts(term, ())
        if term.kind in ("text", "list"):  # a number of the change may be a limit on length
            limits = [value_of(text) for text in self._supply.hints.numbers[0][:2]]
            yield from (
                _resized(term, int(each) + more) for each in limits if 2 < each < 40 for more in (0, 1)
            )

    def _other_value(self, parent: Parent) -> Variation | None:
        if not parent.slots:
            return None
        # A long table must not crowd out the arguments beside it.
        weights = [_weight(slot) / (3 if self._supply.is_fixed(slot.name) else 1) for slot in parent.slots]
        slot = self._chance.choices(parent.slots, weights)[0]
        term = self._varied(slot.term, slot.name)
        if self._chance.random() < 0.25 and not slot.term.parts:  # a value that is given twice stays the same
            twins = (each.path for each in parent.slots if each.term == slot.term)
            input = parent.input
            for path in twins:
                input = replaced(input, path, term)
            return Variation(input)
        return Variation(replaced(parent.input, slot.path, term))

    def _varied(self, term: Term, slot_name: str) -> Term:
        supply, dialect = self._supply, self._dialect
        if self._chance.random() < (1 if term.kind == "null" else 0.08):
            other = supply.like(slot_name, term.kind)
            return other or term
        if term.kind in _NUMBERS:
            is_whole = term.kind == "integer" and not (
                dialect.has_one_number_type and self._chance.random() < 0.4
            )
            return term_like(term, other_number(value_of(term.text), is_whole, supply), dialect)
        if term.kind == "text":
            return Term("text", other_text(term.text, slot_name, supply))
        if term.kind == "bytes":
            return Term(
                "bytes",
                other_text(term.text, slot_name, supply).encode("latin-1", "ignore").decode("latin-1"),
            )
        if term.kind == "truth":
            return _FALSE if term == _TRUE else _TRUE
        if term.kind == "list":
            return with_parts(term, self._other_items(list(term.parts), slot_name))
        return (
            with_parts(term, self._other_entries(list(term.parts), slot_name)) if term.kind == "map" else term
        )

    def _other_items(self, items: list[Term], slot_name: str) -> list[Term]:
        chance = self._chance
        if not items:
            other = self._supply.like(slot_name, "list")
            return list(other.parts[:1]) if other and other.kind == "list" else []
        at = chance.randrange(len(items))
        item, before, after = items[at], items[:at], items[at + 1 :]
        new = self._varied(item, slot_name)
        ways = [[], [item], before + after, items[::-1], [*items, item], [*items, new], [new, *items]]
        ways += [[*before, item, _twin(item, self._dialect), *after], chance.sample(items, len(items))]
        return chance.choice(ways)

    def _other_entries(self, parts: list[Term], slot_name: str) -> list[Term]:
        chance = self._chance
        at = 2 * chance.randrange(len(parts) // 2) if parts else 0
        if parts and chance.random() < 0.4:
            return chance.choice(([], parts[:at] + parts[at + 2 :], parts[:at] + parts[at + 2 :]))
        other = self._supply.like(slot_name, "map")
        if other and other.kind == "map" and other.parts and chance.random() < 0.3:
            key, value = other.parts[(place := 2 * chance.randrange(len(other.parts) // 2)) : place + 2]
        else:
            key = self._new_key(parts[at] if parts else Term("text"), slot_name)
            value = parts[at + 1] if parts and chance.random() < 0.4 else self._option_value(key.text)
        return parts if key in parts[::2] else [*parts, key, value]

    def _new_key(self, model: Term, slot_name: str) -> Term:
        hints, chance = self._supply.hints, self._chance
        if model.kind != "text":
            return self._varied(model, slot_name)
        if self._dialect.odd_keys and chance.random() < 0.2:
            return Term("text", chance.choice(self._dialect.odd_keys))
        return Term("text", self._supply.near(chance.choice((hints.members, hints.texts))) or "a")

    def _option_value(self, key: str) -> Term:
        if key in self._dialect.odd_keys:
            return Term("map", self._dialect.options_flavour or "", (Term("text", "a"), Term("integer", "1")))
        return self._chance.choice(
            (_TRUE, _TRUE, _FALSE, Term("integer", "1"), Term("text", self._supply.word()))
        )

    def _to_meet_a_comparison(self, parent: Parent) -> Variation | None:
        if not parent.reading.compared or not parent.slots:
            return None
        left, right = self._chance.choice(parent.reading.compared)
        slot = self._chance.choice(parent.slots)
        term = slot.term
        if left.kind == right.kind == "text":
            old, new = (left, right) if left.text and left.text in term.text else (right, left)
            if term.kind != "text" or old.text not in term.text:
                return None
            return Variation(
                replaced(parent.input, slot.path, Term("text", term.text.replace(old.text, new.text, 1)))
            )
        if left.kind not in _NUMBERS or right.kind not in _NUMBERS:
            return None
        is_number = term.kind in _NUMBERS
        own = value_of(term.text) if is_number else len(term.parts or term.text)
        wanted = self._chance.choice(towards(own, value_of(left.text), value_of(right.text)) or [0])
        new = term_like(term, wanted, self._dialect) if is_number else _resized(term, int(wanted))
        return Variation(replaced(parent.input, slot.path, new))

    def _other_type(self, parent: Parent) -> Variation | None:
        if not parent.slots:
            return None
        slot = self._chance.choice(parent.slots)
        choices = list(self._stretched(slot))
        choices += [(value, "other") for value in self._odd_values(slot)]
        if not choices:
            return None
        term, stretch = self._chance.choice(choices)
        return Variation(replaced(parent.input, slot.path, term), stretch)

    def _other_flavours(self, term: Term) -> list[Term]:
        flavours = self._dialect.other_flavours.get(term.kind, ()) if term.parts and not term.text else ()
        return [Term(term.kind, each, term.parts) for each in flavours]

    def _odd_values(self, slot: Slot) -> Iterator[Term]:
        """A text is seldom given in another form, unless tests show that any value may stand there."""
        dialect, term = self._dialect, slot.term
        yield from self._other_flavours(term) * 8
        if dialect.gap and slot.holder.kind == "list":
            yield dialect.gap
        is_open = term.kind != "text" or self._supply.is_mixed(slot.name)
        if dialect.odd_values and is_open and not dialect.is_typed and not slot.name.endswith(".key"):
            yield from (*dialect.odd_values, Term("list", "", (term,)))
            if term.kind in _NUMBERS:  # those of its own type are the likeliest to be met
                yield from [each for each in dialect.odd_values if each.kind == "decimal"] * 5

    def _stretched(self, slot: Slot) -> Iterator[tuple[Term, Stretch]]:
        dialect, term = self._dialect, slot.term
        takes_null = not dialect.is_typed or term.kind in _MAY_BE_NULL or self._supply.is_mixed(slot.name)
        if (
            takes_null
            and not slot.name.startswith(NEEDED)
            and slot.holder.kind != "iterator"
            and not slot.name.endswith(".key")
        ):
            yield from ((null, "null") for null in dialect.nulls if term.kind != "null")
        if term.kind == "list" and dialect.has_iterators and slot.holder.kind in (*CALLS, "named"):
            yield Term("iterator", "", (term,)), "iterator"
        if term.kind == "integer" and not (dialect.is_typed or dialect.has_one_number_type):
            yield Term("decimal", repr(value_of(term.text) + 0.5)), "decimal"

    def _other_arguments(self, parent: Parent) -> Variation | None:
        if (completed := list(self._completed(parent.input))) and self._chance.random() < 0.3:
            return self._chance.choice(completed)
        if not (found := calls(parent.input)):
            return None
        chance = self._chance
        path, call = chance.choice(found)
        callee, *arguments = call.parts
        roll = chance.random()
        if roll < 0.2 and (known := self._known_calls.get(own_name(call))):
            arguments = [*arguments[:1], *chance.choice(known).parts[2:]]
        elif self._dialect.is_typed:
            return None
        elif roll < 0.35 and len(arguments) > 1:
            named = [at for at, each in enumerate(arguments) if each.kind == "named"]
            del arguments[chance.choice(named or [-1])]
        elif roll < 0.42 and len(arguments) > 1 and arguments[0].kind == arguments[1].kind != "named":
            arguments[:2] = arguments[1::-1]
        elif option := self._option(parent.described.options.get(path[0], ()), arguments):
            arguments.append(option)
        return Variation(replaced(parent.input, path, with_parts(call, (callee, *arguments))))

    def _option(self, offered: Sequence[Term], arguments: Sequence[Term]) -> Term | None:
        given = {each.text for each in arguments if each.kind == "named"}
        if choices := [each for each in offered if each.kind != "named" or each.text not in given]:
            return self._chance.choice(choices)
        flavour, name = self._dialect.options_flavour, self._supply.near(self._supply.hints.members)
        if flavour is None or not name or (arguments and arguments[-1].kind == "map"):
            return None
        return Term("map", flavour, (Term("text", name), self._option_value(name)))

    def _one_more_step(self, parent: Parent) -> Variation | None:
        if not (offers := parent.described.offers):
            return None
        names, input = self._supply.hints.functions, parent.input
        weights = [6 if own_name(offer) in names else 3 if offer.kind != "call" else 1 for offer in offers]
        offer = self._chance.choices(offers, weights)[0]
        if (
            offer.kind in CALLS
            and (known := self._known_calls.get(own_name(offer)))
            and self._chance.random() < 0.6
        ):
            offer = with_parts(offer, (offer.parts[0], *self._chance.choice(known).parts[1:]))
        earliest = max(results_in([offer]), default=0) + 1
        if earliest > len(input):
            return None
        return Variation(with_step(input, self._chance.choice((earliest, len(input))), offer))

    def _other_steps(self, parent: Parent) -> Variation | None:
        input, at = parent.input, self._chance.randrange(len(parent.input))
        step = input[at]
        if step.kind == "operator" and (alike := [each for each in _OPERATORS if step.text in each]):
            parts = step.parts[:: self._chance.choice((1, -1))]
            return Variation(replaced(input, (at,), Term("operator", self._chance.choice(alike[0]), parts)))
        if at == len(input) - 1 or at in results_in(input):
            return None
        return Variation(self._chance.choice((without_step(input, at), with_step(input, at, step))))


def _weight(slot: Slot) -> float:
    own = {"text": 3.0, "truth": 0.5, "null": 0.3}.get(slot.term.kind, 2.0)
    if slot.name.endswith(".key") or slot.name.startswith(NEEDED):
        own /= 4
    return own / (len(slot.holder.parts) if slot.holder.kind in ("list", "map") else 1)


def _twin(term: Term, dialect: Dialect) -> Term:
    """An equal value that can be told from it, where there is one."""
    is_possible = term.kind == "integer" and not (dialect.is_typed or dialect.has_one_number_type)
    return Term("decimal", repr(float(value_of(term.text)))) if is_possible else term


def _resized(term: Term, length: int) -> Term:
    length = min(max(length, 0), _LONGEST_LIST)
    if term.kind == "text":
        return Term("text", term.text.ljust(length, term.text[-1:] or "a")[:length])
    if term.kind == "list" and term.parts:
        return with_parts(term, (term.parts[at % len(term.parts)] for at in range(length)))
    return term
