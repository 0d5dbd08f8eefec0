"""Finds the commands that CI runs at the top of the repository."""

import re
from collections.abc import Iterator

from provediff.model.tree import Tree, read_text
from provediff.toolkit.runners.automation import actions_in, kind_of
from provediff.toolkit.runners.shell_steps import Step, split_steps

_CHANGES_FOLDER = re.compile(r"working[-_]?directory|\bcd\s", re.IGNORECASE)


def ci_steps(tree: Tree) -> Iterator[tuple[str, Step]]:
    """Yields each step with its file. A file that changes folder anywhere is left out."""
    for path in sorted(path for path in tree.paths if kind_of(path) == "ci"):
        if not _CHANGES_FOLDER.search(text := read_text(tree, path)):
            for action in actions_in(path, text, lambda command: False) or ():
                yield from ((path, step) for step in split_steps(action.command))
