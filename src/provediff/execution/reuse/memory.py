"""What is kept of a suite between verifications: its passing tests, their footprints and the files."""

from collections.abc import Mapping
from hashlib import sha256
from zlib import compress, decompress

from msgspec import Struct

from provediff.change.store import LINK, Entry
from provediff.change.trees import Content
from provediff.model.run import Place, TestId

Spans = tuple[tuple[int, int], ...]


class Passed(Struct, frozen=True, array_like=True):
    """A test that passed."""

    test: TestId
    seconds: float
    mask: str  # its footprint, in hexadecimal


class Memory(Struct, frozen=True):
    """A suite's results on one tree. Every line is as that tree has it."""

    since: float  # when the oldest result was seen, on the wall clock
    versions: dict[str, str]  # of all files
    sources: dict[str, bytes]  # the traced files, compressed
    steps: tuple[Place, ...]
    shared: dict[str, str]  # what a file's loading and fixtures took. The empty path stands for all tests
    passed: tuple[Passed, ...]
    failing: frozenset[TestId]
    untraced: frozenset[str]  # as in Footprints
    watched: dict[str, Spans] = {}  # the statements whose coverage is kept
    measured: frozenset[str] = frozenset()
    hits: tuple[tuple[Place, frozenset[TestId]], ...] = ()

    def source(self, file: str) -> bytes | None:
        """Gives a traced file's content."""
        return decompress(self.sources[file]) if file in self.sources else None


def packed(source: bytes) -> bytes:
    """Gives a file's content as `Memory.sources` holds it."""
    return compress(source, 1)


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
