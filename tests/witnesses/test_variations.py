from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from provediff.model.inputs import Dialect, Hints, Reading, Term
from provediff.toolkit.witnesses.listing import results_in
from provediff.witnesses.supply import Supply
from provediff.witnesses.terms import slots, with_step, without_step
from provediff.witnesses.texts import other_text
from provediff.witnesses.variations import Parent, Variations
from tests.witnesses.sides import call, inputs, method, value

HINTS = Hints(numbers=(("5", "1e400"), (), ()), texts=(("zone",), (), ()), patterns=((r"\d+",), (), ()))
NULL = Term("null")
DIALECTS = [
    Dialect(nulls=(NULL,), has_iterators=True),
    Dialect(has_one_number_type=True, options_flavour="", largest_integer=2**53),
    Dialect(is_typed=True, nulls=(NULL,)),
]


def varied(input, dialect, seed=1, compared=(), draws=40):
    variations = Variations(Supply(HINTS, [input], Random(seed)), dialect, input)
    parent = Parent(input, Reading(compared=compared), Reading(offers=(method(0, "more", 1),)))
    return [*variations.first(parent), *filter(None, (variations.draw(parent) for _ in range(draws)))]


def uses_only_earlier_results(input):
    return all(number < at for at, step in enumerate(input) for number in results_in([step]))


@given(inputs(), st.sampled_from(DIALECTS), st.integers(0, 99))
def test_variations_can_run_and_repeat_for_one_seed(input, dialect, seed):
    found = varied(input, dialect, seed)

    assert found == varied(input, dialect, seed)
    assert all(uses_only_earlier_results(each.input) for each in found)


def test_with_fixed_types_a_number_stays_a_number_and_a_list_may_be_null():
    found = varied((call("fare", 3, [1]),), DIALECTS[2], draws=300)
    calls = [each.input[0].parts for each in found]

    assert {(len(parts), parts[1].kind) for parts in calls} == {(3, "integer")}
    assert {each.stretch for each in found if each.input[0].parts[2] == NULL} == {"null"}


def test_a_comparison_leads_to_the_value_that_meets_it():
    found = varied((call("fare", 3),), Dialect(), compared=((value(30), value(7310)),), draws=600)

    assert (call("fare", 731),) in [each.input for each in found]


def test_a_number_of_the_change_is_tried_as_a_length():
    found = varied((call("fare", [1]),), Dialect(), draws=0)

    assert {5, 6} <= {len(each.input[0].parts[1].parts) for each in found}


@pytest.mark.parametrize(("text", "wanted"), [("n=12", "n=0x12"), ("a[b[1]]c", "a[]c"), ("Ab", "aB")])
def test_texts_get_other_spellings_and_emptied_brackets(text, wanted):
    supply = Supply(Hints(), [], Random(1))

    assert wanted in {other_text(text, "", supply) for _ in range(3000)}


def test_a_place_in_which_tests_always_have_one_value_is_known():
    rows = [(call("fare", "label", km),) for km in range(9)]
    supply = Supply(Hints(), rows, Random(1))

    assert [supply.is_fixed(slot.name) for slot in slots(rows[0])] == [True, False]


@given(inputs(), st.data())
def test_taking_out_a_step_undoes_putting_it_in(input, data):
    at = data.draw(st.integers(0, len(input)))
    longer = with_step(input, at, call("new"))

    assert uses_only_earlier_results(longer)
    assert without_step(longer, at) == input
    assert uses_only_earlier_results(without_step(input, 0))


def test_the_innermost_container_is_tried_in_each_other_form():
    inner = Term("map", "", (value("b"), value(1)))
    input = (Term("call", "", (Term("name", "merge"), Term("map", "", (value("a"), inner)))),)
    dialect = Dialect(other_flavours={"map": ("inherited", "bare")})
    variations = Variations(Supply(HINTS, [input], Random(1)), dialect, input)

    found = variations.respelled(Parent(input, Reading(), Reading()))

    assert {each.input[0].parts[1].parts[1].text for each in found if each.stretch} == {"inherited", "bare"}


def test_a_changed_pattern_meets_a_long_run_of_digits():
    input = (call("valid", "1.2.3-beta"),)
    variations = Variations(Supply(HINTS, [input], Random(1)), Dialect(), input)

    texts = [
        each.input[0].parts[1].text for each in variations.respelled(Parent(input, Reading(), Reading()))
    ]

    assert any(text.startswith("1.2.3-") and text[6:26].isdigit() for text in texts)
