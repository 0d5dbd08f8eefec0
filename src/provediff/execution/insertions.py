"""Writes a language's insertions into its source."""

import re
from collections.abc import Iterable
from hashlib import sha256
from pathlib import Path

from provediff.model.edits import Patch, Statement, apply
from provediff.model.tree import Tree, read_bytes
from provediff.toolkit.insertion import Insertion

_PLAIN_PATH = re.compile(r"[\w/:. @+-]+", re.ASCII)
_COMMENT = re.compile(rb"^\s*//.*", re.MULTILINE)


def can_be_quoted(path: Path) -> bool:
    """Says whether the path can stand as it is in a literal of any language."""
    return bool(_PLAIN_PATH.fullmatch(path.as_posix()))


class InsertedFile:
    """One file that is to get up to `count` pieces of an insertion, which write to `path`."""

    def __init__(self, file: str, tree: Tree, insertion: Insertion, count: int, path: Path) -> None:
        self.content = read_bytes(tree, file)
        self._insertion = insertion
        self._values = {
            b"COUNT": str(count),
            b"PATH": path.as_posix(),
            b"HELPER": f"Provediff{sha256(ascii(file).encode()).hexdigest()[:8]}",
        }

    def fits(self, statement: Statement) -> bool:
        """Says whether the statement's function can hold a piece."""
        if not statement.function or not (unfit := self._insertion.unfit_function):
            return True
        return not unfit.search(self.content.split(b"\n")[statement.function.line - 1])

    def piece(self, number: int) -> bytes:
        """Gives the code with this number, on one line."""
        return self._filled(b" ".join(_COMMENT.sub(b"", self._insertion.code).split()), number)

    def with_pieces(self, patches: Iterable[Patch]) -> bytes:
        """Applies the patches that hold the pieces, and adds what these need."""
        patches = list(patches)
        if (imports := self._insertion.imports) and (before := imports[0].match(self.content)):
            patches.append(Patch(before.end(), before.end(), imports[1]))
        patches.sort(key=lambda patch: patch.start)
        return apply(self.content, patches) + b"\n" + self._filled(self._insertion.helper, 0)

    def _filled(self, code: bytes, number: int) -> bytes:
        values = self._values | {b"NUMBER": str(number)}
        return re.sub(rb"PROVEDIFF_([A-Z]+)", lambda found: values[found[1]].encode(), code)
