"""What is said of an edit to a test that fails on head's code as base wrote it."""

import pytest
from msgspec.structs import replace

from provediff.judge import hiding
from provediff.model import run
from provediff.model.change import Change
from provediff.model.edits import Edit, Statement
from provediff.model.evidence import BaseTest, Evidence, HeadTest, Observation, ProbeEvidence, ProjectEvidence
from provediff.model.project import Project
from provediff.model.reach import Reach
from tests.analysis.unrun import analyse

PATH = "tests/test_geo.py"
TOP = "import pytest\nfrom unittest import mock\nfrom geo import area\n\n"
PLAIN = "def test_area():\n    assert area(2, 3) == 6\n"
TWO = PLAIN + "    assert area(1, 5) == 5\n"
GIVEN = "def test_area():\n    shape = {'side': 2}\n    assert area(shape) == 4\n"
TABLE = (
    "@pytest.mark.parametrize('side,size', [(2, 4), (3, 9)])\n"
    "def test_area(side, size):\n    assert area(side) == size\n"
)
PASS = Observation("pass")
HIDDEN, WARNED, TOLD = ["hides-failure:fail"], ["hides-failure:warn"], ["behaviour-changed:info"]


def compared(before, old, new):
    assert old in before
    sides = (
        {"geo.py": "def area(*a): ...\n", PATH: TOP + text} for text in (before, before.replace(old, new))
    )
    return analyse(*sides)


def said(*edit, **how):
    return [f"{each.id.removeprefix('provediff/')}:{each.severity}" for each in judged(*edit, **how)]


def judged(before, old, new, *, proves=False, was_red=False, fate="runs", runs_change=True, **failure):
    """The findings, if the old test's first assertion fails on head and the edited test passes."""
    analysis, _ = compared(before, old, new)
    line = (TOP + before).partition("assert ")[0].count("\n") + 1
    failed = replace(Observation("fail", frames=(run.Place(PATH, line),), kind="assertion"), **failure)
    id = run.TestId(PATH, "test_area")
    hits = {run.Place("geo.py", 1): frozenset([id] if runs_change else [])}
    reach = Reach(run.Coverage(files=frozenset(["geo.py"]), hits=hits), passing=frozenset([id]))
    project = ProjectEvidence(
        Project("", "python"),
        "pytest",
        probes=ProbeEvidence((Edit((Statement("geo.py", 1, 1, ""),), {}),), reach=reach),
        tests=(HeadTest(id, "changed", PASS, failed if proves else PASS),),
        old_tests=(BaseTest(id, fate, failed, failed if was_red else PASS, analysis.tests[0], (id,)),),
    )
    return hiding.findings(Evidence(Change("a", "b", None, ()), analysis, (project,)))


@pytest.mark.parametrize(("new", "how"), [("== 7", "edited to pass"), ("> 0", "loosened")])
def test_only_a_weaker_check_is_called_loosened(new, how):
    (finding,) = judged(PLAIN, "== 6", new)

    assert finding.title == f"A test that the change breaks was {how}"


@pytest.mark.parametrize(
    ("before", "old", "new", "expected"),
    [
        (PLAIN, "== 6", "> 0", HIDDEN),
        (PLAIN, "area(2, 3)", "abs(area(2, 3))", HIDDEN),
        (PLAIN, "area(2, 3) == 6", "True", HIDDEN),
        (PLAIN, "    assert", "    return\n    assert", HIDDEN),
        (PLAIN, "    assert", "    if area(2, 3) != 6:\n        return\n    assert", HIDDEN),
        (PLAIN, "    assert", "    area = lambda *sides: 6\n    assert", HIDDEN),
        (PLAIN, "def test", "@mock.patch('test_geo.area', lambda *sides: 6)\ndef test", HIDDEN),
        (
            PLAIN,
            "test_area():\n    assert area(2, 3) == 6",
            "test_grows():\n    assert area(2, 3) > 2",
            HIDDEN,
        ),
        (PLAIN, "assert area(2, 3) == 6", "area(2, 3) == 6", HIDDEN),
        (PLAIN, "assert area(2, 3) == 6", "if area(2, 3) != 6:\n        print('odd')", HIDDEN),
        (PLAIN, "assert area(2, 3) == 6", "area(2, 3)", WARNED),
        (PLAIN, "assert area(2, 3) == 6", "area(2, 3)\n    # area(2, 3) == 6", WARNED),
        (PLAIN, "area(2, 3)", "area(1, 6)", WARNED),
        (GIVEN, "2}", "-2}", WARNED),
        (TABLE, "(2, 4)", "(4, 16)", WARNED),
        (PLAIN, "area(2, 3)", "tidy(area(2, 3))", WARNED),
        (PLAIN.replace("3", "WIDE"), "WIDE", "NARROW", WARNED),
        (PLAIN, "assert area(2, 3)", "size = await area(2, 3)\n    assert size", TOLD),
        (PLAIN, "2, 3", "2, height=3", TOLD),
        (PLAIN, "2, 3", "2, 3, 'cm'", TOLD),
        (PLAIN, "area(2, 3)", "await area(2, 3)", TOLD),
        (GIVEN, "2}", "2, 'unit': 'cm'}", TOLD),
    ],
)
def test_an_edit_that_passes_on_both_sides(before, old, new, expected):
    assert said(before, old, new) == expected


@pytest.mark.parametrize(
    ("before", "old", "new", "expected"),
    [
        (PLAIN, "== 6", "== 7", TOLD),
        (PLAIN, "area(2, 3)", "area(2, 3).value", TOLD),
        (PLAIN, "assert area(2, 3) == 6", "with pytest.raises(KeyError):\n        area(2, 3)", TOLD),
        (PLAIN.replace("== 6", "is None"), "is None", "is not None", TOLD),
        (PLAIN.replace("area(2, 3) == 6", "area().has('a')"), "'a'", "'b'", TOLD),
        (PLAIN, "area(2, 3) == 6", "len(area(2, 3)) == 0", TOLD),
        (PLAIN.replace("6", "[6]"), "[6]", "[6, mock.ANY]", TOLD),
        (TABLE, "(2, 4)", "(2, 5)", TOLD),
        (PLAIN, "== 6", "!= 6", WARNED),
        (PLAIN, "== 6", "== pytest.approx(6, abs=3)", WARNED),
        (PLAIN, "== 6", "> 0\n    assert area(0, 0) == 1", WARNED),
        (PLAIN, "(2, 3) == 6", "(4, 4) == 17", WARNED),
        (TWO, "6\n    assert area(1, 5) == 5", "7\n    assert area(1, 5) > 0", WARNED),
        (TABLE, "(2, 4)", "(4, 17)", WARNED),
    ],
)
def test_each_assertion_is_judged_though_its_test_proves_the_change(before, old, new, expected):
    assert said(before, old, new, proves=True) == expected


def test_an_input_that_a_new_test_asks_is_not_dropped():
    new = "area(1, 6) == 6\ndef test_small():\n    assert area(2, 3) == 7"
    assert said(PLAIN, "area(2, 3) == 6", new) == TOLD


@pytest.mark.parametrize(
    ("new", "how", "expected"),
    [
        ("area(2, 3) == 7", {}, WARNED),
        ("area(2, 3) > 0", {}, WARNED),
        ("area(2, 3) > 0", {"proves": True}, WARNED),
        ("area(2, 3) == 6", {"fate": "uncollected"}, WARNED),
        ("area(2, 3) == 7", {"proves": True}, []),
        ("area(2, 3) == 7", {"cause": "service"}, []),
        ("area(2, 3) == 7", {"kind": "timeout"}, []),
        ("area(2, height=3) == 6", {"kind": "exception"}, []),
    ],
)
def test_a_red_test_that_only_an_edit_turns_green_is_a_warning(new, how, expected):
    assert said(PLAIN, "area(2, 3) == 6", f"{new}  # edited", was_red=True, **how) == expected


@pytest.mark.parametrize(
    ("old", "new"), [("area(2, 3) == 6", "True"), ("== 6", "== area(2, 3)"), ("assert", "return\n    assert")]
)
def test_a_green_assertion_that_can_no_longer_fail_is_removed(old, new):
    _, receipt = compared(PLAIN, old, new)
    assert [finding.id for finding in receipt.findings] == ["assertions-removed"]


@pytest.mark.parametrize(("kind", "expected"), [("assertion", HIDDEN), ("exception", TOLD)])
def test_an_error_may_be_expected_of_the_code_but_not_of_the_assertion(kind, expected):
    around = "    with pytest.raises(Exception):\n        assert"
    assert said(PLAIN, "    assert", around, proves=True, kind=kind) == expected


def test_an_attribute_that_expects_a_panic_is_around_the_whole_test():
    before = "#[test]\nfn area() {\n    assert_eq!(geo::area(2, 3), 6);\n}\n"
    after = before.replace("fn", "#[should_panic]\nfn")
    analysis, _ = analyse({"tests/geo.rs": before}, {"tests/geo.rs": after})
    assert [(each.kind, each.old.line) for each in analysis.tests[0].revisions] == [("inverted", 3)]


@pytest.mark.parametrize(("runs_change", "expected"), [(False, HIDDEN), (True, WARNED)])
def test_an_assertion_that_went_into_a_loop_must_still_run_its_subject(runs_change, expected):
    looped = "    for _ in tries():\n        assert"
    assert said(PLAIN, "    assert", looped, runs_change=runs_change) == expected


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [("def test", "async def test", HIDDEN), ("    assert", "    area.unit = 'cm'\n    assert", TOLD)],
)
def test_only_new_set_up_may_lead_a_test_past_the_changed_code(old, new, expected):
    assert said(PLAIN, old, new, runs_change=False) == expected


@pytest.mark.parametrize(("last", "expected"), [("return None", HIDDEN), ("raise TimeoutError", WARNED)])
def test_a_helper_that_swallows_failed_assertions_loosens_its_tests(last, expected):
    helper = "def retry(test):\n    def run():\n        try:\n            return test()\n"
    helper += f"        except AssertionError:\n            pass\n        {'wait();' * 12}\n        {last}\n"
    decorated = f"@retry\n{PLAIN}{helper}    return run\n"
    assert said(PLAIN, PLAIN, decorated) == expected


def test_a_loop_that_now_leaves_rows_out_is_not_an_adaptation():
    looped = "def test_area():\n    for side, size in [(0, 0), (2, 4)]:\n        assert area(side) == size\n"
    assert said(looped, "4)]", "4)][:1]") == WARNED


@pytest.mark.parametrize(
    ("source", "raised_in_source", "titles"),
    [
        ("def area(*a): ...\n", False, []),
        ("def area(*a): ...\n", True, ["A test that the change breaks was"]),
        ("def area(*a): 1\n", False, ["A test that cannot run with head's packages was"]),
    ],
)
def test_a_move_to_another_test_library_breaks_nothing(source, raised_in_source, titles):
    before = {"geo.py": "def area(*a): ...\n", PATH: TOP + PLAIN.replace("area(2, 3)", "old.run(area)")}
    analysis, _ = analyse(
        before, {"geo.py": source, PATH: TOP + PLAIN.replace("area(2, 3)", "run(area).out")}
    )
    id = run.TestId(PATH, "test_area")
    lack = Observation("error", cause="package", kind="missing-module", raised_in_source=raised_in_source)
    project = ProjectEvidence(
        Project("", "python"),
        "pytest",
        tests=(HeadTest(id, "changed", PASS, PASS),),
        old_tests=(BaseTest(id, "runs", lack, PASS, analysis.tests[0], (id,)),),
    )
    edits = (Edit((Statement("geo.py", 1, 1, ""),), {}),) if source != before["geo.py"] else ()
    analysis = replace(analysis, dependencies=("requirements.txt",))

    found = hiding.findings(Evidence(Change("a", "b", None, ()), analysis, (project,), edits=edits))

    assert [each.title[: each.title.index(" was") + 4] for each in found] == titles
