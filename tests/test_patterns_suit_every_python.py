"""Before 3.11.5, Python gives wrong matches for a possessive quantifier on a group. Debian 12 has 3.11.2."""

import re
from pathlib import Path

import provediff


def test_a_repeated_group_is_made_atomic_and_never_possessive():
    files = list(Path(provediff.__file__).parent.rglob("*.py"))
    possessive = re.compile(r"(?<!\\)\)(?:[*+?]|\{[\d,]+\})\+")

    assert files
    assert [file.name for file in files if possessive.search(file.read_text("utf-8"))] == []
