"""Cuts a Python file into units with Python's own parser, as the code that notes footprints does."""

import ast
import copy
import re
import warnings
from collections.abc import Iterator, Sequence, Set
from functools import cached_property, lru_cache

from provediff.toolchains.python.source.leftovers import FUNCTIONS, Function, Writes, memoised_names
from provediff.toolchains.python.source.loose_names import LISTING, LOOKING_UP, STAR, reaches, split_frame
from provediff.toolkit.units import Leftover, Unit, Units

_FILE_NAME = "<provediff units>"
_BLOCKS = ("body", "handlers", "orelse", "finalbody", "cases")
_DECLARATIONS = (*FUNCTIONS, ast.ClassDef, ast.Import, ast.ImportFrom)
warnings.filterwarnings("ignore", module=re.escape(_FILE_NAME))  # about the user's escapes


@lru_cache(4)  # the runs on base and on head ask about the same files, and trees are large
def read_units(path: str, content: bytes, is_test_file: bool) -> Units | None:
    """Gives None for a file that this Python cannot parse."""
    try:
        return _PythonUnits(ast.parse(content, _FILE_NAME), content.splitlines(), is_test_file)
    except (SyntaxError, ValueError, RecursionError):
        return None


class _PythonUnits(Units):
    def __init__(self, tree: ast.Module, lines: Sequence[bytes], is_test_file: bool) -> None:
        self._tree, self._lines, self._is_test_file = tree, lines, is_test_file
        self._units: list[Unit] = []
        self.functions = self._units
        self._skeleton = self._framed(tree, "")
        self.frame, self.loose = split_frame(vars(self._skeleton)["body"])
        self.acts = "".join(ast.dump(each) for each in tree.body if not _only_declares(each))

    def leftover(self, line: int) -> Leftover:
        if (function := self._by_line.get(line)) is None:
            return "nothing"
        if function.name in self._memoised:
            return "result"
        writes = Writes(function)
        return "shared" if writes.shared else "attribute" if writes.is_lazy else "nothing"

    def readers(self, line: int) -> Sequence[Unit]:
        names = Writes(self._by_line[line]).shared if line in self._by_line else ()
        return self._mentioning(names) if names else []

    def naming(self, names: Set[str]) -> Sequence[Unit]:
        return self._mentioning([*names - {STAR}, *LOOKING_UP])

    def signs_of_reaching(self, names: Set[str]) -> re.Pattern[bytes]:
        star = r"|\bimport\s*\*" if STAR in names else ""
        return re.compile((_any_of([*names - {STAR}, *LISTING]) + star).encode())

    def reaching(self, names: Set[str]) -> Sequence[Unit] | None:
        if reaches(self._skeleton, names):
            return None
        return [each for each in self.functions if reaches(self._by_line[each.first], names)]

    def _mentioning(self, words: Sequence[str]) -> list[Unit]:
        mentions = re.compile(_any_of(words))
        return [each for each in self.functions if mentions.search(f"{each.docstring} {each.text}")]

    @cached_property
    def _by_line(self) -> dict[int, Function]:
        return {_first_line(each): each for each in _statements(self._tree) if isinstance(each, FUNCTIONS)}

    @cached_property
    def _memoised(self) -> set[str]:
        return memoised_names(_statements(self._tree))

    def _framed(self, node: ast.AST, prefix: str) -> ast.AST:
        """Gives the node without its functions' bodies, and notes those as units."""
        framed = copy.copy(node)
        if isinstance(node, FUNCTIONS):
            if not all(map(_does_nothing, node.body)):
                text = self._note(node, prefix)
                # A generator can be called without being entered.
                kind = ast.Expr(ast.Constant("yield" in text and _is_generator(node)))
                vars(framed)["body"] = [kind]
            return framed
        prefix += f"{node.name}." if isinstance(node, ast.ClassDef) else ""
        for block in filter(vars(node).__contains__, _BLOCKS):
            children = ((each, self._framed(each, prefix)) for each in getattr(node, block))
            setattr(framed, block, [kept for each, kept in children if not self._is_test(each)])
        return framed

    def _note(self, function: Function, prefix: str) -> str:
        first, last = _first_line(function), function.end_lineno or 0
        docstring = "" if self._is_test(function) else ast.get_docstring(function, clean=False) or ""
        left_out = self._own_lines(*function.body[:2]) if docstring else ()
        lines = (self._lines[number - 1] for number in range(first, last + 1) if number not in left_out)
        text = b"\n".join(lines).decode(errors="surrogateescape")
        self._units.append(Unit(prefix + function.name, first, last, text, docstring))
        return text

    def _own_lines(self, statement: ast.stmt, following: ast.stmt) -> range:
        """Empty if it shares one with other code."""
        lines = range(statement.lineno, (statement.end_lineno or 0) + 1)
        is_shared = following.lineno in lines or self._lines[lines.start - 1][: statement.col_offset].strip()
        return range(0) if is_shared else lines

    def _is_test(self, node: ast.AST) -> bool:
        if not (self._is_test_file and isinstance(node, FUNCTIONS) and node.name.startswith("test")):
            return False
        is_fixture = any("fixture" in ast.dump(each) for each in node.decorator_list)
        return not is_fixture and not all(map(_does_nothing, node.body))


def _any_of(words: Sequence[str]) -> str:
    """Only ASCII counts as a part of a word, so that it finds the same in text and in bytes."""
    return rf"(?a)(?<!\w)(?:{'|'.join(words)})(?!\w)"


def _statements(parent: ast.AST) -> Iterator[ast.AST]:
    for block in _BLOCKS:
        for node in getattr(parent, block, ()):
            yield node
            yield from _statements(node)


def _first_line(function: Function) -> int:
    return min([function.lineno, *(each.lineno for each in function.decorator_list)])


def _does_nothing(node: ast.stmt) -> bool:
    return isinstance(node, ast.Pass) or (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant))


def _is_generator(node: ast.AST) -> bool:
    inner = (each for each in ast.iter_child_nodes(node) if not isinstance(each, (*FUNCTIONS, ast.Lambda)))
    return any(isinstance(each, (ast.Yield, ast.YieldFrom)) or _is_generator(each) for each in inner)


def _only_declares(node: ast.stmt) -> bool:
    if isinstance(node, ast.Assign):
        return all(isinstance(each, ast.Name) for each in node.targets)
    if isinstance(node, ast.AnnAssign):
        return isinstance(node.target, ast.Name)
    if isinstance(node, ast.If):
        return ast.unparse(node.test) in ("__name__ == '__main__'", "TYPE_CHECKING")
    return isinstance(node, _DECLARATIONS) or _does_nothing(node)
