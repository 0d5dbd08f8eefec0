"""The stages of a verification, in order."""

import time
from contextlib import closing
from pathlib import Path

from msgspec.structs import replace

from provediff.change import open_snapshot
from provediff.experiments.gather import gather
from provediff.experiments.lab import Lab
from provediff.host.sandbox import require_sandbox
from provediff.judge import judge
from provediff.judge.suite import could_not_start
from provediff.model.change import Side
from provediff.model.evidence import Evidence
from provediff.model.options import Options, Progress
from provediff.model.receipt import SPEC_VERSION, Producer, ProjectSummary, Receipt, Subject, TestCounts
from provediff.model.tree import Tree
from provediff.model.version import VERSION
from provediff.pipeline.planning import plan_work
from provediff.pipeline.policy import read_policy


def verify_change(start: Path, options: Options, progress: Progress) -> Receipt:
    started = time.monotonic()
    if options.sandbox:
        require_sandbox()
    progress("reading the change")
    with open_snapshot(start, options) as snapshot:
        policy = read_policy(snapshot, start, options)
        trees: dict[Side, Tree] = {"base": snapshot.tree("base"), "head": snapshot.tree("head")}
        work = plan_work(snapshot.change, trees, policy, options.quick)
        with closing(Lab(snapshot, work.evidence.analysis, work.layouts, options, progress)) as lab:
            projects = tuple(gather(lab, assignment) for assignment in work.assignments)
    receipt = _receipt(replace(work.evidence, projects=projects), options.output_tail)
    return replace(receipt, seconds=round(time.monotonic() - started, 2))


def _receipt(evidence: Evidence, with_tail: bool) -> Receipt:
    judgement, change, projects = judge(evidence), evidence.change, evidence.projects
    suites = [project.suite for project in projects if project.suite]
    tails = "\n\n".join(suite.tail for suite in suites if suite.tail)
    return Receipt(
        SPEC_VERSION,
        Producer("provediff", VERSION),
        Subject(change.base, change.head, change.head_ref),
        judgement.verdict,
        judgement.findings,
        _total([suite.counts for suite in suites]),
        judgement.proofs,
        judgement.risks,
        judgement.not_checked,
        tuple(ProjectSummary(p.project.root or ".", p.runner, p.environment) for p in projects),
        setup_failed=bool(projects) and all(map(could_not_start, projects)) and judgement.verdict != "fail",
        output_tail=tails if with_tail and tails else None,
    )


def _total(counts: list[TestCounts]) -> TestCounts | None:
    if not counts:
        return None
    return TestCounts(
        sum(each.passed for each in counts),
        sum(each.failed for each in counts),
        sum(each.errored for each in counts),
        sum(each.skipped for each in counts),
        "full" if all(each.scope == "full" for each in counts) else "changed",
    )
