"""Chooses the few tests that run when the time limit will not let all that are due finish."""

import re
from collections.abc import Iterable
from functools import partial
from posixpath import basename

from msgspec.structs import replace

from provediff.model.assignment import Assignment
from provediff.model.run import Selection
from provediff.model.scenario import Purpose
from provediff.model.tree import is_inside

_FEW = 5
_WIDE: tuple[Purpose, ...] = (
    *("suite", "suite-with-examples", "suite-again", "nearest-tests"),
    *("base-suite", "proofs", "old-tests"),
)


def can_be_narrowed(assignment: Assignment, purpose: Purpose, selection: Selection | None) -> bool:
    """Says whether a run has more tests than those nearest the change, and there are such."""
    if purpose not in _WIDE or not (nearest := _nearest(assignment)):
        return False
    own = (file for file in assignment.test_files if is_inside(file, assignment.project.root))
    return not {*nearest, *assignment.changed_tests["base"]}.issuperset(selection.files if selection else own)


def narrowed(assignment: Assignment, failing: Iterable[str]) -> Assignment:
    """Leaves only the nearest tests due, and some of the files in which a test has been seen to fail."""
    suspects = sorted(set(failing).intersection(assignment.test_files))[:_FEW]
    nearest = _nearest(assignment)
    return replace(
        assignment,
        quick=True,
        everything_affected=False,
        settings_changed=False,
        reaching=nearest,
        nearest=nearest,
        affected=tuple(suspects),
        possible_tests=(),
    )


def _nearest(assignment: Assignment) -> tuple[str, ...]:
    """The changed tests. Without any, a few that import the change, those named like it first."""
    if changed := assignment.changed_tests["head"]:
        return changed
    words = {word for file in assignment.changed_edits.spans() for word in _words(file)}
    return tuple(sorted(assignment.nearest or assignment.reaching, key=partial(_unlikeness, words))[:_FEW])


def _unlikeness(words: set[str], file: str) -> tuple[int, int, str]:
    return -len(_words(file) & words), len(_words(file) - words), file


def _words(file: str) -> set[str]:
    return {word.lower() for word in re.findall(r"[A-Za-z][a-z\d]*", basename(file).partition(".")[0])}
