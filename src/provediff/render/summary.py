"""What the terminal and Markdown receipts both say. The text is raw: each makes it safe in its own way."""

import re
from typing import Literal

from msgspec import Struct

from provediff.model.catalogue import CATALOGUE, CLOSED, can_be_accepted
from provediff.model.receipt import SEVERITIES, Finding, Proof, Receipt

_GOOD_NEWS = ("provediff/guarded-refactor", "provediff/refactor-checked", "provediff/renamed", CLOSED)
_LONG_LABEL = 44
_STRENGTHS = ("behaviour", "probe", None, "existence")
# What a test's results allow a receipt to say of it.
Standing = Literal["proves-change", "passes-on-both", "unsteady", "no-result-on-base", "failing", "skipped"]
STRENGTH_NOTES = {"existence": "only a name was missing", "probe": "catches a break"}


class ProofGroup(Struct, frozen=True):
    """A test, or the rows of one table."""

    name: str
    first: Proof
    rows: int

    @property
    def label(self) -> str:
        return f"{self.name} ({self.rows} rows)" if self.rows > 1 else self.first.name or self.first.file

    @property
    def short_label(self) -> str:
        """Leaves out the groups of a test whose name is long, since its own title tells most."""
        return (
            self.label if len(self.label) <= _LONG_LABEL else re.split("::| > ", self.label, maxsplit=3)[-1]
        )


def count(number: int, one: str, many: str = "") -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def place(file: str | None, line: int | None) -> str:
    return f"{file}:{line}" if file and line else file or ""


def ordered_findings(receipt: Receipt) -> list[Finding]:
    """Sorts the findings worst first. Among equals, witnesses lead and earlier turns come last."""

    def order(finding: Finding) -> tuple[int, ...]:
        is_minor = not finding.judged and not finding.answer
        rank = SEVERITIES.index(finding.severity)
        return rank, finding.is_earlier, not finding.witnesses, finding.id != "change-not-proven", is_minor

    return sorted(receipt.findings, key=order)


def still_open(number: int) -> str:
    return count(number, "warning from an earlier turn is", "warnings from earlier turns are") + " still open"


def remarks(finding: Finding) -> list[str]:
    """Gives what people and agents have said of a finding."""
    said = [f"The agent replied: {' '.join(finding.answer.split())}"] if finding.answer else []
    if finding.accepted:
        return [" ".join(filter(None, ("Accepted", finding.accepted_where))) + f": {finding.accepted}", *said]
    return [f'The settings change this from "{finding.judged}".', *said] if finding.judged else said


def label(finding: Finding) -> str:
    """Names a finding by its id, with the key that it can be accepted by."""
    has_use_for_key = finding.key and (
        finding.accepted or (finding.severity != "info" and can_be_accepted(finding))
    )
    earlier = "from an earlier turn" if finding.is_earlier else ""
    return ", ".join(filter(None, (finding.id, f"key {finding.key}" if has_use_for_key else "", earlier)))


def first_to_accept(receipt: Receipt) -> str:
    """Gives the key of the first finding that counts against the change and can be accepted, if any."""
    loud = (each for each in ordered_findings(receipt) if each.severity != "info" and can_be_accepted(each))
    return next((each.key or "" for each in loud), "")


def gaps(receipt: Receipt) -> list[str]:
    """Lists what was not checked."""
    if not (files := receipt.changed_since):
        return list(receipt.not_checked)
    named = files[0] + (f" and {count(len(files) - 1, 'other file')}" if files[1:] else "")
    return [f"Edits made to {named} while this ran. Verify again to include them.", *receipt.not_checked]


def next_step(finding: Finding) -> str:
    return finding.next_step or (CATALOGUE[finding.id].next_step if finding.id in CATALOGUE else "")


def labelled_step(finding: Finding) -> str:
    """Gives the next step under its label. One that opens with a question needs none."""
    step = next_step(finding)
    return step if not step or re.match(r"[A-Z][a-z ]{,20}\? ", step) else f"Next: {step}"


def explanation(finding: Finding) -> str:
    """Joins a finding's title, evidence and next step, for where it stands alone."""
    step = labelled_step(finding) if finding.severity != "info" else ""
    return "\n".join(filter(None, (finding.title, finding.detail, *remarks(finding), step)))


def reason(receipt: Receipt) -> str:
    """Says why the verdict is what it is, in one line."""
    findings = ordered_findings(receipt)
    accepted = sum(bool(finding.accepted) for finding in findings)
    tally = count(accepted, "finding was accepted", "findings were accepted")
    if serious := [finding for finding in findings if finding.severity != "info"]:
        lead, more = serious[0], f", and {count(len(serious) - 1, 'more finding')}" if serious[1:] else ""
        text = CATALOGUE[lead.id].summary if lead.id in CATALOGUE and not lead.witnesses else lead.title
        text = still_open(len(serious)) if lead.is_earlier else text + more
    elif proving := proof_groups(receipt, "proves-change"):
        text = f"{count(len(proving), 'test proves', 'tests prove')} this change"
    elif news := next((finding for finding in findings if finding.id in _GOOD_NEWS), None):
        text = CATALOGUE[news.id].summary
    elif accepted:
        return tally
    elif lowered := [finding for finding in findings if finding.judged]:
        return f"The settings let {count(len(lowered), 'finding')} pass"
    else:
        return "Nothing in this change needs a proof"
    return f"{text} ({tally})" if accepted else text


def facts(receipt: Receipt) -> list[str]:
    """Lists short phrases that say what ran, and on which commits."""
    parts = ["no tests ran"]
    if tests := receipt.tests:
        others = {"failed": tests.failed, "errored": tests.errored, "skipped": tests.skipped}
        counts = [f"{tests.passed:,} passed", *(f"{n:,} {word}" for word, n in others.items() if n)]
        is_cut_short = any(finding.id == "provediff/out-of-time" for finding in receipt.findings)
        notes = (
            ["not all tests" if is_cut_short else "affected tests only"] if tests.scope == "changed" else []
        )
        notes += [f"{tests.reused:,} reused"] if tests.reused else []
        parts = [", ".join(counts) + (f" ({', '.join(notes)})" if notes else "")]
    # Beside tests that fail without the change, "0 proven" would read as a contradiction.
    has_proofs = any(proof.verdict == "proves-change" and not proof.hollow for proof in receipt.proofs)
    is_rename = any(finding.id == "provediff/renamed" for finding in receipt.findings)
    if (edits := receipt.edits) and not is_rename and (edits.proven or not has_proofs):
        guarded = f", {edits.guarded} guarded" if edits.guarded else ""
        parts.append(f"{edits.proven} of {count(edits.total, 'edit')} proven{guarded}")
    if receipt.reused:
        parts.append("reused")
    elif receipt.probes and receipt.probes.reused:
        parts.append(f"{count(receipt.probes.reused, 'probe')} reused")
    subject = receipt.subject
    head = subject.head_ref if subject.head_ref == "working tree" else _short(subject.head)
    parts.append(f"{_short(subject.base)}..{head}")
    if runners := dict.fromkeys(project.runner for project in receipt.projects if project.runner):
        parts.append(", ".join(runners))
    return parts


def _short(revision: str) -> str:
    return revision[:7] if re.fullmatch(r"[0-9a-f]{40,64}", revision) else revision


def _standing(proof: Proof) -> Standing:
    if proof.verdict == "proves-change" or proof.verdict == "failing":
        return proof.verdict
    if proof.after == "skip":
        return "skipped"
    if proof.before in ("missing", "skip"):
        return "no-result-on-base"
    return "passes-on-both" if proof.before == "pass" else "unsteady"


def proof_groups(receipt: Receipt, standing: Standing) -> list[ProofGroup]:
    """Returns the proofs with this standing, strongest first, with the rows of each table folded.

    One that the probes found hollow is left to the finding that says so.
    """
    tables: dict[tuple[str, str | int], list[Proof]] = {}
    proofs = (proof for proof in receipt.proofs if _standing(proof) == standing and not proof.hollow)
    for proof in sorted(proofs, key=lambda proof: _STRENGTHS.index(proof.strength)):
        # Rows share a name before their brackets or, where each has its own title, a line.
        stem = _without_row(proof.name)
        shares_only_a_line = stem == proof.name and "::" not in stem and proof.line
        tables.setdefault((proof.file, shares_only_a_line or stem), []).append(proof)
    return [ProofGroup(_without_row(rows[0].name), rows[0], len(rows)) for rows in tables.values()]


def _without_row(name: str) -> str:
    stem, bracket, _ = name.partition("[")
    return stem.rstrip() if stem and bracket and name.endswith("]") else name
