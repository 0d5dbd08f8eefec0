"""The paths that one file of code spells out, read from its text in the same way for every language."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from provediff.toolchains import all_conventions
from provediff.toolkit.conventions import any_of

_FILES = all_conventions().files
_EMBEDDING = any_of(_FILES.embed_directives)
OWN_PLACE = any_of([*_FILES.own_place, *_FILES.embed_directives])

_PROSE = re.compile(
    r"^[ \t]*+(?:/\*(?>(?:(?!\*/).)*)\*/"
    r"|(?P<quotes>\"{3}|'{3})(?>(?:(?!(?P=quotes)).)+)(?P=quotes)(?=[ \t]*$))"
    r"|^[ \t]*+(?:#(?![\[!]|include|embed)|//(?!\w+:\w))[^\n]*"
    r"|[ \t](?:#|//) [^\n\"'`]*$",
    re.M | re.S,
)
_ADDRESS = re.compile(r"\bhttps?://[^\s\"'`]+")
_STRING = re.compile(r"""(["'`])((?>(?:(?!\1)[^\n])*))\1""")
_PLACEHOLDER = re.compile(r"[$#]?\{[^{}]*\}|%[sdv]|\*+")
_ASSIGNED = re.compile(r"\s*+(?:\w+\s+){0,4}?(?:\w+\.|[$@])?(\w+)\s*+(?::[^=]+)?:?=(?![=>])")
_GOES_ON = ("(", ",", "/", "=", "+", ".", "\\")
_MOST_LINES = 5  # that a statement is followed, in each direction
_MOST_HOPS = 3  # from a name to its definition
_LONGEST_LINE = 1000


class Spelled(NamedTuple):
    """A string that may be a path. Whatever is filled in at run time is a `*`."""

    parts: tuple[str, ...]  # without "." and ".."
    is_relative: bool  # it starts with one of those
    line: int  # from 0
    is_embedded: bool = False  # a directive builds it into the program


def paths_in(text: str, line: int = 0) -> Iterator[Spelled]:
    """Yields the strings of a piece of code, each split as a path."""
    directive = _EMBEDDING.search(text)
    strings = text[directive.end() :].split() if directive else [each[2] for each in _STRING.finditer(text)]
    for string in strings:
        path = _PLACEHOLDER.sub("*", string).partition("?")[0].strip('"').rpartition(":")[2]
        parts = tuple(part for part in re.split(r"[/\\]", path) if part.strip("."))
        yield Spelled(parts, path.startswith(("./", "../")) or path in (".", ".."), line, bool(directive))


class SpelledPaths:
    """One file's code without its comments and web addresses, and the strings in it."""

    def __init__(self, text: str) -> None:
        self.code = _ADDRESS.sub("", _PROSE.sub("", text.replace("\r\n", "\n")))

    @cached_property
    def lines(self) -> list[str]:
        """The lines that hold code."""
        return [line.strip()[:_LONGEST_LINE] for line in self.code.split("\n") if line.strip()]

    @cached_property
    def strings(self) -> list[Spelled]:
        """Every string, in order."""
        return [each for number, line in enumerate(self.lines) for each in paths_in(line, number)]

    def statement(self, line: int) -> str:
        """Gives a line with those around it that it seems to go on from or to."""

        def is_joined(above: int) -> bool:
            return self.lines[above].endswith(_GOES_ON) or self.lines[above + 1].startswith((".", ")", "/ "))

        first = last = line
        while first > max(0, line - _MOST_LINES) and is_joined(first - 1):
            first -= 1
        while last < min(len(self.lines) - 1, line + _MOST_LINES) and is_joined(last):
            last += 1
        return "\n".join(self.lines[first : last + 1])

    def expression(self, line: int) -> str:
        """Gives a line's statement, with the statements that define the names in it."""
        seen, fresh = {line}, {line}
        for _ in range(_MOST_HOPS):
            used = {name for each in fresh for name in re.findall(r"\w+", self._without_strings(each))}
            fresh = {each for name in used for each in self._definitions.get(name, ())[:_MOST_LINES]} - seen
            seen |= fresh
        return "\n".join(map(self.statement, sorted(seen)))

    def _without_strings(self, line: int) -> str:
        """What a string fills in stays."""
        return _STRING.sub(lambda found: " ".join(_PLACEHOLDER.findall(found[2])), self.statement(line))

    @cached_property
    def _definitions(self) -> dict[str, list[int]]:
        lines = defaultdict(list)
        for number, line in enumerate(self.lines):
            if found := _ASSIGNED.match(line):
                lines[found[1]].append(number)
        return dict(lines)
