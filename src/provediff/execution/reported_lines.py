"""Measures which tests run a compiled language's lines, by having each changed statement report itself."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from provediff.execution.attempt import Attempt, Job
from provediff.execution.insertions import InsertedFile, can_be_quoted
from provediff.execution.overlay import Overlay
from provediff.model.edits import Patch, Statement
from provediff.model.run import ANY_TEST, Coverage, Place, TestId, TestResult, table_of
from provediff.model.scenario import select
from provediff.model.tree import Tree
from provediff.toolchains import language_of


class ReportedLines:
    """The reporting form of some statements' files, and what it wrote to `log` in one run."""

    def __init__(self, statements: Sequence[Statement], tree: Tree, log: Path) -> None:
        self._statements, self._tree, self._log = statements, tree, log
        self._reporting: set[int] = set()
        files = sorted({each.file for each in statements}) if can_be_quoted(log) else ()
        self._unfit_flags: set[str] = set()
        self.overlay = Overlay(
            written={file: content for file in files if (content := self._rewritten(file))}
        )

    def carry_out(self, job: Job, start: Callable[[Job], Attempt]) -> Attempt | None:
        """Starts the job on the reporting source. Gives None if there is none, or it does not work."""
        if not self.overlay.written or self._unfit_flags.intersection(job.invocation.plan.args):
            return None
        attempt = replace(start(replace(job, overlay=self.overlay, watch={})), tree=self._tree)
        if attempt.exit_code is None:
            return attempt
        report = attempt.report
        if not report.finished or not report.built or report.problem:
            return None
        coverage = self.coverage(report.results)  # the next job empties the log's folder
        # A test may fail only for our code, as one does that counts allocations or reads the source.
        alone = replace(job, selection=select(report.failing), canary=False, watch={}, tracing=None)
        # By table, since a crash takes whichever row comes first.
        if report.failing and not _tables(report.failing) <= _tables(start(alone).report.failing):
            return None
        return replace(attempt, report=replace(report, coverage=coverage))

    def coverage(self, results: Iterable[TestResult]) -> Coverage:
        """Reads the log. A statement that could not report may have run in any test."""
        named: dict[str, list[TestId]] = defaultdict(list)
        for result in results:
            named[table_of(result.id).name].append(result.id)
        tests = {
            number: {ANY_TEST} for number in range(len(self._statements)) if number not in self._reporting
        }
        for number, names in self._reports():
            found = [test for name in names if name for test in named.get(name, ())]
            tests.setdefault(number, set()).update(found or [ANY_TEST])
        hits = {
            Place(each.file, each.line): frozenset(tests[number])
            for number, each in enumerate(self._statements)
            if number in tests and each.file in self.overlay.written
        }
        return Coverage(frozenset(self.overlay.written), hits)

    def _reports(self) -> Iterator[tuple[int, list[str]]]:
        with suppress(FileNotFoundError), self._log.open(encoding="utf-8", errors="replace") as log:
            for line in log:
                number, *names = line.rstrip("\n").split("\t")
                if number.isdecimal():
                    yield int(number), names

    def _rewritten(self, file: str) -> bytes | None:
        if not (language := language_of(file)) or not language.line_reporting:
            return None
        self._unfit_flags |= language.line_reporting.unfit_flags
        inserted = InsertedFile(file, self._tree, language.line_reporting, len(self._statements), self._log)
        trap, patches = language.mutations.trap.rstrip().encode(), list[Patch]()
        for number, each in enumerate(self._statements):
            if each.file == file and each.trap and inserted.fits(each):
                self._reporting.add(number)
                report = inserted.piece(number)
                patches += (Patch(p.start, p.end, p.replacement.replace(trap, report)) for p in each.trap)
        return inserted.with_pieces(patches) if patches else None


def _tables(tests: Iterable[TestId]) -> set[TestId]:
    return set(map(table_of, tests))
