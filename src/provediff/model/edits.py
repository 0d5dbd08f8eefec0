"""The changed behaviour as edits, and the ways to undo or break each."""

from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

BreakKind = Literal["condition", "boundary", "arithmetic", "literal", "return", "drop", "argument", "part"]
# What catching a break says of a test.
Harm = Literal[
    "slip",  # a small mistake, which a fair test may miss
    "wrong-value",  # a wholly other value of the same type, which any check of the value catches
    "blunt",  # a dropped call, nothing, or another type: asking a spy or checking a type is enough for it
]


class Patch(Struct, frozen=True, order=True):
    """An edit to one of head's files: the bytes `start` up to `end` become `replacement`."""

    start: int
    end: int
    replacement: bytes


class Break(Struct, frozen=True):
    """A deliberate fault that gives a wrong value or effect.

    Head's bytes `start` up to `end` become `replacement`.
    """

    kind: BreakKind
    line: int
    start: int
    end: int
    replacement: bytes  # with as many line ends as it replaces
    description: str  # for people: "`>=` to `>`"
    is_crude: bool = False  # puts nothing in place of a value, which is likely to raise
    harm: Harm = "slip"
    shown: tuple[str, str] | None = None  # for people: its line before and after
    host: tuple[int, int] | None = None  # the bytes around it that an `if` could choose a broken copy of


def apply(content: bytes | None, patches: Iterable[Patch | Break]) -> bytes:
    """Applies patches, which are in order and do not overlap, to a file.

    `content` is head's file, or None if it has none.
    """
    content = content or b""
    parts, position = [], 0
    for patch in patches:
        parts += [content[position : patch.start], patch.replacement]
        position = patch.end
    return b"".join([*parts, content[position:]])


class Function(Struct, frozen=True):
    """The function that a changed statement is in."""

    name: str
    line: int
    is_new: bool  # base has no such function, here or elsewhere under another name
    is_constructor: bool = False


class Statement(Struct, frozen=True):
    """A changed statement of head's. One with a body is only its header, so statements never share a line."""

    file: str
    line: int
    end_line: int
    code: str  # its first line, stripped
    function: Function | None = None  # None at the top level of a file or class
    is_new: bool = False  # in a new function, class or file, or a new top-level definition
    is_quiet: bool = False  # logging and the like, which nobody tests
    stands_for_deletion: bool = False  # itself unchanged, but next to where statements were deleted
    breaks: tuple[Break, ...] = ()  # most telling first
    trap: tuple[Patch, ...] = ()  # raises just before this statement, to tell whether it runs; may be empty
    is_moved: bool = False  # its edit takes these very lines from elsewhere
    has_new_pattern: bool = False  # a regular expression that base does not have


class Edit(Struct, frozen=True):
    """One part of the change that can be undone alone.

    It is a hunk, plus the hunks that define or use the names it adds or removes.
    """

    statements: tuple[Statement, ...]
    undone: dict[str, tuple[Patch, ...] | None]  # what undoes just this edit, by file; None deletes one

    @property
    def only_adds(self) -> bool:
        return not any(patch.replacement.strip() for each in self.undone.values() for patch in each or ())


class Edits(Struct, frozen=True):
    """All edits of the change, with the patches that make its functions raise."""

    edits: tuple[Edit, ...] = ()
    # Makes every changed function raise on entry, its text kept. Empty if the change also
    # edits top-level values or data, or if this cannot be built.
    trapped: dict[str, tuple[Patch, ...]] = {}
    # Undoes every edit, but keeps their text as comments, and keeps all that needs no proof.
    # Empty if that might not bring back base's behaviour.
    commented_out: dict[str, tuple[Patch, ...] | None] = {}

    def statements(self) -> tuple[Statement, ...]:
        """Lists the statements of all edits."""
        return tuple(statement for edit in self.edits for statement in edit.statements)

    def spans(self) -> dict[str, tuple[tuple[int, int], ...]]:
        """Lists the first and last line of each statement, by file."""
        found: dict[str, list[tuple[int, int]]] = {}
        for statement in self.statements():
            found.setdefault(statement.file, []).append((statement.line, statement.end_line))
        return {file: tuple(sorted(lines)) for file, lines in found.items()}
