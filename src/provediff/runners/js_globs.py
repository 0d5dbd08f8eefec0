"""Which files a Vitest configuration collects, as far as its text tells."""

import re

from provediff.model.tree import Tree
from provediff.runners.js_config import listed_under_test

_MEANINGS = ((r"\*\*/", "(.+/)?"), (r"\*\*", ".+"), (r"\*", "[^/]*"))


def collects(tree: Tree, config: str, file: str) -> bool | None:
    """`file` is relative to the configuration. None when only running it would tell."""
    include, exclude = (listed_under_test(tree, config, key) for key in ("include", "exclude"))
    if any(_matches(glob, file) for glob in exclude):
        return False
    if not include or any(re.search(r"[?(\[!]", glob) for glob in include):
        return None
    return any(_matches(glob, file) for glob in include)


def _matches(glob: str, file: str) -> bool:
    expression = re.escape(glob.removeprefix("./"))
    expression = re.sub(r"\\\{(.*?)\\\}", lambda found: f"({found[1].replace(',', '|')})", expression)
    for written, meaning in _MEANINGS:
        expression = expression.replace(written, meaning)
    return bool(re.fullmatch(expression, file))
