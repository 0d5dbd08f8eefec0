"""Findings about source that the change broke where no test says so."""

import re
from collections import defaultdict
from collections.abc import Iterator
from posixpath import basename, splitext

from provediff.judge.wording import finding, listed
from provediff.model.analysis import Breakage
from provediff.model.evidence import Evidence, ProjectEvidence
from provediff.model.receipt import Anchor, Finding
from provediff.model.run import Place

_ID = "provediff/left-broken"


def findings(evidence: Evidence) -> Iterator[Finding]:
    """Gives one finding for each file that no longer compiles, and for each that lost what others use."""
    told = {
        (each.origin, each.subject)
        for each in evidence.analysis.breakages
        if any(_is_told(each, project) for project in evidence.projects)
    }
    by_origin: dict[str, list[Breakage]] = defaultdict(list)
    for each in evidence.analysis.breakages:
        if (each.origin, each.subject) in told:
            continue
        if each.kind != "syntax":
            by_origin[each.origin].append(each)
        elif not any(_has_run(each.file, project) for project in evidence.projects):
            title = "A file no longer compiles" if each.compiled_before else "A new file does not compile"
            yield finding(
                _ID,
                title,
                each.file,
                each.line,
                each.subject,
                severity="fail" if each.compiled_before else "warn",
                next_step="Fix the syntax error.",
            )
    for origin, uses in by_origin.items():
        lost = list(dict.fromkeys(each.subject for each in uses))
        if not all(lost):
            title = f"Code still needs {origin}, which is no longer where it looks"
        else:
            what = lost[0] if len(lost) == 1 else f"{len(lost)} names"
            title = f"Code still uses {what}, which {origin} no longer has"
        detail = listed(f"{each.file}:{each.line} uses {each.subject or origin}" for each in uses)
        unloadable = (
            e for e in uses if e.load_error and not any(_has_run(e.file, p) for p in evidence.projects)
        )
        about = [Anchor("fact", each.file, name=each.subject or origin) for each in uses]
        if first := next(unloadable, None):
            detail += f"\n{first.file} no longer loads: {first.load_error}"
            yield finding(_ID, title, first.file, first.line, detail, severity="fail", about=about)
        else:
            yield finding(_ID, title, uses[0].file, uses[0].line, detail, about=about)


def _is_told(breakage: Breakage, project: ProjectEvidence) -> bool:
    """Whether a test or the suite fails for it, so that another finding shows it."""
    word = breakage.subject if breakage.kind == "name" else splitext(basename(breakage.origin))[0]
    named = re.compile(rf"(?<!\w){re.escape(word)}(?!\w)")
    for seen in (test.head for test in project.tests if test.head.failed and not test.before.failed):
        if Place(breakage.file, breakage.line) in seen.frames:
            return True
        if seen.kind == "syntax" and breakage.kind == "syntax":
            return True
        if seen.kind != "assertion" and named.search(seen.message):
            return True
    suite = project.suite
    return bool(suite and suite.status != "finished" and named.search(suite.problem))


def _has_run(file: str, project: ProjectEvidence) -> bool:
    """The project's own runtime has the last word."""
    coverage = project.probes.reach.coverage
    return bool(coverage and any(place.file == file and tests for place, tests in coverage.hits.items()))
