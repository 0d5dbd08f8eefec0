"""A read-only view of one side's files."""

from collections.abc import Iterable, Mapping, Set
from typing import Protocol


class Tree(Protocol):
    """Safe to use from several threads."""

    @property
    def paths(self) -> Set[str]:
        """Every file, those of submodules included."""

    def read(self, path: str) -> bytes | None:
        """The content as a checkout would have it, or None if there is no such file."""

    def preload(self, paths: Iterable[str]) -> None:
        """A hint that these files are about to be read."""


class MemoryTree:
    def __init__(self, files: Mapping[str, bytes | str]) -> None:
        self._files = {
            path: content.encode() if isinstance(content, str) else content for path, content in files.items()
        }

    @property
    def paths(self) -> Set[str]:
        return self._files.keys()

    def read(self, path: str) -> bytes | None:
        return self._files.get(path)

    def preload(self, paths: Iterable[str]) -> None:
        pass


def decode(content: bytes) -> str:
    """Text as editors save it: UTF-8 or UTF-16, with or without a byte order mark."""
    if content.startswith((b"\xff\xfe", b"\xfe\xff")):
        return content.decode("utf-16", "replace")
    return content.decode(errors="replace").removeprefix("\ufeff")  # "utf-8-sig" is several times slower


def read_bytes(tree: Tree, path: str | None) -> bytes:
    """The file's content, empty if this side has no such file."""
    return (tree.read(path) if path else None) or b""


def read_text(tree: Tree, path: str) -> str:
    """The file's text, empty if it is missing."""
    return decode(tree.read(path) or b"")


def join(folder: str, path: str) -> str:
    """A path below a folder. The repository's top folder is the empty string."""
    return f"{folder}/{path}" if folder and path else folder or path


def suffix_of(path: str) -> str:
    """As `splitext` gives it, but fast enough to ask of every file many times."""
    stem, dot, ending = path.rpartition("/")[2].lstrip(".").rpartition(".")
    return dot + ending if stem else ""


def is_inside(path: str, folder: str) -> bool:
    return not folder or path == folder or path.startswith(folder + "/")


def relative(path: str, folder: str) -> str:
    """`path` as seen from a folder that contains it."""
    return path[len(folder) + 1 :] if folder else path
