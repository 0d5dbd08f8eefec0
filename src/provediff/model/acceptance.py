"""A person's word that what a finding reports is intended."""

from msgspec import Struct

from provediff.model.receipt import Part


class Acceptance(Struct, frozen=True):
    """The key of an accepted finding, and why it was accepted."""

    key: str
    reason: str
    where: str  # for people, after "Accepted": "in commit 3f2a91c"
    # A trailer has none of these.
    id: str = ""
    title: str = ""
    about: tuple[Part, ...] = ()
    made_ns: int = 0
