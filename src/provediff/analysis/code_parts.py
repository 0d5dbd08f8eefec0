"""Names the functions, tests and lines of a file, and digests each so that moving it changes nothing."""

import contextlib
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cache, cached_property
from hashlib import sha256
from pathlib import Path

from provediff.analysis.kept_outlines import kept_outline
from provediff.model.outline import Piece
from provediff.model.receipt import PartKind
from provediff.model.tree import decode
from provediff.syntax.statements import Statement, read_source
from provediff.syntax.tree import UnreadableError
from provediff.toolchains import language_of

_NAMING_WORDS = 4  # of a statement that defines nothing: enough for `router.get("/a"`


def digest_of(texts: Iterable[str]) -> str:
    """Hashes texts. Empty if there are none, which stands for code that is absent."""
    joined = "".join(f"{text}\0" for text in texts)
    return joined and sha256(joined.encode(errors="backslashreplace")).hexdigest()[:12]


class FileParts:
    """The parts of one version of a file. Comments and formatting count only in lines and whole files."""

    def __init__(self, path: str, content: bytes | None) -> None:
        self._path, self._content = path, content
        self._language = language_of(path)
        self.digest = cache(self._digest)

    @property
    def has_code(self) -> bool:
        """Whether its statements could be read."""
        return bool(self._code)

    def _digest(self, kind: PartKind, name: str) -> str:
        """Gives what this version holds for a part, which is empty if it lacks it."""
        if self._content is None:
            return ""
        if kind == "file":
            return digest_of([self._content.replace(b"\r\n", b"\n").decode("latin-1")])
        if kind == "line":
            return name if name in self._line_names else ""
        if kind == "code":
            return digest_of(statement.key for statement in self._code.get(name, ()))
        return digest_of(
            text
            for piece in self._tests.get(name, ())
            for text in (piece.fingerprint, piece.table, *(marker.text for marker in piece.markers))
        )

    def code_at(self, line: int) -> list[str]:
        """Names the functions, or the statements outside any, that have code on a line."""
        return list(self._code_by_line.get(line, ()))

    def test_at(self, line: int) -> str | None:
        """Names the innermost test, or group of tests, around a line."""
        around = [
            (piece.span.end - piece.span.start, name)
            for name, pieces in self._tests.items()
            for piece in pieces
            if piece.span.line <= line <= piece.span.end_line
        ]
        return min(around)[1] if around else None

    def used_by(self, test: str) -> set[str]:
        """Gives the names that a test mentions."""
        return {name for piece in self._tests.get(test, ()) for name in piece.uses}

    def line_name(self, line: int) -> str:
        """Names a line by its words."""
        return "".join(self._line_names[line - 1 : line])

    @cached_property
    def _line_names(self) -> list[str]:
        return [digest_of(line.split()) for line in decode(self._content or b"").split("\n")]

    @cached_property
    def _code(self) -> dict[str, list[Statement]]:
        if not self._language or not self._content:
            return {}
        try:
            reading = read_source(self._language.rules, self._path, self._content)
        except (UnreadableError, RecursionError):
            return {}
        found = defaultdict(list)
        for statement in reading.statements:
            found[_name_of(statement)].append(statement)
        return found

    @cached_property
    def _code_by_line(self) -> dict[int, dict[str, None]]:
        found: dict[int, dict[str, None]] = defaultdict(dict)
        for name, statements in self._code.items():
            for statement in statements:
                found[statement.node.line][name] = None
                for _, word in statement.words:
                    for line in range(word.line, word.span.end_line + 1):
                        found[line][name] = None
        return found

    @cached_property
    def _tests(self) -> dict[str, list[Piece]]:
        if not self._language or not self._content:
            return {}
        found, paths = defaultdict(list), list[tuple[str, ...]]()
        for piece in kept_outline(self._language, self._path, self._content).pieces:
            paths.append((*(() if piece.parent is None else paths[piece.parent]), piece.name))
            if piece.kind in ("test", "group"):
                found[" > ".join(filter(None, paths[-1])).replace("\0", "…")].append(piece)
        return found


Parts = Callable[[str], FileParts]  # by path


def parts_in(read: Callable[[str], bytes | None]) -> Parts:
    """Gives the parts of one side's files, each of which is read once."""
    return cache(lambda path: FileParts(path, read(path)))


def parts_on_disk(top: Path) -> Parts:
    """Gives the parts of a repository's files as they are on disk."""

    def read(path: str) -> bytes | None:
        with contextlib.suppress(OSError):
            return (top / path).read_bytes() if (top / path).is_file() else None
        return None

    return parts_in(read)


def _name_of(statement: Statement) -> str:
    """That of the innermost function around it, or else of the outermost statement that is no class."""
    chain = [statement]
    while chain[0].parent:
        chain.insert(0, chain[0].parent)
    sorts = [each.definition.sort if each.definition else "" for each in chain]
    functions = [index for index, sort in enumerate(sorts) if sort == "function"]
    others = (index for index, sort in enumerate(sorts) if sort != "class")
    *outer, holder = chain[: (functions[-1] if functions else next(others, len(chain))) + 1]
    words = " ".join(text[:40] for text, _ in holder.words[:_NAMING_WORDS])
    own = holder.definition.name if holder.definition else words
    return ".".join([*(each.definition.name for each in outer if each.definition), own])
