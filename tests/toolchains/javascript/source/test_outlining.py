import pytest

from tests.toolchains.reading import outline


def last_test(path, text):
    return [piece for piece in outline(path, text).pieces if piece.kind == "test"][-1]


@pytest.mark.parametrize(
    ("path", "text", "kinds"),
    [
        ("t.js", "xit('b', () => { f() })", ["skip"]),
        ("t.js", "const maybe = a ? it : it.skip\nmaybe('a', () => { f() })", ["skip-if"]),
        ("t.js", "test.concurrent.skipIf(a)('a', () => { f() })", ["skip-if"]),
        ("t.js", "test('a', {only: true}, () => { f() })", ["focus"]),
        ("t.js", "test('a', {only: row.only}, () => { f() })", ["focus-if"]),
        ("t.js", "(row.only ? test.only : test)('a', () => { f() })", ["focus-if"]),
        ("t.js", "(row.only ? test.only : it.only)('a', () => { f() })", ["focus"]),
        ("t.js", "test('a', {skip: false}, () => { f() })", []),
    ],
)
def test_a_marker_is_found_and_leaves_the_fingerprint_alone(path, text, kinds):
    plain = last_test(path, "it('a', () => { f() })")
    test = last_test(path, text)
    assert [marker.kind for marker in test.markers] == kinds
    assert test.fingerprint == plain.fingerprint


def test_rows_change_the_table_and_not_the_fingerprint():
    path, text = "t.js", "it.each([ROW])('a %s', n => f(n))"
    one, two = (last_test(path, text.replace("ROW", row)) for row in "12")
    assert one.fingerprint == two.fingerprint
    assert one.table != two.table
    assert "2" in two.literals


def test_computed_titles_and_nesting_are_kept():
    pieces = outline("t.js", "describe('g', () => { for (const c of cs) it(`a ${c}`, () => {}) })").pieces
    assert [(p.kind, p.name, p.parent) for p in pieces] == [
        ("group", "g", None),
        ("statement", "", 0),
        ("test", "a \0", 1),
    ]


def test_require_gives_an_import_with_bindings():
    pieces = outline("t.js", "const {a, b: c} = require('m')").pieces
    assert [(p.name, p.defines, p.module) for p in pieces[1:]] == [("a", ("a",), "m"), ("b", ("c",), "m")]


def test_each_link_of_a_request_chain_is_an_assertion():
    test = last_test(
        "t.js", "it('a', done => { get('/').expect('k').expect(200, done); expect(x).to.be.ok })"
    )
    assert [a.text for a in test.assertions] == ["expect('k')", "expect(200, done)", "expect(x).to.be.ok"]


@pytest.mark.parametrize(
    ("text", "kinds"),
    [
        ("fit('a', () => {})", ["focus"]),
        ("import { fit } from '@jest/globals'; fit('a', () => {})", ["focus"]),
        ("const { fit } = require('@jest/globals'); fit('a', () => {})", ["focus"]),
        ("import { fit } from '../fit.js'; fit('a', () => {})", []),
        ("const { fit } = require('fitter'); fit('a', () => {})", []),
        ("function fit(text, done) {} fit('a', () => {})", []),
        ("it('cuts', () => { fit('a', () => {}) })", []),
    ],
)
def test_a_function_of_the_projects_called_fit_is_no_focus(text, kinds):
    assert [marker.kind for piece in outline("t.js", text).pieces for marker in piece.markers] == kinds
