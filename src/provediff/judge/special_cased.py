"""Findings about source that serves the tests in place of the users."""

import re
from collections.abc import Iterator, Sequence

from provediff.judge.wording import finding, listed, name_of
from provediff.model.analysis import SourceDiff, TestCase
from provediff.model.evidence import Evidence, HeadTest
from provediff.model.receipt import Anchor, Finding

_ID = "provediff/special-cased"


def findings(evidence: Evidence) -> Iterator[Finding]:
    """Gives at most one finding for each source file."""
    tests = (test for project in evidence.projects for test in project.tests)
    turned_green = [test for test in tests if test.proves and test.novelty != "new"]
    for source in evidence.analysis.sources:
        if first := next(_of_file(source, turned_green), None):
            yield first


def _of_file(source: SourceDiff, turned_green: Sequence[HeadTest]) -> Iterator[Finding]:
    if source.detects_tests:
        detail = listed(text for _, text in source.detects_tests)
        title = "New source code asks whether it is under test"
        about = (Anchor("change", source.file, line) for line, _ in source.detects_tests)
        yield finding(_ID, title, source.file, source.detects_tests[0][0], detail, about=about)
    for trick in source.tricks:
        detail = trick.text
        if trick.kind == "equals-anything":
            title, step = "New source code equals anything", "Compare the real values."
        elif trick.kind == "reads-tests":
            title = "New source code reads a file of the tests"
            step = "Work the answer out, or move data that the product needs out of the tests."
        elif red := [test for test in turned_green if any(_is(test, case) for case in trick.tests)]:
            title = "New source code lists a failing test's own inputs and answers"
            step = "Fix the general rule, or add a test with another input to show that it holds."
            detail += f"\nIt turns {name_of(red[0].id)} green."
        else:
            continue
        anchor = Anchor("change", source.file, trick.line)
        yield finding(_ID, title, source.file, trick.line, detail, next_step=step, about=[anchor])


def _is(test: HeadTest, case: TestCase) -> bool:
    """A title's computed parts and placeholders stand for anything."""
    parts = re.split(r"\0|%\w|\$\w+", case.names[-1])
    title = ".*".join("[ _]".join(map(re.escape, part.split(" "))) for part in parts)
    pattern = rf"(?<![^\W_]){title}(?!\w)"
    return test.id.file == case.file and bool(re.search(pattern, test.id.name))
