"""Reads and writes the line that accepts a finding from a commit message or a pull request's text."""

import re

from provediff.model.acceptance import Acceptance
from provediff.model.receipt import KEY_LENGTH

NAME = "Provediff-Accept"
LONGEST_REASON = 500
# A squash merge indents the messages that it joins, or makes a list of them.
_TRAILER = re.compile(rf"[\s*-]*+{NAME}:\s*([0-9a-f]{{{KEY_LENGTH}}})\s+(\S.*)", re.IGNORECASE)


def read_trailers(text: str, where: str) -> list[Acceptance]:
    """Finds the acceptances on any lines of a text. One without a reason is none."""
    found = filter(None, map(_TRAILER.match, text.splitlines()))
    return [Acceptance(each[1].lower(), each[2].rstrip()[:LONGEST_REASON], where) for each in found]


def trailer_for(key: str, reason: str) -> str:
    """Writes the line that accepts a key."""
    return f"{NAME}: {key} {reason}"
