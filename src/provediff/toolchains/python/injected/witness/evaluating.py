"""Carries out the steps of an input."""

from __future__ import annotations

import builtins
import json
import operator
import os
from collections.abc import Callable
from contextlib import ExitStack
from functools import cache
from importlib import import_module
from typing import Any

from .operators import OPERATIONS
from .ownership import INPUT_MODULE
from .terms import SEQUENCES, Term

_FLAVOURS = {flavour: kind for kind, flavour in SEQUENCES.items()}
_SCALARS: dict[str, Callable[[str], Any]] = {
    "null": lambda text: None,
    "truth": lambda text: text == "true",
    "integer": int,
    "decimal": float,
    "text": str,
    "bytes": lambda text: text.encode("latin-1"),
}
_ON_VALUES: dict[str, Callable[..., Any]] = {
    "iterator": iter,
    "item": operator.getitem,
    "set-item": operator.setitem,
    "delete-item": operator.delitem,
}
_compiled = cache(compile)


class LackError(Exception):
    """This side's code does not have a name or a member that the input uses."""


def resolve(name: str) -> Any:
    """Imports what has this name. Raises LackError."""
    module, _, attribute = name.partition(":")
    try:
        return getattr(import_module(module), attribute) if attribute else import_module(module)
    except (ImportError, AttributeError) as error:
        raise LackError from error


class Evaluation(ExitStack):
    """One run of one input. Its patches end with its context."""

    def __init__(self) -> None:
        super().__init__()
        self.results: dict[int, Any] = {}
        self.callees: dict[int, Any] = {}  # of the steps that are calls
        self._definitions: dict[str, Any] = {}
        self._callee: Any = None

    def run(self, number: int, step: Term) -> None:
        """Carries out a step, and keeps its result."""
        self._callee = None
        self.results[number] = self._value(step)
        if step[0] in ("call", "await"):
            self.callees[number] = self._callee

    def _value(self, term: Term) -> Any:
        kind, text, parts = term
        if kind in _SCALARS:
            return _SCALARS[kind](text)
        if kind == "result":
            return self.results[int(text)]
        if kind == "name":
            return resolve(text)
        if kind == "call":
            return self._call(*parts)
        if kind == "code":
            return eval(_compiled(text, "<input>", "eval"), self._names(parts))
        if kind == "definition":
            return self._defined(term)
        values = [self._value(part) for part in parts]
        if kind == "list":
            return _FLAVOURS[text](values)
        if kind == "map":
            return dict(zip(values[::2], values[1::2]))
        if kind == "member":
            return _member(values[0], text)
        if kind == "set-member":
            return setattr(values[0], text, values[1])
        if kind == "patch-member":
            self.callback(setattr, values[0], text, _member(values[0], text))
            return setattr(values[0], text, values[1])
        if kind == "patch-variable":
            self.callback(_set_variable, text, os.environ.get(text))
            return _set_variable(text, values[0])
        if kind == "operator":
            return OPERATIONS[text](*values)
        return import_module("asyncio").run(values[0]) if kind == "await" else _ON_VALUES[kind](*values)

    def _call(self, callee: Term, *arguments: Term) -> Any:
        function = self._value(callee)
        given = [self._value(each) for each in arguments if each[0] != "named"]
        named = {each[1]: self._value(each[2][0]) for each in arguments if each[0] == "named"}
        self._callee = function
        return function(*given, **named)

    def _names(self, needs: tuple[Term, ...]) -> dict[str, Any]:
        given = {name: self._value(parts[0]) for _, name, parts in needs}
        return {"__builtins__": builtins, "__name__": INPUT_MODULE, **given}

    def _defined(self, term: Term) -> Any:
        """One definition gives one object, however often the input uses it."""
        if (key := json.dumps(term)) not in self._definitions:
            names = self._names(term[2])
            exec(_compiled(term[1], "<input>", "exec", dont_inherit=True), names)
            self._definitions[key] = next(
                value for name, value in reversed(names.items()) if name[:2] != "__"
            )
        return self._definitions[key]


def _set_variable(name: str, value: str | None) -> None:
    if value is None:
        os.environ.pop(name, None)
    else:
        os.environ[name] = value


def _member(holder: Any, name: str) -> Any:
    try:
        return getattr(holder, name)
    except AttributeError as error:
        if isinstance(getattr(type(holder), name, None), property):
            raise
        raise LackError from error
