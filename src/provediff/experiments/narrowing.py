"""Chooses the few tests that run when the time limit will not let all that are due finish."""

import re
from collections import defaultdict
from collections.abc import Collection
from functools import partial
from itertools import accumulate
from posixpath import basename

from msgspec.structs import replace

from provediff.model.assignment import Assignment
from provediff.model.run import Selection, TestResult
from provediff.model.scenario import Purpose
from provediff.model.tree import is_inside

_FEW = 5
_MOST_SECONDS_FOR_SUSPECTS = 15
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


def narrowed(assignment: Assignment, seen: Collection[TestResult]) -> Assignment:
    """Leaves only the nearest tests due, and some of the files in which a test has been seen to fail."""
    nearest = _nearest(assignment)
    return replace(
        assignment,
        quick=True,
        everything_affected=False,
        settings_changed=False,
        reaching=nearest,
        nearest=nearest,
        affected=_suspects(assignment, seen),
        possible_tests=(),
    )


def _suspects(assignment: Assignment, seen: Collection[TestResult]) -> tuple[str, ...]:
    """The briefest files with a failure. Tests that fail by waiting would take the nearest ones' time."""
    seconds: dict[str, float] = defaultdict(float)
    for result in seen:
        seconds[result.id.file] += result.seconds
    failing = {result.id.file for result in seen if result.has_failed}
    files = sorted(failing.intersection(assignment.test_files), key=lambda file: (seconds[file], file))[:_FEW]
    totals = accumulate(seconds[file] for file in files)
    return tuple(
        file for file, total in zip(files, totals, strict=True) if total <= _MOST_SECONDS_FOR_SUSPECTS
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
