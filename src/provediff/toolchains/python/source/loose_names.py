"""Finds a module's loose names: private functions and standard imports that matter only where named."""

import ast
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence, Set

from provediff.toolchains.python.source.leftovers import FUNCTIONS

LISTING = ("dir", "vars", "globals", "getmembers", "__dict__")  # these show a module's names to any file
LOOKING_UP = (*LISTING, "getattr", "hasattr", "eval", "exec", "locals")  # and these to its own
STAR = "*"  # as a name, it stands for all that a star import takes
_IMPORTS = (ast.Import, ast.ImportFrom)
_WORD = re.compile(r"\w+")


def split_frame(statements: Sequence[ast.stmt]) -> tuple[str, dict[str, str]]:
    """Gives the text of what all tests share, and the declaration of each loose name.

    The statements are a module's, without their functions' bodies.
    """
    pieces = [piece for statement in statements for piece in _pieces(statement)]
    words = Counter(word for _, text in pieces for word in _WORD.findall(text))
    loose = _unmentioned(pieces, words)
    fixed: list[str] = []
    for name, text in pieces:
        if name in loose:
            loose[name] += f" {len(fixed)}"  # its place, since the frame may call a function that needs it
        else:
            fixed.append(text)
    exported = "" if "__all__" in words else " ".join(sorted(name for name in loose if name[0] != "_"))
    return "".join(fixed) + _submodules(statements), loose | {STAR: exported}


def reaches(node: ast.AST, names: Set[str]) -> bool:
    """Says whether this code may get at one of these names in another module."""
    return any(not names.isdisjoint(_foreign_names(each)) or _lists_names(each) for each in ast.walk(node))


def _unmentioned(pieces: Sequence[tuple[str, str]], words: Counter[str]) -> dict[str, str]:
    """The declarations of the names that no other piece mentions, or could look up."""
    if not words.keys().isdisjoint(LOOKING_UP) or any(f"alias(name='{STAR}'" in text for _, text in pieces):
        return {}
    declared: dict[str, str] = defaultdict(str)
    for name, text in pieces:
        declared[name] += text
    return {
        name: text for name, text in declared.items() if 0 < words[name] == _WORD.findall(text).count(name)
    }


def _submodules(statements: Sequence[ast.stmt]) -> str:
    """Other files may use a submodule that only this one imports."""
    imports = (each for each in statements if isinstance(each, _IMPORTS))
    origins = {_origin(each, alias) for each in imports for alias in each.names}
    return " ".join(sorted(origin for origin in origins if "." in origin))


def _pieces(statement: ast.stmt) -> Iterator[tuple[str, str]]:
    """Each with the name that it declares, if it does nothing else."""
    if isinstance(statement, _IMPORTS):
        for alias in statement.names:
            origin = _origin(statement, alias)
            name = alias.asname or alias.name.partition(".")[0]
            yield (
                name if _is_standard(origin) else "",
                f"{type(statement).__name__} {origin} {ast.dump(alias)}",
            )
    else:
        yield _plain_private_function(statement), ast.dump(statement)


def _origin(statement: ast.Import | ast.ImportFrom, alias: ast.alias) -> str:
    if isinstance(statement, ast.Import):
        return alias.name
    return "." * statement.level + (statement.module or "")


def _is_standard(origin: str) -> bool:
    return origin != "__future__" and origin.partition(".")[0] in sys.stdlib_module_names


def _plain_private_function(statement: ast.stmt) -> str:
    if not isinstance(statement, FUNCTIONS) or not re.match(r"_[^_]", statement.name):
        return ""
    runs_code = statement.decorator_list or any(isinstance(each, ast.Call) for each in ast.walk(statement))
    return "" if runs_code else statement.name


def _foreign_names(node: ast.AST) -> Iterable[str]:
    if isinstance(node, ast.Attribute):
        return [node.attr]
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        return re.split(r"[.:]", node.value)[-2:] if node.value != STAR else ()  # as for `mock.patch`
    if isinstance(node, ast.ImportFrom):
        return [each.name for each in node.names if not _is_standard(_origin(node, each))]
    return ()


def _lists_names(node: ast.AST) -> bool:
    return (getattr(node, "id", None) or getattr(node, "attr", None)) in LISTING
