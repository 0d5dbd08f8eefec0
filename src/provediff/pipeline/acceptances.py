"""Keeps what `provediff accept` was told, outside the repository."""

import contextlib
import json
from collections.abc import Iterator
from pathlib import Path

import msgspec
from msgspec import Struct

from provediff.host.locks import file_lock
from provediff.host.saved_files import save_bytes
from provediff.host.state_folder import acceptances_file
from provediff.model.acceptance import Acceptance
from provediff.model.errors import ProvediffError

_FORMAT = 1


class _Stored(Struct, frozen=True):
    format: int
    acceptances: list[Acceptance]


def stored_acceptances(top: Path) -> list[Acceptance]:
    """Gives a repository's acceptances. Raises ProvediffError, so that a damaged file is not written over."""
    file = Path(acceptances_file(str(top)))
    try:
        stored = msgspec.convert(json.loads(file.read_bytes()), _Stored)
    except (FileNotFoundError, NotADirectoryError):
        return []
    except (OSError, ValueError, msgspec.MsgspecError) as error:
        raise ProvediffError(
            f"Cannot read the acceptances in {file}: {error}.", "Mend or delete it."
        ) from None
    if stored.format > _FORMAT:
        raise ProvediffError(f"A newer provediff wrote the acceptances in {file}.", "Upgrade provediff.")
    return stored.acceptances


@contextlib.contextmanager
def editing_acceptances(top: Path) -> Iterator[list[Acceptance]]:
    """Gives a repository's acceptances as a list, and saves what it holds afterwards."""
    file = Path(acceptances_file(str(top)))
    try:
        file.parent.mkdir(0o700, parents=True, exist_ok=True)
        with file_lock(file.with_suffix(".lock")):
            yield (acceptances := stored_acceptances(top))
            # Not through msgspec, which refuses a file's name that is not UTF-8.
            text = json.dumps(msgspec.to_builtins(_Stored(_FORMAT, acceptances)), indent=1)
            save_bytes(file, text.encode(), mode=0o600)
    except OSError as error:
        fix = "Set PROVEDIFF_STATE_DIR to a folder that you can write to."
        raise ProvediffError(f"Cannot save the acceptances in {file}: {error.strerror}.", fix) from None
