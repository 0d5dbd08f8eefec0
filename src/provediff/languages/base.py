"""What a language provides. All of it is pure: bytes in, facts out."""

from abc import ABC, abstractmethod

from provediff.model.analysis import SourceDiff
from provediff.model.outline import Outline
from provediff.model.tree import Tree
from provediff.syntax.mutations import Mutations


class Language(ABC):
    name: str
    suffixes: tuple[str, ...]

    @abstractmethod
    def is_test_path(self, path: str) -> bool:
        """Whether the name alone, by the language's conventions, makes this a file of tests."""

    def has_inline_tests(self, path: str, tree: Tree) -> bool:
        """Whether this source file seems to hold tests too. Asked of every file, so it must not parse."""
        return False

    @abstractmethod
    def outline(self, path: str, content: bytes) -> Outline:
        """The pieces of a test-side file, or of a source file that may hold tests. Never raises."""

    @abstractmethod
    def compare(self, path: str, before: bytes, after: bytes) -> SourceDiff:
        """What changed in a source file. The side on which it does not exist is empty."""

    def mutations(self) -> Mutations:
        """How its code is broken on purpose. Without a table, edits are only undone."""
        return Mutations()
