"""Makes a finding's key from the code that it is about.

Keys are written into commit messages, so what goes into one is a released format.
"""

from collections.abc import Iterable
from hashlib import sha256

from msgspec.structs import replace

from provediff.model.catalogue import UNPROVEN
from provediff.model.receipt import KEY_LENGTH, Part


def family(id: str) -> str:
    """Gives the name under which findings say the same of the same code.

    Code without a proof is `change-not-proven` by itself, and `provediff/untested-code` beside a proven fix.
    """
    return UNPROVEN[0] if id in UNPROVEN else id


def key_of(id: str, parts: Iterable[Part]) -> str:
    """Gives the key of a finding about these parts. It depends on no line number, commit or base."""
    facts = sorted({"\0".join((part.file, part.kind, part.name, part.digest)) for part in parts})
    text = "\n".join([family(id), *facts])
    return sha256(text.encode(errors="backslashreplace")).hexdigest()[:KEY_LENGTH]


def same_code(part: Part) -> Part:
    """Leaves out what base had, so that the part equals any other that is about the same code."""
    return replace(part, before=None)
