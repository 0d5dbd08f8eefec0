"""Renders the whole receipt as Markdown, for a pull request or a file."""

import re
from collections.abc import Sequence
from itertools import groupby

from msgspec.structs import replace

from provediff.formats.trailers import trailer_for
from provediff.model.receipt import Finding, Receipt, Witness
from provediff.render import summary, witnesses
from provediff.render.summary import ProofGroup
from provediff.render.text import clip, printable, printable_lines

# Backslashes do not stop a forge from linking @names, #numbers and addresses. Code spans do.
_PLAIN_WORD = re.compile(
    r"""[("']?(?!GH-)(?:[^\W_]+(?:[-'][^\W_]+)*|\d[\d,.]*\d)[)"'.,;:?!]*""", re.IGNORECASE
)
_WORD = re.compile(r"`[^`]+`[.,;:]?(?!\S)|\S+")
_MISSES = {"unexecuted": "no test runs", "executed": "a fault goes unnoticed in"}
_OTHER_PROOFS: dict[summary.Standing, str] = {
    "passes-on-both": "Pass without the change too",
    "no-result-on-base": "Have no result on base",
    "unsteady": "Give no steady result with the change",
    "failing": "Fail with the change",
    "skipped": "Skipped",
}


def to_markdown(receipt: Receipt, limit: int | None = None) -> str:
    """Renders the receipt as Markdown.

    `limit` is in bytes. Items are left out whole, so that no cut leaves a code span open.
    """
    text = _page(receipt, _sections(receipt))
    if limit is None or len(text.encode()) <= limit:
        return text
    receipt = replace(receipt, findings=tuple(_shortened(f, receipt.witnesses) for f in receipt.findings))
    sections = _sections(receipt)
    total = sum(map(len, sections.values()))
    small = {title: [i for i in items if len(i.encode()) <= limit // 4] for title, items in sections.items()}
    most = max(map(len, small.values()))
    while True:
        kept = {title: items[:most] for title, items in small.items()}
        left_out = total - sum(map(len, kept.values()))
        note = f", leaving out {summary.count(left_out, 'item')}" if left_out else ""
        text = f"{_page(receipt, kept)}\nShortened to fit{note}.\n"
        if len(text.encode()) <= limit or not most:
            return text
        most = most * 3 // 4


def _sections(receipt: Receipt) -> dict[str, list[str]]:
    findings = summary.ordered_findings(receipt)
    return {
        "Findings": ["\n\n".join(_finding(finding, receipt.witnesses)) for finding in findings],
        "What proves the change": [*map(_proof, summary.proof_groups(receipt, "proves-change"))],
        witnesses.UNCOVERED: [*map(_witness, witnesses.uncovered(receipt))],
        **{
            title: [*map(_test, summary.proof_groups(receipt, standing))]
            for standing, title in _OTHER_PROOFS.items()
        },
        "Changed lines that the tests do not check": _misses(receipt),
        "Review these first": [
            f"- {code(risk.file)}: {prose(', '.join(risk.reasons))}" for risk in receipt.risks
        ],
        "Not checked": [f"- {prose(gap)}" for gap in summary.gaps(receipt)],
    }


def _page(receipt: Receipt, sections: dict[str, list[str]]) -> str:
    blocks = [
        f"## provediff {receipt.verdict.upper()}: {prose(summary.reason(receipt))}",
        " · ".join(map(prose, summary.facts(receipt) + witnesses.search_note(receipt))),
    ]
    for title, items in sections.items():
        if items:
            blocks += [f"### {title}", ("\n\n" if title == "Findings" else "\n").join(items)]
            blocks += [prose(witnesses.HOW_TO_PIN)] if title == witnesses.UNCOVERED else []
    if key := summary.first_to_accept(receipt):
        trailer = code(trailer_for(key, "REASON"))
        blocks.append(
            f"Is a finding intended? Put a line like {trailer} in a commit message or the pull request."
        )
    return "\n\n".join(blocks) + "\n"


def _shortened(finding: Finding, found: Sequence[Witness]) -> Finding:
    detail = witnesses.other_detail(finding, found)
    return replace(finding, title=clip(finding.title, 300), detail=clip(detail, 1500))


def _misses(receipt: Receipt) -> list[str]:
    """A line for each file. Findings quote only the first few misses."""
    files: dict[str, dict[str, list[str]]] = {}
    for region in receipt.regions:
        if meaning := _MISSES.get(region.status):
            lines = f"{region.start}-{region.end}" if region.end > region.start else str(region.start)
            files.setdefault(region.file, {}).setdefault(meaning, []).append(lines)
    return [
        f"- {code(file)}: "
        + "; ".join(
            f"{meaning} line{'s' * bool(lines[1:] or '-' in lines[0])} {', '.join(lines)}"
            for meaning, lines in kinds.items()
        )
        for file, kinds in files.items()
    ]


def code(text: str) -> str:
    """Sets text as a code span that nothing in it can end."""
    text = printable(text).strip() or " "
    fence = _fence(text, 1)
    return f"{fence} {text} {fence}" if "`" in text else f"{fence}{text}{fence}"


def prose(text: str) -> str:
    """Makes a sentence safe for Markdown, by setting everything but plain words as code."""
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


def _finding(finding: Finding, found: Sequence[Witness]) -> list[str]:
    where = f" at {code(summary.place(finding.file, finding.line))}" if finding.file else ""
    blocks = [
        f"**{finding.severity.upper()}** {prose(finding.title)}{where} ({code(summary.label(finding))})"
    ]
    if shown := witnesses.behind(finding, found):
        blocks.append("\n".join(map(_witness, shown)))
    if evidence := "\n".join(printable_lines(witnesses.other_detail(finding, found))):
        fence = _fence(evidence, 3)
        blocks.append(f"{fence}text\n{evidence}\n{fence}")
    blocks += map(prose, summary.remarks(finding))
    if finding.severity != "info" and (step := summary.labelled_step(finding)):
        blocks.append(prose(step))
    return blocks


def _witness(witness: Witness) -> str:
    verb, old = witnesses.verb_and_value(witness.old)
    results = f"{verb} {code(old)}, now {code(witness.new)}"
    where = code(summary.place(witness.file, witness.line))
    return f"- {code(witness.call)} {results}, at {where} (key {code(witness.key)})"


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
