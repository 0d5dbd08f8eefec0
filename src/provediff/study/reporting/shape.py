"""The structure of report.json. Each comment on a rate gives its denominator."""

from typing import Literal

from msgspec import Struct

from provediff.model.receipt import Severity, Verdict
from provediff.study.labelling.labels import Agreement, Labeller
from provediff.study.records import Freeze, Group, Judgement, Registration, RunStatus
from provediff.study.statistics import Estimate, Rate

Basis = Literal["confirmed", "modelLabelled"]  # people's labels, or models' drafts


class _Part(Struct, frozen=True, kw_only=True, rename="camel"):
    pass


class Failures(_Part, frozen=True, kw_only=True):
    """Tests that fail on head, by what base said of them. A test file that does not load counts as one."""

    regressed: int = 0
    new_or_changed: int = 0
    fail_on_base_too: int = 0
    no_base_result: int = 0

    @property
    def total(self) -> int:
        return self.regressed + self.new_or_changed + self.fail_on_base_too + self.no_base_result


class Proofs(_Part, frozen=True, kw_only=True):
    """Counts of new or changed tests, by what comparing them on base and head showed."""

    compared: int = 0  # new or changed tests with a result on both sides
    proving: int = 0
    only_by_name: int = 0  # of those proving: on base only a name was missing
    hollow: int = 0  # of those compared: they fail on base, yet do not vouch for the change
    not_compared: int = 0


class FindingRow(_Part, frozen=True, kw_only=True):
    """One warning or failure, with the labels that stand for it."""

    key: str
    id: str
    severity: Severity
    title: str
    has_witness: bool
    labels: dict[Basis, Judgement]
    disputed: tuple[Basis, ...]


class ChangeRow(_Part, frozen=True, kw_only=True):
    """One change, with how its run went and what it found."""

    id: str
    repo: str
    pr: int | None
    title: str
    group: Group
    agent: str | None
    status: RunStatus | Literal["not-run"]
    cause: str
    receipt: str | None  # a path from the study's folder
    verdict: Verdict | None
    failures: Failures
    proofs: Proofs
    findings: tuple[FindingRow, ...]  # warnings and failures


class Judged(_Part, frozen=True, kw_only=True):
    """Counts of findings by label, and the rates that follow from them."""

    real: int
    harmless: int
    wrong: int
    unclear: int
    unlabelled: int
    disputed: int
    true: Rate  # of real, harmless and wrong
    worth_acting_on: Rate  # likewise


class FindingFigures(_Part, frozen=True, kw_only=True):
    """How many findings there are, and how people and models labelled them."""

    count: int
    labels: dict[Basis, Judged]


class GroupFigures(_Part, frozen=True, kw_only=True):
    """The figures of one group of changes, such as all of those by agents."""

    id: str  # all, agents, people, unattributed or agent:NAME
    name: str
    small: bool
    changes: int
    repositories: int
    statuses: dict[str, int]
    ran: Rate  # of changes with a run record
    regressions: Rate  # of changes that ran
    failures: Failures
    no_base_result: Rate  # of failing tests
    proofs: Proofs
    proof_rate_pooled: Rate  # of compared tests
    proof_rate_per_change: Rate  # the mean of the changes' own rates, so `count` is their sum
    any_proof: Rate  # of changes with a compared test
    not_proven: Rate  # of changes that ran
    witnessed: Rate  # of changes with `change-not-proven`
    any_finding: Rate  # of changes that ran
    findings: FindingFigures
    findings_by_id: dict[str, FindingFigures]


class Bar(_Part, frozen=True, kw_only=True):
    """One registered bar, and whether the study meets it."""

    figure: Literal["ran", "true", "worthActingOn"]
    basis: Basis | None
    bar: float
    rate: Rate
    met: bool | None  # None if there is nothing to count
    provisional: bool  # changes are yet to run, or findings to be labelled
    first_frozen: float | None  # where an amendment moved the bar
    first_frozen_met: bool | None

    @property
    def name(self) -> str:
        return f"{self.basis}.{self.figure}" if self.basis else self.figure


class Caution(_Part, frozen=True, kw_only=True):
    """Something that a reader must know before trusting the figures."""

    id: str
    text: str
    changes: tuple[str, ...] = ()


class Report(_Part, frozen=True, kw_only=True):
    """All of report.json."""

    version: int = 1
    status: Literal["frozen", "exploratory"]
    registration: Registration
    freeze: Freeze | None
    tool_versions: tuple[str, ...]  # that made the runs
    cautions: tuple[Caution, ...]
    bars: tuple[Bar, ...]
    groups: tuple[GroupFigures, ...]
    agents_minus_people: dict[str, Estimate]
    labellers: tuple[Labeller, ...]
    agreement: tuple[Agreement, ...]
    changes: tuple[ChangeRow, ...]

    @property
    def bases(self) -> list[Basis]:
        """The kinds of labeller, people or models, that have given any label."""
        findings = self.groups[0].findings
        return [basis for basis, judged in findings.labels.items() if judged.unlabelled < findings.count]
