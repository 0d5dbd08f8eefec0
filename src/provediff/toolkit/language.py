"""What a language provides. All of it is pure: bytes in, facts out."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from hashlib import blake2b

from msgspec.structs import replace

from provediff.model.analysis import SourceDiff
from provediff.model.outline import Outline, Piece, Span, Suppression
from provediff.model.tree import Tree, read_text
from provediff.syntax.compare import compare
from provediff.syntax.mutations import Mutations
from provediff.syntax.rules import SourceRules
from provediff.syntax.suppressions import all_suppressions
from provediff.syntax.tree import Source, UnreadableError
from provediff.toolkit.insertion import Insertion
from provediff.toolkit.namespaces import FileNames
from provediff.toolkit.units import Units


@dataclass(frozen=True, kw_only=True)
class Language:
    """Reads one language's files: outlines its tests, compares its source, and says how to break it."""

    name: str
    suffixes: tuple[str, ...]
    import_suffixes: tuple[str, ...] = ()  # those that an import of a path may spell out
    read_outline: Callable[[str, bytes], Outline]
    rules: SourceRules
    mutations: Mutations = field(default_factory=Mutations)  # without a table, edits are only undone
    # Gives it coverage. It is a statement in a trap's place, which appends a line to the file at its path:
    # its number and then, after tabs, names of which one may be the running test's.
    line_reporting: Insertion | None = None
    # Lets one build hold many breaks. It is what follows `if`, and holds if the folder at its path has a file
    # named by its number. It then writes to that file.
    break_switch: Insertion | None = None
    inline_test_signs: re.Pattern[str] | None = None
    read_names: Callable[[Source], FileNames] | None = None  # without it, no use is found to be broken
    # Given a path, its content, and whether it is a test file. Without it, a file only changes as a whole.
    read_units: Callable[[str, bytes, bool], Units | None] | None = None
    submodule_separator: str = ""  # where a folder is a module, and its files are members of it
    shares_names: bool = False  # all its files see each other's top-level names

    def names(self, path: str, content: bytes) -> FileNames | None:
        """Finds what a file defines and uses, or None if any of it cannot be read."""
        if not self.read_names:
            return None
        try:
            source = self.rules.grammar.parse(path, content)
            return None if source.errors else self.read_names(source)
        except (UnreadableError, RecursionError):
            return None

    def suppressions(self, path: str, content: bytes) -> tuple[Suppression, ...]:
        """Finds all suppressions in a file. Never raises."""
        try:
            return all_suppressions(self.rules, self.rules.grammar.parse(path, content))
        except UnreadableError:
            return ()

    def has_inline_tests(self, path: str, tree: Tree) -> bool:
        """Tells whether a source file seems to hold tests too. Asked of every file, so it must not parse."""
        return bool(self.inline_test_signs and self.inline_test_signs.search(read_text(tree, path)))

    def outline(self, path: str, content: bytes) -> Outline:
        """Finds the pieces of a test-side file, or of a source file that may hold tests. Never raises."""
        try:
            return replace(self.read_outline(path, content), import_suffixes=self.import_suffixes)
        except UnreadableError:
            # As one opaque statement, any edit to it changes the tests that load it.
            span = Span(0, len(content), 1, content.count(b"\n") + 1)
            whole = Piece("statement", "", span, fingerprint=blake2b(content).hexdigest(), ambient=True)
            return Outline((whole,), unparsed=(span,), is_unreadable=True)

    def compare(self, path: str, before: bytes, after: bytes) -> SourceDiff | None:
        """Says what changed in a source file, or None if a side is unreadable. A missing side is empty."""
        try:
            return compare(self.rules, path, before, after)
        except UnreadableError:
            return None
