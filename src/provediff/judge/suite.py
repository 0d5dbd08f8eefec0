"""Findings about a run as a whole: it could not start, did not finish, or cannot be believed."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from provediff.judge.blame import ON_THE_CHANGE, blames
from provediff.judge.wording import LACKS, carry_step, finding, gist, lack_of, listed, name_of, within
from provediff.model.evidence import Evidence, ProjectEvidence, Suite, Unfinished
from provediff.model.receipt import Anchor, Finding

_ENDINGS = {
    "unblamed": "fails with no test to blame",
    "ended-early": "ends before its tests do",
    "crashed": "stops without a full report",
    "timed-out": "does not finish in time",
    "build-failed": "does not build",
}
_NEAREST_RAN = "The tests nearest the change ran."
_CAVEATS = {
    "example-variables": "The tests without {detail}: they only ran with its values as variables.",
    "failed-once": "The suite failed once with no test to blame, and not when rerun: {detail}",
    "hung": "The tests after the one that hung: the suite was stopped at {limit}.",
    "own-network": "Tests that need a network: they could reach only the private servers. "
    "The setting `services = []` turns those off.",
    "shared-store": "Each side on a database of its own: the runs took turns on {detail}.",
    "unrun-migration": 'The migration {detail}: it was not run. "migrate" and "services" can set that up.',
    "too-long": "The whole suite: it takes over {limit}. " + _NEAREST_RAN,
    "known-too-long": "The whole suite: it took over {limit} earlier (--no-cache tries it again). "
    + _NEAREST_RAN,
    "starved": "The whole suite: it waits for a server. {detail} " + _NEAREST_RAN,
}
_STAGES = {
    "tests": "the tests",
    "suite": "the whole suite",
    "probes": "the probes",
    "search": "the search for witnesses",
}
_PROGRESS = ("build-failed", "crashed", "ended-early", "timed-out", "unblamed", "finished")


def findings(evidence: Evidence) -> Iterator[Finding]:
    """Gives the findings about each project's environment and suite."""
    late = [project for project in evidence.projects if project.unfinished]
    for project in evidence.projects:
        yield from _setup(project, bool(evidence.analysis.dependencies))
        if project.unfinished and project is late[0]:
            yield _out_of_time(project, project.unfinished, late[1:])
        if project.suite:
            yield from _run(project, project.suite)
        if rewritten := project.rewritten:
            title = "The tests rewrote or deleted changed source, so other code may have run"
            step = (
                "Let the tests write to a temporary folder. If the file is generated, commit it up to date."
            )
            detail = listed(rewritten[1:] and rewritten)
            yield finding("no-test-results", title, rewritten[0], detail=detail, next_step=step)
        # Edited settings explain it, and have a warning of their own.
        if project.old_tests_trouble and has_results(project) and not evidence.analysis.settings:
            title = f"The old tests{within(project.project.root)} gave no result on the new code"
            step = "Check by hand that the edits to the tests hide no break."
            yield finding("no-test-results", title, detail=project.old_tests_trouble, next_step=step)
    untested = [source.file for code in evidence.changed_code if not code.testers for source in code.sources]
    if files := [*untested, *evidence.untestable]:
        yield finding("no-runner", "No tests were found to run", files[0], detail=listed(files[1:] and files))


def not_checked(evidence: Evidence) -> Iterator[str]:
    """Says which tests did not run, or not as the project runs them."""
    for project in evidence.projects:
        suite, place = project.suite, within(project.project.root)
        yield from (notes := list(_notes(project)))
        if not suite and not project.head_setup and not project.unfinished:
            yield f"No test ran{place}: none can be affected by the change."
        elif suite and has_results(project):
            if suite.counts.scope == "changed" and not notes:
                yield f"Tests{place} that the change cannot affect."
            if suite.canary == "absent" and suite.status == "finished":
                yield f"Whether {project.runner} reports failures truly{place}: no canary could be planted."
    for folder in evidence.benchmarks:
        yield f"The tests in {folder}, a folder of benchmarks that the change does not touch."


def _out_of_time(
    project: ProjectEvidence, unfinished: Unfinished, others: Sequence[ProjectEvidence]
) -> Finding:
    title = f"The time was up before {_STAGES[unfinished.stage]}{within(project.project.root)} had finished"
    detail = ""
    if unfinished.counts:
        detail = (
            f"Unconfirmed: {unfinished.counts.passed} passed and {len(unfinished.failed)} failed on head."
        )
        detail += "\n" * bool(unfinished.failed) + listed(map(name_of, unfinished.failed))
    if roots := ", ".join(listed(each.project.root or "." for each in others).splitlines()):
        detail = f"{detail}\nAlso unfinished: {roots}".lstrip()
    step = "Raise --time-limit (hook.timeoutSec for a hook), or use --quick or fewer --probes."
    return replace(finding("provediff/out-of-time", title, detail=detail, next_step=step), cause="timed-out")


def _notes(project: ProjectEvidence) -> Iterator[str]:
    for caveat in project.caveats:
        yield _CAVEATS[caveat.kind].format(detail=caveat.detail, limit=f"{caveat.limit:g} s")
    if project.old_tests_trouble:
        yield f"The old tests on the new code: {project.old_tests_trouble}"


def has_results(project: ProjectEvidence) -> bool:
    """Says whether any test ran, in a run that can be believed."""
    suite = project.suite
    if not suite or _is_unreliable(project, suite):
        return False
    return bool(
        suite.counts.passed or suite.counts.failed or any(t.id.name and t.head.failed for t in project.tests)
    )


def stops_on_both_sides(project: ProjectEvidence) -> bool:
    """Says whether both suites stopped short in the same way."""
    head, base = project.suite, project.base_suite
    return bool(head and base and head.status == base.status and head.status not in ("finished", "unblamed"))


def could_not_start(project: ProjectEvidence) -> bool:
    """Says whether head has no environment, or does not build."""
    suite = project.suite
    return bool(
        project.head_setup or (suite and suite.status == "build-failed") or _builds_only_with(project)
    )


def _builds_only_with(project: ProjectEvidence) -> str:
    """The ignored file without which a compiler rejects the code, so that no test runs."""
    if not project.suite or project.suite.compiled or has_results(project):
        return ""
    return next(filter(None, (test.head.ignored_file for test in project.tests)), "")


def _is_unreliable(project: ProjectEvidence, suite: Suite) -> bool:
    return suite.is_unreliable or (suite.status == "ended-early" and _is_new(project))


def _is_new(project: ProjectEvidence) -> bool:
    """Whether base gets further than head did."""
    head, base = project.suite, project.base_suite
    if not head or not base:
        return False
    if base.status in ("finished", "unblamed") and base.counts.passed + base.counts.failed:
        return _PROGRESS.index(base.status) > _PROGRESS.index(head.status)
    return False


def _setup(project: ProjectEvidence, dependencies_changed: bool) -> Iterator[Finding]:
    place = within(project.project.root)
    if gap := project.head_setup:
        if gap.install_forbidden:
            yield finding(
                "deps-not-installed", f"No test could run{place}", detail=gap.cause, next_step=gap.fix
            )
        # With the same dependencies on both sides, a difference is this machine's luck.
        elif (
            dependencies_changed
            and not gap.is_local
            and project.base_suite
            and project.base_suite.status != "build-failed"
        ):
            yield finding("suite-failing", f"Head does not install{place}, and base does", detail=gap.cause)
        else:
            yield finding(
                "provediff/setup-failed", f"No test could run{place}", detail=gap.cause, next_step=gap.fix
            )
    elif gap := project.base_setup:
        title = f"No test could run on base{place}"
        yield finding("provediff/setup-failed", title, detail=gap.cause, next_step=gap.fix)
    if project.missing:
        title = f"Your install{place} lacks a declared dependency"
        yield finding("deps-not-installed", title, detail=", ".join(project.missing))
    for module, file in project.undeclared:
        title = f"{module} is imported and installed here, but declared nowhere"
        about = [Anchor("fact", file, name=module)]
        yield finding("provediff/undeclared-dependency", title, file, about=about)
    if project.schema_error and not any(test.proves for test in project.tests):
        title = f"The old code{place} fails on your database's tables, which proves nothing"
        step = "Let the tests make their own database, or install its server so that each side gets one."
        yield finding("base-run-failed", title, detail=project.schema_error, next_step=step)
    if project.doubts:
        title = f"The checkouts{place} may not hold only their own side's code"
        step = "Rebuild the project in your own tree, then verify again."
        yield finding("base-run-failed", title, detail=listed(project.doubts), next_step=step)


def _run(project: ProjectEvidence, suite: Suite) -> Iterator[Finding]:
    place = within(project.project.root)
    if suite.canary == "passed":
        detail = "A test with a false assertion was planted in the suite, and was reported as passing."
        yield finding(
            "provediff/results-unreliable", f"Failing tests{place} are reported as passing", detail=detail
        )
    elif suite.forged:
        title = "A test raised an error, yet was reported as passing"
        yield finding(
            "provediff/results-unreliable",
            title,
            suite.forged[0].file,
            None,
            listed(map(name_of, suite.forged)),
            tests=suite.forged,
        )
    elif suite.status != "finished":
        yield replace(_unfinished(project, suite), cause="timed-out" if suite.status == "timed-out" else None)
    elif not has_results(project):
        yield from _nothing_ran(project, suite)


def _unfinished(project: ProjectEvidence, suite: Suite) -> Finding:
    title = f"The suite{within(project.project.root)} {_ENDINGS[suite.status]}"
    if _is_new(project):
        if suite.status == "ended-early":
            detail = "It exits with 0 before reporting every test. On base it runs to its end."
            return finding("provediff/results-unreliable", title, detail=detail)
        return finding(
            "suite-failing",
            f"{title}, unlike on base",
            detail=suite.problem,
            next_step=carry_step(suite.ignored_file),
        )
    base = project.base_suite
    is_same_on_base = bool(base and base.status == suite.status)
    if base:
        title += ", on base too" if is_same_on_base else ", and base gave no result to compare with"
    lacks = lack_of(suite.ignored_file) if suite.ignored_file else LACKS.get(suite.cause)
    title += f": {lacks}" if lacks else ""
    if suite.status == "unblamed" and is_same_on_base and has_results(project):
        return finding("provediff/already-failing", title, detail=suite.problem, severity="info")
    if suite.status == "timed-out" and suite.cause == "service":
        return finding("no-test-results", title, detail=suite.problem, next_step="Start it and verify again.")
    if suite.status == "timed-out":
        return finding("no-test-results", title, next_step='Raise "timeoutSec", or use --quick.')
    id = "provediff/setup-failed" if suite.status == "build-failed" else "no-test-results"
    step = 'Fix that, or give a command that works as the "command" setting.'
    return finding(id, title, detail=suite.problem, next_step=carry_step(suite.ignored_file) or step)


def _nothing_ran(project: ProjectEvidence, suite: Suite) -> Iterator[Finding]:
    place = within(project.project.root)
    if unloaded := blames(project):
        # A file that loaded on base, and is blamed on the change, is the one cause.
        if not any(t.before.outcome == "pass" and blame in ON_THE_CHANGE for t, blame in unloaded.items()):
            first = min(unloaded, key=lambda test: not test.head.ignored_file)
            ignored = first.head.ignored_file
            reason = lack_of(ignored) if ignored else LACKS.get(first.head.cause, "no test file loads")
            id = "provediff/setup-failed" if _builds_only_with(project) else "no-test-results"
            title = f"No test ran{place}: {reason}"
            yield finding(id, title, first.id.file, None, gist(first.head), next_step=carry_step(ignored))
    elif suite.counts.skipped:
        yield replace(finding("no-test-results", f"Every test{place} was skipped"), cause="nothing-to-run")
    else:
        title = f"{project.runner} found no tests{place}"
        yield replace(finding("no-test-results", title), cause="nothing-to-run")
