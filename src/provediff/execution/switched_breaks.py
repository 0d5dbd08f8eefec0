"""Builds a compiled project once with many breaks in it, and switches one on for each run."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from provediff.change.files import disk_errors_explained, ensure_folder, remove
from provediff.execution.attempt import Attempt, Job
from provediff.execution.insertions import InsertedFile, can_be_quoted
from provediff.execution.overlay import Overlay
from provediff.model.edits import Break, Patch, Statement
from provediff.model.probes import ProbeTarget, break_of
from provediff.model.run import Place
from provediff.model.tree import Tree
from provediff.model.turns import breaks_in_turns
from provediff.toolchains import language_of

_MOST_BREAKS = 200
_LONGEST_COPY = 4000  # bytes
_MOST_FAILED_BUILDS = 3
_HEADING = re.compile(rb"// provediff: break (\d+)$")


class _Switched(NamedTuple):
    statement: Statement
    fault: Break
    start: int  # of the code that is copied
    end: int


class SwitchedBreaks:
    """The breaks of some statements in one checkout. Each is on while `folder` has a file with its number.

    A broken copy of each statement stands before the real one: `if ON { broken } else { real }`. The code
    that asks for a switch writes to its file, which shows that the break took effect.
    """

    def __init__(self, statements: Sequence[Statement], tree: Tree, folder: Path) -> None:
        self._folder = folder
        self._files = {
            file: InsertedFile(file, tree, language.break_switch, _MOST_BREAKS, folder)
            for file in {each.file for each in statements if can_be_quoted(folder)}
            if (language := language_of(file)) and language.break_switch
        }
        self._breaks = dict(enumerate(islice(self._most_telling_first(statements), _MOST_BREAKS)))
        self._written = self._rewritten()
        self._failed_builds = 0

    def carry_out(self, job: Job, start: Callable[[Job], Attempt]) -> Attempt | None:
        """Starts a break's job or a control. Gives None if that needs a build of its own."""
        while self._breaks and self._failed_builds < _MOST_FAILED_BUILDS:
            number = self._number_of(job.switched_on)
            if job.switched_on and number is None:
                return None
            self._switch_on(number)
            attempt = start(replace(job, overlay=Overlay(written=dict(self._written))))
            if attempt.exit_code is None or (attempt.report.built and self._was_asked()):
                return attempt
            if attempt.report.built and not attempt.report.problem:
                # Code that only the compiler runs, as for a macro, asks no switch.
                return attempt if number is None else None
            self._leave_out_what_failed(attempt)
        return None

    def _leave_out_what_failed(self, attempt: Attempt) -> None:
        """If no error points to a break, all are left out."""
        self._failed_builds += 1
        places = [place for error in attempt.load_errors for place in error.frames]
        blamed = {each for place in places for each in self._blamed(place)}
        self._breaks = {at: each for at, each in self._breaks.items() if blamed and at not in blamed}
        self._written = self._rewritten()

    def _most_telling_first(self, statements: Sequence[Statement]) -> Iterator[_Switched]:
        fit = [each for each in statements if each.file in self._files and self._files[each.file].fits(each)]
        for statement, fault in breaks_in_turns((each, each.breaks) for each in fit):
            if fault.host and fault.host[1] - fault.host[0] <= _LONGEST_COPY:
                yield _Switched(statement, fault, *fault.host)

    def _number_of(self, target: ProbeTarget | None) -> int | None:
        numbers = (at for at, each in self._breaks.items() if break_of(each.statement, each.fault) == target)
        return next(numbers, None)

    def _switch_on(self, number: int | None) -> None:
        with disk_errors_explained():
            remove(self._folder)
            ensure_folder(self._folder)
            if number is not None:
                (self._folder / str(number)).touch()

    def _was_asked(self) -> bool:
        return any(switch.stat().st_size for switch in self._folder.glob("*"))

    def _rewritten(self) -> dict[str, bytes]:
        copies: dict[str, dict[tuple[int, int], bytes]] = defaultdict(lambda: defaultdict(bytes))
        for number, (statement, fault, start, end) in self._breaks.items():
            file = self._files[statement.file]
            broken = file.content[start : fault.start] + fault.replacement + file.content[fault.end : end]
            branch = b"if %s { // provediff: break %d\n%s\n} else " % (file.piece(number), number, broken)
            copies[statement.file][start, end] += branch
        return {path: self._files[path].with_pieces(_around(hosts)) for path, hosts in copies.items()}

    def _blamed(self, error: Place) -> list[int]:
        """The break whose copy holds the line, or else those beside the copy before it."""
        above = self._written.get(error.file, b"").split(b"\n")[: error.line]
        for distance, line in enumerate(reversed(above)):
            if (heading := _HEADING.search(line)) and (near := self._breaks.get(int(heading[1]))):
                if distance <= self._files[error.file].content.count(b"\n", near.start, near.end) + 1:
                    return [int(heading[1])]
                return self._suspects_beside(near.statement)
        return []

    def _suspects_beside(self, statement: Statement) -> list[int]:
        """A dropped statement shows its lack elsewhere in its function, as when nothing is returned."""
        around = statement.file, statement.function
        own = [at for at, (each, *_) in self._breaks.items() if (each.file, each.function) == around]
        return [at for at in own if self._breaks[at].fault.kind == "drop"] or own


def _around(branches: dict[tuple[int, int], bytes]) -> list[Patch]:
    """Closings come first, for where one statement starts just as another ends."""
    closings = [Patch(end, end, b" }") for _, end in branches]
    return [*closings, *(Patch(start, start, code + b"{ ") for (start, _), code in branches.items())]
