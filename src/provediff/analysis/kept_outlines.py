"""Keeps the outlines of long files between verifications, since one turn's head is the next turn's base."""

from functools import lru_cache
from hashlib import sha256

from provediff.host.memo import recall, remember
from provediff.model.outline import Outline
from provediff.model.tool_needs import InstallLayout
from provediff.toolkit.language import Language

_LONG_BYTES = 30_000  # a shorter file is outlined in about a tenth of a second


@lru_cache(32)  # a finding's key needs the outlines of its test file again
def kept_outline(language: Language, path: str, content: bytes) -> Outline:
    """Gives a file's outline, from the cache if it is there."""
    if len(content) < _LONG_BYTES:
        return language.outline(path, content)
    key = ["outline", ascii(path), sha256(content).hexdigest()]
    if not (outline := recall(key, Outline)):
        remember(key, outline := language.outline(path, content), (), InstallLayout())
    return outline
