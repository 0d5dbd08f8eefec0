"""A scenario says what to run, and a run says what happened. Neither ever changes."""

from collections.abc import Callable, Iterable, Sequence
from typing import Literal, Protocol, TypeVar

from msgspec import Struct

from provediff.model.change import Side
from provediff.model.diagnosis import Diagnosis
from provediff.model.evidence import Gap
from provediff.model.probes import Probe
from provediff.model.run import Coverage, Place, Selection, TestId, TestResult
from provediff.model.search import Confined

_T = TypeVar("_T")

Purpose = Literal[
    # Head's tests on head's code.
    "suite",
    "suite-with-examples",  # does it get further with the example variables?
    "suite-again",  # after it failed with no test to blame
    "nearest-tests",  # in place of a suite that cannot finish
    "hang-on-head",  # the test that was running when the suite's time was up, alone
    "order-alone",  # does a test that fails on base pass on head when it runs alone,
    "order-with-file",  # or with its file?
    # Head's tests on base's code.
    "proofs",
    "proofs-after-hang",  # those that a hanging test kept from running
    "hang-on-base",
    "skipped-on-base",  # tests that head skips by itself
    # Base's tests on head's code.
    "old-tests",
    # Base's tests on base's code.
    "base-suite",
    "before",  # the old tests that fail in the suite
    "before-with-file",
    "before-among-others",  # on head they only fail among the other tests
    "old-tests-before",  # the old tests that fail on head's code as base wrote them
    # A failure, repeated on the code and tests that gave it.
    "rerun-alone",
    "rerun-as-before",  # it passed alone, so perhaps it needs the other tests
    "rerun-unsteady",  # its message varies, or it runs no changed code
    # The first runs, side by side again: do they get in each other's way?
    "overlap",
    # Head's tests on an edit of head's code.
    "probe",
    "probe-again",
    "probe-control",  # the tests that caught a probe, without it
    # Each side's code, with the tests that we wrote for the differences that a search found.
    "pins",
]
Instrument = Literal["canary", "coverage", "example-variables", "fail-fast", "warm"]


class Scenario(Struct, frozen=True):
    """A request to run one side's tests on one side's code."""

    purpose: Purpose
    code: Side
    tests: Side
    selection: Selection | None  # None is the whole suite
    about: tuple[TestId, ...] = ()  # the tests that a doubt is about, if it is run to settle one
    instruments: frozenset[Instrument] = frozenset()
    probe: Probe | None = None
    files: tuple[tuple[str, bytes], ...] = ()  # tests of ours, by path
    gives_way: bool = False  # when the time limit nears, it is stopped so that fewer tests can run

    @property
    def is_suite(self) -> bool:
        """Whether the tests run as the project runs them: once, and limited only by the settings."""
        return "canary" in self.instruments

    @property
    def is_probing(self) -> bool:
        """Whether it is part of a probe or a search, and so is guarded like broken code."""
        return self.purpose in ("probe", "probe-again", "probe-control", "pins")

    @property
    def is_undoing(self) -> bool:
        """Whether an edit is undone, so that the tests may need names which are gone."""
        return self.probe is not None and self.probe.target.undoes

    @property
    def must_be_fresh(self) -> bool:
        """Whether it is made to see something again, so that no earlier result can stand for it."""
        return self.purpose in ("rerun-alone", "rerun-as-before", "rerun-unsteady", "hang-on-base", "overlap")


class Failure(Struct, frozen=True):
    """How one test failed, or why one file did not load."""

    test: TestId  # with an empty name for a file
    message: str  # short, and free of temporary paths
    diagnosis: Diagnosis
    is_local: bool = False  # the diagnosis's subject, read as a module, belongs to the repository
    frames: tuple[Place, ...] = ()
    place: Place | None = None  # the line on the test side where it failed
    code: str = ""  # that line
    raised_in_source: bool = False
    file_role: str = "test"  # of a file that did not load
    ignored_file: str = ""  # in the user's tree, and missed here for not being in the checkout


class Trouble(Struct, frozen=True):
    """Why a run as a whole went wrong."""

    message: str = ""
    diagnosis: Diagnosis = Diagnosis("exception")
    ignored_file: str = ""  # as in Failure


class EnvironmentFacts(Struct, frozen=True):
    """What a receipt may say about what a run had. The first fields are as in Environment."""

    origin: str = ""
    missing: tuple[str, ...] = ()
    undeclared: tuple[tuple[str, str], ...] = ()  # a module, and a file that imports it
    doubts: tuple[str, ...] = ()
    shortfall: str = ""
    shared_stores: tuple[str, ...] = ()  # of the user's, which the tests may use
    unrun_migrations: tuple[str, ...] = ()  # changed files
    cuts_the_network: bool = False  # as in ServicePlan


Ending = Literal[
    "not-started",  # its side has no environment, or all runs were being stopped
    "exited",
    "stopped",  # at its limit on time or memory
    "too-long",  # stopped at the settings' time limit while tests were still ending
    "starved",  # stopped while it waited for a server
]


class Run(Struct, frozen=True, eq=False, tag=True, omit_defaults=True):
    """What happened in a scenario, after the executor did all it could to give each test a result.

    Two runs are never equal, even of one scenario.
    """

    scenario: Scenario
    ending: Ending
    exit_code: int | None = None
    seconds: float = 0.0
    finished: bool = False  # the runner reached its own end, having run all that it collected
    built: bool = True  # False when a build step or the `setup` command failed
    compiled: bool = True  # False when a compiler rejected some of the code
    results: tuple[TestResult, ...] = ()
    failures: tuple[Failure, ...] = ()  # one for each result that failed
    unloaded: tuple[Failure, ...] = ()  # files of which nothing ran
    pruned: tuple[Failure, ...] = ()  # files that ran without the tests that kept them from loading
    interrupted: tuple[TestId, ...] = ()  # started and never ended
    has_problem: bool = False  # the runner reported a failure with no test to blame
    trouble: Trouble = Trouble()
    tail: str = ""  # the end of what a failed suite printed
    canary: Literal["failed", "passed", "absent"] = "absent"
    forged: tuple[TestId, ...] = ()  # seen to raise, yet reported as passed
    coverage: Coverage | None = None
    warm: bool = False  # it ran in a long-lived process
    is_reused: bool = False  # it is a probe's run from an earlier verification
    rewritten: frozenset[str] = frozenset()  # changed source that the tests wrote to or deleted
    absent_files: frozenset[str] = frozenset()  # source with tests in it, which this code lacks
    untracked_files: frozenset[str] = frozenset()  # named by a result or a load error, but not in the tree
    row_separator: str = ""  # as in Runner
    is_compiled_language: bool = False
    environment: EnvironmentFacts | None = None
    setup_failure: Gap | None = None  # why its side has no environment

    @property
    def started(self) -> bool:
        """Whether anything ran."""
        return self.ending != "not-started"

    @property
    def was_stopped(self) -> bool:
        """Whether we ended it, for any reason."""
        return self.ending in ("stopped", "too-long", "starved")


class ContentionError(Exception):
    """Two of our runs got in each other's way, so they have to take turns."""


class OutOfTimeError(Exception):
    """The verification's time limit has been reached. `suite` is as much of head's suite as had run."""

    def __init__(self, suite: Run | None = None) -> None:
        self.suite = suite


class LateError(Exception):
    """A run was stopped as the time limit neared. `results` are those that it had on head."""

    def __init__(self, results: Iterable[TestResult] = ()) -> None:
        self.results = tuple(results)


class Executor(Protocol):
    """Carries out one project's scenarios."""

    confined: Confined | None  # None where there is to be no search for witnesses

    @property
    def may_overlap(self) -> bool:
        """Whether more than one run can go on at a time."""

    def run(self, scenario: Scenario) -> Run:
        """Carries out a scenario. Raises ContentionError, LateError and OutOfTimeError."""

    def together(self, jobs: Sequence[Callable[[], _T]]) -> list[_T]:
        """Calls the jobs side by side. An error in one, or an interrupt, stops the runs of all."""

    def take_turns(self) -> None:
        """Lets only one run go on at a time from now on."""


def select(tests: Iterable[TestId]) -> Selection:
    """Selects just these tests."""
    chosen = tuple(sorted(set(tests)))
    return Selection(tuple(dict.fromkeys(test.file for test in chosen)), chosen)


def select_files_of(tests: Iterable[TestId]) -> Selection:
    """Selects the whole files that hold these tests."""
    return Selection(tuple(sorted({test.file for test in tests})))
