"""Carries out the confined runs of the search for witnesses."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import partial

from provediff.execution.attempt import Job, Machine
from provediff.execution.evaluator import MailboxEvaluator
from provediff.execution.overlay import Overlay
from provediff.execution.reuse.probes import ProbeMemory
from provediff.execution.sides import Sides
from provediff.host.confinement import why_unconfined
from provediff.host.folders import own_paths
from provediff.host.mailbox import Mailbox
from provediff.model.assignment import Assignment
from provediff.model.errors import SetupError
from provediff.model.search import ConfinedRun, Evaluator, SearchOutcome

_RECORDING_SECONDS = 8  # from its first step on; what it has by then is enough
_STARTING_SECONDS = 180  # with any build


class ConfinedRuns:
    """Starts recorders and evaluators in one project's checkouts."""

    def __init__(
        self, assignment: Assignment, machine: Machine, sides: Sides, memory: ProbeMemory | None = None
    ) -> None:
        self._memory = memory
        self._assignment = assignment
        self._machine = machine
        self._sides = sides

    def why_not(self) -> str:
        """Says why nothing can be confined here. Empty if it can."""
        return why_unconfined()

    def search(
        self, question: object, test_files: Collection[str], make: Callable[[], SearchOutcome]
    ) -> SearchOutcome:
        """Makes a search that starts from these files' tests, unless an earlier answer to it still holds."""
        return self._memory.search(question, test_files, make) if self._memory else make()

    def record(self, run: ConfinedRun) -> list[bytes]:
        """Carries out a run, and gives the recording of each of its processes."""
        with Mailbox(run.mailbox) as mailbox:
            began: list[float] = []

            def is_over(seconds: float) -> bool:
                if not began and mailbox.names("recorded-*"):
                    began.append(seconds)
                return seconds > (began[0] + _RECORDING_SECONDS if began else _STARTING_SECONDS)

            self._start(run, mailbox, is_over)
            # Their names hold process ids, which must not decide their order.
            return sorted(map(mailbox.read, mailbox.names("recorded-*.jsonl")))

    def private_folders(self) -> re.Pattern[str]:
        """Matches the paths of checkouts and temporary folders, which only one side has."""
        return own_paths()

    @contextmanager
    def evaluators(self, runs: Iterable[ConfinedRun]) -> Iterator[Sequence[Evaluator]]:
        """Starts runs that answer requests until the context ends. They then end side by side."""
        with ExitStack() as closing, ExitStack() as dismissing:
            evaluators = []
            for run in runs:
                evaluators.append(MailboxEvaluator(run.mailbox, partial(self._start, run), _STARTING_SECONDS))
                closing.callback(evaluators[-1].close)
                dismissing.callback(evaluators[-1].dismiss)
            yield evaluators

    def _start(self, run: ConfinedRun, mailbox: Mailbox, is_over: Callable[[float], bool]) -> None:
        file = self._assignment.example_file if run.has_example_variables else ""
        job = Job(
            code=run.side,
            invocation=self._assignment.invocations[run.side],
            is_over=lambda seconds: self._sides.must_stop() or is_over(seconds),
            overlay=Overlay(written=dict(run.files)),
            selection=run.selection,
            defaults=self._sides.example_values(file),
            probing=True,
            confined=True,
            mailbox=str(mailbox.path),
        )
        with suppress(SetupError):  # the runs before have told of it
            self._machine.start(job)
        self._sides.check_the_time()
