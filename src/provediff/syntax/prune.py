"""Takes out of a test file what cannot load on the other side, so that the rest can run."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator

from msgspec import Struct

from provediff.model.outline import Outline, Piece, Span

_QUOTED = re.compile(r"""(?<!\w)['"`‘]([^\s'"`‘’]+)['"`’]""")  # noqa: RUF001
_SUGGESTION = re.compile(r"did you mean.*", re.IGNORECASE)
_COMMA_AFTER = re.compile(rb"(?>(?:[\s\\]|/\*.*?\*/|(?:#|//)[^\n]*\n)*)(,)", re.DOTALL)
_COMMA_BEFORE = re.compile(rb"(,)[\s\\]*\Z")
_HOOK = re.compile(r"before|after|around|set_?up|tear_?down", re.IGNORECASE)
_IMPORTS = ("import", "binding")


class Pruned(Struct, frozen=True):
    """A test file after parts of it were blanked."""

    content: bytes
    tests: tuple[Piece, ...]  # the tests that were taken out
    names: frozenset[str]  # the names that were taken out


def prune(
    content: bytes, outline: Outline, lines: Collection[int], message: str, absent: Collection[str]
) -> Pruned | None:
    """Blanks what a load error points to, and all that needs it. None if nothing could be taken out."""
    file = _File(content, outline)
    blamed = _blamed_imports(file, lines, _SUGGESTION.sub("", message), absent)
    file.take_out(blamed or {index for line in lines for index in file.innermost(line)})
    if not file.gone:
        return None
    gone = [outline.pieces[index] for index in sorted(file.gone)]
    names = {name for piece in gone if piece.kind != "test" for name in piece.defines}
    names |= {piece.name for piece in gone if piece.kind == "binding" and piece.name.isidentifier()}
    return Pruned(file.blanked(), tuple(piece for piece in gone if piece.kind == "test"), frozenset(names))


def _is_module(file: "_File", quoted: str, module: str) -> bool:
    """Whether an error's module, perhaps made absolute, is the one written or a package above it."""
    said, written = file.segments(quoted), file.segments(module)
    relative = module.startswith(".") and said[-len(written) :] == written
    return bool(module) and (relative or written[: len(said)] == said)


def _blamed_imports(file: "_File", lines: Collection[int], message: str, absent: Collection[str]) -> set[int]:
    imports = {index: file.pieces[index] for index in file.open if file.pieces[index].kind in _IMPORTS}
    pointed = {
        index: piece
        for index, piece in imports.items()
        if any(file.statement_of(index).line <= line <= file.statement_of(index).end_line for line in lines)
    }
    quoted = _QUOTED.findall(message)
    suspects = pointed if lines else imports
    modules = {
        i for i, piece in suspects.items() if any(_is_module(file, said, piece.module) for said in quoted)
    }
    said = {*quoted, *(text.rpartition("::")[2] for text in quoted)}
    named = {i for i, p in suspects.items() if p.kind == "binding" and p.name in said and p.name != p.module}
    # "Module 'a' has no member 'b'" quotes a module that is there.
    member = any(text in piece.uses for text in quoted[1:] for piece in file.pieces)
    blamed = (named & modules) or named or (modules if pointed or not member else set())

    def family(piece: Piece) -> str:
        return "." if piece.module.startswith(".") else file.segments(piece.module)[0]

    # A new name of the project may equal one from a library, so keep to where the error came from.
    families = {family(imports[index]) for index in blamed or pointed}
    known = {
        index
        for index, piece in imports.items()
        if (not families or family(piece) in families)
        and (
            (piece.kind == "binding" and piece.name in absent)
            or (
                file.segments(piece.module)[-1] in absent
                and not any(imports[i].module == piece.module for i in named)
            )
        )
    }
    return blamed | known or set(pointed)


class _File:
    def __init__(self, content: bytes, outline: Outline) -> None:
        self.content = content
        self.pieces = outline.pieces
        self._import_suffixes = outline.import_suffixes
        self.gone: set[int] = set()
        self.open = {
            index
            for index, piece in enumerate(self.pieces)
            if not outline.inline_tests
            or any(
                span.start <= piece.span.start and piece.span.end <= span.end for span in outline.inline_tests
            )
        }
        self._children: dict[int | None, list[int]] = defaultdict(list)
        self._users: dict[str, list[int]] = defaultdict(list)
        self._definers: dict[str, list[int]] = defaultdict(list)
        self._holds_tests: set[int] = set()
        for index, piece in enumerate(self.pieces):
            self._children[piece.parent].append(index)
            for name in piece.uses:
                self._users[name].append(index)
            for name in piece.defines if piece.kind != "import" else ():
                self._definers[name].append(index)
            if piece.kind == "test":
                self._holds_tests.update(self._above(index))

    def segments(self, module: str) -> list[str]:
        is_spelled_out = "/" in module and module.endswith(self._import_suffixes)
        return re.findall(r"[^./\\:]+", module.rpartition(".")[0] if is_spelled_out else module) or [""]

    def statement_of(self, index: int) -> Span:
        piece = self.pieces[index]
        return (
            self.pieces[piece.parent] if piece.kind == "binding" and piece.parent is not None else piece
        ).span

    def innermost(self, line: int) -> set[int]:
        around = {i for i in self.open if self.pieces[i].span.line <= line <= self.pieces[i].span.end_line}
        return around - {self.pieces[index].parent for index in around}

    def take_out(self, blamed: set[int]) -> None:
        while blamed:
            self.gone |= blamed
            blamed = {other for index in blamed for other in self._goes_with(index)} & self.open - self.gone

    def blanked(self) -> bytes:
        text = bytearray(self.content)
        outermost = sorted(
            (index for index in self.gone if self.pieces[index].parent not in self.gone),
            key=lambda index: self.pieces[index].span.start,
        )
        for index in outermost:
            span = self.pieces[index].span
            text[span.start : span.end] = re.sub(rb"[^\r\n]", b" ", text[span.start : span.end])
            if self.pieces[index].kind == "binding":
                whole = self.statement_of(index)
                comma = _COMMA_AFTER.match(text, span.end, whole.end)
                if comma := comma or _COMMA_BEFORE.search(text, whole.start, span.start):
                    text[comma.start(1)] = ord(" ")
        for index in reversed(outermost):
            span, filler = self.pieces[index].span, self.pieces[index].filler.encode()
            room = len(text[span.start : span.end].splitlines()[0]) if span.end > span.start else 0
            text[span.start : span.start + min(room, len(filler))] = filler
        return bytes(text)

    def _goes_with(self, index: int) -> Iterator[int]:
        piece, parent = self.pieces[index], self.pieces[index].parent
        yield from self._children[index]
        if parent is not None and self._cannot_stay(parent, index):
            yield parent
        if piece.kind in ("test", "import"):
            return
        for name in piece.defines:
            yield from (user for user in self._users[name] if self._needs(user, name, index))
        if piece.ambient and piece.kind != "binding" and not self._makes_tests(index):
            scope = self._scope(index)
            yield from (
                test
                for test, other in enumerate(self.pieces)
                if other.kind == "test" and self._distance(test, scope) is not None
            )

    def _cannot_stay(self, parent: int, child: int) -> bool:
        above = self.pieces[parent]
        left = [index for index in self._children[parent] if index not in self.gone]
        if above.kind == "import":
            return not left
        if above.kind == "test":
            return self.pieces[child].kind != "test"
        if parent not in self._holds_tests:
            # A helper is no use in part; a class that only inherits its tests and a guarded import are.
            inherits = above.kind == "group" and any(self._definers.get(name) for name in above.uses)
            return not inherits and self.pieces[child].kind != "import"
        # Some runners fail a suite that has no tests.
        return above.kind == "group" and not above.defines and not any(map(self._may_make_tests, left))

    def _makes_tests(self, index: int) -> bool:
        return index in self._holds_tests or any(
            definer in self._holds_tests
            for name in self.pieces[index].uses
            for definer in self._definers[name]
        )

    def _may_make_tests(self, index: int) -> bool:
        piece = self.pieces[index]
        if piece.kind in ("test", "group") or self._makes_tests(index):
            return True
        callee = re.match(r"[\w.]*", self._text(index))
        name = callee[0] if callee and piece.kind == "statement" else ""
        return bool(self._definers.get(name.partition(".")[0])) and not _HOOK.search(name)

    def _needs(self, user: int, name: str, definer: int) -> bool:
        scope = self._scope(definer)
        distance = self._distance(user, scope)
        if distance is None:
            return False
        for other in self._definers[name]:
            nearness = self._distance(user, self._scope(other))
            if other in self.gone or other == user or nearness is None or nearness > distance:
                continue
            if nearness < distance:
                return False
            if self.pieces[definer].kind == self.pieces[other].kind == "binding":
                # `import a.b` and `import a.c` both bind `a`.
                return self.segments(self.pieces[definer].module)[-1] in self.pieces[user].uses
        # `order.tax` is no use of the file's own `tax`.
        text, word = self._text(user), re.escape(name)
        return (
            scope is not None
            or name not in text
            or bool(re.search(rf"(?<![\w])(?<![^.]\.){word}(?!\w)", text))
        )

    def _scope(self, index: int) -> int | None:
        """Imports, conditions and `try` blocks that hold no tests do not hide the names inside them."""
        for above in self._above(index):
            if self.pieces[above].kind in ("group", "test", "definition") or above in self._holds_tests:
                return above
        return None

    def _distance(self, index: int, scope: int | None) -> int | None:
        """How far out a scope lies, as an enclosing piece or a base of one. None if it is out of sight."""
        chain = list(self._above(index))
        if scope is None:
            return 2 * len(chain)
        for steps, above in enumerate(chain):
            if above == scope:
                return 2 * steps
            if self.pieces[scope].kind == "group" and self.pieces[above].uses & {*self.pieces[scope].defines}:
                return 2 * steps + 1
        return None

    def _above(self, index: int) -> Iterator[int]:
        while (parent := self.pieces[index].parent) is not None:
            yield parent
            index = parent

    def _text(self, index: int) -> str:
        span = self.pieces[index].span
        return self.content[span.start : span.end].decode(errors="replace")
