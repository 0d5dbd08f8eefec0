"""Cuts what the tests did into seeds: short inputs that run by themselves."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple, TypeVar

import msgspec

from provediff.model.inputs import BESIDE, CALLS, PATCHES, STATEMENTS, Input, Mark, RecordedStep, Term
from provediff.model.turns import in_turns
from provediff.toolkit.witnesses.listing import own_name, results_in
from provediff.witnesses.terms import keeping, shape, size

_T = TypeVar("_T")
_MOST_STEPS = 14
_MOST_EFFECTS = 8
_MOST_OTHER_CALLS = 4
_LARGEST = 2500
_OFTEN = 8
_FEW_NEAR = 12  # with fewer seeds at the change, those further from it are tried too


class Seed(NamedTuple):
    """An input that a test or an example gave the code."""

    input: Input
    marks: frozenset[int] = frozenset()
    file: str = ""  # of the test
    is_guessed: bool = False  # made up from a signature


def read_recording(content: bytes) -> list[RecordedStep]:
    """Reads one process's recording. It may have been cut off, and tests may have written to it."""
    decoder, steps = msgspec.json.Decoder(RecordedStep), []
    for line in content.splitlines():
        try:
            steps.append(decoder.decode(line))
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
            continue
    return steps


def repeatable(step: RecordedStep, private: re.Pattern[str]) -> RecordedStep:
    """Keeps only the marks of a step that names a `private` folder: the other side cannot read it."""
    is_private = step.term and any(private.search(term.text) for term in step.term.walk())
    return msgspec.structs.replace(step, term=None) if is_private else step


def seeds_in(recording: Iterable[RecordedStep]) -> Iterator[Seed]:
    """Yields each step with the steps that it needs, and again with those that may have prepared it."""
    history = _History()
    for step in recording:
        if step.term and history.add(step) and step.term.kind not in PATCHES:
            yield from history.seeds_ending_in(step)


class _History:
    def __init__(self) -> None:
        self._steps: dict[int, RecordedStep] = {}
        self._needs: dict[int, frozenset[int]] = {}  # with the step itself
        self._uses: dict[int, list[RecordedStep]] = defaultdict(list)  # the later calls and edits of a result
        self._by_test: dict[int, list[RecordedStep]] = defaultdict(list)
        self._terms: dict[Term, Term] = {}  # thousands of seeds have most of their steps in common

    def add(self, step: RecordedStep) -> bool:
        """Gives False for a step that needs too many others, or an unknown one."""
        assert step.term
        used = results_in([step.term])
        if not all(number in self._needs for number in used):
            return False
        needs = frozenset({step.id}).union(*(self._needs[number] for number in used))
        if len(needs) > _MOST_STEPS:
            return False
        self._steps[step.id], self._needs[step.id] = step, needs
        if not step.raised and step.term.kind in (*CALLS, *STATEMENTS, "await"):
            self._by_test[step.test].append(step)
            for number in needs - {step.id}:
                self._uses[number].append(step)
        return True

    def seeds_ending_in(self, last: RecordedStep) -> Iterator[Seed]:
        needs = self._needs[last.id]
        earlier = {
            use.id: use
            for number in needs
            for use in self._uses[number][-2 * _MOST_EFFECTS :]
            if use.id not in needs and use.test in (last.test, self._steps[number].test)
        }
        effects = sorted(number for number, use in earlier.items() if use.is_effect)[-_MOST_EFFECTS:]
        others = sorted(earlier.keys() - effects)[-_MOST_OTHER_CALLS:]
        # A test's other calls may have set up state that is in no object, such as a module's.
        own = self._by_test[last.test]
        whole = [each.id for each in own] if len(own) <= _MOST_OTHER_CALLS else []
        stored = [each.id for each in (*self._by_test[last.shared], *own[-_MOST_STEPS:]) if each.is_stored]
        effects += stored[-_MOST_EFFECTS:]
        for numbers in dict.fromkeys(
            needs.union(*(self._needs[number] for number in more))
            for more in (effects, [*effects, *others], [*effects, *whole])
        ):
            if len(numbers) <= _MOST_STEPS:
                steps = [self._steps[number] for number in sorted(numbers)]
                input = keeping({each.id: each.term for each in steps if each.term}, sorted(numbers))
                input = tuple(self._terms.setdefault(term, term) for term in input)
                yield Seed(input, frozenset().union(*(each.marks for each in steps)), last.file)


def nearness(passed: Iterable[int], marks: Sequence[Mark]) -> int:
    """Says how near to the change something came that passed these marks."""
    return max((marks[number].nearness for number in passed if 0 <= number < len(marks)), default=0)


def choose_seeds(
    seeds: Iterable[Seed], marks: Sequence[Mark], names: Collection[str], most: int
) -> list[Seed]:
    """Chooses the seeds that come nearest to the change, as unlike each other as they can be.

    `names` are those of the changed functions: a lazy one passes its marks only after its call.
    """
    rings: dict[int, dict[object, list[Seed]]] = defaultdict(lambda: defaultdict(list))
    for seed in {seed.input: seed for seed in seeds}.values():
        if size(seed.input) <= _LARGEST:
            is_named = any(own_name(step) in names for step in seed.input)
            ring = max(nearness(seed.marks, marks), BESIDE * is_named)
            rings[ring][shape(seed.input), seed.marks].append(seed)
    chosen: list[Seed] = []
    for ring in sorted(rings, reverse=True):
        if ring >= BESIDE or len(chosen) < _FEW_NEAR:
            groups = _rare_ways_first([spread_out(_smallest_first(each)) for each in rings[ring].values()])
            room = most - len(chosen) if not chosen else min(most - len(chosen), most // 3)
            chosen += islice(in_turns(groups), room)
    return chosen


def _smallest_first(seeds: list[Seed]) -> list[Seed]:
    smallest = min(seeds, key=lambda seed: size(seed.input))
    return [smallest, *(seed for seed in seeds if seed is not smallest)]


def _rare_ways_first(groups: Iterable[list[Seed]]) -> list[list[Seed]]:
    """The few smallest that pass each mark come first, so that many plain seeds crowd out no special one."""
    passed: Counter[int] = Counter()
    ranked = []
    for group in sorted(groups, key=lambda each: size(each[0].input)):
        ranked.append((min((passed[number] for number in group[0].marks), default=_OFTEN), group))
        passed.update(group[0].marks)
    return [group for _, group in sorted(ranked, key=lambda each: min(each[0], _OFTEN))]


def spread_out(members: Sequence[_T]) -> list[_T]:
    """Gives the first, and then members from all over the list, since neighbours in a table are alike."""
    return [members[at] for at in sorted(range(len(members)), key=lambda at: f"{at:020b}"[::-1])]
