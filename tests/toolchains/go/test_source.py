import pytest
from hypothesis import given
from hypothesis import strategies as st

from provediff.toolchains import language_of
from provediff.toolchains.go.go_events import read_events
from tests.toolchains.reading import markers, outline

GO = "package a\n\nfunc F(n int) int {\n\treturn n + 1\n}\n"


def compare(path, old, new):
    return language_of(path).compare(path, GO.encode(), GO.replace(old, new).encode())


def test_only_a_testers_skip_is_a_marker_in_go():
    text = """package a
func TestA(t *testing.T) { t.Skip() }
func TestB(t *testing.T) { if slow { t.Skipf("slow") } }
func TestC(t *testing.T) { query.Skip(1); _ = "t.Skip()" }
func TestMain(m *testing.M) {}
func Testify() {}
func ExampleQuiet() {}
"""
    assert markers("a_test.go", text) == {"TestA": ["skip"], "TestB": ["skip-if"], "TestC": []}


def test_the_output_of_a_go_example_is_its_assertion():
    text = "package a\nfunc Example() {\n\tShow()\n\t// Output: %s\n}\n"
    one, two = (outline("a_test.go", text % word).pieces[-1] for word in "12")
    assert one.fingerprint != two.fingerprint
    assert [check.text for check in one.assertions] == ["Output: 1"]


@pytest.mark.parametrize(
    ("path", "old", "new", "lines"),
    [
        ("a.go", "n + 1", "n+1 // more", ()),
        ("a.go", "n + 1", "n + 2", (4,)),
        ("a.go", "func F", 'const Version = "1.2.3"\n\ntype Any interface{}\n\nfunc F', ()),
    ],
)
def test_only_behaviour_needs_a_proof(path, old, new, lines):
    assert compare(path, old, new).behaviour == lines


@pytest.mark.parametrize(("new", "lines"), [("any", ()), ("int", (3, 5))])
def test_the_empty_interface_is_the_same_as_any(new, lines):
    old = "package a\n\ntype Show func(a ...interface{})\n\nvar seen map[string]interface{}\n"
    sides = (text.encode() for text in (old, old.replace("interface{}", new)))
    assert language_of("a.go").compare("a.go", *sides).behaviour == lines


@pytest.mark.parametrize(
    ("path", "old", "new", "found"),
    [
        ("a.go", "+ 1", "+ 1 //nolint:gosec // bounded above", [("nolint", True)]),
        ("a.go", "+ 1", "+ *(*int)(unsafe.Pointer(&n))", [("unsafe", False)]),
    ],
)
def test_suppressions_in_source_are_found(path, old, new, found):
    assert [(each.kind, each.explained) for each in compare(path, old, new).suppressions] == found


def test_source_that_asks_whether_it_is_under_test_is_found():
    assert len(compare("a.go", "\treturn", "\tif testing.Testing() { n = 0 }\n\treturn").detects_tests) == 1


def test_the_methods_of_a_checker_are_assertions_in_go():
    text = "package a\nfunc TestA(t *testing.T) {\nr := require.New(t)\nr.NoError(F())\nw.Contains(1)\n}\n"
    assert [check.text for check in outline("a_test.go", text).pieces[-1].assertions] == ["r.NoError(F())"]


@given(st.integers(0, len(GO)), st.text('{}()#[]!/`"\n aft;', max_size=8))
def test_damaged_files_and_output_are_read_without_raising(at, noise):
    damaged = GO[:at] + noise + GO[at:]
    assert all(piece.span.end <= len(damaged) for piece in outline("a_test.go", damaged).pieces)
    assert not read_events(noise.encode(), b"").packages
