"""Turns one change's results into its row of the report."""

import re
from collections import Counter

from provediff.model.receipt import Finding, Receipt
from provediff.study.folder import StudyFolder
from provediff.study.labelling.labels import Labelled, settle, votes
from provediff.study.records import Change, LabellerKind, RunRecord, finding_key
from provediff.study.reporting.shape import Basis, ChangeRow, Failures, FindingRow, Proofs

BASES: dict[Basis, LabellerKind] = {"confirmed": "person", "modelLabelled": "model"}

# Receipts stored before `x-test-count` give that number only in a title.
_OLD_TITLE = re.compile(r"(A|\d+) (?:new or changed )?test")
_RESULTS = ("pass", "fail", "error")


def change_row(
    folder: StudyFolder, change: Change, record: RunRecord | None, labelled: Labelled
) -> ChangeRow:
    receipt = folder.receipt(change.id) if record else None
    findings = {finding_key(change.id, each): each for each in (receipt.findings if receipt else ())}
    return ChangeRow(
        id=change.id,
        repo=change.repo,
        pr=change.pr,
        title=change.title,
        group=change.group,
        agent=change.agent,
        status=record.status if record else "not-run",
        cause=record.cause if record else "",
        receipt=folder.receipt_file(change.id).relative_to(folder.path).as_posix() if receipt else None,
        verdict=receipt.verdict if receipt else None,
        failures=count_failures(receipt) if receipt else Failures(),
        proofs=_count_proofs(receipt) if receipt else Proofs(),
        findings=tuple(
            _finding_row(key, each, labelled) for key, each in findings.items() if each.severity != "info"
        ),
    )


def count_failures(receipt: Receipt) -> Failures:
    tests: Counter[str] = Counter()
    for finding in receipt.findings:
        tests[finding.id] += len(finding.subjects) or _count_in_old_title(finding.title)
    return Failures(
        regressed=tests["test-regressed"],
        new_or_changed=tests["test-failing"],
        fail_on_base_too=tests["provediff/already-failing"],
        no_base_result=tests["base-run-failed"],
    )


def _count_in_old_title(title: str) -> int:
    found = _OLD_TITLE.match(title)
    return int(found[1].replace("A", "1")) if found else 0


def _count_proofs(receipt: Receipt) -> Proofs:
    compared = [proof for proof in receipt.proofs if proof.before in _RESULTS and proof.after in _RESULTS]
    proving = [proof for proof in compared if proof.verdict == "proves-change" and not proof.hollow]
    return Proofs(
        compared=len(compared),
        proving=len(proving),
        only_by_name=sum(proof.strength == "existence" for proof in proving),
        hollow=sum(bool(proof.hollow) for proof in compared),
        not_compared=len(receipt.proofs) - len(compared),
    )


def _finding_row(key: str, finding: Finding, labelled: Labelled) -> FindingRow:
    given = {basis: votes(labelled, key, kind) for basis, kind in BASES.items()}
    return FindingRow(
        key=key,
        id=finding.id,
        severity=finding.severity,
        title=finding.title,
        has_witness=bool(finding.witnesses),
        labels={basis: settled for basis, each in given.items() if (settled := settle(each))},
        disputed=tuple(basis for basis, each in given.items() if len(set(each)) > 1),
    )
