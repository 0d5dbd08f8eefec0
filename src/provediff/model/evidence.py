"""Everything that the runs showed. The judge needs nothing else."""

from typing import Literal

from msgspec import Struct

from provediff.model.analysis import Analysis, SourceDiff, TestEdit
from provediff.model.change import Change
from provediff.model.diagnosis import FailureKind
from provediff.model.edits import Edit
from provediff.model.probes import ProbeResult, ProbeStatus, ProbeTarget
from provediff.model.project import Project
from provediff.model.reach import Reach
from provediff.model.receipt import ProbeCounts, TestCounts
from provediff.model.run import Place, TestId
from provediff.model.search import SearchEvidence

# Why a test failed. "name": for a name that only the other side has. "package", "service", "program" and
# "variable": this machine lacks one. "behaviour": the code ran and gave another answer.
Cause = Literal["behaviour", "name", "package", "service", "program", "variable", "store"]
MACHINE_CAUSES: frozenset[Cause] = frozenset({"package", "service", "program", "variable", "store"})
# Of a test of head's. "support": only what it uses changed.
Novelty = Literal["new", "changed", "support", "old"]
# Of a test of base's, in head.
Fate = Literal["runs", "skipped", "uncollected", "deleted"]
# "unblamed": it ran to its end and failed with no test to blame. "ended-early": green, but unfinished.
SuiteStatus = Literal["finished", "unblamed", "ended-early", "crashed", "timed-out", "build-failed"]
# Why no probe was made.
Obstacle = Literal["probes-off", "no-results", "unreliable", "breaks-tests", "fails-its-tests"]


class Observation(Struct, frozen=True):
    """What one test did on one side's code. A failure has been confirmed by a rerun, or is `flaky`."""

    # "missing": the run went well and had no such test. "unknown": the run cannot tell.
    outcome: Literal["pass", "fail", "error", "skip", "flaky", "missing", "unknown"]
    message: str = ""  # short, and free of temporary paths
    cause: Cause = "behaviour"
    place: Place | None = None  # the line on the test side where it failed
    code: str = ""  # that line
    frames: tuple[Place, ...] = ()
    loaded: bool = True  # False when the test never started because its file did not load
    kind: FailureKind | None = None
    raised_in_source: bool = False
    ignored_file: str = ""  # in the user's tree, and missed here for not being in the checkout

    @property
    def failed(self) -> bool:
        """Whether it failed or ended in an error."""
        return self.outcome in ("fail", "error")


UNKNOWN = Observation("unknown")


class HeadTest(Struct, frozen=True):
    """A test of head's that is new, changed, failing, or was seen to fail on base."""

    id: TestId
    novelty: Novelty
    head: Observation
    on_base: Observation = UNKNOWN  # this test, on the old code
    before: Observation = UNKNOWN  # base's own version of it, on the old code
    line: int | None = None
    runs_change: bool = False  # by coverage

    @property
    def proves(self) -> bool:
        """Whether it fails without the change and passes with it."""
        return self.head.outcome == "pass" and self.on_base.failed


class BaseTest(Struct, frozen=True):
    """A test of base's that fails on the new code, or no longer runs."""

    id: TestId
    fate: Fate
    on_head: Observation  # this test, on the new code
    before: Observation = UNKNOWN
    edit: TestEdit | None = None
    successors: tuple[TestId, ...] = ()  # what it became in head
    line: int | None = None

    @property
    def has_stopped(self) -> bool:
        """Whether it could pass, and head's suite skips it or no longer collects it."""
        ran = self.before.outcome == "pass" or self.on_head.outcome == "pass"
        return ran and self.fate in ("skipped", "uncollected")


class Suite(Struct, frozen=True):
    """How a run of the suite ended, whatever its tests said."""

    status: SuiteStatus
    counts: TestCounts
    problem: str = ""
    cause: Cause = "behaviour"
    canary: Literal["failed", "passed", "absent"] = "absent"
    forged: tuple[TestId, ...] = ()
    tail: str = ""  # of the output, if anything failed
    compiled: bool = True  # False when a compiler rejected some of the code
    ignored_file: str = ""  # as in Observation

    @property
    def is_unreliable(self) -> bool:
        """Whether a test that is known to fail was reported as passing."""
        return self.canary == "passed" or bool(self.forged)


# Of a project's experiments, in their order. At "suite", the tests nearest the change are done with.
Stage = Literal["tests", "suite", "probes", "search"]


class Unfinished(Struct, frozen=True):
    """Where the time limit stopped a project's experiments."""

    stage: Stage
    counts: TestCounts | None = None  # of the suite on head so far, whose doubts were still open
    failed: tuple[TestId, ...] = ()


class Caveat(Struct, frozen=True):
    """A way in which the suite did not run as the project runs it."""

    kind: Literal[
        "example-variables",  # `detail` is their file
        "failed-once",  # with no test to blame, and not when rerun; `detail` says how
        "hung",  # the tests after the one that hung did not run
        "own-network",  # a test found nothing to connect to beside the private servers
        "shared-store",  # `detail` names it
        "unrun-migration",  # `detail` is its file
        # With these three, the tests nearest the change ran in its place.
        "too-long",
        "known-too-long",
        "starved",  # `detail` names the server
    ]
    detail: str = ""
    limit: float = 0  # the settings' time limit, in seconds


class Gap(Struct, frozen=True):
    """Why one side has no environment to run tests in."""

    cause: str
    fix: str = ""
    install_forbidden: bool = False
    is_local: bool = False  # caused by this machine, its network or a trust check


class ProbeEvidence(Struct, frozen=True):
    """What one project's probes showed."""

    edits: tuple[Edit, ...] = ()  # those that its tests can vouch for
    obstacle: Obstacle | None = None
    reach: Reach = Reach()
    proofs: tuple[TestId, ...] = ()  # gave another answer on base
    by_name: tuple[TestId, ...] = ()  # failed on base only for a missing name
    # Would be in `proofs`, but pass when all changed code raises, or is undone with its text kept.
    indifferent: frozenset[TestId] = frozenset()
    results: dict[ProbeTarget, ProbeResult] = {}
    of_new_code: tuple[ProbeResult, ...] = ()  # those of the results that are for breaks of new code
    ran: tuple[ProbeStatus, ...] = ()  # one for each probe that the budget allowed
    reused: int = 0  # of those: answered wholly by an earlier verification's runs


class ProjectEvidence(Struct, frozen=True):
    """What one project's runs showed."""

    project: Project
    runner: str
    environment: str | None = None
    head_setup: Gap | None = None
    base_setup: Gap | None = None
    suite: Suite | None = None  # None when no test was due, or none could start
    base_suite: Suite | None = None  # only run to see whether head's trouble is the change's
    tests: tuple[HeadTest, ...] = ()
    old_tests: tuple[BaseTest, ...] = ()
    probes: ProbeEvidence = ProbeEvidence()
    base_trouble: str = ""  # why a run on base gave no answer
    missing: tuple[str, ...] = ()  # as in Environment
    undeclared: tuple[tuple[str, str], ...] = ()  # a module, and a file that imports it
    doubts: tuple[str, ...] = ()  # why base may not really be base
    caveats: tuple[Caveat, ...] = ()
    schema_error: str = ""  # that the old code met in a database of the user's
    old_tests_trouble: str = ""  # why base's tests gave no answer on the new code
    rewritten: tuple[str, ...] = ()  # changed source that the tests wrote to or deleted while they ran
    unfinished: Unfinished | None = None
    search: SearchEvidence | None = None  # None where none was due

    @property
    def only_base_compiles(self) -> bool:
        """Whether a compiler rejects some of head, while all of base builds and runs."""
        head, base = self.suite, self.base_suite
        if not head or not base or head.compiled or head.status != "finished":
            return False
        return base.status == "finished" and bool(base.counts.passed) and not base.counts.errored


class ChangedCode(Struct, frozen=True):
    """One project's changed behaviour, and the tests that can vouch for it."""

    root: str
    sources: tuple[SourceDiff, ...]
    testers: tuple[Project, ...]  # the projects whose tests can run it
    reached_by: frozenset[str]  # test files; asked only of other projects' tests


class Evidence(Struct, frozen=True):
    """What the analysis and the runs showed of the whole change."""

    change: Change
    analysis: Analysis
    projects: tuple[ProjectEvidence, ...] = ()
    changed_code: tuple[ChangedCode, ...] = ()
    edits: tuple[Edit, ...] = ()
    probes: ProbeCounts = ProbeCounts(0, 0, 0, 0)
    untestable: tuple[str, ...] = ()  # changed tests that no runner was found for
    outside_root: tuple[str, ...] = ()  # changed files that `root` leaves out
    benchmarks: tuple[str, ...] = ()  # projects that use the changed code, but only measure it
    claims_refactor: bool = False  # its author says that it keeps behaviour
