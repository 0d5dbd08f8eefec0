"""Recognises scripts whose values a compiler copies into other files."""

import re

_INLINED = re.compile(r"\bconst\s+enum\b")


def may_be_inlined(script: str) -> bool:
    """Says whether a compiler may write the file's values in where they are used, so that it never loads."""
    return bool(_INLINED.search(script))
