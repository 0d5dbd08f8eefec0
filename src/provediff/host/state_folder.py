"""Names the folder for what must outlast the cache. Every hook loads this, so it imports next to nothing."""

from __future__ import annotations

import os
import sys
from binascii import crc32


def state_folder() -> str:
    """Returns the folder for the hook's state and for acceptances.

    It is not in the cache, which may be emptied in the middle of a turn.
    """
    if chosen := os.environ.get("PROVEDIFF_STATE_DIR"):
        return os.path.abspath(chosen)
    usual = {"win32": "~/AppData/Local", "darwin": "~/Library/Application Support"}
    parent = os.environ.get("XDG_STATE_HOME", "")
    if not os.path.isabs(parent):
        parent = os.path.expanduser(usual.get(sys.platform, "~/.local/state"))
    return os.path.join(parent, "provediff")


def file_name(label: str, identity: str) -> str:
    """Makes a safe name that starts like `label`, and differs for each `identity`."""
    readable = "".join(c for c in label[:64] if c.isascii() and (c.isalnum() or c in "-_"))
    return f"{readable}-{crc32(identity.encode(errors='backslashreplace')):08x}"


def acceptances_file(top: str) -> str:
    """Returns the file that holds the acceptances of the repository at `top`."""
    return os.path.join(state_folder(), "accepted", f"{file_name(os.path.basename(top), top)}.json")
