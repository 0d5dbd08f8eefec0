"""Puts what a run spared together with what it ran: as the run's report, and as the next memory."""

import time
from collections.abc import Iterator, Mapping, Sequence, Set

from msgspec.structs import replace

from provediff.change.trees import GitTree
from provediff.execution.reuse.by_test.memory import Memory, Passed
from provediff.execution.reuse.by_test.sparing import Sparing
from provediff.execution.reuse.kept_coverage import KeptCoverage, Watch
from provediff.execution.reuse.versions import packed, versions_of
from provediff.model.run import Coverage, Footprints, Place, Report, TestId, TestResult
from provediff.model.steps import READ, UNKNOWN, StepTable


def completed(report: Report, sparing: Sparing) -> Report:
    """Gives the spared tests their remembered times and coverage."""
    if not (reused := {result.id for result in report.results if result.is_reused}):
        return report
    seconds = {each.test: each.seconds for each in sparing.memory.passed}
    results = (replace(each, seconds=seconds[each.id]) if each.is_reused else each for each in report.results)
    return replace(report, results=tuple(results), coverage=_coverage(report.coverage, sparing, reused))


def memory_after(
    report: Report, fresh: Footprints, tree: GitTree, watch: Watch, sparing: Sparing | None
) -> Memory:
    """Remembers the run's passing tests, and the earlier ones that still hold though it did not run them."""
    table = StepTable()
    masks = _adopted(table, fresh, tree.paths)
    rerun = {each.id for each in report.results if not each.is_reused}
    memory = Memory(
        time.time(),
        versions_of(tree.files),
        packed(
            fresh.traced, tree, *((sparing.memory.sources, sparing.changes.files) if sparing else ({}, set()))
        ),
        tuple(table.steps),
        {owner.file: f"{mask:x}" for owner, mask in masks.items() if not owner.name},
        tuple(_passed(report.results, masks)),
        report.failing,
        fresh.untraced,
    )
    coverage = report.coverage
    if sparing and (kept := sparing.tests - rerun):
        memory = _with_earlier(memory, table, sparing, kept, fresh)
        coverage = _coverage(coverage, sparing, kept)
    return replace(memory, coverage=KeptCoverage.of(coverage, watch))


def _passed(results: Sequence[TestResult], masks: Mapping[TestId, int]) -> Iterator[Passed]:
    """Not tests that share a name, which a runner can only spare together."""
    listed = {each.id for each in results}
    for each in results:
        is_repeated = TestId(each.id.file, f"{each.id.name} #2") in listed
        if each.outcome == "pass" and each.id.name and each.id in masks and not is_repeated:
            yield Passed(each.id, each.seconds, f"{masks[each.id]:x}")


def _adopted(table: StepTable, fresh: Footprints, tracked: Set[str]) -> dict[TestId, int]:
    """A test that reads an untracked file may need another that wrote it. The runner's own do not count."""
    strays = {step for step in fresh.steps if step.file and step.file not in tracked}
    of_a_test = table.adopting([_known(step, strays, UNKNOWN) for step in fresh.steps])
    of_many = table.adopting([_known(step, strays, None) for step in fresh.steps])
    return {owner: (of_a_test if owner.name else of_many)(mask) for owner, mask in fresh.masks.items()}


def _known(step: Place, strays: Set[Place], if_read: Place | None) -> Place | None:
    return step if step not in strays else if_read if step.line == READ else None


def _with_earlier(
    memory: Memory, table: StepTable, sparing: Sparing, kept: Set[TestId], fresh: Footprints
) -> Memory:
    old, changes = sparing.memory, sparing.changes
    adopt = table.adopting([changes.moved(step) for step in old.steps])
    shared = {
        file: f"{adopt(int(mask, 16)) | int(memory.shared.get(file, '0'), 16):x}"
        for file, mask in old.shared.items()
        if file not in changes.whole_files
    }
    passed = [
        replace(each, mask=f"{adopt(sparing.masks[each.test]):x}") for each in old.passed if each.test in kept
    ]
    # A file that only a spared test loads, or that it loads unseen, stays as the earlier run saw it.
    outdated = changes.files | fresh.untraced
    sources = {file: source for file, source in old.sources.items() if file not in outdated}
    sources |= {file: source for file, source in memory.sources.items() if file not in old.untraced}
    return replace(
        memory,
        since=old.since,
        sources=sources,
        steps=tuple(table.steps),
        shared=memory.shared | shared,
        passed=(*memory.passed, *passed),
        untraced=old.untraced | fresh.untraced,
    )


def _coverage(fresh: Coverage | None, sparing: Sparing, tests: Set[TestId]) -> Coverage | None:
    return sparing.memory.coverage.added_to(fresh, sparing.measured_before, tests)
