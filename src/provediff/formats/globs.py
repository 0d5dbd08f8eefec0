"""Glob patterns as workspaces, Vitest and Rake write them."""

import re

_MEANINGS = ((r"\*\*/", "(?:.+/)?"), (r"\*\*", ".+"), (r"\*", "[^/]*"), (r"\?", "[^/]"))


def glob_expression(glob: str) -> str:
    """A regular expression for all of a path. It knows `*`, `**`, `?` and `{a,b}`."""
    expression = re.escape(glob.removeprefix("./"))
    expression = re.sub(r"\\\{([^{}]*?)\\\}", lambda found: f"(?:{found[1].replace(',', '|')})", expression)
    for written, meaning in _MEANINGS:
        expression = expression.replace(written, meaning)
    return expression
