"""The whole receipt, for a pull request or a file."""

import re
from itertools import groupby

from provediff.model.receipt import Finding, Receipt
from provediff.render import summary
from provediff.render.summary import ProofGroup
from provediff.render.text import printable, printable_lines

# Backslashes do not stop a forge from linking @names, #numbers and addresses. Code spans do.
_PLAIN_WORD = re.compile(
    r"""[("']?(?!GH-)(?:[^\W_]+(?:[-'][^\W_]+)*|\d[\d,.]*\d)[)"'.,;:?!]*""", re.IGNORECASE
)
_WORD = re.compile(r"`[^`]+`[.,;:]?(?!\S)|\S+")
_OTHER_PROOFS = {
    "does-not-constrain": "Pass without the change too",
    "failing": "Fail with the change",
    "skipped": "Skipped",
}


def to_markdown(receipt: Receipt) -> str:
    findings = [block for finding in summary.ordered_findings(receipt) for block in _finding(finding)]
    sections = {
        "Findings": "\n\n".join(findings),
        "What proves the change": "\n".join(map(_proof, summary.proof_groups(receipt, "proves-change"))),
        **{
            title: "\n".join(map(_test, summary.proof_groups(receipt, verdict)))
            for verdict, title in _OTHER_PROOFS.items()
        },
        "Review these first": "\n".join(
            f"- {code(risk.file)}: {prose(', '.join(risk.reasons))}" for risk in receipt.risks
        ),
        "Not checked": "\n".join(f"- {prose(gap)}" for gap in receipt.not_checked),
    }
    blocks = [
        f"## provediff {receipt.verdict.upper()}: {prose(summary.reason(receipt))}",
        " · ".join(map(prose, summary.facts(receipt))),
        *(f"### {title}\n\n{body}" for title, body in sections.items() if body),
    ]
    return "\n\n".join(blocks) + "\n"


def code(text: str) -> str:
    """A code span that nothing in `text` can end."""
    text = printable(text).strip() or " "
    fence = _fence(text, 1)
    return f"{fence} {text} {fence}" if "`" in text else f"{fence}{text}{fence}"


def prose(text: str) -> str:
    """A sentence in which everything but plain words is set as code."""
    parts = []
    for is_plain, words in groupby(_WORD.findall(printable(text)), lambda w: bool(_PLAIN_WORD.fullmatch(w))):
        run = " ".join(words)
        if not is_plain:
            body = run.rstrip(".,;:") or run
            quoted = re.fullmatch(r"`([^`]+)`", body)
            run = code(quoted[1] if quoted else body) + run[len(body) :]
        parts.append(run)
    return re.sub(r"^(\d+)([.)])(?!\S)", r"\1\\\2", " ".join(parts))  # or it would start a list


def _fence(text: str, shortest: int) -> str:
    return "`" * max([shortest, *(len(run) + 1 for run in re.findall(r"`+", text))])


def _finding(finding: Finding) -> list[str]:
    where = f" at {code(summary.place(finding.file, finding.line))}" if finding.file else ""
    blocks = [f"**{finding.severity.upper()}** {prose(finding.title)}{where} ({code(finding.id)})"]
    if evidence := "\n".join(printable_lines(finding.detail or "")):
        fence = _fence(evidence, 3)
        blocks.append(f"{fence}text\n{evidence}\n{fence}")
    if finding.severity != "info" and (step := summary.next_step(finding)):
        blocks.append(f"Next: {prose(step)}")
    return blocks


def _test(group: ProofGroup) -> str:
    return f"- {code(group.label)} in {code(summary.place(group.first.file, group.first.line))}"


def _proof(group: ProofGroup) -> str:
    note = summary.STRENGTH_NOTES.get(group.first.strength or "")
    lines = [_test(group) + (f" ({note})" if note else "")]
    if failure := group.first.failure:
        where = f" at {code(summary.place(failure.file, failure.line))}" if failure.file else ""
        lines.append(f"  - Failed before{where}" + (f": {code(failure.code)}" if failure.code else ""))
        lines += [f"  - {code(line)}" for line in printable_lines(failure.message)[:1]]
    return "\n".join(lines)
