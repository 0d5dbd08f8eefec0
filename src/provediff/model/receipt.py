"""The receipt: agent receipt 1.2, with our additions under `x-` keys."""

from typing import Literal

from msgspec import Struct, field

SPEC_VERSION = "1.2"

Verdict = Literal["pass", "warn", "fail"]
Severity = Literal["fail", "warn", "info"]
Strength = Literal["behaviour", "probe", "existence"]
Status = Literal["proven", "guarded", "executed", "unexecuted", "unknown"]


class _Part(Struct, frozen=True, omit_defaults=True, rename="camel"):
    pass


class Producer(_Part, frozen=True):
    """The tool that wrote a receipt."""

    name: str
    version: str
    url: str | None = None


class Subject(_Part, frozen=True):
    """The two revisions that a receipt compares."""

    base: str
    head: str
    head_ref: str | None = None


class Finding(_Part, frozen=True):
    """One thing to report about the change."""

    id: str
    severity: Severity
    title: str
    file: str | None = None
    line: int | None = None
    detail: str | None = None  # the evidence; may have several lines
    next_step: str | None = field(default=None, name="x-next")
    subjects: tuple[str, ...] = field(default=(), name="x-subjects")  # the names of the tests that it lists
    cause: Literal["timed-out", "nothing-to-run"] | None = field(default=None, name="x-cause")  # of no result
    witnesses: tuple[str, ...] = field(default=(), name="x-witness-keys")  # of those that it rests on


class TestCounts(_Part, frozen=True):
    """How many tests had each outcome, and whether the whole suite ran."""

    passed: int
    failed: int
    errored: int
    skipped: int
    scope: Literal["full", "changed"]


class Failure(_Part, frozen=True):
    """Where and how a proof failed on base."""

    message: str
    file: str | None = None
    line: int | None = None
    code: str | None = None  # that line's text


class Proof(_Part, frozen=True):
    """A test's outcomes without and with the change, and what they show."""

    file: str
    name: str
    before: Literal["pass", "fail", "error", "skip", "missing"]
    after: Literal["pass", "fail", "error", "skip"]
    verdict: Literal["proves-change", "does-not-constrain", "failing", "skipped"]
    line: int | None = field(default=None, name="x-line")
    strength: Strength | None = field(default=None, name="x-strength")
    failure: Failure | None = field(default=None, name="x-failed-before")
    hollow: str | None = field(default=None, name="x-hollow")  # why it does not vouch for the change


class Risk(_Part, frozen=True):
    """A file to review first, with its score and the reasons for it."""

    file: str
    score: int
    reasons: tuple[str, ...]


class Region(_Part, frozen=True):
    """Changed lines of head's, and whether a test holds them in place."""

    file: str
    start: int
    end: int
    status: Status
    test: str | None = None
    probe: str | None = None  # that the test caught; for `executed`, that no test noticed
    reason: str | None = None  # for `unknown`


class EditCounts(_Part, frozen=True):
    """How many edits there are, and how many are proven, guarded or unknown."""

    total: int
    proven: int
    guarded: int
    unknown: int


class ProbeCounts(_Part, frozen=True):
    """The budget of probes, and how many ran, did not build or timed out."""

    budget: int
    ran: int
    unbuilt: int
    timed_out: int


class Witness(_Part, frozen=True):
    """An input on which base and head give different results, with a test for each result."""

    key: str
    file: str  # the changed line that the input runs
    line: int
    call: str  # one line of code
    old: str  # a value as code, or words such as "raises ValueError"
    new: str
    test_file: str  # a new path that the project's runner collects
    pins_old: str  # that file's text, asserting the old result
    pins_new: str


class SearchCounts(_Part, frozen=True):
    """How many inputs were tried on both sides in the search for witnesses."""

    inputs: int


class ProjectSummary(_Part, frozen=True):
    """A verified project's root, runner and environment."""

    root: str  # "." for the repository's top
    runner: str | None = None
    environment: str | None = None


class Receipt(_Part, frozen=True):
    """The result of `provediff.verify`. Findings come most important first."""

    spec_version: str
    producer: Producer
    subject: Subject
    verdict: Verdict
    findings: tuple[Finding, ...]
    tests: TestCounts | None = None
    proofs: tuple[Proof, ...] = ()
    risks: tuple[Risk, ...] = ()
    not_checked: tuple[str, ...] = field(default=(), name="x-not-checked")
    projects: tuple[ProjectSummary, ...] = field(default=(), name="x-projects")
    setup_failed: bool = field(default=False, name="x-setup-failed")  # no test ran for that reason: exit 2
    output_tail: str | None = field(default=None, name="x-output-tail")
    seconds: float | None = field(default=None, name="x-seconds")
    regions: tuple[Region, ...] = field(default=(), name="x-regions")
    edits: EditCounts | None = field(default=None, name="x-edits")
    probes: ProbeCounts | None = field(default=None, name="x-probes")
    reused: bool = field(default=False, name="x-reused")  # from an earlier run on the same input
    witnesses: tuple[Witness, ...] = field(default=(), name="x-witnesses")  # most telling first
    search: SearchCounts | None = field(default=None, name="x-search")
    timings: dict[str, float] | None = field(default=None, name="x-timings")  # seconds, by stage
