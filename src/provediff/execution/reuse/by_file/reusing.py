"""Starts a wide run without the test files that nothing has happened to since they were green."""

from collections.abc import Callable, Iterable, Mapping, Set

from msgspec.structs import replace

from provediff.analysis.layout import Layout
from provediff.change.trees import GitTree
from provediff.execution.attempt import Attempt, Job
from provediff.execution.reuse.by_file.holding import Holding
from provediff.execution.reuse.by_file.learning import completed, memory_after
from provediff.execution.reuse.by_file.memory import FileMemory, GreenFile
from provediff.execution.run_cache import RunCache
from provediff.model.assignment import Assignment
from provediff.model.change import Side
from provediff.model.run import Report, Selection, TestId, Tracing
from provediff.model.tree import is_inside


class ReuseByFile:
    """Holds one project's memory of test files, as the last verification left it."""

    def __init__(self, assignment: Assignment, layouts: Mapping[Side, Layout], cache: RunCache) -> None:
        self._assignment, self._layouts, self._cache = assignment, layouts, cache
        self._memory = cache.kept(assignment, FileMemory)
        self.versions = self._memory.versions if self._memory else {}  # of the files, as they were then

    def carry_out(self, job: Job, tree: GitTree, start: Callable[[Job], Attempt], is_suite: bool) -> Attempt:
        """Starts what is left of the job, if anything is."""
        if job.selection and job.selection.tests:
            return start(job)
        holding = self._holding(job, tree)
        kept = holding.files(trusts_imports=self._assignment.quick) if holding else {}
        if holding and (spared := self._spared(job, kept, holding)):
            rest = _without(job, spared, is_suite)
            attempt = _of_nothing(tree) if rest.selection == Selection(()) else start(rest)
            if job.code == "base" or not attempt.load_errors:  # or else the spared files may not load either
                self._learn(rest, attempt, tree, holding, spared | _not_due(job, kept), is_suite)
                return completed(attempt, holding, spared)
        attempt = start(whole := _without(job, {}, is_suite))
        self._learn(whole, attempt, tree, holding, _not_due(job, kept), is_suite)
        return attempt

    def forget(self) -> None:
        """Keeps the next verification from sparing any test."""
        self._cache.keep(self._assignment, FileMemory, None)

    def remembers_passing(self, tests: Set[TestId]) -> bool:
        """Says whether any of these tests could be spared."""
        return bool(self._memory and any(test.file in self._memory.green.stored for test in tests))

    def _holding(self, job: Job, tree: GitTree) -> Holding | None:
        is_head = job.code == "head" and not job.overlay.borrowed
        layouts = {side: self._layouts["head" if is_head else side] for side in self._layouts}
        return Holding(self._memory, tree, layouts, job.watch) if self._memory else None

    def _learn(
        self,
        job: Job,
        attempt: Attempt,
        tree: GitTree,
        holding: Holding | None,
        kept: Mapping[str, GreenFile],
        is_suite: bool,
    ) -> None:
        if is_suite and attempt.report.is_sound and not attempt.had_servers:
            self._cache.keep(self._assignment, FileMemory, memory_after(job, attempt, tree, holding, kept))

    def _spared(self, job: Job, kept: Mapping[str, GreenFile], holding: Holding) -> dict[str, GreenFile]:
        spared = _due(job, kept)
        for group in self._sentinels(job, holding) if job.code == "head" else ():
            if group and group <= spared.keys():
                del spared[_quickest(group, spared)]
        return spared

    def _sentinels(self, job: Job, holding: Holding) -> list[set[str]]:
        """One file of each group has to run: to show that a changed module still loads, or for the canary."""
        due, root = _due(job, holding.green), self._assignment.project.root
        groups = [
            {path for path, each in due.items() if any(use.file == module for use in each.uses)}
            for module in sorted(holding.changed)
        ]
        if job.canary:
            tests = (path for path in self._assignment.test_files if is_inside(path, root))
            groups.append({*due, *(path for path in tests if _is_due(job, path))})
        return groups


def _is_due(job: Job, path: str) -> bool:
    return not job.selection or path in job.selection.file_set


def _due(job: Job, files: Mapping[str, GreenFile]) -> dict[str, GreenFile]:
    """Only a runner that notes footprints can leave files out of its whole suite."""
    return {path: each for path, each in files.items() if _is_due(job, path) and (job.selection or each.uses)}


def _not_due(job: Job, files: Mapping[str, GreenFile]) -> dict[str, GreenFile]:
    return {path: each for path, each in files.items() if not _is_due(job, path)}


def _of_nothing(tree: GitTree) -> Attempt:
    return Attempt(Report(finished=True), exit_code=0, seconds=0, tail="", checkout="", tree=tree)


def _quickest(paths: Iterable[str], files: Mapping[str, GreenFile]) -> str:
    def cost(path: str) -> tuple[bool, float, str]:
        results = files[path].results
        return all(each.outcome == "skip" for each in results), sum(each.seconds for each in results), path

    return min(paths, key=cost)


def _without(job: Job, spared: Mapping[str, GreenFile], is_suite: bool) -> Job:
    tracing = Tracing(frozenset(TestId(path, "") for path in spared))
    if not job.selection:
        return replace(job, tracing=tracing if is_suite or spared else None)
    selection = Selection(tuple(path for path in job.selection.files if path not in spared))
    return replace(job, selection=selection, tracing=Tracing() if is_suite else None)
