from textwrap import indent

import pytest
from hypothesis import given
from hypothesis import strategies as st

from provediff.analysis.layout import Layout
from provediff.analysis.test_edits import compare_tests
from provediff.model.change import FileChange
from provediff.model.project import Project
from provediff.model.tree import MemoryTree

SOURCE = {"geo.py": "def area(a, b): ...\ndef edge(a): ...\n", "geo.js": "exports.area = () => 0;\n"}
PY, JS = "tests/test_geo.py", "test/geo.test.js"
IMPORTS = "import pytest\nfrom geo import area, edge\n\n"
AREA = "def test_area():\n    assert area(2, 3) == 6\n    assert area(1, 0) == 0\n\n"
EDGE = "def test_edge():\n    assert edge(4) == 16\n\n"
BOTH = IMPORTS + AREA + EDGE


def compare(before, edits, removed=()):
    """`edits` replaces files, or deletes them with None."""
    after = {path: text for path, text in (before | edits).items() if text is not None}
    files = [FileChange(p if p in before else None, p if p in after else None) for p in edits]
    base, head = (Layout(MemoryTree(SOURCE | side), [Project("", "python")]) for side in (before, after))
    return compare_tests(files, base, head, frozenset(removed))


def kinds(comparison):
    return {(edit.old or edit.new).names[-1]: edit.kind for edit in comparison.edits if edit.kind != "same"}


def losses(comparison):
    return [check.text for edit in comparison.edits for check in edit.lost]


def unheired(comparison):
    return [edit.old.names[-1] for edit in comparison.edits if edit.kind == "removed" and not edit.heirs]


def test_a_new_test_import_and_helper_change_no_other_test():
    extra = "import math\ndef unused(): ...\ndef test_new():\n    assert area(1, 1) < math.pi\n"
    result = compare({PY: BOTH}, {PY: BOTH + extra})
    assert (kinds(result), result.head_files, result.base_files) == ({"test_new": "added"}, (PY,), ())


def test_a_test_moved_into_a_class_in_another_file_is_the_same():
    moved = IMPORTS + "class TestArea:\n" + indent(AREA.replace("test_area()", "test_it(self)"), "    ")
    result = compare({PY: BOTH}, {PY: IMPORTS + EDGE, "tests/test_area.py": moved})
    assert (kinds(result), result.head_files, result.base_files) == ({}, (), (PY,))


@pytest.mark.parametrize(
    "rewritten",
    [
        "def test_all():\n    assert area(2, 3) == 6\n    assert area(1, 0) == 0\n    assert edge(4) == 16\n",
        "def test_x():\n    assert area(2, 3) == 6\ndef test_y():\n    assert area(1, 0) == 0\n" + EDGE,
        "@pytest.mark.parametrize('a,b,c', [(2, 3, 6), (1, 0, 0)])\n"
        "def test_rows(a, b, c):\n    assert area(a, b) == c\n" + EDGE,
        "def test_area():\n    for a, b, c in [(2, 3, 6), (1, 0, 0)]:\n        assert area(a, b) == c\n"
        + EDGE,
        "def same(a, b, c):\n    assert area(a, b) == c\n"
        "def test_area():\n    same(2, 3, 6)\n    same(1, 0, 0)\n" + EDGE,
    ],
    ids=["merged", "split", "tabulated", "looped", "helper"],
)
def test_rearranged_checks_are_not_lost(rewritten):
    result = compare({PY: BOTH}, {PY: IMPORTS + rewritten})
    assert (losses(result), unheired(result)) == ([], [])
    assert not any(edit.replaced for edit in result.edits)


def test_a_row_left_out_of_the_new_table_is_lost():
    table = "@pytest.mark.parametrize('a,b,c', [(2, 3, 6)])\n"
    table += "def test_area(a, b, c):\n    assert area(a, b) == c\n"
    assert losses(compare({PY: BOTH}, {PY: IMPORTS + table + EDGE})) == ["assert area(1, 0) == 0"]


def test_an_edited_assertion_is_replaced_and_a_deleted_one_lost():
    result = compare({PY: BOTH}, {PY: BOTH.replace("== 6\n    assert area(1, 0) == 0", "< 9")})
    assert [(old.text, new.text) for old, new in result.edits[0].replaced] == [
        ("assert area(2, 3) == 6", "assert area(2, 3) < 9")
    ]
    assert losses(result) == ["assert area(1, 0) == 0"]


def test_a_renamed_and_edited_test_is_recognised():
    result = compare({PY: BOTH}, {PY: BOTH.replace("test_area", "test_surface").replace("== 6", "== 7")})
    assert (kinds(result), losses(result)) == ({"test_area": "body"}, [])


@pytest.mark.parametrize("set_up", ["edge(0)", "area(0, 5)", "area(7, 0)"])
def test_the_same_assertion_after_other_set_up_carries_nothing(set_up):
    test = IMPORTS + "def test_{}():\n    result = {}\n    assert result == 0\n"
    result = compare({PY: test.format("flat", "area(5, 0)")}, {PY: test.format("other", set_up)})
    assert (unheired(result), losses(result)) == (["test_flat"], ["assert result == 0"])


def test_the_same_body_under_another_hook_is_no_twin():
    group = "describe('{0}', () => {{ let r; beforeEach(() => {{ r = area({0}); }});\n"
    group += "it('is nil', () => {{ expect(r).toBe(0); }}); }});\n"
    top = "const { area } = require('../geo');\n" + group.format(1)
    assert unheired(compare({JS: top + group.format(2)}, {JS: top})) == ["is nil"]


def test_a_stricter_twin_in_an_untouched_file_is_an_heir():
    twin = IMPORTS + "def test_more():\n    assert edge(4) == 16\n    assert edge(1) == 4\n"
    result = compare({PY: BOTH, "tests/test_more.py": twin}, {PY: IMPORTS + AREA})
    assert [heir.names for heir in result.edits[1].heirs] == [("test_more",)]


def test_a_test_without_assertions_or_twin_is_removed():
    assert unheired(compare({PY: BOTH + "def test_runs():\n    edge(4)\n"}, {PY: BOTH})) == ["test_runs"]


def test_a_test_may_go_with_its_subject():
    result = compare({PY: BOTH}, {PY: IMPORTS}, removed=["edge"])
    assert [edit.subject_removed for edit in result.edits] == [False, True]


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        (BOTH.replace("test_edge", "off_edge"), "uncollected"),
        (BOTH + "def test_edge():\n    assert edge(0) == 0\n", "shadowed"),
    ],
)
def test_a_test_left_in_place_that_no_longer_runs_is_told_apart(text, kind):
    result = compare({PY: BOTH}, {PY: text})
    assert (kinds(result), result.base_files) == ({"test_edge": kind}, (PY,))


def test_a_marker_is_gained_once_and_rewording_gains_none():
    marked = BOTH.replace("def test_edge", "@pytest.mark.skipif(SLOW, reason='a')\ndef test_edge")
    gained = compare({PY: BOTH}, {PY: marked})
    assert ([m.kind for m in gained.edits[1].markers_added], gained.base_files) == (["skip-if"], (PY,))
    assert not compare({PY: marked}, {PY: marked.replace("SLOW", "SLOWER")}).edits[1].markers_added


def test_a_changed_fixture_changes_only_the_tests_that_reach_it():
    fixtures = "import pytest\nSIDE = 4\n@pytest.fixture\ndef side():\n    return SIDE\n"
    before = {PY: BOTH + "def test_side(side):\n    assert edge(side)\n", "tests/conftest.py": fixtures}
    result = compare(before, {"tests/conftest.py": fixtures.replace("4", "5")})
    assert (kinds(result), result.head_files) == ({"test_side": "support"}, (PY,))


def test_a_changed_mixin_runs_the_untouched_files_that_inherit_it():
    mixin = "class Shape:\n    def test_sides(self):\n        assert self.sides > 2\n"
    user = "from tests.shapes import Shape\nclass TestSquare(Shape):\n    sides = 4\n"
    before = {"tests/shapes.py": mixin, "tests/test_square.py": user, PY: BOTH}
    for edits, kind in (
        ({"tests/shapes.py": mixin.replace("2", "3")}, "body"),
        ({"tests/test_square.py": user.replace("4", "5")}, "support"),
    ):
        result = compare(before, edits)
        assert kinds(result) == {"test_sides": kind}
        assert result.head_files == result.base_files == ("tests/test_square.py",)


def test_a_changed_shared_function_runs_its_callers():
    shared = "exports.shape = function (n) { it('has sides', () => { expect(n).toBe(4); }); };\n"
    user = "const { shape } = require('./support/shape');\ndescribe('square', () => { shape(4); });\n"
    path = "test/support/shape.js"
    result = compare({path: shared, JS: user}, {path: shared.replace("4", "5")})
    assert (kinds(result), result.head_files) == ({"has sides": "body"}, (JS,))


@pytest.mark.parametrize(
    ("path", "text"),
    [
        (PY, "ROWS = [1]\n@pytest.mark.parametrize('n', ROWS)\ndef test_n(n):\n    assert n\n" + EDGE),
        (
            JS,
            "const rows = [1];\nfor (const n of rows) { it(`${n}`, () => { ok(n); }); }\nit('x', () => {});",
        ),
    ],
)
def test_new_rows_in_data_are_a_table_edit(path, text):
    assert list(kinds(compare({path: text}, {path: text.replace("[1]", "[1, 2]")})).values()) == ["table"]


def test_data_changes_the_tests_that_name_it_or_else_the_nearest():
    reader = "def test_read():\n    assert open('tests/data/a.json').read()\n"
    before = {PY: BOTH + reader, "tests/data/a.json": "1", "tests/data/b.json": "1", "far/test_far.py": BOTH}
    assert kinds(compare(before, {"tests/data/a.json": "2"})) == {"test_read": "support"}
    assert compare(before, {"tests/data/b.json": "2"}).head_files == (PY,)


def test_a_snapshot_belongs_to_its_file():
    test, path = "it('draws', () => { expect(1).toMatchSnapshot(); });", "test/__snapshots__/geo.test.js.snap"
    result = compare({JS: test, "test/other.test.js": test, path: "1"}, {path: "2"})
    assert (kinds(result), result.head_files) == ({"draws": "support"}, (JS,))


@pytest.mark.parametrize("broken", ["def test_area(:", "def test_area() ]] ("])
def test_a_parse_error_is_never_a_removal(broken):
    result = compare({PY: BOTH}, {PY: BOTH.replace("def test_area():", broken)})
    assert result.unparsed and not losses(result)
    assert "removed" not in kinds(result).values()


@given(
    st.permutations(range(5)),
    st.permutations(range(8)),
    st.lists(st.tuples(st.booleans(), st.booleans(), st.booleans()), min_size=5, max_size=5),
)
def test_moving_renaming_reordering_and_reformatting_loses_nothing(order, names, choices):
    def written(number, name, spread=False, in_class=False):
        call = f"area(\n        {number},  # wide\n        'm',\n    )" if spread else f'area({number}, "m")'
        text = f"def test_{name}({'self' * in_class}):\n    result = {call}\n    assert result == 0\n"
        return f"class TestGroup{number}:\n{indent(text, '    ')}" if in_class else text

    after = {PY: IMPORTS, "tests/test_other.py": IMPORTS}
    for number, name, (away, spread, in_class) in zip(order, names, choices, strict=False):
        after["tests/test_other.py" if away else PY] += written(number, name, spread, in_class)
    result = compare({PY: IMPORTS + "".join(written(number, number) for number in range(5))}, after)
    assert [edit.kind for edit in result.edits] == ["same"] * 5


@pytest.mark.parametrize("count", [2, 300])
def test_helpers_that_import_each_other_in_a_ring_all_count(count):
    ring = {f"tests/help{n}.py": f"from help{(n + 1) % count} import go\ngo()\n" for n in range(count)}
    before = ring | {PY: "from help0 import go\ndef test_go():\n    assert go()\n"}
    last = f"tests/help{count - 1}.py"
    assert kinds(compare(before, {last: ring[last] + "go(2)\n"})) == {"test_go": "support"}


@pytest.mark.parametrize(("expected", "restated"), [("'sides must be positive'", 1), ("'bad'", 0)])
def test_a_phrase_that_a_new_test_expects_is_restated(expected, restated):
    check = f"    assert problem == {expected}\n"
    before = IMPORTS + "def test_area():\n    assert area(2, 3) == 6\n    problem = area(-1, 1)\n" + check
    after = before.replace("    problem = area(-1, 1)", "def test_negative():\n    problem = area(5, -5)")
    edit = compare({PY: before}, {PY: after}).edits[0]
    assert (len(edit.lost), len(edit.restated)) == (1, restated)


@pytest.mark.parametrize(
    ("body", "is_as_strict"),
    [
        ("assert area(4) == 16", True),
        ("assert area(4) != 16", False),
        ("assert area(4) == 17", False),
        ("if hasattr(geo, 'edge'): assert area(4) == 16", False),
    ],
)
def test_a_test_that_only_gives_up_a_removed_name_is_as_strict(body, is_as_strict):
    before = IMPORTS + EDGE
    after = before.replace("assert edge(4) == 16", body).replace(", edge", "")
    assert compare({PY: before}, {PY: after}, removed=["edge"]).edits[0].is_as_strict is is_as_strict


def test_a_recording_in_a_folder_named_after_a_test_file_changes_only_its_own_test():
    before = {PY: BOTH, "tests/test_other.py": IMPORTS + "def test_other():\n    assert edge(0) == 0\n"}
    result = compare(before, {"tests/cassettes/test_geo/test_edge.yaml": "status: 200\n"})
    assert (kinds(result), result.head_files) == ({"test_edge": "support"}, (PY,))


FIELDS = """def test_box():
    box = area(2, 3)
    assert box is not None
    assert len(box) == 2
    assert "wide" in box
    assert box["wide"] == 7
    assert box.get("high") == 8
"""


@pytest.mark.parametrize(
    ("check", "loses"),
    [
        ("box = area(2, 3)\n    assert box == {'wide': 7, 'high': 8}", False),
        ("assert area(2, 3) == {'high': 8, 'wide': 7}", False),
        ("assert area(2, 3) == {'wide': 7}", True),
        ("assert area(5, 5) == {'wide': 7, 'high': 8}", True),
        ("assert area(2, 3) != {'wide': 7, 'high': 8}", True),
    ],
)
def test_checks_of_fields_may_become_one_of_the_whole_value(check, loses):
    result = compare({PY: IMPORTS + FIELDS}, {PY: f"{IMPORTS}def test_box():\n    {check}\n"})
    assert bool(losses(result)) == loses


PHRASES = """def test_report():
    out = area(2)
    assert "Wide: 7" in out
    assert "High: 8" in out
    assert "Deep: 9" in out
"""


@pytest.mark.parametrize(
    ("check", "loses"),
    [
        ("assert out == 'Wide: 7, High: 8, Deep: 9'", False),
        ("want = (\n'Wide: 7, '\n'High: 8, Deep: 9')\n    assert out == want", False),
        ("assert out == 'Wide: 7'", True),
        ("assert out != 'Wide: 7, High: 8, Deep: 9'", True),
        ("assert area(3) == 'Wide: 7, High: 8, Deep: 9'", True),
    ],
)
def test_checks_of_phrases_may_become_one_of_the_whole_text(check, loses):
    after = f"{IMPORTS}def test_report():\n    out = area(2)\n    {check}\n"
    assert bool(losses(compare({PY: IMPORTS + PHRASES}, {PY: after}))) == loses


@pytest.mark.parametrize(("mock", "loses"), [("file.write", False), ("other.write", True)])
def test_checks_of_several_calls_may_become_one_of_a_call_with_the_whole_text(mock, loses):
    start = f"{IMPORTS}def test_report(file, other):\n    area(2)\n"
    before = "".join(f"    file.write.assert_any_call('{text}')\n" for text in ("Wide: 7", "High: 8"))
    after = f"    {mock}.assert_called_once_with('Wide: 7High: 8')\n"
    assert bool(losses(compare({PY: start + before}, {PY: start + after}))) == loses


@pytest.mark.parametrize(("whole", "left"), [("{ wide: 7, high: 8 }", []), ("{ wide: 7 }", ["b"])])
def test_tests_of_fields_may_become_one_of_the_whole_value(whole, left):
    imports = "const { area } = require('../geo');\n"
    fields = (
        "it('a', () => { expect(area(2).wide).toBe(7) });\nit('b', () => { expect(area(2).high).toBe(8) });"
    )
    merged = f"it('a', () => {{ expect(area(2)).toEqual({whole}) }});"
    result = compare({JS: imports + fields}, {JS: imports + merged})
    assert (unheired(result), len(losses(result))) == (left, len(left))


@pytest.mark.parametrize(
    ("check", "is_kept"), [("plot.size == size", True), ("plot.name", False), ("size == size", False)]
)
def test_what_a_helper_prints_is_no_part_of_the_check_that_moved_there(check, is_kept):
    test = "def test_plot():\n    plot = area(2, 3)\n    {}\n    assert plot.name == 'a'\n"
    helper = f"def has(plot, size):\n    assert {check}, f'Wrong: {{plot.size}} of {{plot.name}}'\n"
    before, after = test.format("assert plot.size == 6"), helper + test.format("has(plot, size=6)")

    (edit,) = compare({PY: IMPORTS + before}, {PY: IMPORTS + after}).edits

    assert (not edit.lost and not edit.replaced) == is_kept


@pytest.mark.parametrize(
    ("check", "lost"), [("t.ok(true);", []), ("area(() => { t.ok(true); });", ["t.ok(true)"])]
)
def test_a_check_that_was_always_true_is_lost_only_where_a_plan_may_count_it(check, lost):
    top = 'const { test } = require("tap");\nconst { area } = require("../geo");\n'
    test = top + 'test("area", (t) => {\n  t.equal(area(), 0);\n  %s\n});\n'

    assert losses(compare({JS: test % check}, {JS: test % ""})) == lost
