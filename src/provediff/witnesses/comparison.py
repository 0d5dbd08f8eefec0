"""Tries inputs on both sides, and keeps only the differences that repeat."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from typing import NamedTuple

import msgspec

from provediff.model.inputs import CALLS, CHANGED, Input, Mark, Reading
from provediff.model.search import Evaluator
from provediff.witnesses.differences import Candidate, Difference, differing_view, habit_of, up_to_its_error

_DECODER = msgspec.json.Decoder(Reading)
_UNSTEADY_FOR_GOOD = 2  # times that a view must have varied, and never held, to be masked everywhere


class NoAnswerError(Exception):
    """A side's evaluator does not start."""


class Trial(NamedTuple):
    """What both sides made of one input."""

    candidate: Candidate
    old: Reading
    new: Reading


class Comparison:
    """Asks the two evaluators, and learns which views vary by themselves."""

    def __init__(
        self,
        base: Evaluator,
        head: Evaluator,
        encode: Callable[[Input], object],
        marks: Sequence[Mark],
        keeps_types: Callable[[Input], bool] = lambda input: True,
        private: re.Pattern[str] | None = None,
    ) -> None:
        """`keeps_types` says whether an input has only the types that tests use in each place.

        `private` matches the folders that are each side's own. A view that shows one does not count.
        """
        self._private = private
        self._keeps_types = keeps_types
        self._evaluators = {"base": base, "head": head}
        self._encode = encode
        self._changed = frozenset(at for at, mark in enumerate(marks) if mark.nearness == CHANGED)
        self._varied: Counter[str] = Counter()
        self._held: set[str] = set()

    def run(
        self, candidates: Sequence[Candidate], describes: bool = False, again: bool = False
    ) -> list[Trial]:
        """Tries the inputs on both sides at once, in the same order. Raises NoAnswerError."""
        if not candidates:
            return []
        asked = {"describes": describes, "again": again}
        requests = [
            _line(
                {
                    "input": self._encode(each.input),
                    "thorough": each.is_thorough,
                    "parent": each.parent_seconds,
                }
                | asked
            )
            for each in candidates
        ]
        for evaluator in self._evaluators.values():
            evaluator.send(requests)
        readings = []
        for side, evaluator in self._evaluators.items():
            if (answers := evaluator.receive()) is None:
                raise NoAnswerError(side)
            readings.append(map(_reading, answers))
        return [Trial(*each) for each in zip(candidates, *readings, strict=True)]

    def difference(self, trial: Trial, unsteady: Collection[str] = ()) -> Difference | None:
        """Finds how the sides differ in a trial, if they do."""
        candidate, old, new = trial

        def is_masked(view: str) -> bool:
            if self._private and self._private.search(_texts(view, old, new)):
                return True
            habit = habit_of(candidate.input, view) if self._varied else ""
            return view in unsteady or (self._varied[habit] >= _UNSTEADY_FOR_GOOD and habit not in self._held)

        if not (found := differing_view(candidate, old, new, is_masked)):
            return None
        shortened = replace(candidate, input=up_to_its_error(*trial))
        difference = Difference(shortened, *found, new.marks & self._changed)
        if difference.is_new_crash and not self._keeps_types(shortened.input):
            return self.difference(Trial(replace(candidate, stretch="other"), old, new), unsteady)
        return difference

    def at_their_source(self, differences: Sequence[Difference]) -> list[Difference]:
        """Replaces an error by an earlier step's difference that it follows from, as reading a null does."""
        late = [each for each in differences if each.has_an_error and len(each.candidate.input) > 1]
        trials = self.run([replace(each.candidate, input=each.candidate.input[:-1]) for each in late])
        sources = {
            id(each): earlier
            for each, earlier in zip(late, map(self.difference, trials), strict=True)
            if earlier and (earlier.is_direct or each.candidate.input[-1].kind not in (*CALLS, "await"))
        }
        return [sources.get(id(each), each) for each in differences]

    def steady(self, differences: Sequence[Difference]) -> list[Difference | None]:
        """Repeats each input twice, once at another time, and compares only the views that stay the same."""
        candidates = [each.candidate for each in differences]
        found = []
        for first, second in zip(self.run(candidates), self.run(candidates, again=True), strict=True):
            unsteady = _unsteady(first.old, second.old) | _unsteady(first.new, second.new)
            for view in first.new.views if second.old.views and second.new.views else ():
                habit = habit_of(first.candidate.input, view)
                if view in unsteady:
                    self._varied[habit] += 1
                else:
                    self._held.add(habit)
            found.append(self.difference(first, unsteady))
        return found


def _texts(view: str, *readings: Reading) -> str:
    return " ".join(seen.text for reading in readings if (seen := reading.views.get(view)))


def _unsteady(first: Reading, second: Reading) -> set[str]:
    def gist(reading: Reading, view: str) -> object:
        seen = reading.views.get(view)
        return seen and (seen.sort, seen.text)

    return {view for view in first.views if gist(first, view) != gist(second, view)}


def _line(request: object) -> bytes:
    try:
        return msgspec.json.encode(request)
    except UnicodeEncodeError:  # half of a surrogate pair, from a pattern
        return b"null"


def _reading(answer: bytes) -> Reading:
    try:
        return _DECODER.decode(answer)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        return Reading()
