"""The stages of a verification, in order: plan, gather, judge."""

from contextlib import closing

from msgspec import Struct
from msgspec.structs import replace

from provediff.change import Snapshot
from provediff.experiments.gather import gather
from provediff.experiments.lab import Lab
from provediff.host.cache import tidy
from provediff.judge import judge
from provediff.judge.suite import could_not_start, has_results
from provediff.model.change import Side
from provediff.model.evidence import MACHINE_CAUSES, Evidence, ProjectEvidence
from provediff.model.options import Options, Progress
from provediff.model.receipt import SPEC_VERSION, Producer, ProjectSummary, Receipt, Subject, TestCounts
from provediff.model.tree import Tree
from provediff.model.version import VERSION
from provediff.pipeline.absent_files import refuse_swayed_verdict
from provediff.pipeline.planning import plan_work
from provediff.pipeline.policy import Policy


class Outcome(Struct, frozen=True):
    receipt: Receipt
    is_steady: bool  # another run would say the same, unless the installs change
    installs: frozenset[str]


def run_stages(snapshot: Snapshot, policy: Policy, options: Options, progress: Progress) -> Outcome:
    trees: dict[Side, Tree] = {"base": snapshot.tree("base"), "head": snapshot.tree("head")}
    work = plan_work(snapshot.change, trees, policy, options.quick)
    with closing(Lab(snapshot, work.evidence.analysis, work.layouts, options, progress)) as lab:
        projects = tuple(gather(lab, assignment) for assignment in work.assignments)
    evidence = replace(work.evidence, projects=projects, probes=lab.probes)
    receipt = _receipt(evidence, options.output_tail)
    tidy()
    refuse_swayed_verdict(evidence, trees, receipt.verdict)
    return Outcome(receipt, all(map(_is_steady, projects)), frozenset(lab.installs))


def _is_steady(project: ProjectEvidence) -> bool:
    """A failure may be the machine's, and the user may mend that without touching the tree."""
    if project.head_setup or project.base_setup or project.base_trouble or project.doubts or project.notes:
        return False
    if project.suite and not (project.suite.status == "finished" and has_results(project)):
        return False
    return not any(
        test.head.outcome not in ("pass", "skip")
        or test.on_base.outcome == "flaky"
        or test.on_base.cause in MACHINE_CAUSES
        for test in project.tests
    )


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
        regions=judgement.regions,
        edits=judgement.edits,
        probes=evidence.probes if evidence.probes.ran else None,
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
