import pytest
from hypothesis import given
from hypothesis import strategies as st

from provediff.model.inputs import ERRORS, Observed, Reading
from provediff.witnesses.differences import Candidate, Difference, differing_view, up_to_its_error
from tests.witnesses.sides import call, method

INPUT = (call("open", 1), method(0, "close"))
ONE, TWO = Observed("value", "1"), Observed("value", "2")
CRASH, REFUSAL = Observed("crash", "KeyError"), Observed("refusal", "ValueError", "too far")
OTHERS = [
    Observed("object", "Gate"),
    Observed("lack", "NameError"),
    Observed("refusal", "FareError", ancestors=("ValueError",)),
    Observed("null", "None"),
]


def reading(seen):
    return Reading({"§0": seen}, "§0" if seen.sort in ERRORS else "")


def view(old, new, stretch="", masked=()):
    found = differing_view(Candidate(INPUT, 0, 1, stretch), old, new, lambda each: each in masked)
    return found and found[0]


@pytest.mark.parametrize(
    ("old", "new", "counts"),
    [
        (ONE, TWO, True),
        (ONE, CRASH, True),
        (CRASH, ONE, True),
        (CRASH, REFUSAL, True),
        (ONE, Observed("lack", "NameError"), True),
        (Observed("lack", "NameError"), ONE, False),
        (CRASH, Observed("crash", "TypeError"), False),
        (REFUSAL, Observed("refusal", "ValueError", "reworded"), False),
        (REFUSAL, Observed("refusal", "FareError", ancestors=("ValueError",)), False),
        (Observed("object", "Gate"), Observed("object", "Barrier"), False),
        (Observed("value", "0.30000000000000004"), Observed("value", "0.29999999999999999"), False),
    ],
)
def test_which_results_differ(old, new, counts):
    assert bool(view(reading(old), reading(new))) == counts


def test_a_value_of_another_type_may_crash_but_a_new_refusal_of_it_counts():
    assert not view(reading(ONE), reading(CRASH), "other")
    assert view(reading(ONE), reading(REFUSAL), "other")


def test_a_masked_view_hides_no_other():
    old, new = (Reading({"§0.id": each, "§0.total": each}) for each in (ONE, TWO))

    assert view(old, new, masked={"§0.id"}) == "§0.total"


def test_a_short_part_is_shown_in_place_of_a_long_whole():
    old, new = (Reading({"§0": Observed("value", e.text * 99), "§0[3]": e}) for e in (ONE, TWO))

    assert view(old, new) == "§0[3]"


def test_steps_after_an_error_are_left_out():
    assert up_to_its_error(Candidate(INPUT, 0), reading(ONE), reading(CRASH)) == INPUT[:1]


@pytest.mark.parametrize(
    ("old", "new", "stretch", "is_one"),
    [
        (ONE, CRASH, "", True),
        (ONE, CRASH, "other", False),
        (ONE, REFUSAL, "", False),
        (ONE, Observed("crash", "OSError", "[Errno 30] Read-only file system: '/a'"), "", False),
        (ONE, Observed("crash", "Error", "connect ENETUNREACH 192.0.2.1:80"), "", False),
        (REFUSAL, CRASH, "", False),
    ],
)
def test_a_new_crash_needs_a_fair_input_that_had_a_result(old, new, stretch, is_one):
    assert Difference(Candidate(INPUT, 0, 1, stretch), "§0", old, new, frozenset()).is_new_crash == is_one


@given(st.sampled_from([ONE, CRASH, REFUSAL, *OTHERS]), st.sampled_from(["", "null", "decimal", "other"]))
def test_nothing_differs_from_itself_or_from_a_timeout(seen, stretch):
    assert not view(reading(seen), reading(seen), stretch)
    assert not view(reading(seen), Reading(), stretch)
    assert not view(Reading(), reading(seen), stretch)
