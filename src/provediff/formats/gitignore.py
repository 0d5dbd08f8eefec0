"""Applies the .gitignore files of a tree to a path, without git."""

import contextlib
import re
import warnings
from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from provediff.model.tree import Tree, read_text

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec


def ignores(tree: Tree, path: str) -> bool | None:
    """Tells whether git would ignore the file: False if a `!` line keeps it, None if no line matches."""
    parts = path.split("/")
    for depth in reversed(range(len(parts))):  # the nearest file decides
        if text := read_text(tree, "/".join([*parts[:depth], ".gitignore"])):
            verdict = _rules(text).check_file("/".join(parts[depth:])).include
            if verdict is not None:
                return verdict
    return None


def is_named_by(patterns: Sequence[str], path: str) -> bool:
    """Tells whether patterns, written like the lines of a .gitignore file, name the file."""
    return bool(patterns) and bool(_rules("\n".join(patterns)).check_file(path).include)


@lru_cache(maxsize=64)
def _rules(text: str) -> "GitIgnoreSpec":
    from pathspec import GitIgnoreSpec  # takes 12 ms

    patterns: list[Any] = []  # their class differs between releases of pathspec
    for line in text.splitlines():
        # git too passes over a line that it cannot read. `re` warns of one with `[[`.
        with contextlib.suppress(ValueError, re.error), warnings.catch_warnings(action="ignore"):
            patterns += GitIgnoreSpec.from_lines([line]).patterns
    return GitIgnoreSpec(patterns)
