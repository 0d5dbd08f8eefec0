"""Marked source behaves as it did, and says which ways it took."""

from hypothesis import given
from hypothesis import strategies as st

from provediff.model.inputs import BESIDE, CHANGED, IN_FILE
from provediff.syntax.hints import gather_hints
from provediff.syntax.marks import Marker, Marking
from provediff.syntax.surroundings import Surroundings
from provediff.toolchains import language_of

MARKING = Marking(
    statement="mark(#); ",
    expression="(mark(#) or ($))",
    condition="branch(#, ($))",
    left_operand="operand(($))",
    right_operand="operand(($))",
)
SOURCE = """\
LIMIT = 40


def fare(km, zones):
    "Gives cents."
    if km < 0 or (not zones and km > LIMIT):
        raise ValueError("too far")
    elif km == 7:
        return zones or "none"
    while km > 12:
        km -= 5
    total = sum(zone for zone in zones if zone > 1)
    return total if km else (lambda: -1)()


def other():
    return 99
"""


def around(lines):
    language = language_of("fare.py")
    source = language.rules.grammar.parse("fare.py", SOURCE.encode())
    return Surroundings(source, language.rules, language.mutations, lines)


def marked(lines):
    marker = Marker(MARKING)
    return marker.marked(around(lines)).decode(), marker.marks


def run(source, *arguments):
    passed = set()

    def branch(number, value):
        passed.add(number + (not value))
        return value

    names = {"mark": passed.add, "branch": branch, "operand": lambda value: value}
    exec(source, names)
    try:
        return names["fare"](*arguments), passed
    except ValueError as error:
        return str(error), passed


@given(st.sets(st.integers(1, 17)), st.integers(-1, 45), st.lists(st.integers(0, 3), max_size=2))
def test_marks_change_no_result(lines, km, zones):
    assert run(marked(lines)[0], km, zones)[0] == run(SOURCE, km, zones)[0]


def test_each_part_of_a_changed_condition_has_both_ways():
    source, marks = marked([6])
    branches = {at for at, mark in enumerate(marks) if mark.is_branch}
    taken = [run(source, km, zones)[1] & branches for km, zones in [(-1, []), (1, [1]), (1, []), (41, [])]]

    assert len(branches) == 6
    assert [len(each) for each in taken] == [1, 2, 3, 3]
    assert set().union(*taken) == branches


def test_the_last_operand_of_a_value_is_no_branch():
    assert sum(mark.is_branch for mark in marked([9])[1]) == 2


def test_a_function_is_as_near_as_what_it_holds_or_uses():
    def entries(lines):
        return {mark.line: mark.nearness for mark in marked(lines)[1] if mark.role == "entry"}

    assert (entries([11])[4], entries([11])[16]) == (BESIDE, IN_FILE)
    assert (entries([1])[4], entries([1])[16]) == (CHANGED, IN_FILE)


def test_hints_start_at_the_change_and_leave_out_prose():
    hints = gather_hints([around([8])])
    own, used, all = map(set, hints.numbers)

    assert own == {"7"}
    assert {"12", "40"} <= used
    assert all - used == {"99"}
    assert hints.texts[2] == ("none",)
    assert hints.functions == ("fare",)


def test_entering_a_function_runs_its_whole_signature():
    language, text = (
        language_of("a.ts"),
        b"function has(\n  list: number[],\n): boolean {\n  return !list;\n}\n",
    )
    marker = Marker(Marking(statement="mark(#); ", condition="($)"))

    marker.marked(
        Surroundings(language.rules.grammar.parse("a.ts", text), language.rules, language.mutations, [2])
    )

    assert [(mark.line, mark.more_lines) for mark in marker.marks if mark.role == "entry"] == [(1, 2)]
