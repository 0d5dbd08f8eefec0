"""What an import reader provides."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence

from msgspec import Struct

from provediff.model.project import Project
from provediff.model.tree import Tree


class Imports(Struct, frozen=True):
    """What one file loads, or may load."""

    files: frozenset[str] = frozenset()  # what its import statements load
    mentions: frozenset[str] = frozenset()  # what it may load: mock targets, paths in strings
    unbounded: bool = False  # starts processes, imports dynamically, or has a local import that is missing
    uses_framework: bool = False  # imports a test framework
    packages: frozenset[str] = frozenset()  # imported modules that are neither ours nor the language's own


class ImportReader(ABC):
    """Reads the imports of one language's files in one tree.

    It caches only values that are the same whichever thread computes them.
    """

    suffixes: tuple[str, ...]
    guesses_folders = True  # False where the build tool says what is a test, whatever the folder holds
    trusts_top_test_folder = True  # False where a project's own `test` folder may hold the product's code
    tests_look_like_code = False  # True where what `holds_tests` finds may be an ordinary function

    def __init__(self, tree: Tree, projects: Sequence[Project]) -> None:
        self.tree = tree
        self.projects = projects

    @abstractmethod
    def read(self, path: str) -> Imports:
        """Finds what a file loads."""

    @abstractmethod
    def resolve(self, path: str, module: str) -> tuple[str, ...]:
        """Gives the files that `module`, as written in `path`, names."""

    @abstractmethod
    def is_local(self, path: str, module: str) -> bool:
        """Says whether the name belongs to this repository, even if its file is missing."""

    @abstractmethod
    def holds_tests(self, path: str) -> bool:
        """Says whether the content declares tests, whatever the file is called."""

    @abstractmethod
    def implicit_support(self, test_file: str) -> tuple[str, ...]:
        """Gives the files that the language's runners load implicitly for this test file."""

    def clue(self, path: str) -> str:
        """Gives ASCII text found in each of this language's files that imports or mentions `path`.

        It is empty if there is no such text. Files in `folder_of_package` need not have it.
        """
        return ""

    def folder_of_package(self, path: str) -> str:
        """Gives the folder that the file stands for, whose own files may load it without naming it."""
        return ""

    def is_in_package(self, path: str) -> bool:
        """Tells whether the file belongs to a package that others can import it from."""
        return False

    def is_configured_test(self, path: str) -> bool:
        """Says whether the project's own settings name this as a file of tests."""
        return False


def folders_above(path: str) -> Iterator[str]:
    """Yields the folders from the path's own up to the top, which is the empty string."""
    while path:
        path = path.rpartition("/")[0]
        yield path
