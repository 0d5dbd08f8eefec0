"""Finds the commands that CI runs."""

import re
from collections.abc import Iterator
from functools import lru_cache

from provediff.model.tree import Tree, read_text
from provediff.toolkit.runners.automation import actions_in, kind_of
from provediff.toolkit.runners.shell_steps import Step, split_steps

_CHANGES_FOLDER = re.compile(r"working[-_]?directory|\bcd\s", re.IGNORECASE)


def ci_files(tree: Tree) -> list[str]:
    """Lists the files that hold CI's settings."""
    return sorted(path for path in tree.paths if path.endswith((".yml", ".yaml")) and kind_of(path) == "ci")


def ci_steps(tree: Tree, *, in_any_folder: bool = False) -> Iterator[tuple[str, Step]]:
    """Yields each step that is sure to run at the top of the repository, with its file.

    A file that changes folder anywhere is left out, unless steps `in_any_folder` are wanted.
    """
    for path in ci_files(tree):
        text = read_text(tree, path)
        if in_any_folder or not _CHANGES_FOLDER.search(text):
            yield from ((path, step) for step in _steps_in(path, text))


@lru_cache(maxsize=64)
def _steps_in(path: str, text: str) -> tuple[Step, ...]:
    actions = actions_in(path, text, lambda command: False) or ()
    return tuple(step for action in actions for step in split_steps(action.command))
