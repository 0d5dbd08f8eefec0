"""Keeps part of each repository's latest receipt in the cache, for `provediff pin` and `provediff accept`."""

import contextlib
import hashlib
import json
import os
from pathlib import Path

import msgspec
from msgspec import Struct

from provediff.host.folders import cache_folder
from provediff.host.saved_files import save_bytes
from provediff.model.receipt import Finding, Receipt, Witness
from provediff.model.tree import Tree, read_bytes

_FORMAT = 2
_MOST_REPOSITORIES = 500


class Latest(Struct, frozen=True):
    """The findings and witnesses of one receipt, and what the witnesses' files held."""

    format: int = _FORMAT
    witnesses: tuple[Witness, ...] = ()
    findings: tuple[Finding, ...] = ()
    digests: dict[str, str] = {}  # of the files that they are about, on head

    def has_changed(self, repository: Path, file: str) -> bool:
        """Tells whether a witness's file on disk differs from the one that was verified."""
        if file not in self.digests:
            return False
        path = repository / file
        try:
            return not path.is_file() or _digest(path.read_bytes()) != self.digests[file]
        except (OSError, ValueError):
            return True


def keep_latest(repository: Path, receipt: Receipt, head: Tree) -> None:
    """Makes this receipt the repository's latest. A cache that cannot be written is no error."""
    latest = Latest(
        _FORMAT,
        receipt.witnesses,
        receipt.findings,
        {witness.file: _digest(read_bytes(head, witness.file)) for witness in receipt.witnesses},
    )
    file = _file(repository)
    with contextlib.suppress(OSError):
        file.unlink(missing_ok=True)  # or a full disk would leave an older receipt as the latest
        # Not through msgspec, which refuses a file's name that is not UTF-8.
        save_bytes(file, json.dumps(msgspec.to_builtins(latest)).encode(), mode=0o600)
        for old in sorted(file.parent.iterdir(), key=lambda each: -each.stat().st_mtime)[_MOST_REPOSITORIES:]:
            old.unlink()


def load_latest(repository: Path) -> Latest | None:
    """Gives what the latest receipt left, or None if that is missing or unreadable."""
    with contextlib.suppress(OSError, ValueError, msgspec.MsgspecError):
        latest = msgspec.convert(json.loads(_file(repository).read_bytes()), Latest)
        if latest.format == _FORMAT:
            return latest
    return None


def _file(repository: Path) -> Path:
    return cache_folder() / "witnesses" / f"{hashlib.sha256(os.fsencode(repository)).hexdigest()[:32]}.json"


def _digest(content: bytes) -> str:
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()
