"""Spends a budget of inputs on finding where base and head differ."""

import time
from collections.abc import Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from random import Random

from provediff.model.inputs import BESIDE, CHANGED, Mark
from provediff.witnesses.comparison import Comparison, Trial
from provediff.witnesses.corpus import Corpus
from provediff.witnesses.differences import Candidate, Difference
from provediff.witnesses.kinds import Kinds, kind_of
from provediff.witnesses.seeds import Seed, nearness
from provediff.witnesses.shrinking import shrink
from provediff.witnesses.sizes import Sizes
from provediff.witnesses.terms import size
from provediff.witnesses.variations import Variations

SEED = 1
_ROUND = 250
_SLICE = 50
_MOST_CHECKED = 24  # differences that are repeated in one round
_MOST_LOOKED_INTO = 3  # in one round
_MOST_SHRUNK = 9
_MOST_OFFERED = 6  # one more than is shown, since a test may fail to confirm one


@dataclass(frozen=True)
class Budget:
    """How far a search goes."""

    inputs: int
    patience: int  # inputs after the last new kind of difference, once there is one
    seconds: float  # only a safety net, for slow code
    most_alike: int  # further witnesses of a kind that has one


BESIDE_A_PROOF = Budget(2000, 2000, 10, 4)
QUICKLY_BESIDE_A_PROOF = Budget(500, 500, 5, 4)
WITHOUT_A_PROOF = Budget(6000, 750, 25, 2)
FOR_GUESSES = Budget(1000, 250, 5, 0)


@dataclass
class Search:
    """One search. `tested` are the files of the tests that prove the change."""

    seeds: Sequence[Seed]
    marks: Sequence[Mark]
    comparison: Comparison
    variations: Variations
    chance: Random
    budget: Budget
    tested: Collection[str]
    inputs: int = 0  # tried so far
    reached: int = 0  # how near to the change they came
    passed: set[int] = field(default_factory=set)  # marks; guessed inputs show nothing of how code is used
    was_cut_short: bool = False

    def __post_init__(self) -> None:
        self._corpus = Corpus(self.marks, self.variations, self.chance)
        self._kinds = Kinds(self.seeds)
        self._best: dict[Hashable, Difference] = {}
        self._sizes = Sizes()
        self._last_news = 0
        self._is_slow = False

    def run(self) -> list[Difference]:
        """Gives shrunk and steady differences, the most telling first. Raises NoAnswerError."""
        starts = [
            Candidate(seed.input, at, 0, "other" if seed.is_guessed else "")
            for at, seed in enumerate(self.seeds)
        ]
        trials = self.comparison.run(starts[:_SLICE], describes=True)  # which waits for both sides to start
        trials += self._tried(starts[_SLICE:], time.monotonic() + self.budget.seconds, describes=True)
        deadline = time.monotonic() + self.budget.seconds
        last_moment = deadline + self.budget.seconds / 2
        self._take_in(trials)
        self._take_in(self._tried(self._corpus.first(_ROUND), last_moment))
        self._take_in(self._tried(self._corpus.respelled(_ROUND), last_moment))
        while not self._is_done() and (candidates := self._corpus.draw(_ROUND)):
            self._take_in(self._tried(candidates, last_moment))
            if len(candidates) < _ROUND // 2:  # most of what can be drawn has been tried
                break
            if time.monotonic() > deadline:
                self.was_cut_short = not self._is_done()
                break
        return self._finished()

    def _tried(
        self, candidates: Sequence[Candidate], deadline: float, describes: bool = False
    ) -> list[Trial]:
        """Tries them a few at a time, since one input of an application can take most of a second."""
        trials: list[Trial] = []
        for start in range(0, len(candidates), _SLICE):
            if time.monotonic() > deadline:
                self.was_cut_short = self._is_slow = True
                break
            due = candidates[start : start + _SLICE]
            due = [each for each in due if describes or not self._sizes.is_too_large(each.input)]
            for trial in self.comparison.run(due, describes):
                trials.append(trial)
                if not trial.old.views and not trial.new.views:
                    self._sizes.note_hang(trial.candidate.input)
        return trials

    def _is_done(self) -> bool:
        budget = self.budget
        has_changed_marks = any(mark.nearness >= BESIDE for mark in self.marks)
        most = budget.inputs // 4 if has_changed_marks and self.reached < BESIDE else budget.inputs
        is_settled = any(not each.candidate.stretch for each in self._best.values())
        return self.inputs >= most or (is_settled and self.inputs - self._last_news >= budget.patience)

    def _take_in(self, trials: Sequence[Trial]) -> None:
        found = [self.comparison.difference(trial) for trial in trials]
        for trial, difference in zip(trials, found, strict=True):
            self._corpus.learn(trial, bool(difference))
            seed = self.seeds[trial.candidate.seed]
            if trial.old.views and trial.new.views:
                self.inputs += 1
                self.reached = max(self.reached, nearness(trial.new.marks, self.marks))
                self.passed |= set() if seed.is_guessed else trial.new.marks
            if difference and not trial.candidate.changes and seed.file in self.tested:
                self._kinds.cover(difference)
        self._corpus.describe(partial(self.comparison.run, describes=True))
        latent = [each for each, difference in zip(trials, found, strict=True) if not difference]
        if not self._keep_steady(filter(None, [*found, *self._looked_into(latent)])):
            # What varied may have hidden a real difference, and is masked by now.
            self._keep_steady(filter(None, map(self.comparison.difference, trials)))

    def _looked_into(self, trials: Sequence[Trial]) -> Iterable[Difference | None]:
        """Looks closely at the smallest inputs whose results differ somewhere that no view has shown."""
        if any(each.is_direct for each in self._best.values()):
            return ()
        latent = (each.candidate for each in trials if each.old.hidden != each.new.hidden and each.new.hidden)
        smallest = sorted(latent, key=lambda each: (bool(each.stretch), size(each.input)))[:_MOST_LOOKED_INTO]
        closer = self.comparison.run([replace(each, is_thorough=True) for each in smallest])
        return map(self.comparison.difference, closer)

    def _keep_steady(self, differences: Iterable[Difference]) -> bool:
        """Keeps those that are better than what we have, and repeat. Gives False if some did not."""
        better: dict[Hashable, Difference] = {}
        for each in sorted(filter(self._is_wanted, differences), key=self._kinds.rank):
            known = self._best.get(key := self._key(each))
            if not known or self._kinds.rank(each) < self._kinds.rank(known):
                better.setdefault(key, each)
        known_kinds = set(map(kind_of, self._best.values()))
        asked = sorted(better.values(), key=lambda each: kind_of(each) in known_kinds)[:_MOST_CHECKED]
        steady = self.comparison.steady(self.comparison.at_their_source(asked))
        for each in filter(self._is_wanted, filter(None, steady)):
            if kind_of(each) not in known_kinds:
                self._last_news = self.inputs
            known = self._best.setdefault(self._key(each), each)
            self._best[self._key(each)] = min(known, each, key=self._kinds.rank)
        return all(steady)

    def _key(self, difference: Difference) -> Hashable:
        return (
            kind_of(difference),
            difference.candidate.stretch,
            min(self._kinds.cause(difference), default=""),
        )

    def _is_wanted(self, difference: Difference) -> bool:
        return not self._kinds.is_covered(difference)

    def _finished(self) -> list[Difference]:
        kinds, alike = self._kinds, self.budget.most_alike
        chosen = kinds.choose(self._best.values(), _MOST_SHRUNK, alike + 1)
        shrunk = shrink(chosen, self.seeds, self.comparison, self._is_wanted, self._is_slow)
        chosen = [old for old, new in zip(chosen, shrunk, strict=True) if new]
        repeated = self.comparison.steady([each for each in shrunk if each])
        steady = (new or old for old, new in zip(chosen, repeated, strict=True))
        return kinds.choose(steady, _MOST_OFFERED, alike)

    @property
    def has_reached_the_change(self) -> bool:
        """Whether an input ran changed code, as far as marks can tell."""
        return self.reached == CHANGED or not any(mark.nearness == CHANGED for mark in self.marks)
