"""Phrases that findings share."""

from collections.abc import Iterable

from provediff.model.analysis import TestCase
from provediff.model.catalogue import CATALOGUE
from provediff.model.evidence import Cause, Observation
from provediff.model.receipt import Anchor, Finding, Severity
from provediff.model.run import TestId

_MOST_LISTED = 5

LACKS: dict[Cause, str] = {
    "service": "a service is not reachable",
    "store": "the database has other tables than the code expects",
    "program": "a program is missing",
    "variable": "a variable is not set",
    "package": "a package is not installed",
}
RUN_IT_ELSEWHERE = "Provide what that test needs, or verify on a machine where it runs."

_LONG_NAME = 60


def finding(
    id: str,
    title: str,
    file: str | None = None,
    line: int | None = None,
    detail: str = "",
    *,
    severity: Severity | None = None,
    next_step: str = "",
    tests: Iterable[TestId] = (),
    witnesses: Iterable[str] = (),
    about: Iterable[Anchor] = (),
) -> Finding:
    """Makes a finding about these tests, by default with the catalogue's severity and next step.

    `about` is what its key is to follow, if that is neither the tests' names nor its place.
    """
    entry, tests = CATALOGUE[id], list(tests)
    return Finding(
        id,
        severity or entry.severity,
        title,
        file or None,
        line if file else None,
        detail or None,
        next_step or entry.next_step,
        subjects=tuple(map(name_of, tests)),
        witnesses=tuple(witnesses),
        anchors=tuple(about) or tuple(Anchor("fact", test.file, name=test.name) for test in tests),
    )


def lack_of(file: str) -> str:
    """Says that a file is missing from the checkouts."""
    return f"{file} is ignored by git, so the checkouts lack it"


def carry_step(file: str) -> str:
    """Gives the next step for an ignored file that the tests need. Empty if there is none."""
    return file and f'Name {file} in the "carry" setting, or commit it, and verify again.'


def count(number: int, noun: str) -> str:
    """Puts a number before a noun, in the plural where needed."""
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"


def listed(lines: Iterable[str]) -> str:
    """Joins the first few distinct lines, and counts the rest."""
    everything = list(dict.fromkeys(lines))
    left_out = len(everything) - _MOST_LISTED
    return "\n".join(everything if left_out <= 1 else [*everything[:_MOST_LISTED], f"and {left_out} more"])


def name_of(test: TestId) -> str:
    """Gives a test's name, or its file's where it stands for the whole file."""
    return test.name or test.file


def short_name_of(test: TestId) -> str:
    """Gives a test's name with only as many of its groups as leave room for the rest of a sentence."""
    name = name_of(test)
    while len(name) > _LONG_NAME and " > " in name:
        name = name.partition(" > ")[2]
    return name


def as_subject(test: TestId) -> str:
    """Names a test at the start of a sentence. A name of several words would run into the rest."""
    name = short_name_of(test)
    return f'The test "{name}"' if " " in name else name


def title_of(case: TestCase) -> str:
    """Gives the name of a test as written, after those of its groups."""
    return " > ".join(case.names).replace("\0", "…")


def gist(seen: Observation) -> str:
    """Puts the start of a message on one line."""
    text = " ".join(line.strip() for line in seen.message.splitlines()[:4])
    return text if len(text) <= 200 else text[:199] + "…"


def with_message(test: TestId, seen: Observation) -> str:
    """Gives a test's name and the gist of what it said."""
    return f"{short_name_of(test)}: {gist(seen)}" if seen.message else name_of(test)


def within(root: str) -> str:
    """Gives the words that place a finding in a project, or none for the repository's top."""
    return f" in {root}" if root else ""
