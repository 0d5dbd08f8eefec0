"""Keeps the inputs that are worth varying, and draws new ones from them."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, islice
from random import Random

from provediff.model.inputs import BESIDE, CHANGED, Input, Mark, Reading
from provediff.model.turns import in_turns
from provediff.toolkit.witnesses.listing import own_name
from provediff.witnesses.comparison import Trial
from provediff.witnesses.differences import Candidate
from provediff.witnesses.seeds import nearness
from provediff.witnesses.terms import shape, size
from provediff.witnesses.variations import Parent, Variation, Variations

_WEIGHTS = {CHANGED: 30.0, BESIDE: 10.0, 1: 0.5, 0: 0.1}
_MOST_FOR_A_PATH = 6  # of changed inputs; seeds are all kept
_MOST_CHANGES = 6
_MOST_STEPS = 16
_LARGEST = 3000
_MOST_HANGS = 3  # of one seed's inputs; it is left alone after that
_SLOW_SECONDS, _FAR_SLOWER = 0.03, 50
_FIRST_PARENTS = 12
_MOST_DESCRIBED = 4  # after one round

# The marks passed, the last step's name, whether it stopped, and whether the sides differ only in private.
_Path = tuple[frozenset[int], str, bool, bool]


@dataclass
class _Entry:
    candidate: Candidate
    parent: Parent
    size: int


class Corpus:
    """Groups inputs by the way that they take through the code, and gives each way its share of changes."""

    def __init__(self, marks: Sequence[Mark], variations: Variations, chance: Random) -> None:
        self._marks, self._variations, self._chance = marks, variations, chance
        self._near = frozenset(at for at, mark in enumerate(marks) if mark.nearness >= BESIDE)
        self._paths: dict[_Path, list[_Entry]] = {}
        self._described: dict[int, tuple[tuple[str, ...], Reading]] = {}
        self._undescribed: list[tuple[_Path, _Entry]] = []
        self._has_offers = False
        self._passed: Counter[int] = Counter()
        self._hangs: Counter[int] = Counter()
        self._tried: set[Input] = set()

    def learn(self, trial: Trial, differs: bool) -> None:
        """Takes in a trial. A changed input is kept if it took a rare way or shows a difference."""
        candidate, old, new = trial
        self._tried.add(candidate.input)
        if not old.views or not new.views:
            self._hangs[candidate.seed] += 1
            return
        if not candidate.changes:
            self._described[candidate.seed] = shape(candidate.input), new
            self._has_offers |= bool(new.offers)
        passed = new.marks & self._near
        self._passed.update(passed)
        if not _is_worth_varying(trial):
            return
        is_latent = old.hidden != new.hidden and not differs
        path = passed or new.marks, own_name(candidate.input[-1]), bool(new.stopped), is_latent
        entries = self._paths.setdefault(path, [])
        entries[:] = [each for each in entries if not _is_far_slower(each.parent.reading, new)]
        if any(_is_far_slower(new, each.parent.reading) for each in entries):
            return
        if not candidate.changes or (len(entries) < _MOST_FOR_A_PATH and (not entries or not differs)):
            parent = Parent(candidate.input, new, self._description(candidate))
            start = replace(candidate, parent_seconds=max(old.seconds, new.seconds))
            entries.append(_Entry(start, parent, size(candidate.input)))
            if candidate.changes and len(entries) == 1 and self._has_offers and not new.stopped:
                self._undescribed.append((path, entries[0]))

    def describe(self, describing: Callable[[list[Candidate]], list[Trial]]) -> None:
        """Asks anew what the inputs that took new ways allow, since their results are not their seeds'."""
        ranked = sorted(self._undescribed, key=lambda each: -self._weight(each[0], [each[1]]))
        entries, self._undescribed = [entry for _, entry in ranked[:_MOST_DESCRIBED]], []
        for entry, trial in zip(entries, describing([each.candidate for each in entries]), strict=True):
            entry.parent.described = trial.new

    def first(self, most: int) -> list[Candidate]:
        """Gives the changes that are always tried, for the smallest inputs nearest the change."""
        ranked = sorted(self._paths.items(), key=lambda each: -self._weight(*each))
        best = [min(entries, key=lambda entry: entry.size) for _, entries in ranked[:_FIRST_PARENTS]]
        return list(islice(in_turns(map(self._first_of, best)), most))

    def respelled(self, most: int) -> list[Candidate]:
        """Gives other forms of the values of many seeds, since few may have what the change is about."""
        ranked = sorted(self._paths.items(), key=lambda each: -self._weight(*each))
        entries = in_turns(entries for path, entries in ranked if path[0] & self._near)
        children = (
            _child(entry.candidate, variation)
            for entry in entries
            if not entry.candidate.changes
            for variation in self._variations.respelled(entry.parent)
        )
        return list(islice(filter(self._is_new, children), most))

    def draw(self, count: int) -> list[Candidate]:
        """Draws up to this many inputs that have not been tried."""
        groups = list(self._paths.values())
        weights = list(accumulate(self._weight(*each) for each in self._paths.items()))
        found: list[Candidate] = []
        for _ in range(5 * count if groups else 0):
            (entries,) = self._chance.choices(groups, cum_weights=weights)
            entry = min(self._chance.choices(entries, k=2), key=lambda each: each.size)
            if self._hangs[entry.candidate.seed] < _MOST_HANGS and (candidate := self._varied(entry)):
                found.append(candidate)
            if len(found) == count:
                break
        return found

    def _first_of(self, entry: _Entry) -> Iterator[Candidate]:
        children = (_child(entry.candidate, each) for each in self._variations.first(entry.parent))
        return (child for child in children if self._is_new(child))

    def _varied(self, entry: _Entry) -> Candidate | None:
        candidate, parent = entry.candidate, entry.parent
        for further in range(self._chance.choice((1, 1, 1, 1, 2, 2, 3))):
            if further:
                has_its_steps = len(candidate.input) == len(entry.candidate.input)
                described = entry.parent.described if has_its_steps else self._description(candidate)
                parent = Parent(candidate.input, parent.reading, described)
            if variation := self._variations.draw(parent):
                candidate = _child(candidate, variation)
        return candidate if self._is_new(candidate) else None

    def _is_new(self, candidate: Candidate) -> bool:
        input = candidate.input
        if input in self._tried or not 0 < len(input) <= _MOST_STEPS or size(input) > _LARGEST:
            return False
        self._tried.add(input)
        return True

    def _description(self, candidate: Candidate) -> Reading:
        """What was offered for the seed still fits as long as its steps keep their places."""
        steps, reading = self._described.get(candidate.seed, ((), Reading()))
        names = [each.partition("/")[0] for each in steps]
        return reading if [own_name(step) for step in candidate.input[: len(names)]] == names else Reading()

    def _weight(self, path: _Path, entries: Sequence[_Entry]) -> float:
        """A way counts for more if it passes a mark that few inputs do, and if it is short to write."""
        passed, _, has_stopped, is_latent = path
        rarest = min((self._passed[number] for number in passed & self._near), default=100)
        smallest = min(entry.size for entry in entries)
        weight = (
            _WEIGHTS[nearness(passed, self._marks)] * (1 + 10 / (rarest + 1) ** 0.5) / (1 + smallest / 60)
        )
        is_seeded = not entries[0].candidate.changes
        return float(
            weight * (0.3 if has_stopped else 1) * (2 if is_seeded else 1) * (12 if is_latent else 1)
        )


def _is_worth_varying(trial: Trial) -> bool:
    candidate, old, new = trial
    errors = [each.views[each.stopped].sort for each in (old, new) if each.stopped in each.views]
    is_junk = len(errors) == 2 and "refusal" not in errors
    is_far = candidate.changes >= _MOST_CHANGES or (candidate.changes and candidate.stretch and errors)
    return not (is_junk or is_far or "lack" in errors)


def _is_far_slower(reading: Reading, than: Reading) -> bool:
    """Of two inputs that go the same way, such a one is not varied. Chance cannot make so wide a gap."""
    return reading.seconds > max(_SLOW_SECONDS, _FAR_SLOWER * than.seconds)


def _child(parent: Candidate, variation: Variation) -> Candidate:
    stretches = {parent.stretch, variation.stretch} - {""}
    stretch = "other" if len(stretches) > 1 else variation.stretch or parent.stretch
    return Candidate(
        variation.input, parent.seed, parent.changes + 1, stretch, parent_seconds=parent.parent_seconds
    )
