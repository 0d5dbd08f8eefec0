"""Measures coverage for runners that have none, by having each changed statement report that it ran."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from provediff.execution.overlay import Overlay
from provediff.model.edits import Patch, Statement, apply
from provediff.model.run import ANY_TEST, Coverage, Place, TestId, TestResult
from provediff.model.tree import Tree, read_bytes
from provediff.toolchains import language_of

_PLAIN_PATH = re.compile(r"[\w/:. @+-]+", re.ASCII)  # it is written in a literal of any language
_COMMENT = re.compile(rb"^\s*//.*", re.MULTILINE)


class ReportedLines:
    """The reporting form of some statements' files, and what it wrote to `log` in one run."""

    def __init__(self, statements: Sequence[Statement], tree: Tree, log: Path) -> None:
        self._statements, self._tree, self._log = statements, tree, log
        self._reporting: set[int] = set()
        files = sorted({each.file for each in statements}) if _PLAIN_PATH.fullmatch(log.as_posix()) else ()
        self.overlay = Overlay(
            written={file: content for file in files if (content := self._rewritten(file))}
        )

    def coverage(self, results: Iterable[TestResult]) -> Coverage:
        """Reads the log. A statement that could not report may have run in any test."""
        named: dict[str, list[TestId]] = defaultdict(list)
        for result in results:
            named[result.id.name.partition("[")[0]].append(result.id)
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
        language = language_of(file)
        if not language or not (reporting := language.line_reporting):
            return None
        content, trap = read_bytes(self._tree, file), language.mutations.trap.rstrip().encode()
        on_one_line = b" ".join(_COMMENT.sub(b"", reporting.statement).split())
        patches: list[Patch] = []
        for number, each in enumerate(self._statements):
            if each.file == file and each.trap and _fits(each, content, reporting.unfit_function):
                self._reporting.add(number)
                report = self._filled(on_one_line, file, number)
                patches += (Patch(p.start, p.end, p.replacement.replace(trap, report)) for p in each.trap)
        patches.sort(key=lambda patch: patch.start)
        return apply(content, patches) + b"\n" + self._filled(reporting.helper, file, 0) if patches else None

    def _filled(self, code: bytes, file: str, number: int) -> bytes:
        values = {
            b"NUMBER": str(number),
            b"COUNT": str(len(self._statements)),
            b"LOG": self._log.as_posix(),
            b"HELPER": f"ProvediffLines{sha256(ascii(file).encode()).hexdigest()[:8]}",
        }
        return re.sub(rb"PROVEDIFF_([A-Z]+)", lambda found: values[found[1]].encode(), code)


def _fits(statement: Statement, content: bytes, unfit_function: re.Pattern[bytes] | None) -> bool:
    if not statement.function or not unfit_function:
        return True
    return not unfit_function.search(content.split(b"\n")[statement.function.line - 1])
