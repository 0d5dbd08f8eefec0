"""The stages of a verification, in order: plan, run the experiments, read their logs, judge."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager

from msgspec import Struct
from msgspec.structs import replace

from provediff.change import Snapshot
from provediff.change.store import missing_content
from provediff.evidence.log import RunLog
from provediff.execution.checkout_pool import CheckoutPool
from provediff.execution.checkout_store import CheckoutStore
from provediff.execution.confined_runs import ConfinedRuns
from provediff.execution.executor import ProjectExecutor
from provediff.execution.ignored_files import IgnoredFiles
from provediff.execution.reuse.reusing import Reuse
from provediff.execution.run_cache import RunCache
from provediff.execution.sides import Sides
from provediff.experiments.project import Experiments
from provediff.experiments.runs import ProjectRuns
from provediff.host.cache import tidy
from provediff.judge import judge
from provediff.judge.absent_files import files_that_may_sway, refuse_failure_at_stand_in
from provediff.judge.statuses import proven_among, statuses_in
from provediff.judge.steadiness import is_steady
from provediff.model.assignment import Assignment
from provediff.model.change import Side
from provediff.model.evidence import Evidence, ProjectEvidence
from provediff.model.options import Options, Progress
from provediff.model.receipt import ProbeCounts, Receipt
from provediff.model.scenario import Executor
from provediff.model.timings import Stopwatch
from provediff.model.tree import Tree
from provediff.pipeline.keying import with_keys
from provediff.pipeline.planning import Work, plan_work
from provediff.pipeline.policy import Policy
from provediff.pipeline.record import ProjectLog, Record, reader_of, with_projects
from provediff.pipeline.secrets import without_secrets


class Verification(Struct, frozen=True):
    """A fresh receipt, what it was judged from, and what decides whether it may be reused."""

    receipt: Receipt
    record: Record
    is_steady: bool  # another run would say the same, unless the installs change
    installs: frozenset[str]


def run_stages(
    snapshot: Snapshot, policy: Policy, options: Options, progress: Progress, stopwatch: Stopwatch
) -> Verification:
    """Verifies the change in a snapshot."""
    deadline = time.monotonic() + (options.time_limit or math.inf)
    stopwatch.enter("analysis")
    trees: dict[Side, Tree] = {"base": snapshot.tree("base"), "head": snapshot.tree("head")}
    work = plan_work(snapshot.change, trees, policy, options.quick)
    work = replace(work, evidence=replace(work.evidence, claims_refactor=options.refactor))
    ignored = IgnoredFiles(snapshot.repository, snapshot.ignored_paths)
    sides = Sides(
        snapshot.change, work.evidence.analysis, work.layouts, ignored, deadline, snapshot.repository
    )
    with closing(CheckoutStore(snapshot, sides, options, progress)) as store:
        cache = RunCache(snapshot.repository, sides, options, store.installs)

        @contextmanager
        def executor_for(assignment: Assignment) -> Iterator[Executor]:
            reuse = Reuse(assignment, snapshot, sides, cache)
            with closing(CheckoutPool(store, assignment)) as pool, reuse.probe_memory() as probes:
                confined = ConfinedRuns(assignment, pool, sides, probes)
                yield ProjectExecutor(assignment, sides, pool, cache, confined, reuse, probes)

        assignments = (
            replace(store.with_variable_files(each), is_known_too_long=cache.is_known_too_long(each))
            for each in work.assignments
        )
        work = replace(work, assignments=tuple(assignments))
        record, evidence = run_experiments(work, options.probes, executor_for, progress, stopwatch)
    receipt = judge(evidence, options.output_tail)
    tidy()
    refuse_failure_at_stand_in(evidence, receipt)
    if needed := files_that_may_sway(evidence, trees, receipt.verdict):
        raise missing_content(needed, ", which the tests may need")
    receipt = without_secrets(with_keys(receipt, evidence, trees), store.secrets)
    return Verification(receipt, record, all(map(is_steady, evidence.projects)), frozenset(store.installs))


def run_experiments(
    work: Work,
    probes: int,
    executor_for: Callable[[Assignment], AbstractContextManager[Executor]],
    progress: Progress,
    stopwatch: Stopwatch,
) -> tuple[Record, Evidence]:
    """Runs each project's experiments in turn, and reads their logs."""
    before_runs = replace(work.evidence, probes=ProbeCounts(probes, 0, 0, 0))
    experiments = Experiments(before_runs.change, before_runs.analysis, work.layouts, probes)
    logs: list[ProjectLog] = []
    projects: list[ProjectEvidence] = []
    for assignment in work.assignments:
        log = RunLog()
        reader = reader_of(log, assignment, before_runs)
        with executor_for(assignment) as executor:
            runs = ProjectRuns(assignment, executor, log, reader, progress, stopwatch)
            experiments.run(runs, proven_among(statuses_in(projects)))
        stopwatch.enter("judging")
        logs.append(ProjectLog(assignment, log.entries))
        projects.append(reader.evidence())
    return Record(before_runs, tuple(logs)), with_projects(before_runs, tuple(projects))
