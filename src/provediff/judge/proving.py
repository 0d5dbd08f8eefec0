"""Decides whether anything proves the change."""

from collections.abc import Iterable, Iterator, Sequence, Set
from typing import Literal

from msgspec.structs import replace

from provediff.judge.hollowness import Weight, weigh_proofs
from provediff.judge.regions import findings as region_findings
from provediff.judge.regions import misses
from provediff.judge.statuses import StatementStatus
from provediff.judge.suite import has_results
from provediff.judge.witnesses import Remark, Searched
from provediff.judge.wording import (
    LACKS,
    RUN_IT_ELSEWHERE,
    as_subject,
    count,
    finding,
    gist,
    lack_of,
    listed,
    with_message,
    within,
)
from provediff.model.evidence import ChangedCode, Evidence, HeadTest, Novelty, ProjectEvidence
from provediff.model.receipt import Anchor, Failure, Finding, Proof

_NO_FILE = "(unknown file)"  # a JUnit report need not name one, and a receipt must

_RENAMED = "only for a name that was changed"


def proofs(evidence: Evidence) -> tuple[Proof, ...]:
    """Lists the new and changed tests, and old ones that prove the change. Those that prove it come first."""
    shown = [
        (test, weights.get(test))
        for project in evidence.projects
        if has_results(project)
        for weights in [weigh_proofs(project)]
        for test in project.tests
        if test.id.name and (test.novelty != "old" or test.proves)
    ]

    if _only_renames(evidence):
        shown = [
            (test, weight and replace(weight, hollow=weight.hollow or _RENAMED)) for test, weight in shown
        ]

    def order(pair: tuple[HeadTest, Weight | None]) -> tuple[bool, ...]:
        test, weight = pair
        is_weak = not weight or bool(weight.hollow)
        return not weight, is_weak, test.on_base.cause == "name", test.novelty in ("old", "support")

    return tuple(_proof(*pair) for pair in sorted(shown, key=order))


def findings(evidence: Evidence, regions: Sequence[StatementStatus]) -> Iterator[Finding]:
    """Gives the findings about changed code that no test proves."""
    told: set[str] = set()
    for code in evidence.changed_code:
        files = {source.file for source in code.sources}
        own = [region for region in regions if region.statement.file in files]
        projects = [project for project in evidence.projects if project.project in code.testers]
        tests = [test for project in projects for test in _able_to_vouch(project, code)]
        able = set(tests)
        weighed = [pair for project in projects for pair in weigh_proofs(project).items() if pair[0] in able]
        searched = Searched(evidence, code, projects)
        if any(not weight.hollow for _, weight in weighed):
            yield from _beside_a_proof(evidence, code, searched)
            continue
        told |= files
        # Where no test could run on one side, the findings about that say all there is to say.
        answered = [p for p in projects if not p.head_setup and not p.base_setup and _has_answered(p)]
        # A project with no test due has no answer of its own to give for one that ran out of time.
        if projects and not any(p.suite or not any(each.unfinished for each in projects) for p in answered):
            continue
        unmatched = [
            t for t in tests if t.novelty != "old" and t.head.outcome == "pass" and _has_no_result(t)
        ]
        if trouble := next((project.base_trouble for project in answered if project.base_trouble), ""):
            yield finding(
                "base-run-failed", f"The tests{within(code.root)} gave no result on base", detail=trouble
            )
        elif unmatched:
            title = f"{count(len(unmatched), 'new or changed test')} could not be compared with base"
            detail = listed(with_message(test.id, test.on_base) for test in unmatched)
            yield finding("proofs-unmatched", title, unmatched[0].id.file, unmatched[0].line, detail)
        elif searched.found:
            plain = _not_proven(code, tests, own, weighed, Remark())
            yield replace(searched.behaviour_changed(plain.detail or ""), anchors=plain.anchors)
        elif checked := searched.refactor_checked(own):
            yield checked
        elif _is_guarded(own, files) and not (
            searched.saw_a_difference or any(t.novelty == "new" for t in tests)
        ):
            detail = "No test fails without the change, and every break of it that was tried was caught."
            title = f"A refactor under test{within(code.root)}"
            yield finding(
                "provediff/guarded-refactor", title, own[0].statement.file, own[0].statement.line, detail
            )
        else:
            yield _not_proven(code, tests, own, weighed, searched.why_unchecked(own))
    everything = (test for project in evidence.projects for test in project.tests)
    yield from region_findings(regions, told, _kept_from_running(everything))


def _beside_a_proof(evidence: Evidence, code: ChangedCode, searched: Searched) -> Iterator[Finding]:
    yield from searched.beside_a_proof()
    if _only_renames(evidence):
        source, names = code.sources[0], evidence.analysis.renames
        title = "Only names changed: " + ", ".join(f"{old} to {new}" for old, new in names[:3])
        title += f" and {len(names) - 3} more" if names[3:] else ""
        yield finding("provediff/renamed", title, source.file, source.behaviour[0])


def _only_renames(evidence: Evidence) -> bool:
    """A test that fails on base for anything but a missing name shows that a name was behaviour."""
    tests = (test for project in evidence.projects for test in project.tests if test.proves)
    return bool(evidence.analysis.renames) and all(test.on_base.cause == "name" for test in tests)


def _kept_from_running(tests: Iterable[HeadTest]) -> str:
    """Of the change's own tests, one that could have decided it on another machine."""
    edited = [test for test in tests if test.novelty in ("new", "changed")]
    if skipped := [test for test in edited if test.head.outcome == "skip"]:
        why = f"{as_subject(skipped[0].id)} might prove it, but it is skipped on this machine"
        return why + (f": {gist(skipped[0].head)}" if skipped[0].head.message else ".")
    if wanting := next((test for test in edited if test.head.ignored_file), None):
        return _cannot_run(wanting, lack_of(wanting.head.ignored_file))
    if blocked := [test for test in edited if test.head.failed and test.head.cause in LACKS]:
        return _cannot_run(blocked[0], LACKS[blocked[0].head.cause])
    return ""


def _cannot_run(test: HeadTest, why: str) -> str:
    return f"{as_subject(test.id)} might prove it, but it cannot run here: {why}."


def _has_answered(project: ProjectEvidence) -> bool:
    return _ran_through(project) if project.suite else not project.unfinished


def _ran_through(project: ProjectEvidence) -> bool:
    return has_results(project) and bool(project.suite and project.suite.status in ("finished", "unblamed"))


def _is_guarded(regions: Sequence[StatementStatus], files: set[str]) -> bool:
    is_whole = files == {region.statement.file for region in regions}
    return is_whole and all(region.status in ("guarded", "proven") for region in regions)


def _able_to_vouch(project: ProjectEvidence, code: ChangedCode) -> list[HeadTest]:
    if not has_results(project):
        return []
    return [
        test for test in project.tests if project.project.root == code.root or test.id.file in code.reached_by
    ]


def _may_be_a_refactor(regions: Sequence[StatementStatus]) -> bool:
    statuses = {region.status for region in regions}
    is_cut_short = any(region.reason == "no-budget" for region in regions)
    return is_cut_short and statuses.isdisjoint(("executed", "unexecuted"))


def _has_no_result(test: HeadTest) -> bool:
    return test.on_base.outcome in ("missing", "unknown")


def _why_none_proves(code: ChangedCode, novelties: Set[Novelty]) -> str:
    if novelties & {"new", "changed"}:
        return "No new or changed test both fails on base and passes on head."
    if not code.testers:
        return "No test ran that could prove it."
    if "support" in novelties:
        return "No test fails without the change."
    return "No test was added or changed, and no old test fails without the change."


def _not_proven(
    code: ChangedCode,
    tests: Sequence[HeadTest],
    regions: Sequence[StatementStatus],
    hollow: Sequence[tuple[HeadTest, Weight]],
    remark: Remark,
) -> Finding:
    edited = [test for test in tests if test.novelty in ("new", "changed")]
    step = ""
    if why := _kept_from_running(tests):
        step = RUN_IT_ELSEWHERE
    elif hollow:
        test, weight = hollow[0]
        why = f"{as_subject(test.id)} fails on base, but {weight.hollow}."
        step = "Make the test run the changed code and check what it gives."
    elif idle := [test for test in edited if test.head.outcome == test.on_base.outcome == "pass"]:
        names = as_subject(idle[0].id) + (" passes" if len(idle) == 1 else f" and {len(idle) - 1} more pass")
        why = f"{names} without the change too."
    else:
        why = _why_none_proves(code, {test.novelty for test in tests})
    if not edited and _may_be_a_refactor(regions):
        why += " It may be a refactor: no break was missed before the probes ran out."
        step = "Add a test that fails without the change. For a refactor, verify with more --probes."
    if remark.is_about_a_refactor and step != RUN_IT_ELSEWHERE:
        why, step = "", remark.step  # no test can fail without a refactor
    elif not step and regions and all(region.status == "unexecuted" for region in regions):
        step = "Add a test that runs this code and checks what it does."
    elif not step and not edited and remark.step:
        step = remark.step
    why = f"{why} {remark.text}".strip()
    files = sorted(code.sources, key=lambda source: -len(source.behaviour))
    first = next((r.statement for r in regions if r.status not in ("proven", "guarded")), None)
    file, line = (first.file, first.line) if first else (files[0].file, files[0].behaviour[0])
    if missed := misses(regions, file):
        why += "\n" + listed(missed)
    elif others := [source.file for source in files if source.file != file]:
        why += "\nAlso changed: " + ", ".join(listed(others).splitlines())
    title = (
        "The refactor{} could not be checked" if remark.is_about_a_refactor else "No test proves the change{}"
    )
    title = title.format(within(code.root))
    about = (Anchor("change", source.file, each) for source in code.sources for each in source.behaviour)
    return finding("change-not-proven", title, file, line, why, next_step=step, about=about)


def _proof(test: HeadTest, weight: Weight | None) -> Proof:
    head, base = test.head.outcome, test.on_base.outcome
    after: Literal["pass", "fail", "error", "skip"] = head if head in ("fail", "error", "skip") else "pass"
    before: Literal["pass", "fail", "error", "skip", "missing"] = (
        "missing" if base == "unknown" else "pass" if base == "flaky" else base
    )
    if not weight:
        # The format has no other word for a test that one side gave no result for.
        is_uncompared = head == "skip" or before in ("skip", "missing")
        verdict: Literal["failing", "skipped", "does-not-constrain"] = (
            "failing" if test.head.failed else "skipped" if is_uncompared else "does-not-constrain"
        )
        return Proof(test.id.file or _NO_FILE, test.id.name, before, after, verdict, test.line)
    seen = test.on_base
    file, line = (seen.place.file, seen.place.line) if seen.place else (None, None)
    return Proof(
        test.id.file or _NO_FILE,
        test.id.name,
        before,
        after,
        "proves-change",
        test.line,
        weight.strength,
        Failure(gist(seen), file, line, seen.code or None),
        weight.hollow or None,
    )
