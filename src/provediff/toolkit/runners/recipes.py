"""Finds the test command in a task runner's file, such as a Makefile, or in CI's settings."""

import re
from collections.abc import Iterator, Sequence

from provediff.formats.documents import items, strings, table, toml_table, yaml_table
from provediff.model.project import TestSetting
from provediff.model.tree import Tree, join, read_text
from provediff.toolkit.runners.ci_steps import ci_steps
from provediff.toolkit.runners.shell_steps import Step, split_steps, unquote

_FILES = ("GNUmakefile", "Makefile", "makefile", "justfile", "Justfile")
_MISE_FILES = ("mise.toml", ".mise.toml")
_TASK_FILES = ("Taskfile.yml", "Taskfile.yaml", "taskfile.yml", "taskfile.yaml")
_RECIPE = re.compile(r"^test[ \t]*:(?!=).*\n((?:[ \t]+.*\n?)+)", re.MULTILINE)


def recipe_flags(tree: Tree, root: str, program: str, wanted: Sequence[str]) -> TestSetting | None:
    """Finds those of the `wanted` flags that the `test` recipe gives to `program test`, one on each line.

    A flag that takes a value is listed with its `=`. A value that needs make to expand it is left out.
    """
    for file, line, script in _test_recipes(tree, root):
        for step in split_steps(script):
            if (words := _test_arguments(step, program)) is not None:
                return TestSetting(file, "test", "\n".join(_flags(words, wanted)), line)
    return None


def ci_flags(tree: Tree, root: str, program: str, wanted: Sequence[str]) -> TestSetting | None:
    """Finds those of the `wanted` flags that CI gives to every `program test`, one on each line."""
    steps = () if root else ci_steps(tree)
    files = [file for file, step in steps if _test_arguments(step, program) is not None]
    if not files:
        return None
    calls = [_test_arguments(step, program) for _, step in ci_steps(tree, in_any_folder=True)]
    agreed = [flag for flag in wanted if all(words is None or flag in words for words in calls)]
    return TestSetting(files[0], "test", "\n".join(agreed))


def _test_recipes(tree: Tree, root: str) -> Iterator[tuple[str, int, str]]:
    """Yields the file, the line and the script of each recipe or task that is called test."""
    for file in (join(root, name) for name in _FILES):
        text = read_text(tree, file).replace("\r\n", "\n")
        if recipe := _RECIPE.search(text):
            yield file, text.count("\n", 0, recipe.start()) + 1, recipe[1]
    for file in (join(root, name) for name in (*_MISE_FILES, *_TASK_FILES)):
        read = toml_table if file.endswith(".toml") else yaml_table
        if file in tree.paths:
            task = table(read(read_text(tree, file)), "tasks").get("test")
            yield file, 1, "\n".join(_commands_of(task))  # the parsers give no lines


def _commands_of(task: object) -> list[str]:
    """Both mise and Task take a command, a list of them, or a table that holds either."""
    if isinstance(task, dict):
        return [command for key in ("run", "cmds", "cmd") for command in _commands_of(task.get(key))]
    return strings([task]) or [command for each in items(task) for command in _commands_of(each)]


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
