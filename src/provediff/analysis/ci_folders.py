"""Finds the empty folders that a project's tests need, and that git cannot keep."""

import re
from collections import defaultdict

from provediff.analysis.test_commands import runs_tests
from provediff.model.tree import Tree
from provediff.toolkit.runners.ci_steps import ci_files, ci_steps
from provediff.toolkit.runners.shell_steps import unquote

_PLAIN_NAME = re.compile(r"(?:\./)?(\w[\w.-]{0,99})/?", re.ASCII)


def folders_made_for_tests(tree: Tree) -> list[str]:
    """Lists the untracked folders at the repository's top that CI makes before it runs the tests."""
    if not any(b"mkdir" in (tree.read(path) or b"") for path in ci_files(tree)):
        return []  # which spares the parsing
    made: dict[str, set[str]] = defaultdict(set)
    needed: set[str] = set()
    for file, step in ci_steps(tree):
        words = [unquote(word) for word in step.words]
        if words[:1] == ["mkdir"] and all(word == "-p" for word in words if word.startswith("-")):
            made[file].update(match[1] for match in map(_PLAIN_NAME.fullmatch, words[1:]) if match)
        elif runs_tests(" ".join(words)):
            needed |= made[file]
    return sorted(needed - {path.partition("/")[0] for path in tree.paths})
