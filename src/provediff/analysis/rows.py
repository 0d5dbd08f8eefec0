"""Finds the rows of the tables in code or data, and those whose inputs are no longer asked."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

_TOKEN = re.compile(
    r""""(?>(?:\\.|[^"\\\n])*)"|'(?>(?:\\.|[^'\\\n])*)'|`[^`]*+`"""
    r"""|(?:#|//)[ \t].*|-?\d[\w.]*|\w+|=>|[()\[\]{},:=]"""
)
_VALUE = re.compile(r"""(?i)["'`\d-]|(?:true|false|none|null|nil|undefined)$""")
_ANSWER = re.compile(r"(?i)want|expect|out$|output|result|err")
_LABEL = re.compile(r"(?i)(?:name|title|desc\w*|label|id|case|note|comment|marks)$")
_DEEPEST = 40
_LONGEST_PREFIX = 4  # tokens before a row's bracket, such as its name


class _Group(NamedTuple):
    bracket: str
    parts: "list[list[str | _Group]]"  # between its commas


class Cell(NamedTuple):
    """One column of a row."""

    key: str  # empty where columns go by their place
    values: tuple[str, ...]
    is_text: bool = False


Row = tuple[Cell, ...]


def values_in(text: str) -> Iterator[str]:
    """Gives the strings, numbers and truth values in a text, without the keys of mappings."""
    tokens = [*_TOKEN.findall(text), ""]
    return (
        _bare(token) for at, token in enumerate(tokens) if _VALUE.match(token) and not _is_key(tokens, at)
    )


def _is_key(tokens: Sequence[str], at: int) -> bool:
    return tokens[at + 1] in (":", "=>") and tokens[at - 1] in ("{", "[", ",")


def _bare(token: str) -> str:
    return token.strip("\"'`")


def rows_in(text: str) -> list[Row]:
    """Lists the rows of every bracketed list of lists in a text."""
    stack = [_Group("", [[]])]
    for token in _TOKEN.findall(text):
        if token in ("(", "[", "{"):
            if len(stack) > _DEEPEST:
                return []
            stack[-1].parts[-1].append(group := _Group(token, [[]]))
            stack.append(group)
        elif token in (")", "]", "}"):
            del stack[max(len(stack) - 1, 1) :]
        elif token == ",":
            stack[-1].parts.append([])
        elif not token.startswith(("#", "//")):
            stack[-1].parts[-1].append(token)
    return list(_rows(stack[0]))


def rows_in_lines(text: str) -> list[Row]:
    """Lists the rows of a text that has one on each line, with commas or tabs between its columns."""
    lines = (re.split(r"[,\t]", line) for line in text.splitlines())
    return [tuple(Cell("", (cell.strip(),)) for cell in line) for line in lines if len(line) > 1]


def _rows(group: _Group) -> Iterator[Row]:
    parts = [part for part in group.parts if part]
    ends = [end for part in parts if isinstance(end := part[-1], _Group) and len(part) <= _LONGEST_PREFIX + 1]
    brackets = {end.bracket for end in ends}
    is_list = group.bracket == "[" or (bool(group.bracket) and len(parts) > 1)
    if is_list and len(ends) == len(parts) and len(brackets) == 1 and all(len(end.parts) > 1 for end in ends):
        yield from (tuple(_cell(part) for part in end.parts if part) for end in ends)
        return
    for part in parts:
        for at, inner in enumerate(part):
            names = (
                each for each in part[max(at - 2, 0) : at] if isinstance(each, str) and each.isidentifier()
            )
            if isinstance(inner, _Group) and not any(map(_ANSWER.match, names)):
                yield from _rows(inner)


def _cell(part: list[str | _Group]) -> Cell:
    first = part[0]
    if isinstance(first, str) and part[1:2] in ([":"], ["="], ["=>"]):
        return Cell(_bare(first), tuple(_values(part[2:])))
    return Cell("", tuple(_values(part)), isinstance(first, str) and first[0] in "\"'`")


def _values(part: list[str | _Group]) -> Iterator[str]:
    for at, each in enumerate(part):
        if isinstance(each, _Group):
            yield from (value for inner in each.parts for value in _values(inner))
        elif _VALUE.match(each) and part[at + 1 : at + 2] != [":"]:
            yield _bare(each)


class Columns(NamedTuple):
    """Tells a table's answers from its inputs."""

    answers: int  # how many columns hold answers, where they have no keys
    answer_names: frozenset[str]
    answers_come_first: bool

    def inputs(self, row: Row, with_title: bool) -> Counter[str]:
        """Gives the values of a row that are no answers."""
        cells = [cell for cell in row if not cell.key]
        if not with_title and len(cells) > 2 and cells[0].is_text:
            cells = cells[1:]
        kept = max(len(cells) - self.answers, 1)
        cells = cells[-kept:] if self.answers_come_first else cells[:kept]
        keyed = (cell for cell in row if cell.key and cell.key not in self.answer_names)
        cells += [cell for cell in keyed if not _ANSWER.match(cell.key) and not _LABEL.match(cell.key)]
        return Counter(value for cell in cells for value in cell.values)


def compare_rows(
    before: Iterable[Row], after: Iterable[Row], columns: Columns
) -> tuple[list[tuple[str, ...]], bool]:
    """Gives the values of each row whose inputs are gone, and whether another row was edited."""
    olds, news = dict.fromkeys(before), dict.fromkeys(after)
    holders: dict[str, list[Counter[str]]] = {}
    for inputs in (columns.inputs(row, with_title=True) for row in news if row not in olds):
        for value in inputs:
            holders.setdefault(value, []).append(inputs)
    dropped, has_edited = [], False
    for row in (row for row in olds if row not in news):
        inputs = columns.inputs(row, with_title=False)
        rarest: list[Counter[str]] = min((holders.get(value, []) for value in inputs), key=len, default=[])
        if not inputs or any(inputs <= other for other in rarest):
            has_edited = True
        else:
            dropped.append(tuple(value for cell in row for value in cell.values))
    return dropped, has_edited
