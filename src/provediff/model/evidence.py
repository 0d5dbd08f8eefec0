"""Everything that the runs showed. The judge needs nothing else."""

from typing import Literal

from msgspec import Struct

from provediff.model.analysis import Analysis, SourceDiff, TestEdit
from provediff.model.change import Change
from provediff.model.edits import Edit, Statement
from provediff.model.project import Project
from provediff.model.receipt import ProbeCounts, Status, TestCounts
from provediff.model.run import Place, TestId

# Why a test failed. "name": for a name that only the other side has. "package", "service", "program" and
# "variable": this machine lacks one. "behaviour": the code ran and gave another answer.
Cause = Literal["behaviour", "name", "package", "service", "program", "variable"]
MACHINE_CAUSES: frozenset[Cause] = frozenset({"package", "service", "program", "variable"})


class Observation(Struct, frozen=True):
    """One test in one cell of the matrix. A failure has been confirmed by a rerun, or is `flaky`."""

    # "missing": the run went well and had no such test. "unknown": the run cannot tell.
    outcome: Literal["pass", "fail", "error", "skip", "flaky", "missing", "unknown"]
    message: str = ""  # short, and free of temporary paths
    cause: Cause = "behaviour"
    place: Place | None = None  # the line on the test side where it failed
    code: str = ""  # that line
    frames: tuple[Place, ...] = ()
    loaded: bool = True  # False when the test never started because its file did not load

    @property
    def failed(self) -> bool:
        return self.outcome in ("fail", "error")


UNKNOWN = Observation("unknown")


class HeadTest(Struct, frozen=True):
    """A test of head's that is new, changed, failing, or was seen to fail on base."""

    id: TestId
    novelty: Literal["new", "changed", "support", "old"]  # "support": only what it uses changed
    head: Observation
    on_base: Observation = UNKNOWN  # this test, on the old code
    before: Observation = UNKNOWN  # base's own version of it, on the old code
    line: int | None = None
    runs_change: bool = False  # by coverage
    caught_break: bool = False  # of new code, by a wrong value and not by a raise
    hollow: str = ""  # why the probes show that its failure on base vouches for nothing

    @property
    def proves(self) -> bool:
        return self.head.outcome == "pass" and self.on_base.failed

    @property
    def vouches(self) -> bool:
        return self.proves and not self.hollow


class BaseTest(Struct, frozen=True):
    """A test of base's that fails on the new code, or no longer runs."""

    id: TestId
    fate: Literal["runs", "skipped", "uncollected", "deleted"]
    on_head: Observation  # this test, on the new code
    before: Observation = UNKNOWN
    edit: TestEdit | None = None
    successors: tuple[TestId, ...] = ()  # what it became in head
    line: int | None = None


class Suite(Struct, frozen=True):
    """How a run of the suite ended, whatever its tests said."""

    # "unblamed": it ran to its end and failed with no test to blame. "ended-early": green, but unfinished.
    status: Literal["finished", "unblamed", "ended-early", "crashed", "timed-out", "build-failed"]
    counts: TestCounts
    problem: str = ""
    cause: Cause = "behaviour"
    canary: Literal["failed", "passed", "absent"] = "absent"
    forged: tuple[TestId, ...] = ()
    tail: str = ""  # of the output, if anything failed


class Region(Struct, frozen=True):
    statement: Statement
    status: Status
    test: TestId | None = None  # that holds it
    probe: str = ""  # that was caught; for `executed`, that was missed
    line: int | None = None  # of that break
    reason: str = ""  # for `unknown`


NO_BUDGET = "the probe budget ran out"


class Gap(Struct, frozen=True):
    cause: str
    fix: str = ""
    install_forbidden: bool = False
    is_local: bool = False  # caused by this machine, its network or a trust check


class ProjectEvidence(Struct, frozen=True):
    project: Project
    runner: str
    environment: str | None = None
    head_setup: Gap | None = None  # why that side has no environment
    base_setup: Gap | None = None
    suite: Suite | None = None  # None when no test was due, or none could start
    base_suite: Suite | None = None  # only run to see whether head's trouble is the change's
    tests: tuple[HeadTest, ...] = ()
    old_tests: tuple[BaseTest, ...] = ()
    regions: tuple[Region, ...] = ()
    base_trouble: str = ""  # why a run on base gave no answer
    missing: tuple[str, ...] = ()  # as in Environment
    undeclared: tuple[tuple[str, str], ...] = ()  # a module, and a file that imports it
    doubts: tuple[str, ...] = ()  # why base may not really be base
    notes: tuple[str, ...] = ()  # what was not checked
    old_tests_trouble: str = ""  # why base's tests gave no answer on the new code
    rewritten: tuple[str, ...] = ()  # changed source that the tests wrote to or deleted while they ran


class ChangedCode(Struct, frozen=True):
    """One project's changed behaviour, and the tests that can vouch for it."""

    root: str
    sources: tuple[SourceDiff, ...]
    testers: tuple[Project, ...]  # the projects whose tests can run it
    reached_by: frozenset[str]  # test files; asked only of other projects' tests


class Evidence(Struct, frozen=True):
    change: Change
    analysis: Analysis
    projects: tuple[ProjectEvidence, ...] = ()
    changed_code: tuple[ChangedCode, ...] = ()
    edits: tuple[Edit, ...] = ()
    probes: ProbeCounts = ProbeCounts(0, 0, 0, 0)
    untestable: tuple[str, ...] = ()  # changed tests that no runner was found for
    outside_root: tuple[str, ...] = ()  # changed files that `root` leaves out
