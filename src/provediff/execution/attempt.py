"""One start of a test runner. A run takes several when the first does not give every test a result."""

import math
from collections.abc import Callable, Iterator, Mapping
from typing import Protocol

from msgspec import Struct

from provediff.execution.overlay import Overlay
from provediff.model.assignment import Invocation
from provediff.model.change import Side
from provediff.model.edits import Statement
from provediff.model.probes import ProbeTarget
from provediff.model.run import LoadError, Place, Report, Selection, Tracing
from provediff.model.scenario import EnvironmentFacts
from provediff.model.tree import Tree


class Job(Struct, frozen=True, kw_only=True):
    """What one attempt is to start, and in which files."""

    code: Side
    invocation: Invocation
    is_over: Callable[[float], bool]  # given the seconds so far, says whether to stop it
    is_late: Callable[[], bool] = lambda: False  # stops its tests, but no build or migration
    overlay: Overlay = Overlay()
    selection: Selection | None = None
    defaults: Mapping[str, str] = {}  # variables that count only where nothing else sets them
    canary: bool = False
    watch: Mapping[str, tuple[tuple[int, int], ...]] = {}  # as in RunRequest
    reporting: tuple[Statement, ...] = ()  # the same statements, if they can report themselves instead
    switchable: tuple[Statement, ...] = ()  # their breaks may share one build, in place of the overlay
    switched_on: ProbeTarget | None = None  # the break that the overlay holds, if it is one of those
    tracing: Tracing | None = None
    fail_fast: bool = False
    warm: bool = False  # if it has to be repeated cold, it gets its time anew
    probing: bool = False  # the overlay may edit the source: all is built again, and the run is guarded
    keeps_network: bool = False  # though it is probing: its `setup` command already runs, outside its sandbox
    confined: bool = False  # it runs made-up inputs: no network, and no writes outside its own folders
    mailbox: str = ""  # one more of those folders


class Attempt(Struct, frozen=True):
    """How a job ended, in the runner's own words."""

    report: Report
    exit_code: int | None  # None when it was stopped
    seconds: float
    tail: str  # the end of what it printed
    checkout: str
    tree: Tree  # the files that it ran on
    built: bool = True  # False when a build step or the `setup` command failed
    build_errors: tuple[Place, ...] = ()
    warm: bool = False  # it ran in the warm process
    starved_of: str = ""  # it was stopped while it waited for a server, which this sentence names
    idle_seconds: float = math.inf  # when it was stopped, since a test last ended
    rewritten: frozenset[str] = frozenset()  # changed source that the tests wrote to or deleted
    had_servers: bool = False  # private ones or the user's
    environment: EnvironmentFacts | None = None

    @property
    def load_errors(self) -> tuple[LoadError, ...]:
        """The runner's load errors, or those of a build step that also compiles the tests."""
        return self.report.load_errors or tuple(
            LoadError(at.file, self.tail, (at,)) for at in self.build_errors
        )

    def messages(self) -> Iterator[str]:
        """Gives everything that the runner said."""
        yield from (self.tail, self.report.problem)
        yield from (each.message for each in self.report.results)
        yield from (each.message for each in self.report.load_errors)


class Machine(Protocol):
    """Starts one project's jobs. `CheckoutPool` is the real one, and tests script another."""

    most_at_once: int

    def start(self, job: Job) -> Attempt:
        """Carries out a job once there is room for it. Raises SetupError."""

    def take_turns(self) -> None:
        """Ends every process that is kept between jobs, and allows one job at a time from now on."""
