"""What assertions claim, and whether they can fail, in each language."""

import pytest

from provediff.model.outline import LITERAL_MARK
from tests.toolchains.reading import outline

FRAMES = {
    "py": ("test_a.py", "def test_a(self):\n    CODE\n"),
    "js": ("a.test.js", "it('a', async () => { CODE });"),
    "go": ("a_test.go", "package a\nfunc TestA(t *testing.T) {\nCODE\n}\n"),
    "rs": ("tests/a.rs", "#[test]\nfn a() { CODE }"),
    "java": ("ATest.java", "class ATest { @Test void a() { CODE } }"),
    "rb": ("a_spec.rb", "describe 'a' do\nit 'b' do\nCODE\nend\nend\n"),
    "php": ("ATest.php", "<?php class ATest extends T { public function testA() { CODE } }"),
    "cs": ("ATests.cs", "class A { [Fact] public void B() { CODE } }"),
    "dart": ("a_test.dart", "void main() { test('a', () { CODE }); }"),
    "swift": ("ATests.swift", "class A: XCTestCase { func testA() { CODE } }"),
}


def last_check(language, code):
    path, frame = FRAMES[language]
    text = frame.replace("CODE", code.replace("\n", "\n    "))
    return [check for piece in outline(path, text).pieces for check in piece.assertions][-1]


def plain(tokens):
    return "".join(tokens).replace(LITERAL_MARK, "")


@pytest.mark.parametrize(
    ("language", "code", "strictness", "expected"),
    [
        ("py", "self.assertEqual(9, f(1), 'why')", "exact", "9"),
        ("py", "assert f(1) is not None, 'why'", "loose", "None"),
        ("py", "assert 'a' in f(1)", "partial", "a"),
        ("py", "assert isinstance(f(1), int)", "loose", "int"),
        ("py", "self.assertAlmostEqual(f(1), 9, delta=5)", "partial", "9"),
        ("py", "with pytest.raises(KeyError):\n    f(1)", "raises", "KeyError"),
        ("js", "expect(f(1)).toBe(9)", "exact", "9"),
        ("js", "expect(f(1)).not.toBeNull()", "loose", ""),
        ("js", "assert.ok(f(1) > 0)", "partial", "0"),
        ("js", "expect(f(1) > 0).toBe(true)", "partial", "0"),
        ("js", "expect(f(1)).not.toHaveBeenCalled()", "exact", ""),
        ("js", "f(1).should.equal(9)", "exact", "9"),
        ("go", 'if f(1) != 9 { t.Errorf("no") }', "exact", "9"),
        ("go", 'if f(1) <= 0 { t.Errorf("no") }', "partial", "0"),
        ("go", 'if f(1) == nil || f(1) != 9 { t.Errorf("no") }', "exact", "9"),
        ("py", "assert f(1) is not None and f(1) == 9", "exact", "9"),
        ("js", "assert.ok(f(1) && f(1) > 0)", "partial", "0"),
        ("go", "assert.Equal(t, 9, f(1))", "exact", "9"),
        ("rs", "assert_eq!(f(1), 9);", "exact", "9"),
        ("rs", "assert!(f(1) > 0);", "partial", "0"),
        ("java", "assertThat(f(1), is(9));", "exact", "9"),
        ("java", "assertThat(f(1)).isGreaterThan(0);", "partial", "0"),
        ("rb", "expect(f(1)).to eq(9)", "exact", "9"),
        ("rb", "refute_nil f(1)", "loose", ""),
        ("php", "$this->assertSame(9, f(1));", "exact", "9"),
        ("cs", "f(1).Should().Be(9);", "exact", "9"),
        ("cs", "Assert.That(f(1), Is.GreaterThan(0));", "partial", "0"),
        ("dart", "expect(f(1), 9);", "exact", "9"),
        ("swift", "XCTAssertEqual(f(1), 9)", "exact", "9"),
    ],
)
def test_an_assertion_is_taken_apart(language, code, strictness, expected):
    check = last_check(language, code)
    claim = check.claim

    assert (plain(claim.subject), plain(claim.inputs)) == ("f(1)", "1")
    assert (claim.strictness, plain(claim.expected), check.idle) == (strictness, expected, None)


@pytest.mark.parametrize(
    ("language", "code", "idle"),
    [
        ("py", "self.assertTrue(True)", "always true"),
        ("py", "assert x == x", "always true"),
        ("py", "assert f(1) == 2 or True", "always true"),
        ("py", "assert False", None),
        ("py", "assert (f(1) == 2, 'why')", "always true"),
        ("py", "assert (f(1, 2) == 2), 'why'", None),
        ("py", "assert (f(1), f(2)) == (1, 2)", None),
        ("py", "assert not (f(1), 2)", None),
        ("py", "self.assertTrue(lambda: f(1) == 2)", "always true"),
        ("py", "self.assertTrue(x > 0 for x in f(1))", "always true"),
        ("py", "assert all(x > 0 for x in f(1))", None),
        ("py", "assert [f(1) == 2]", "always true"),
        ("py", "assert [x for x in f(1) if x]", None),
        ("py", "assert len(f(1)) >= 0", "always true"),
        ("py", "assert len(f(1)) > 0", None),
        ("js", "expect(f(1) === 2);", "always true"),
        ("js", "expect(f(1)).toBeTruthy;", "always true"),
        ("js", "expect(f(1).length).toBeGreaterThanOrEqual(0);", "always true"),
        ("js", "assert.ok(() => f(1) === 2);", "always true"),
        ("js", "expect(f(1)).to.be.true;", None),
        ("js", "assert.ok(f(1) === Symbol.for('a'));", None),
        ("js", "expect(f(1), 'to equal', 2);", None),
        ("js", "const later = expect(f(1));", None),
        ("rs", "assert!(f::<A, B>(1));", None),
        ("java", "assertTrue(Util.<A, B>f(1));", None),
        ("cs", "Assert.True(F<A, B>(1));", None),
        ("cs", "Assert.That(() => F(1) == 2);", None),
        ("cs", "desk.Verify((each) => each.Note());", None),
        ("cs", "Assert.True((F<A, B>(1)));", None),
        ("py", "return\nassert x", "unreachable"),
        ("py", "if y:\n    return\nassert x", None),
        ("py", "if False:\n    assert x", "unreachable"),
        ("py", "def later():\n    assert x", "unreachable"),
        ("py", "def later():\n    assert x\nrun(later)", None),
        ("py", "try:\n    assert x\nexcept Exception:\n    pass", "swallowed"),
        ("py", "try:\n    assert x\nexcept KeyError:\n    pass", None),
        ("py", "try:\n    assert x\nexcept AssertionError:\n    dump()\n    raise", None),
        ("js", "expect(true).toBe(true)", "always true"),
        ("js", "try { expect(x).toBe(1) } catch {}", "swallowed"),
        ("js", "try { expect(x).toBe(1) } catch (e) { done(e) }", None),
        ("js", "if (y) return; else expect(x).toBe(1)", None),
        ("js", "return expect(x).resolves.toBe(1)", None),
        ("go", "return\nassert.Equal(t, 9, x)", "unreachable"),
        ("rs", "if false { assert_eq!(x, 9); }", "unreachable"),
        ("java", "try { assertEquals(9, x); } catch (AssertionError e) {}", "swallowed"),
        ("java", "try { assertEquals(9, x); } catch (Exception e) {}", None),
        ("rb", "return\nassert_equal 9, x", "unreachable"),
    ],
)
def test_an_assertion_that_cannot_fail_says_why(language, code, idle):
    assert last_check(language, code).idle == idle


@pytest.mark.parametrize(("report", "conditions"), [("", 1), ("t.Error(err)\n", 0)])
def test_only_a_silent_early_return_is_a_condition(report, conditions):
    code = f"if err != nil {{\n{report}return\n}}\nassert.Equal(t, 9, x)"
    assert last_check("go", code).conditions == conditions
