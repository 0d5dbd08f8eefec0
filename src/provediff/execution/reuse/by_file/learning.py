"""Puts the spared files together with those that ran: as the run's attempt, and as the next memory."""

import time
from collections import defaultdict
from collections.abc import Iterable, Mapping

from msgspec.structs import replace

from provediff.change.trees import GitTree
from provediff.execution.attempt import Attempt, Job
from provediff.execution.reuse.by_file.holding import Holding
from provediff.execution.reuse.by_file.memory import FileMemory, GreenFile, GreenFiles
from provediff.execution.reuse.kept_coverage import KeptCoverage
from provediff.execution.reuse.versions import packed, versions_of
from provediff.model.run import Coverage, TestResult


def completed(attempt: Attempt, holding: Holding, spared: Mapping[str, GreenFile]) -> Attempt:
    """Adds the spared files' results and coverage. Their time counts too, since limits derive from it."""
    report, fresh = attempt.report, {each.id for each in attempt.report.results}
    earlier = (each for file in spared.values() for each in file.results if each.id not in fresh)
    results = (*report.results, *(replace(each, is_reused=each.outcome == "pass") for each in earlier))
    return replace(
        attempt,
        report=replace(
            report, results=results, coverage=_coverage(report.coverage, holding, spared.values())
        ),
        seconds=attempt.seconds + sum(file.overhead for file in spared.values()),
    )


def memory_after(
    job: Job, attempt: Attempt, tree: GitTree, holding: Holding | None, kept: Mapping[str, GreenFile]
) -> FileMemory:
    """Remembers the green files of a job as it was started, and the `kept` ones, which it did not run."""
    files = _green_files(job, attempt, tree) | dict(kept)
    loaded = {use.file for file in files.values() for use in file.uses if use.is_loaded}
    since, coverage = time.time(), attempt.report.coverage
    if holding and kept:
        since, coverage = holding.memory.since, _coverage(coverage, holding, kept.values())
    sources = packed(loaded, tree, *((holding.memory.sources, holding.changed) if holding else ({}, set())))
    versions = holding.versions if holding else versions_of(tree.files)
    return FileMemory(since, versions, sources, KeptCoverage.of(coverage, job.watch), GreenFiles.of(files))


def _green_files(job: Job, attempt: Attempt, tree: GitTree) -> dict[str, GreenFile]:
    report = attempt.report
    by_file: dict[str, list[TestResult]] = defaultdict(list)
    for result in report.results:
        by_file[result.id.file].append(result)
    overhead = max(attempt.seconds - sum(each.seconds for each in report.results), 0) / max(len(by_file), 1)
    red = {test.file for test in report.failing} | {error.file for error in report.load_errors}
    # A runner may run some tests of a file that was not selected.
    whole = tree.paths & job.selection.file_set if job.selection else tree.paths
    return {
        path: GreenFile(tuple(results), overhead, report.uses.get(path, ()))
        for path, results in by_file.items()
        if path in whole and path not in red
    }


def _coverage(fresh: Coverage | None, holding: Holding, files: Iterable[GreenFile]) -> Coverage | None:
    tests = {each.id for file in files for each in file.results}
    return holding.memory.coverage.added_to(fresh, holding.measured, tests)
