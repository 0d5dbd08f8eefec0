"""Compiles the project's files with a check at the start of each function, and keeps that bytecode apart."""

from __future__ import annotations

import ast
import builtins
import contextlib
import marshal
import os
import sys
from collections.abc import Iterator
from hashlib import sha256
from importlib.machinery import SourceFileLoader
from io import FileIO
from os import getpid, replace
from typing import Any

from ..compiled import COMPILED_ELSEWHERE
from .tracer import SIGN, Tracer

_ENTER = "__provediff_enter__"
# The names are gone when finalizers run at exit, and in a process that was sent the function by value.
_CHECK = f"try:\n if 'step' not in {SIGN}: {_ENTER}('step')\nexcept NameError: pass"
_SIGNATURE = f"try: {SIGN}\nexcept NameError: pass"
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


class Loading:
    """Takes over the imports of the project's files."""

    def __init__(self, tracer: Tracer, store: str) -> None:
        self._tracer, self._store = tracer, store
        self._edition = sha256(_read(__file__) + f"{sys.version} {sys.flags.optimize}".encode()).digest()
        vars(builtins).update({SIGN: tracer.seen, _ENTER: tracer.enter})
        os.makedirs(store, exist_ok=True)
        loader: Any = SourceFileLoader
        plain, plain_compile = loader.get_code, loader.source_to_code

        def get_code(self: Any, name: str) -> Any:
            is_plain = type(self).source_to_code is plain_compile
            return (
                code_of(str(self.path)) if is_plain and tracer.own_file(str(self.path)) else plain(self, name)
            )

        code_of, loader.get_code = self._code_of, get_code

    def instrument(self, tree: Any, path: str) -> None:
        """Adds the checks to a file's syntax tree, unless it has them."""
        file = self._tracer.own_file(path)
        if not file or hasattr(tree, SIGN) or COMPILED_ELSEWHERE.search(_read(path)):
            return
        setattr(tree, SIGN, True)
        for function in _outermost_functions(tree):
            if not all(isinstance(each, ast.Pass) or _is_constant(each) for each in function.body):
                _prepend(function, _CHECK, f"{_first_line(function)}:{file}")
        _prepend(tree, _SIGNATURE, "")

    def join_pytest(self, rewrite: Any, version: str) -> None:
        """pytest compiles and caches test files itself. If its private names change, they go untraced."""
        names, is_own = vars(rewrite), self._tracer.own_file
        if not {"rewrite_asserts", "_read_pyc", "_write_pyc"} <= names.keys():
            return
        rewrite_asserts, read, write = names["rewrite_asserts"], names["_read_pyc"], names["_write_pyc"]

        def rewrite_both(tree: Any, source: bytes, path: Any = None, *rest: Any, **options: Any) -> None:
            self.instrument(tree, str(path))
            rewrite_asserts(tree, source, path, *rest, **options)

        names.update(
            rewrite_asserts=rewrite_both,
            _read_pyc=lambda path, *rest: (
                self._recall(str(path), version) if is_own(str(path)) else read(path, *rest)
            ),
            _write_pyc=lambda state, code, *rest: (
                self._keep(code, version) if is_own(code.co_filename) else write(state, code, *rest)
            ),
        )

    def _code_of(self, path: str) -> Any:
        if (code := self._recall(path, "")) is None:
            tree: Any = compile(_read(path), path, "exec", ast.PyCF_ONLY_AST, dont_inherit=True)
            self.instrument(tree, path)
            self._keep(code := compile(tree, path, "exec", dont_inherit=True), "")
        return code

    def _recall(self, path: str, kind: str) -> Any:
        with contextlib.suppress(OSError, EOFError, ValueError, TypeError):
            stored, stamp = _read(self._place(path, kind)), self._stamp(path)
            if stored.startswith(stamp):
                return marshal.loads(stored[len(stamp) :])
        return None

    def _keep(self, code: Any, kind: str) -> bool:
        place = self._place(code.co_filename, kind)
        with contextlib.suppress(OSError):  # only speed is lost
            with FileIO(draft := f"{place}.{getpid()}", "w") as file:
                file.write(self._stamp(code.co_filename) + marshal.dumps(code))
            replace(draft, place)
        return True

    def _place(self, path: str, kind: str) -> str:
        return f"{self._store}/{sha256(ascii((path, kind)).encode()).hexdigest()[:32]}"

    def _stamp(self, path: str) -> bytes:
        return sha256(self._edition + _read(path)).digest()


def _read(path: str) -> bytes:
    """Not with `open`, which a test may have patched when it imports."""
    with FileIO(path) as file:
        return file.readall()


def _outermost_functions(parent: Any) -> Iterator[Any]:
    """A function inside another is a part of it."""
    for block in ("body", "handlers", "orelse", "finalbody", "cases"):
        for node in getattr(parent, block, ()):
            yield from [node] if isinstance(node, _FUNCTIONS) else _outermost_functions(node)


def _first_line(node: Any) -> int:
    return int(min([node.lineno, *(each.lineno for each in getattr(node, "decorator_list", ()))]))


def _is_constant(node: Any) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def _prepend(scope: Any, text: str, step: str) -> None:
    """Adds a statement after the docstring and `__future__`, on a line that runs anyway."""
    body = scope.body
    at = int(bool(body) and _is_constant(body[0]))
    while at < len(body) and getattr(body[at], "module", "") == "__future__":
        at += 1
    line = _first_line(body[min(at, len(body) - 1)]) if body else 1
    (statement,) = ast.parse(text).body
    for node in ast.walk(statement):
        if isinstance(node, ast.Constant):
            node.value = step
        if "lineno" in node._attributes:
            vars(node).update(lineno=line, end_lineno=line, col_offset=0, end_col_offset=0)
    body.insert(at, statement)
