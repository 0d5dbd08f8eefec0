"""The receipt: agent receipt 1.2, with our additions under `x-` keys."""

from typing import Literal

from msgspec import Struct, field

SPEC_VERSION = "1.2"
KEY_LENGTH = 12  # hexadecimal digits

Verdict = Literal["pass", "warn", "fail"]
Severity = Literal["fail", "warn", "info"]
SEVERITIES: tuple[Severity, ...] = ("fail", "warn", "info")  # worst first
Strength = Literal["behaviour", "probe", "existence"]
Status = Literal["proven", "guarded", "executed", "unexecuted", "unknown"]
# "code": a function, or a statement outside any. "fact": something that cannot be read back from the file.
PartKind = Literal["code", "test", "line", "file", "fact"]


class _Object(Struct, frozen=True, omit_defaults=True, rename="camel"):
    pass


class Producer(_Object, frozen=True):
    """The tool that wrote a receipt."""

    name: str
    version: str
    url: str | None = None


class Subject(_Object, frozen=True):
    """The two revisions that a receipt compares."""

    base: str
    head: str
    head_ref: str | None = None


class Anchor(_Object, frozen=True):
    """The judge's pointer to something that a finding is about. The pipeline turns it into parts."""

    kind: Literal["change", "test", "old-test", "line", "file", "fact"]
    file: str
    line: int = 0  # base's for "old-test", else head's
    name: str = ""  # of a fact
    value: str = ""
    with_subject: bool = False  # the changed functions that the test names count too


class Part(_Object, frozen=True):
    """A piece of code that a finding is about, named so that it can be found after it has moved."""

    file: str
    kind: PartKind
    name: str
    digest: str  # of what head has for it; empty if head lacks it
    before: str | None = None  # the same for base, where that differs


class Finding(_Object, frozen=True):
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
    key: str | None = field(default=None, name="x-key")
    about: tuple[Part, ...] = field(default=(), name="x-about")  # what the key is made from
    anchors: tuple[Anchor, ...] = field(default=(), name="x-anchors")  # in no finished receipt
    judged: Severity | None = field(default=None, name="x-judged")  # before a setting or an acceptance
    accepted: str | None = field(default=None, name="x-accepted")  # a person's reason
    accepted_where: str | None = field(default=None, name="x-accepted-where")
    answer: str | None = field(default=None, name="x-answer")  # an agent's reply
    is_earlier: bool = field(default=False, name="x-earlier")  # still open from an earlier turn


class TestCounts(_Object, frozen=True):
    """How many tests had each outcome, and whether the whole suite ran."""

    passed: int
    failed: int
    errored: int
    skipped: int
    scope: Literal["full", "changed"]
    reused: int = field(default=0, name="x-reused")  # of those that passed: they did so in an earlier run


class Failure(_Object, frozen=True):
    """Where and how a proof failed on base."""

    message: str
    file: str | None = None
    line: int | None = None
    code: str | None = None  # that line's text


class Proof(_Object, frozen=True):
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


class Risk(_Object, frozen=True):
    """A file to review first, with its score and the reasons for it."""

    file: str
    score: int
    reasons: tuple[str, ...]


class Region(_Object, frozen=True):
    """Changed lines of head's, and whether a test holds them in place."""

    file: str
    start: int
    end: int
    status: Status
    test: str | None = None
    probe: str | None = None  # that the test caught; for `executed`, that no test noticed
    reason: str | None = None  # for `unknown`
    broken: tuple[str, str] | None = None  # the line before and after that probe, if it is a break


class EditCounts(_Object, frozen=True):
    """How many edits there are, and how many are proven, guarded or unknown."""

    total: int
    proven: int
    guarded: int
    unknown: int


class ProbeCounts(_Object, frozen=True):
    """The budget of probes, and how many ran, did not build or timed out."""

    budget: int
    ran: int
    unbuilt: int
    timed_out: int
    reused: int = 0  # of those that ran: they did so in an earlier verification


class Witness(_Object, frozen=True):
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


class SearchCounts(_Object, frozen=True):
    """How many inputs were tried on both sides in the search for witnesses."""

    inputs: int
    reused: int = 0  # of those: they were tried in an earlier verification


class ProjectSummary(_Object, frozen=True):
    """A verified project's root, runner and environment."""

    root: str  # "." for the repository's top
    runner: str | None = None
    environment: str | None = None


class Receipt(_Object, frozen=True):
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
    changed_since: tuple[str, ...] = field(default=(), name="x-changed-during-run")  # files on disk
