"""What changed, read from git without writing to it, and clean checkouts of both sides."""

from provediff.change.checkout import Checkout
from provediff.change.repository import find_repository
from provediff.change.slots import SlotInfo, clear_slots, list_slots
from provediff.change.snapshot import Snapshot, open_snapshot

__all__ = [
    "Checkout",
    "SlotInfo",
    "Snapshot",
    "clear_slots",
    "find_repository",
    "list_slots",
    "open_snapshot",
]
