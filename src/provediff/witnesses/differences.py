"""Decides whether two readings of one input differ in a way that counts."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from provediff.model.inputs import ERRORS, RESULT_SIGN, Input, Observed, Reading
from provediff.toolkit.witnesses.listing import fill, own_name, viewed
from provediff.witnesses.terms import size
from provediff.witnesses.variations import Stretch

_DECIMAL = re.compile(r"(?<![\w.])\d+\.\d{13,}(?:e[+-]?\d+)?")
_WHOLE_DECIMAL = re.compile(r"(?<=\d)\.0\b")
# What the confinement does to code that reaches for a file or the network.
_WALL = re.compile(
    r"(?i:permission denied|not permitted|read-only file system|network is unreachable|connection refused)"
    r"|name resolution|\bE(?:ACCES|PERM|ROFS|NETUNREACH|CONNREFUSED|AI_AGAIN)\b"
)
_COMFORTABLE = 60  # characters of a value that fit on a line
_NOTHING = ("null", "false", "empty")


@dataclass(frozen=True)
class Candidate:
    """An input, and how it came about."""

    input: Input
    seed: int  # the index of the one that it comes from
    changes: int = 0  # how many lie between them
    stretch: Stretch = ""
    is_thorough: bool = False  # its results are looked at down to their last part
    parent_seconds: float = 0  # what the input that it was made from took, if that is known


@dataclass(frozen=True)
class Difference:
    """A view of an input that shows one thing on base and another on head."""

    candidate: Candidate
    view: str
    old: Observed
    new: Observed
    marks: frozenset[int]  # the changed code that it ran

    @property
    def outcomes(self) -> tuple[str, str]:
        """What sort of thing each side gave."""
        return _outcome(self.old), _outcome(self.new)

    @property
    def is_direct(self) -> bool:
        """Whether the view is a step's own result, and not something inside it."""
        return self.view[1:].isdigit()

    @property
    def has_an_error(self) -> bool:
        """Whether a side raised one."""
        return self.old.sort in ERRORS or self.new.sort in ERRORS

    @property
    def is_new_crash(self) -> bool:
        """Whether a fair input gave a result, and now meets an error that the project does not raise."""
        is_fair = self.candidate.stretch in ("", "null", "iterator")
        is_crash = self.new.sort in ("crash", "lack") and not _WALL.search(self.new.message)
        return is_fair and is_crash and self.old.sort not in ERRORS

    @property
    def is_loss(self) -> bool:
        """Whether head gives less than base did, as most regressions do."""
        return self.old.sort not in (*ERRORS, *_NOTHING) and self.new.sort in (*ERRORS, *_NOTHING)

    @cached_property
    def size(self) -> int:
        """How much there is to read."""
        values = min(len(self.old.text) + len(self.new.text), 400) // 4
        return size(self.candidate.input) + values + (0 if self.is_direct else 12 + len(self.view))


def _outcome(seen: Observed) -> str:
    return (
        f"{seen.sort} {seen.text}" if seen.sort in ERRORS else "value" if seen.sort == "object" else seen.sort
    )


def habit_of(input: Input, view: str) -> str:
    """Names a view such that the like view of a like input has the same name."""
    return fill(view, lambda number, _: own_name(input[number]) if number < len(input) else "")


def differing_view(
    candidate: Candidate, old: Reading, new: Reading, is_masked: Callable[[str], bool]
) -> tuple[str, Observed, Observed] | None:
    """Finds the view that shows best how the readings differ, with what it shows on each side."""
    if old.views == new.views or not old.views or not new.views:
        return None
    if old.stopped and new.stopped:
        return _differing_errors(candidate, old, new)
    stopped = old.stopped or new.stopped
    views = [stopped] if stopped else [view for view in new.views if view in old.views]
    pairs = ((view, old.views.get(view), new.views.get(view)) for view in views if not is_masked(view))
    found = [(view, a, b) for view, a, b in pairs if a and b and _differ(a, b, candidate.stretch)]
    # The first is the most direct, and is good enough unless it is long.
    return min(found, key=lambda each: max(len(each[1].text), len(each[2].text), _COMFORTABLE), default=None)


def up_to_its_error(candidate: Candidate, old: Reading, new: Reading) -> Input:
    """Gives the input without the steps that only one side got to."""
    stopped = old.stopped or new.stopped
    is_a_step = stopped.startswith(RESULT_SIGN) and stopped[1:].isdigit()
    return candidate.input[: viewed(stopped)[0] + 1] if is_a_step else candidate.input


def _differing_errors(
    candidate: Candidate, old: Reading, new: Reading
) -> tuple[str, Observed, Observed] | None:
    """An input that both sides reject is junk, unless the project has changed how it rejects it."""
    before, after = old.views.get(old.stopped), new.views.get(new.stopped)
    if old.stopped != new.stopped or candidate.stretch or not before or not after:
        return None
    sorts = {before.sort, after.sort}
    is_related = before.text in (after.text, *after.ancestors) or after.text in before.ancestors
    return (
        (old.stopped, before, after)
        if "refusal" in sorts and "lack" not in sorts and not is_related
        else None
    )


def _differ(old: Observed, new: Observed, stretch: Stretch) -> bool:
    if old.sort == "lack" or (old.sort in ERRORS and new.sort in ERRORS) or old.sort == new.sort == "object":
        return False
    if stretch == "null" and old.sort in ("object", "null") and new.sort == "crash":
        return False  # base only put it away, to fail on it later
    if old.sort in ERRORS or new.sort in ERRORS:
        # Code may accept or reject a value of the wrong type as it likes.
        return stretch not in ("decimal", "other") or "refusal" in (old.sort, new.sort)
    before, after = (_DECIMAL.sub(lambda found: f"{float(found[0]):.11e}", each.text) for each in (old, new))
    if stretch == "decimal":
        before, after = _WHOLE_DECIMAL.sub("", before), _WHOLE_DECIMAL.sub("", after)
    return before != after or (old.sort == "object") != (new.sort == "object")
