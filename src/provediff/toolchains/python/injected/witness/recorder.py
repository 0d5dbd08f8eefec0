"""Turns what rewritten tests do with the project's code into steps."""

from __future__ import annotations

import ast
import operator
import os
import re
import sys
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import partial
from inspect import getattr_static
from types import CodeType, CoroutineType, FunctionType, ModuleType
from typing import Any

from . import ownership
from .database import Writes, row_of
from .describing import Origins, UnknownValueError, is_data
from .names import words
from .operators import OPERATIONS
from .patches import Patches
from .recording import Recording
from .rewriting import Rewriter, Source
from .terms import Term, call, result, term

# Calls of these belong to the test's machinery, or reach for the machine, the clock or chance.
_MACHINERY = words(
    """_pytest pytest unittest mock pytest_mock hypothesis freezegun time_machine os posix posixpath
    genericpath sys subprocess time random secrets tempfile shutil warnings _warnings logging threading
    _thread gc weakref _weakref inspect importlib asyncio concurrent multiprocessing socket signal
    typing contextlib faker"""
)
_BUILT_INS = words(
    """abs all any bool bytes dict divmod enumerate filter float format frozenset int iter len list map max
    min next object repr reversed round set sorted str sum tuple zip"""
)
_EXPECTING = re.compile(r"assert(Raises|Warns)(Regex|Message)?|raises|warns")  # they call an argument
_TEST_CLIENTS = ("django.test.client", "rest_framework.test")  # their objects come from the runner
_CLASS_METHODS = (classmethod, staticmethod)
_MOST_LOOKS = 2000  # at one place in a test, which is in a long loop by then

_inside: ContextVar[bool] = ContextVar("inside a step", default=False)


class Recorder:
    """Its public methods are what rewritten code calls."""

    def __init__(self) -> None:
        self.recording = Recording(os.environ["PROVEDIFF_MAILBOX"])
        self.paths: dict[str, str] = {}  # in the repository, of rewritten files
        self._origins = Origins()
        self._writes = Writes()
        self._patches = Patches(self._origins)
        self._sources: list[Source] = []
        self._looks: Counter[tuple[CodeType, int]] = Counter()

    def compile(self, source: bytes | str, file: str, path: str) -> CodeType:
        """Compiles a test's source so that it records."""
        ownership.rewritten.add(file)
        self.paths[file] = path
        wanted = sys.modules["_provediff.request"].REQUEST.named_functions(file)
        tree = ast.fix_missing_locations(Rewriter(self._sources, wanted).visit(ast.parse(source)))
        code: CodeType = compile(tree, file, "exec", dont_inherit=True)
        return code

    def defined(self, value: Any, number: int, readers: Mapping[str, Callable[[], Any]]) -> Any:
        """Takes note of a function, class or generator that a test defines."""
        if not _inside.get():
            self._origins.define(value, self._sources[number], readers)
        return value

    def on(self, value: Any) -> Any:
        """Gives the value, or a stand-in that records what is done with its members and items."""
        if type(value) is ModuleType or not self._is_listening():
            return value
        kind = type(value)
        if kind.__module__ in _TEST_CLIENTS and not self._origins.knows(value):
            self.step("", lambda: call(*self._origins.describe(kind)), lambda: value)
        return _StandIn(self, value) if self._origins.knows(value) else value

    def callee(self, function: Any) -> Any:
        """Gives the function, or one that records its call."""
        if not self._is_listening() or not callable(function):
            return function
        module = str(getattr(function if _has_module(function) else type(function), "__module__", ""))
        name = str(getattr(function, "__name__", "")) if _has_module(function) else ""
        if _EXPECTING.fullmatch(name):
            return lambda *arguments, **named: function(*map(self._expected, arguments), **named)
        is_helper = type(function) is FunctionType and ownership.is_test_file(function.__code__.co_filename)
        is_built_in = module == "builtins" and name not in _BUILT_INS and not self._origins.knows(function)
        if is_helper or is_built_in or module.partition(".")[0] in _MACHINERY:
            return function
        return partial(self._call, name, function)

    def operate(self, sign: str, left: Any, right: Any) -> Any:
        """Applies an operator."""
        action = partial(OPERATIONS[sign], left, right)
        if not self._is_listening() or not (self._origins.knows(left) or self._origins.knows(right)):
            return action()
        return self.step(sign, lambda: term("operator", sign, *self._origins.describe(left, right)), action)

    def member(self, holder: Any, name: str) -> Any:
        """Reads a member. A method, or a member of a class, is no step by itself."""

        def describe() -> Term:
            return term("member", name, *self._origins.describe(holder))

        found = getattr_static(type(holder), name, None)
        if not isinstance(holder, type) and not callable(found) and not isinstance(found, _CLASS_METHODS):
            return self.step(name, describe, partial(getattr, holder, name))
        with _within_a_step():
            value = getattr(holder, name)
        with suppress(UnknownValueError):
            self._origins.remember(value, describe())
        return value

    def edit(self, kind: str, text: str, values: Sequence[Any], action: Callable[[], Any]) -> Any:
        """Carries out a step on a member or an item."""
        return self.step(kind, lambda: term(kind, text, *self._origins.describe(*values)), action)

    def step(
        self, name: str, describe: Callable[[], Term], action: Callable[[], Any], holder: Any = None
    ) -> Any:
        """Carries out an action, and records it if it can be described."""
        try:
            with _within_a_step():
                step = describe()
        except Exception:  # a value of unknown origin, or one that objects to being looked at
            return action()
        note = partial(self._note, name, file := self._test_file(), holder)
        self._note_patches(file)
        with self._watching(partial(note, step)):
            value = action()
        if type(value) is CoroutineType:
            return self._awaited(value, partial(note, term("await", "", step)))
        note(step, value)
        return value

    async def _awaited(self, coroutine: Any, note: Callable[..., None]) -> Any:
        with self._watching(note):
            value = await coroutine
        note(value)
        return value

    @contextmanager
    def _watching(self, note: Callable[..., None]) -> Iterator[None]:
        self.recording.report_marks()
        self._writes.happened()
        try:
            with _within_a_step():
                yield
        except Exception:
            note(None, raised=True)
            raise

    def _note_patches(self, file: str) -> None:
        self.recording.report_marks()
        with _within_a_step():
            for patch in self._patches.new_in(self.recording.running_test):
                self.recording.add(patch, patch[1], {"file": file, "is_stored": True})

    def _note(self, name: str, file: str, holder: Any, step: Term, value: Any, raised: bool = False) -> None:
        is_effect = not raised and step[0] != "member" and (value is None or value is holder)
        with _within_a_step():
            is_stored = self._writes.happened()
            fields = {"file": file, "raised": raised, "is_effect": is_effect, "is_stored": is_stored}
            if (number := self.recording.add(step, name, fields)) is None:
                return
            self._origins.remember(value, result(number))
            if is_stored and (row := row_of(value)):
                self._origins.rows[row] = result(number)

    def _call(self, name: str, function: Any, /, *arguments: Any, **named: Any) -> Any:
        def describe() -> Term:
            parts = self._origins.describe(function, *arguments, *named.values())
            count = 1 + len(arguments)
            return call(
                *parts[:count], *(term("named", key, each) for key, each in zip(named, parts[count:]))
            )

        holder = getattr(function, "__self__", None) if name else None
        return self.step(name, describe, partial(function, *arguments, **named), holder)

    def _expected(self, argument: Any) -> Any:
        is_error = isinstance(argument, type) and issubclass(argument, BaseException)
        return argument if is_error or is_data(argument) else self.callee(argument)

    def _is_listening(self) -> bool:
        if _inside.get() or self.recording.is_full:
            return False
        frame = sys._getframe(2)
        place = frame.f_code, frame.f_lasti
        self._looks[place] += 1
        return self._looks[place] <= _MOST_LOOKS

    def _test_file(self) -> str:
        """The outermost rewritten file on the stack: the test, and not its helper."""
        frame, path = sys._getframe(), ""
        while frame.f_back:
            frame, path = frame.f_back, self.paths.get(frame.f_code.co_filename, path)
        return "" if self.recording.example else path


def _has_module(function: Any) -> bool:
    return isinstance(function, type) or type(function).__module__ in ("builtins", "functools")


@contextmanager
def _within_a_step() -> Iterator[None]:
    """What the project's code has a test's functions do is part of the step."""
    token = _inside.set(True)
    try:
        yield
    finally:
        _inside.reset(token)


class _StandIn:
    def __init__(self, recorder: Recorder, value: Any) -> None:
        object.__setattr__(self, "_both", (recorder, value))

    def __getattribute__(self, name: str) -> Any:
        if name == "_both":
            return object.__getattribute__(self, name)
        recorder, value = self._both
        return recorder.member(value, name)

    def __setattr__(self, name: str, new: Any) -> None:
        recorder, value = self._both
        recorder.edit("set-member", name, (value, new), partial(setattr, value, name, new))

    def __delattr__(self, name: str) -> None:
        delattr(self._both[1], name)

    def __getitem__(self, key: Any) -> Any:
        recorder, value = self._both
        return recorder.edit("item", "", (value, key), lambda: value[key])

    def __setitem__(self, key: Any, new: Any) -> None:
        recorder, value = self._both
        recorder.edit("set-item", "", (value, key, new), partial(operator.setitem, value, key, new))

    def __delitem__(self, key: Any) -> None:
        recorder, value = self._both
        recorder.edit("delete-item", "", (value, key), partial(operator.delitem, value, key))
