"""Reads many small blobs at once, which is several times faster than asking git for each."""

import contextlib
import threading
from collections.abc import Iterable, Iterator
from itertools import accumulate
from pathlib import Path
from typing import BinaryIO

from provediff.host.git import Git, GitError

_FEWEST = 500  # fewer do not repay the start of two processes
_LARGEST = 1 << 20
_BATCH = 4 << 20
_MOST_BYTES = 256 << 20


class Preloaded:
    """Blobs that were read ahead into a file. What it lacks, for any reason, is left to be read singly."""

    def __init__(self, git: Git, file: Path) -> None:
        self._git, self._file = git, file
        self._room = _MOST_BYTES
        self._places: dict[str, tuple[int, int] | None] = {}  # of all that were asked for: offset and size
        self._stream: BinaryIO | None = None
        self._lock = threading.Lock()

    def add(self, oids: Iterable[str]) -> None:
        """Reads these blobs ahead, if they are enough to be worth it."""
        wanted = dict.fromkeys(oid for oid in oids if oid not in self._places)
        if len(wanted) < _FEWEST:
            return
        self._places |= wanted
        with contextlib.suppress(GitError, OSError):
            for batch in self._batches(wanted):
                answers = self._ask("--batch=", batch)
                # Each blob stands between two line ends.
                if len(answers) != sum(batch.values()) + 2 * len(batch):
                    return
                with self._lock, self._file.open("ab") as stream:
                    offsets = accumulate((size + 2 for size in batch.values()), initial=stream.tell() + 1)
                    stream.write(answers)
                self._places |= zip(batch, zip(offsets, batch.values(), strict=False), strict=True)

    def find(self, oid: str) -> bytes | None:
        """Gives a blob, if it was read ahead."""
        if not (place := self._places.get(oid)):
            return None
        with self._lock:
            self._stream = self._stream or self._file.open("rb", buffering=0)
            self._stream.seek(place[0])
            return self._stream.read(place[1])

    def close(self) -> None:
        """Closes the file. A later read opens it again."""
        with self._lock:
            if self._stream:
                self._stream.close()
            self._stream = None

    def _batches(self, oids: Iterable[str]) -> Iterator[dict[str, int]]:
        batch, total = {}, 0
        for line in self._ask("--batch-check=%(objectname) %(objectsize)", oids).decode().splitlines():
            oid, _, answer = line.partition(" ")
            if answer.isdecimal() and (size := int(answer)) <= min(_LARGEST, self._room):
                batch[oid] = size
                total += size
                self._room -= size
            if total > _BATCH:
                yield batch
                batch, total = {}, 0
        yield batch

    def _ask(self, option: str, oids: Iterable[str]) -> bytes:
        return self._git.run(
            "cat-file", "--buffer", option, stdin="".join(f"{oid}\n" for oid in oids).encode()
        )
