"""What a runner is asked to run, and what it reports."""

import re
from functools import cached_property
from typing import Literal

from msgspec import Struct

from provediff.model.diagnosis import FailureKind
from provediff.model.project import Environment, Plan, Project
from provediff.model.tree import Tree

Outcome = Literal["pass", "fail", "error", "skip"]


class TestId(Struct, frozen=True, order=True):
    """Identifies one test. It is the same on both sides and in every run, whatever else is selected."""

    file: str
    name: str  # without the file: "Class::test_name[row]", "suite > title". Empty for the file as a whole


# Stands for the checkout's path in a test's name, since each run may have another.
CHECKOUT_IN_A_NAME = "<checkout>"


def table_of(row: TestId) -> TestId:
    """Gives the test that a row belongs to, or the test itself if it is no row."""
    return TestId(row.file, re.split(r"[/\[]", row.name)[0])


class Place(Struct, frozen=True):
    """A line of a file in the repository."""

    file: str
    line: int


class TestResult(Struct, frozen=True):
    """What happened to one test in one run."""

    id: TestId
    outcome: Outcome  # an expected failure is a skip; "error" is a failure in set-up or tear-down
    message: str = ""  # the failure with its error type first and no stack, or the reason for a skip
    frames: tuple[Place, ...] = ()  # the failure's stack inside the checkout, outermost first
    defined_at: Place | None = None  # any line of the test's definition; an inherited one is in another file
    row: str = ""  # digest of a table row's values, where the name alone does not tell rows apart
    seconds: float = 0.0
    # Of the failure, if the runner knows it without reading the message. A skip has "missing-name" when
    # its condition names something that this code does not declare.
    kind: FailureKind | None = None
    is_reused: bool = False  # it was spared, because it passed before and nothing that it uses has changed

    @property
    def has_failed(self) -> bool:
        """Whether it failed, also in its set-up."""
        return self.outcome in ("fail", "error")


class LoadError(Struct, frozen=True):
    """A test file, or a set-up file, that did not import or compile."""

    file: str
    message: str
    frames: tuple[Place, ...] = ()  # as in TestResult
    exact: bool = False  # from a compiler that gives each error's line, so nothing else is under suspicion
    kind: FailureKind | None = None  # as in TestResult


ANY_TEST = TestId("", "")


class Coverage(Struct, frozen=True):
    """Which tests ran the watched statements."""

    files: frozenset[str]  # those that were measured: there, a statement without a hit did not run
    # By the statement's first line. A test with an empty name is all of its file; ANY_TEST is for code
    # that ran at import, or in a test that is not known.
    hits: dict[Place, frozenset[TestId]]


class Tracing(Struct, frozen=True):
    """Asks a run to note footprints, and to leave out tests whose earlier results still hold."""

    spared: frozenset[TestId] = frozenset()  # whole files, for a runner that notes `uses`
    suspects: frozenset[Place] = frozenset()  # steps that have changed since those results


class Footprints(Struct, frozen=True):
    """What each test of a run entered and read. `model/steps.py` says what a step is."""

    steps: tuple[Place, ...]
    masks: dict[TestId, int]  # sets of steps. Owners are named as in Coverage
    traced: frozenset[str]  # the files that were loaded, and whose functions all report
    untraced: frozenset[str]  # those that ran in a way that reports nothing
    callers: frozenset[Place]  # the functions that were running when a suspect was entered or read
    imported: frozenset[str]  # the modules that loaded without an error


class Use(Struct, frozen=True, array_like=True, cache_hash=True):
    """How a test file that has its modules to itself used one of the repository's files."""

    file: str
    is_loaded: bool = False  # as a module; otherwise it was read
    idle: frozenset[str] = frozenset()  # the names of its functions that surely were not entered


UNKNOWN_USE = Use("")  # something that cannot be followed, such as a child process


class Report(Struct, frozen=True):
    """All that a runner read from one run."""

    results: tuple[TestResult, ...] = ()  # never the canary, nor a test that the selection filtered out
    load_errors: tuple[LoadError, ...] = ()
    finished: bool = False  # the runner reached its own end, having run all that it collected
    interrupted: tuple[TestId, ...] = ()  # started and never ended
    canary: Literal["failed", "passed", "absent"] = "absent"
    forged: tuple[TestId, ...] = ()  # seen to raise, yet reported as passed
    problem: str = ""  # a failure with no test to blame: bad settings, an unhandled error, a cut-off report
    coverage: Coverage | None = None
    footprints: Footprints | None = None
    uses: dict[str, tuple[Use, ...]] = {}  # the footprints of whole test files
    refused_ports: tuple[int, ...] = ()  # even where the code swallowed the error
    built: bool = True  # False when a compiler rejected some of the code; `load_errors` say where
    only_canary_failed: bool = False  # the exit code is the canary's doing, and is taken as 0

    @property
    def failing(self) -> frozenset[TestId]:
        """The tests that failed, also in their set-up."""
        return frozenset(each.id for each in self.results if each.has_failed)

    @property
    def is_sound(self) -> bool:
        """Whether it ran to its end, and nothing puts its results in doubt."""
        return self.finished and self.built and not (self.canary == "passed" or self.forged or self.problem)


class Selection(Struct, frozen=True, dict=True):
    """The files and tests that a run is narrowed to.

    It never adds a test that the whole suite would leave out.
    """

    files: tuple[str, ...]
    tests: tuple[TestId, ...] = ()  # if given, only these are needed; a runner may run their neighbours too

    @cached_property
    def file_set(self) -> frozenset[str]:
        return frozenset(self.files)

    @cached_property
    def test_set(self) -> frozenset[TestId]:
        return frozenset(self.tests)

    def covers(self, test: TestId) -> bool:
        """Says whether the test is selected, by itself or with its file."""
        if not self.tests:
            return test.file in self.file_set
        return test in self.test_set or TestId(test.file, "") in self.test_set


class RunRequest(Struct, frozen=True):
    """All that a runner needs to describe one run: what to run, where, and with which instruments."""

    project: Project
    plan: Plan
    environment: Environment
    tree: Tree  # the files as they are in the checkout
    checkout: str  # absolute
    scratch: str  # absolute; empty and writable, for reports and injected code; the same path in each run
    cache: str  # absolute; writable, private to this checkout and kept between runs
    selection: Selection | None = None  # None is the whole suite
    canary: str | None = None  # plant a failing test with this random word in its name
    watch: dict[str, tuple[tuple[int, int], ...]] = {}  # statements to measure, by first and last line
    tracing: Tracing | None = None
    fail_fast: bool = False  # a probe: the run may stop at its first failure, and has then finished
    is_crossed: bool = False  # tests or their settings are the other side's, so may name what is not here
    # Part of the search for witnesses: it records or tries "inputs", or runs the tests that pin them.
    search: Literal["", "inputs", "pins"] = ""
    lacks_a_server: bool = False  # so refused connections are worth reporting from the start
    short_folder: str = ""  # absolute and writable, where `cache` is too long to hold a socket

    @property
    def folder(self) -> str:
        """Gives the project's root in the checkout."""
        return f"{self.checkout}/{self.project.root}" if self.project.root else self.checkout


class Command(Struct, frozen=True):
    """A process to start. The environment's variables and PATH, and the plan's variables, are added."""

    argv: tuple[str, ...]
    cwd: str  # absolute
    variables: dict[str, str] = {}
    shell: bool = False  # argv is then one command line
    files: dict[str, bytes] = {}  # written first and removed afterwards, by absolute path
    reports: tuple[str, ...] = ()  # absolute paths or globs; removed first and read afterwards
    # Folders of build output inside `cwd`, each with a digest of its inputs. One that was last used with
    # another digest is emptied first, for tools that leave what a deleted source made.
    built_from: dict[str, str] = {}
    # Added to the end of existing files for this run. They get their old times back, so a build that
    # goes by times keeps the addition: it must be harmless in later runs.
    appended: dict[str, bytes] = {}


class Output(Struct, frozen=True):
    """What one command left behind: its exit code, what it printed and its report files."""

    exit_code: int | None  # None when we stopped it
    stdout: bytes = b""
    stderr: bytes = b""
    reports: dict[str, bytes] = {}  # by absolute path
    seconds: float = 0.0
