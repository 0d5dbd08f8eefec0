"""The code that is written for an input does what the evaluator did with it."""

import ast

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from provediff.model.inputs import Observed, Term
from provediff.model.project import Plan, Project
from provediff.model.tree import MemoryTree
from provediff.toolchains.python.injected.witness import errors, terms
from provediff.toolchains.python.injected.witness.evaluating import Evaluation
from provediff.toolchains.python.injected.witness.literals import literal
from provediff.toolchains.python.injected.witness.rewriting import free_names
from provediff.toolchains.python.witnesses import KIT
from provediff.toolchains.python.witnesses.runtime import HEADER, with_header
from provediff.toolkit.witnesses.kit import Pin, Site

scalars = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text() | st.binary()
values = st.recursive(
    scalars,
    lambda inner: st.lists(inner) | st.lists(inner).map(tuple) | st.dictionaries(st.text(), inner),
    max_leaves=6,
)


def site(example="tests/test_a.py", text="def test_a(): ...\n", runner="pytest", more=None):
    return Site(
        Project("", "python"), Plan(runner, 3, ""), MemoryTree({example: text, **(more or {})}), example
    )


def test_an_item_that_a_result_no_longer_has_is_no_crash_of_the_project(monkeypatch):
    monkeypatch.setattr(errors, "is_project_file", lambda file: False)
    with pytest.raises(IndexError) as raised:
        Evaluation().run(0, terms.term("item", "", terms.plain([]), terms.scalar(1)))

    monkeypatch.setattr(errors, "own_name", lambda kind: kind.__name__)
    assert errors.observed_error(raised.value)[:2] == ["refusal", "IndexError"]


def copying(value):
    return (msgspec.convert(terms.call("copy:copy", terms.plain(value)), Term),)


def run_test(text):
    names = {}
    exec(text, names)
    next(each for name, each in names.items() if name.startswith("test_"))()


@given(values)
def test_a_value_survives_its_term_its_evaluation_and_its_line(value):
    run = Evaluation()
    for number, step in msgspec.to_builtins(KIT.encode(copying(value)))["lines"]:
        run.run(number, step)

    assert repr(run.results[0]) == repr(value)
    assert repr(eval(KIT.show(copying(value), "§0"), {"copy": lambda each: each})) == repr(value)


@given(values, values)
def test_a_pin_passes_on_its_own_value_and_fails_on_another(own, other):
    def pin(value):
        seen = (Observed("value", literal(each)) for each in (own, other))
        return KIT.write_test(site(), Pin(copying(value), "§0", *seen, "key"))

    if literal(own) == literal(other) or any(word in literal(own) for word in ("inf", "{")):
        own, other = (
            1,
            1.0,
        )  # a map's text is sorted, so a pin by `repr` may not hold, and is then not offered
    run_test(pin(own))
    with pytest.raises(AssertionError):
        run_test(pin(other))


@pytest.mark.parametrize(
    ("example", "path"),
    [
        ("tests/test_a.py", "tests/test_a_pin_key.py"),
        ("a_test.py", "a_pin_key_test.py"),
        ("app/tests.py", "app/test_pin_key.py"),
        ("app/documented.py", "app/test_pin_key.py"),
    ],
)
def test_a_new_file_is_named_like_the_example(example, path):
    assert KIT.test_path(site(example), "key") == path


def test_a_pin_keeps_the_examples_classes_and_its_way_to_the_source():
    text = "import os, sys\nimport json\nTOP = os.getcwd()\nsys.path.insert(0, TOP)\nimport shop\n"
    refused = Observed("refusal", "KeyError", name="builtins:KeyError")
    pin = Pin(copying("a"), "§0", refused, Observed("null", "None"), "key")

    assert KIT.write_test(site(text=text, runner="unittest"), pin) == (
        "import os, sys\nTOP = os.getcwd()\nsys.path.insert(0, TOP)\n\n"
        "from copy import copy\nfrom unittest import TestCase\n\n\n"
        "class TestCopyKey(TestCase):\n    def test_copy_key(self):\n"
        '        with self.assertRaises(KeyError):\n            copy("a")\n'
    )


def test_the_header_follows_the_docstring_and_future_imports():
    source = b'# coding: latin-1\n"""\xe9"""\nfrom __future__ import annotations\n\nx = 1\n'

    module = ast.parse(with_header(source))

    assert ast.get_docstring(module) == "\xe9"
    assert ast.dump(module.body[2]) == ast.dump(ast.parse(HEADER).body[0])


@pytest.mark.parametrize(
    ("source", "names"),
    [
        ("lambda x: x + y", ["y"]),
        ("(a for a in b if c(a))", ["b", "c"]),
        ("class A(Base):\n    fields = fields.Str()\n    def f(self): return f(A)", ["Base", "f", "fields"]),
        ("def f():\n    import os\n    return os, g", ["g"]),
    ],
)
def test_the_names_that_a_definition_needs(source, names):
    assert sorted(free_names(ast.parse(source).body[0])) == names


def test_calls_are_guessed_from_annotations_also_for_the_callers_of_a_private_function():
    source = "def _net(x):\n    return x\n\n"
    source += "def gross(names: list[str], *, rate: float | None):\n    return _net(1)\n"
    files = {"src/shop/__init__.py": "", "src/shop/tax.py": source}

    (guess,) = KIT.guesses(site(more=files), {"src/shop/tax.py": [2]})

    assert guess[0].parts[0].text == "shop.tax:gross"
    assert KIT.show(guess, "§0") == "gross(['a'], rate=1.5)"
