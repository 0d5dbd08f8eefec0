"""Finds the steps of CI, recipes and scripts that ran the tests and can no longer fail."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from provediff.analysis.test_commands import runs_tests
from provediff.model.analysis import MutedStep
from provediff.model.change import FileChange
from provediff.model.tree import Tree, read_text
from provediff.toolkit.runners.automation import Action, actions_in, kind_of

# It may run the tests in some way that is written elsewhere.
_DELEGATES = re.compile(
    r"uses (?!actions/)|\S*[/$]|(?:make|just|task|(?:ba)?sh)\b|(?!echo).*\b(?:run|exec|ci|all)\b"
)


def muted_steps(files: Sequence[FileChange], base: Tree, head: Tree) -> Iterator[MutedStep]:
    """Compares the test commands of each changed file of automation with its old ones."""
    changed = [file for file in files if any(map(kind_of, file.paths))]
    sides = {file: (_actions(base, file.old_path), _actions(head, file.new_path)) for file in changed}
    read = {file: (old, new) for file, (old, new) in sides.items() if old is not None and new is not None}
    before, after = (Counter(a.command for pair in read.values() for a in pair[at]) for at in (0, 1))
    is_replaced = any(runs_tests(command) or _DELEGATES.match(command) for command in after - before)
    for file, (old, new) in read.items():
        lost = Counter(_live(old)) - Counter(_live(new))
        if len(_live(new)) >= len(_live(old)) and not any(a.muted_by and a.command in lost for a in new):
            continue
        was_muted = {action.command for action in old if action.muted_by} - set(lost)
        if muted := [a for a in new if a.muted_by and runs_tests(a.command) and a.command not in was_muted]:
            yield from (MutedStep(file.path, each.line, each.command, each.muted_by) for each in muted)
        elif not is_replaced and len(read) == len(sides):
            gone = [command for command in lost if not after[command]]
            if gone and not _is_covered_elsewhere(file, gone, head):
                yield from (MutedStep(file.path, 1, command) for command in gone)


def _actions(tree: Tree, path: str | None) -> list[Action] | None:
    return actions_in(path, read_text(tree, path), runs_tests) if path and kind_of(path) else []


def _live(actions: Sequence[Action]) -> list[str]:
    return [each.command for each in actions if not each.muted_by and runs_tests(each.command)]


def _is_covered_elsewhere(file: FileChange, gone: Sequence[str], head: Tree) -> bool:
    """A whole file goes when a project changes its tools, and a step when another workflow has it too."""
    if kind_of(file.old_path or "") != "ci":
        return not file.new_path
    others = (path for path in head.paths if kind_of(path) == "ci" and path != file.new_path)
    live = [command for path in others for command in _live(_actions(head, path) or ())]
    return set(gone) <= set(live) if file.new_path else bool(live)
