"""Remembers what a tree's files were, so that a later tree can be compared with it."""

from collections.abc import Mapping, Set
from hashlib import sha256
from zlib import compress, decompress

from provediff.change.store import LINK, Entry
from provediff.change.trees import Content, GitTree

MOST_CHANGED_FILES = 200  # beyond this few tests would be spared, and comparing is slow


def versions_of(files: Mapping[str, Content]) -> dict[str, str]:
    """Gives each file a text that changes with its mode or content."""
    return {
        path: file.mode
        + (file.oid[:20] if isinstance(file, Entry) else sha256(file.content).hexdigest()[:20])
        for path, file in files.items()
    }


def mode_of(version: str) -> str:
    """Gives the mode in a version."""
    return version[: len(LINK)]


def differing(old: Mapping[str, str], new: Mapping[str, str]) -> set[str]:
    """Gives the files that were added, deleted or changed between two sets of versions."""
    return {path for path, _ in old.items() ^ new.items()}


def packed(
    files: Set[str], tree: GitTree, earlier: Mapping[str, bytes], changed: Set[str]
) -> dict[str, bytes]:
    """Compresses these files' contents. Those that have not changed are taken from `earlier`."""
    same = (files & earlier.keys()) - changed
    tree.preload(due := (files & tree.paths) - same)
    return {file: compress(tree.read(file) or b"", 1) for file in due} | {
        file: earlier[file] for file in same
    }


def unpacked(sources: Mapping[str, bytes], file: str) -> bytes | None:
    """Gives a file's content out of what `packed` made."""
    return decompress(sources[file]) if file in sources else None
