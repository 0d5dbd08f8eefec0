"""Renders the findings as SARIF 2.1.0, for code scanning and editors."""

import re
from collections.abc import Iterator
from itertools import chain
from urllib.parse import quote

from msgspec.structs import replace

from provediff.model.catalogue import CATALOGUE, Entry
from provediff.model.receipt import Finding, Receipt, Witness
from provediff.render import summary, witnesses
from provediff.render.json import dump
from provediff.render.text import clip, printable_lines

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_LEVELS = {"fail": "error", "warn": "warning", "info": "note"}
_LONGEST_DESCRIPTION = 1024  # GitHub's limit
# Every result needs a rule, though such a witness is no finding.
_UNCOVERED = Entry(
    "provediff/witness",
    "info",
    "A difference that the tests do not cover",
    "The old and the new code give different results for an input that no test of the change asks about.",
    witnesses.HOW_TO_PIN,
)


def to_sarif(receipt: Receipt) -> str:
    findings = list(_one_for_each_place(receipt))
    rules = {finding.id: _rule(finding) for finding in findings}
    driver = {"name": receipt.producer.name, "version": receipt.producer.version, "rules": [*rules.values()]}
    run = {
        "tool": {"driver": driver},
        "invocations": [{"executionSuccessful": not receipt.setup_failed}],
        "results": [
            _result(finding, [*rules].index(finding.id), _some_file(receipt)) for finding in findings
        ],
        "properties": {"verdict": receipt.verdict},
    }
    return dump({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]})


def _one_for_each_place(receipt: Receipt) -> Iterator[Finding]:
    """Each witness is a result of its own, at its own line."""
    for finding in summary.ordered_findings(receipt):
        rest = witnesses.other_detail(finding, receipt.witnesses)
        split = [_at(each, finding, rest) for each in witnesses.behind(finding, receipt.witnesses)]
        yield from split or [finding]
    for each in witnesses.uncovered(receipt):
        advice = _UNCOVERED.next_step.replace("KEY", each.key)
        yield _at(each, Finding(_UNCOVERED.id, _UNCOVERED.severity, _UNCOVERED.summary), advice)


def _at(witness: Witness, finding: Finding, more: str) -> Finding:
    detail = f"{witness.call}   {witnesses.results(witness)}\n{more}"
    return replace(finding, file=witness.file, line=witness.line, detail=detail)


def _rule(finding: Finding) -> dict[str, object]:
    entry = _UNCOVERED if finding.id == _UNCOVERED.id else CATALOGUE.get(finding.id)
    texts = (entry.summary, entry.meaning, entry.next_step) if entry else (finding.id,) * 3
    short, full, advice = (_message(clip(text or finding.id, _LONGEST_DESCRIPTION)) for text in texts)
    return {
        "id": finding.id,
        "shortDescription": short,
        "fullDescription": full,
        "help": advice,
        "defaultConfiguration": {"level": _LEVELS[(entry or finding).severity]},
    }


def _some_file(receipt: Receipt) -> str:
    """GitHub rejects a result with no place, and may reject a folder. So any file of the change is better."""
    named = chain((each.file for each in receipt.regions), (each.file for each in receipt.risks))
    return next(chain(named, filter(None, (each.file for each in summary.ordered_findings(receipt)))), ".")


def _result(finding: Finding, rule_index: int, usual_file: str) -> dict[str, object]:
    place = {
        "artifactLocation": {"uri": quote(finding.file or usual_file, errors="surrogateescape")},
        "region": {"startLine": max(finding.line or 1, 1)},
    }
    result: dict[str, object] = {
        "ruleId": finding.id,
        "ruleIndex": rule_index,
        "level": _LEVELS[finding.severity],
        "message": _message(summary.explanation(finding)),
        "locations": [{"physicalLocation": place}],
    }
    if finding.key:
        result["properties"] = {"key": finding.key}
    if finding.accepted:
        result["suppressions"] = [
            {"kind": "external", "status": "accepted", "justification": finding.accepted}
        ]
    return result


def _message(text: str) -> dict[str, str]:
    """Even in plain text, SARIF reads `[a](b)` as a link and `{0}` as a placeholder."""
    text = re.sub(r"[\\\[\]]", r"\\\g<0>", "\n".join(printable_lines(text)))
    return {"text": re.sub(r"[{}]", r"\g<0>\g<0>", text)}
