"""Writes the test that pins one side's result."""

import ast
import re
from textwrap import indent
from typing import Any

from provediff.model.inputs import ERRORS, Observed
from provediff.toolchains.python.witnesses.code import Program, quoted
from provediff.toolchains.python.witnesses.style import Style
from provediff.toolkit.witnesses.kit import Pin
from provediff.toolkit.witnesses.listing import own_name

_TEXT = re.compile(r"""b?'(?:[^'\\]|\\.)*'|b?"(?:[^"\\]|\\.)*\"""")
_NO_VALUE = object()
_SINGLETONS = {"null": "IsNone", "true": "Is", "false": "Is"}


def write_test(style: Style, pin: Pin) -> str:
    """Gives the text of a test file."""
    program = Program(pin.input, pin.view, style.quote)
    body = (
        _enclosed(style, program, pin)
        if program.enclosure
        else [*program.statements, *_check(style, program, pin)]
    )
    if program.patches:
        body = [f"with {', '.join(program.patches)}:", indent("\n".join(body), "    ")]
    subject = re.sub(r"[^a-z0-9]+", "_", own_name(pin.input[-1]).lower()).strip("_") or "result"
    return style.test_file(program.imports, [], f"{subject}_{pin.word}", body)


def _check(style: Style, program: Program, pin: Pin) -> list[str]:
    expected, expression = pin.expected, program.expression
    if expected.sort in ERRORS:
        expecting = "self.assertRaises" if style.has_classes else f"{program.name('pytest')}.raises"
        return [f"with {expecting}({program.name(expected.name)}):", indent(expression, "    ")]
    if program.is_statement:
        return [f"{expression}  # must not raise"]
    if expected.sort == "object":
        return [_equality(style, f"type({expression}).__name__", Observed("value", repr(expected.text)))]
    if _need_their_text(expected, pin.other):
        return [_equality(style, f"repr({expression})", Observed("value", repr(expected.text)))]
    return [_equality(style, expression, expected)]


def _enclosed(style: Style, program: Program, pin: Pin) -> list[str]:
    """Checks what the whole input warned of, or printed."""
    if program.enclosure == "warnings":
        opening = f"with {program.name('warnings')}.catch_warnings(record=True) as caught:"
        program.statements.insert(0, f"warnings.simplefilter({quoted('always', style.quote)})")
        seen = "sorted({each.category.__name__ for each in caught})"
    else:
        opening = (
            f"with {program.name('contextlib:redirect_stdout')}({program.name('io:StringIO')}()) as out:"
        )
        seen = "out.getvalue()"
    inside = indent("\n".join([*program.statements, program.expression]), "    ")
    return [opening, inside, _equality(style, seen, pin.expected)]


def _equality(style: Style, expression: str, expected: Observed) -> str:
    literal = _TEXT.sub(lambda found: quoted(ast.literal_eval(found[0]), style.quote), expected.text)
    if style.has_classes:
        operands = expression if expected.sort == "null" else f"{expression}, {literal}"
        return f"self.assert{_SINGLETONS.get(expected.sort, 'Equal')}({operands})"
    is_comparison = isinstance(ast.parse(expression, mode="eval").body, ast.Compare | ast.Lambda)
    operand = f"({expression})" if is_comparison else expression
    return f"assert {operand} {'is' if expected.sort in _SINGLETONS else '=='} {literal}"


def _need_their_text(expected: Observed, other: Observed) -> bool:
    """Whether `==` cannot tell them apart, as for 1 and 1.0, or cannot hold at all, as for NaN."""
    own = _value(expected)
    is_twin = other.sort not in (*ERRORS, "object") and own == _value(other)
    return expected.sort not in _SINGLETONS and (own is _NO_VALUE or is_twin)


def _value(seen: Observed) -> Any:
    try:
        return ast.literal_eval(seen.text)
    except (ValueError, SyntaxError, TypeError):
        return _NO_VALUE
