"""The whole search, with plain functions for the two sides."""

import re
from itertools import count
from random import Random

import pytest

from provediff.model.inputs import CHANGED, Dialect, Hints, Mark
from provediff.witnesses.comparison import Comparison, NoAnswerError
from provediff.witnesses.differences import Candidate
from provediff.witnesses.search import Budget, Search
from provediff.witnesses.seeds import Seed
from provediff.witnesses.shrinking import shrink
from provediff.witnesses.supply import Supply
from provediff.witnesses.variations import Variations
from tests.witnesses.sides import Side, call

MARKS = [Mark("fare.py", 1, "statement", CHANGED)]
BUDGET = Budget(1000, 250, 600, 0)


def search(old, new, *arguments, numbers=(), tested=(), seed=1):
    chance, seeds = Random(seed), [Seed((call("fare", each),), frozenset({0}), "test") for each in arguments]
    supply = Supply(Hints(numbers=(numbers, (), ())), [each.input for each in seeds], chance)
    sides = [each if isinstance(each, Side) else Side(each) for each in (old, new)]
    comparison = Comparison(*sides, lambda input: input, MARKS)
    return Search(seeds, MARKS, comparison, Variations(supply, Dialect(), []), chance, BUDGET, tested).run()


def test_a_moved_boundary_is_found_at_the_boundary():
    (found,) = search(lambda km: km > 73, lambda km: km >= 73, 5, numbers=("73",))

    assert found.candidate.input == (call("fare", 73),)
    assert (found.old.text, found.new.text) == ("False", "True")


def test_the_same_behaviour_has_no_witness():
    assert search(lambda km: km * 2, lambda km: km + km, 5) == []


def test_what_varies_by_itself_is_no_difference():
    ticket = count()

    assert search(lambda km: next(ticket), lambda km: next(ticket), 5) == []


def test_an_input_is_shrunk_to_what_makes_the_difference():
    (found,) = search(lambda stops: 7 in stops, lambda stops: False, [31, 12, 7, 44, 90, 15])

    assert found.candidate.input == (call("fare", [7]),)


@pytest.mark.parametrize(("folder", "differs"), [("/ours", False), ("/theirs", True)])
def test_a_result_that_holds_a_sides_own_folder_is_no_difference(folder, differs):
    sides = Side(lambda km: f"{folder}/1"), Side(lambda km: f"{folder}/2")
    comparison = Comparison(*sides, lambda input: input, MARKS, private=re.compile("/ours"))

    (trial,) = comparison.run([Candidate((call("fare", 9),), 0)])

    assert bool(comparison.difference(trial)) == differs


def test_an_idle_step_before_a_tested_difference_makes_no_new_one():
    comparison = Comparison(Side(lambda km: km > 50), Side(lambda km: km >= 50), lambda input: input, MARKS)
    tested = (call("fare", 50),)
    (trial,) = comparison.run([Candidate((call("fare", 9), *tested), 0)])
    seeds = [Seed(tested, frozenset({0}), "test")]

    shrunk = shrink(
        [comparison.difference(trial)], seeds, comparison, lambda each: len(each.candidate.input) > 1
    )

    assert shrunk == [None]


def test_a_new_crash_is_told_from_the_difference_that_the_tests_show():
    found = search(lambda km: km > 50, lambda km: 50 / km <= 1, 50, 9, tested={"test"})

    assert found[0].candidate.input == (call("fare", 0),)
    assert found[0].is_new_crash
    assert (call("fare", 50),) not in [each.candidate.input for each in found]


def test_one_seed_tries_the_same_inputs_on_both_sides_and_every_time():
    def asked(seed):
        old, new = Side(str.strip), Side(str.lstrip)
        search(old, new, "zone 1", seed=seed)
        assert old.asked == new.asked
        return old.asked

    assert asked(1) == asked(1) != asked(2)


def test_a_side_that_does_not_start_is_named():
    class Silent(Side):
        def receive(self):
            return None

    with pytest.raises(NoAnswerError, match="head"):
        search(abs, Silent(abs), 5)


def test_numbers_that_keep_hanging_are_no_longer_tried():
    def is_large(input):
        return any(term.kind == "integer" and int(term.text) >= 3_000_000 for term in input[0].walk())

    class Slow(Side):
        def _read(self, input):
            return {} if is_large(input) else super()._read(input)

    old = Slow(abs)
    search(old, Slow(abs), 1, 2, 3_000_000, 3_000_000, 3_000_000, numbers=("7000000",))

    sizes = [int(each[0].parts[1].text) for each in old.asked[20:] if each[0].parts[1].kind == "integer"]
    assert len(sizes) > 50 and max(sizes) < 7_000_000
