"""Finds the test command in a Makefile, a justfile or CI's settings."""

import re
from collections.abc import Sequence

from provediff.model.project import TestSetting
from provediff.model.tree import Tree, join, read_text
from provediff.toolkit.runners.ci_steps import ci_steps
from provediff.toolkit.runners.shell_steps import Step, split_steps, unquote

_FILES = ("GNUmakefile", "Makefile", "makefile", "justfile", "Justfile")
_RECIPE = re.compile(r"^test[ \t]*:(?!=).*\n((?:[ \t]+.*\n?)+)", re.MULTILINE)


def recipe_flags(tree: Tree, root: str, program: str, wanted: Sequence[str]) -> TestSetting | None:
    """Finds those of the `wanted` flags that the `test` recipe gives to `program test`, one on each line.

    A flag that takes a value is listed with its `=`. A value that needs make to expand it is left out.
    """
    for file in (join(root, name) for name in _FILES):
        text = read_text(tree, file).replace("\r\n", "\n")
        if not (recipe := _RECIPE.search(text)):
            continue
        for step in split_steps(recipe[1]):
            if (words := _test_arguments(step, program)) is not None:
                flags = "\n".join(_flags(words, wanted))
                return TestSetting(file, "test", flags, text.count("\n", 0, recipe.start()) + 1)
    return None


def ci_flags(tree: Tree, root: str, program: str, wanted: Sequence[str]) -> TestSetting | None:
    """Finds those of the `wanted` flags that CI gives to every `program test`, one on each line."""
    steps = () if root else ci_steps(tree)
    calls = [(file, words) for file, step in steps if (words := _test_arguments(step, program)) is not None]
    agreed = [flag for flag in wanted if all(flag in words for _, words in calls)]
    return TestSetting(calls[0][0], "test", "\n".join(agreed)) if calls else None


def _test_arguments(step: Step, program: str) -> list[str] | None:
    words = [unquote(word) for word in step.words]
    at = next((at for at, word in enumerate(words) if word.strip("@-$(){}").lower() == program), len(words))
    return words[at + 2 :] if words[at + 1 : at + 2] == ["test"] else None


def _flags(words: list[str], wanted: Sequence[str]) -> list[str]:
    pairs = zip(words, [*words, ""][1:], strict=True)
    joined = (f"{word}={value}" if f"{word}=" in wanted else word for word, value in pairs)
    return [
        word for word in joined if "".join(word.partition("=")[:2]) in wanted and not {"$", "{"} & {*word}
    ]
