"""The watched files, and the nodes of their syntax trees that stand for each watched statement."""

from __future__ import annotations

import _ast
import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

FUNCTIONS = (_ast.FunctionDef, _ast.AsyncFunctionDef)
BLOCKS = ("body", "handlers", "orelse", "finalbody", "cases")
_PLAIN_DECORATORS = ("property", "staticmethod", "classmethod", "cached_property", "setter")


class Source:
    """A watched file, with its text and the lines of its watched statements."""

    def __init__(self, path: str, as_json: str, spans: dict[int, tuple[int, int]]) -> None:
        self.path, self.as_json, self.spans = path, as_json, spans
        with open(path, "rb") as file:
            self.text = file.read()

    def parse(self) -> Any:
        return compile(self.text, self.path, "exec", _ast.PyCF_ONLY_AST, dont_inherit=True)

    def anchors(self, tree: Any) -> Iterator[tuple[int, Any, Any]]:
        """Yields each statement's index, a node and its scope. Without a node, entering the scope counts."""
        nodes = [(node, scope, header(node)) for node, scope in _statements(tree, tree)]
        for index, (first, last) in self.spans.items():
            found = [(node, scope) for node, scope, lines in nodes if first in lines]
            around = [(node, scope) for node, scope, lines in nodes if lines[0] <= first <= node.end_lineno]
            for node, scope in found or around[-1:] or [(None, tree)]:
                if isinstance(node, FUNCTIONS):
                    yield index, None, node
                    if not _matters_uncalled(node, first, last):
                        continue
                yield index, node, scope


class Sources:
    """The watched files, looked up by name and content."""

    def __init__(self, sources: list[Source]) -> None:
        self.all = sources
        self._open, self._read, self._close = os.open, os.read, os.close
        self._by_name: dict[str, list[Source]] = {}
        for source in sources:
            self._by_name.setdefault(_name(source.path), []).append(source)

    def find(self, path: str) -> Source | None:
        """Finds the watched file at a path, by name and content.

        A link to it counts, and so does a copy that a test installed.
        """
        candidates = self._by_name.get(_name(path), ())
        for source in candidates:
            if source.path == path.replace("\\", "/"):
                return source
        return next((source for source in candidates if self.holds(path, source.text)), None)

    def holds(self, path: str, text: bytes) -> bool:
        """Says whether there is a file at the path with just this text."""
        try:
            file = self._open(path, os.O_RDONLY | getattr(os, "O_BINARY", 0))
            try:
                return self._read(file, len(text) + 1) == text
            finally:
                self._close(file)
        except (OSError, ValueError):
            return False


def first_line(node: Any) -> int:
    return int(min([node.lineno, *(each.lineno for each in getattr(node, "decorator_list", ()))]))


def header(node: Any) -> range:
    """Gives a statement's lines, without those of the statements inside it."""
    if getattr(node, "cases", None):
        return range(node.lineno, node.subject.end_lineno + 1)
    last = max(first_line(node.body[0]) - 1, node.lineno) if hasattr(node, "body") else node.end_lineno
    return range(first_line(node), last + 1)


def is_constant(node: Any) -> bool:
    return isinstance(node, _ast.Expr) and isinstance(node.value, _ast.Constant)


def _name(path: str) -> str:
    return path.replace("\\", "/").rpartition("/")[2]


def _statements(parent: Any, scope: Any) -> Iterator[tuple[Any, Any]]:
    for block in BLOCKS:
        for node in getattr(parent, block, ()):
            if hasattr(node, "lineno"):  # a `case` has none
                yield node, scope
            yield from _statements(node, node if isinstance(node, (*FUNCTIONS, _ast.ClassDef)) else scope)


def _matters_uncalled(function: Any, first: int, last: int) -> bool:
    """A decorator does its work when the function is defined, and a stub is never meant to be called."""
    touched = [each for each in function.decorator_list if each.lineno <= last and first <= each.end_lineno]
    if any(getattr(each, "id", getattr(each, "attr", "")) not in _PLAIN_DECORATORS for each in touched):
        return True
    return all(is_constant(node) or isinstance(node, _ast.Pass) for node in function.body)
