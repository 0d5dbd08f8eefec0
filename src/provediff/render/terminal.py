"""Renders the receipt on one screen. When there is too much to say, the least important detail goes first."""

import re

import click
from msgspec import Struct
from msgspec.structs import replace

from provediff.model.catalogue import CLOSED
from provediff.model.receipt import Finding, Receipt
from provediff.render import summary, witnesses
from provediff.render.summary import ProofGroup, count, place
from provediff.render.terminal_evidence import evidence_lines
from provediff.render.terminal_witness import witness_lines
from provediff.render.text import clip, columns, printable, printable_lines, wrap

HEIGHT = 30
_COLOURS = {"pass": "green", "warn": "yellow", "fail": "red", "info": "cyan"}
# Shown with their evidence even when they are only info.
_WITH_EVIDENCE = ("provediff/untested-code", "provediff/unnoticed-change", "provediff/behaviour-changed")
_INDENT = " " * 7  # under the text that follows "  FAIL "
_LEAD_INDENT = " " * 6  # under the headline's text


class _Room(Struct, frozen=True):
    """How many of each thing to show."""

    findings: int = 12  # that fail or warn
    explained: int = 12  # of those, with their evidence and next step
    evidence: int = 10  # lines for each
    wrapped: int = 2  # lines for a title, a next step or a gap
    infos: int = 5
    proofs: int = 6
    failures: int = 6  # of those, with how they failed before
    risks: int = 3
    gaps: int = 4
    witnesses: int = 5  # for each finding
    uncovered: int = 5  # witnesses that no finding rests on


# Applied in turn until the receipt fits. After the last, any receipt does.
_CUTS = (
    {"failures": 3, "evidence": 7},
    {"proofs": 3, "failures": 2, "infos": 3},
    {"evidence": 4},
    {"evidence": 3, "failures": 1, "gaps": 3, "witnesses": 3, "uncovered": 3},
    {"evidence": 2, "proofs": 2, "infos": 2, "risks": 2, "gaps": 2},
    {"explained": 3, "findings": 8},
    {"proofs": 1, "infos": 1, "witnesses": 2, "uncovered": 2},
    {"explained": 2, "findings": 6},
    {"wrapped": 1, "witnesses": 1, "uncovered": 1},
    {"findings": 4},
    {"risks": 1, "gaps": 1, "infos": 0},
    {"explained": 1},
    {"uncovered": 0},
    {"findings": 2},
    {"explained": 0, "evidence": 1, "failures": 0},
)


def to_terminal(
    receipt: Receipt,
    width: int = 100,
    *,
    colour: bool = False,
    unicode: bool = True,
    is_for_person: bool = False,
) -> str:
    """Only a person is told how to accept a finding. An agent would do it."""
    screen = _Screen(receipt, width, unicode, is_for_person)
    room = _Room()
    lines = screen.lines(room)
    for cut in _CUTS:
        if len(lines) <= HEIGHT:
            break
        room = replace(room, **cut)
        lines = screen.lines(room)
    text = "\n".join(lines) + "\n"
    return text if colour else click.unstyle(text)


def _dim(text: str) -> str:
    return click.style(text, dim=True) if text else ""


class _Screen:
    def __init__(self, receipt: Receipt, width: int, unicode: bool, is_for_person: bool) -> None:
        self._receipt = receipt
        self._to_accept = summary.first_to_accept(receipt) if is_for_person else ""
        self._gaps = summary.gaps(receipt)
        self._width = width
        self._unicode = unicode
        findings = summary.ordered_findings(receipt)
        self._serious = [finding for finding in findings if finding.severity != "info"]
        self._infos = findings[len(self._serious) :]
        # A change in behaviour is shown at the very top, and not again among the findings.
        is_led = (
            self._serious
            and witnesses.behind(first := self._serious[0], receipt.witnesses)
            and not first.is_earlier
        )
        self._lead = self._serious.pop(0) if is_led else None
        self._uncovered = witnesses.uncovered(receipt)
        self._proving = summary.proof_groups(receipt, "proves-change")
        # A test for an earlier turn's change passes on both sides of this turn's, as it should.
        closes_one = any(finding.id == CLOSED for finding in findings)
        self._idle = [] if closes_one else summary.proof_groups(receipt, "passes-on-both")
        self._uncompared = summary.proof_groups(receipt, "no-result-on-base")

    def lines(self, room: _Room) -> list[str]:
        receipt = self._receipt
        findings = ("Findings", self._findings(room))
        proofs = ("What proves the change" if self._proving else "New and changed tests", self._proofs(room))
        risky = [each for each in receipt.risks if each.reasons != ("has findings",)]  # those are named above
        risks = [self._pair("  ", each.file, ", ".join(each.reasons)) for each in risky[: room.risks]]
        gaps = [line for gap in self._gaps[: room.gaps] for line in self._wrap("  ", gap, room)]
        lines = self._headline(room)
        differences = (self._fit(witnesses.UNCOVERED, 0), self._differences(room))
        for title, body in (
            *((findings, proofs, differences) if self._serious else (proofs, differences, findings)),
            ("Review these first", risks),
            ("Not checked", gaps),
        ):
            if body:
                lines += ["", click.style(title, bold=True), *body]
        lines += self._overflow(room)
        if self._to_accept and room.explained > 1:
            lines += ["", _dim(self._fit(f'Intended? provediff accept {self._to_accept} --reason "..."', 0))]
        return lines

    def _headline(self, room: _Room) -> list[str]:
        receipt = self._receipt
        verdict = click.style(receipt.verdict.upper(), fg=_COLOURS[receipt.verdict], bold=True)
        seconds = [f"{receipt.seconds:.1f} s"] if receipt.seconds else []
        facts = [*summary.facts(receipt), *seconds]
        facts[2:2] = witnesses.search_note(receipt)
        first, *rest = (
            click.style(row, bold=True) for row in self._wrap(_LEAD_INDENT, summary.reason(receipt), room)
        )
        return [
            f"{verdict}  {first.replace(_LEAD_INDENT, '', 1)}",
            *rest,
            *(self._leading(self._lead, room) if self._lead else ()),
            *(_LEAD_INDENT + _dim(row) for row in self._packed(facts, len(_LEAD_INDENT))[: room.wrapped]),
        ]

    def _packed(self, phrases: list[str], taken: int) -> list[str]:
        """Fills lines with whole phrases."""
        rows, dot = [phrases[0]], " · " if self._unicode else " | "
        for phrase in phrases[1:]:
            if columns(self._safe(rows[-1] + dot + phrase)) <= self._width - taken:
                rows[-1] += dot + phrase
            else:
                rows.append(phrase)
        return [self._fit(row, taken) for row in rows]

    def _leading(self, finding: Finding, room: _Room) -> list[str]:
        return [
            *self._witnesses(_LEAD_INDENT, finding, room),
            *self._step(_LEAD_INDENT, finding, room),
            "",
            _LEAD_INDENT + _dim(self._fit(f"[{summary.label(finding)}]", 6)),
            *self._evidence(_LEAD_INDENT, finding, room),
        ]

    def _witnesses(self, indent: str, finding: Finding, room: _Room) -> list[str]:
        shown = witnesses.behind(finding, self._receipt.witnesses)[: room.witnesses]
        width = self._width - len(indent)
        return [indent + line for each in shown for line in witness_lines(each, width, self._safe)]

    def _differences(self, room: _Room) -> list[str]:
        shown, width = self._uncovered[: room.uncovered], self._width - 2
        lines = [
            f"  {line}" for each in shown for line in witness_lines(each, width, self._safe, with_key=True)
        ]
        return lines and [*lines, *map(_dim, self._wrap("  ", witnesses.HOW_TO_PIN, room))]

    def _step(self, indent: str, finding: Finding, room: _Room) -> list[str]:
        step = summary.labelled_step(finding)
        # Each question gets a line, so that the command which answers it stays whole.
        is_long = bool(finding.witnesses) and len(indent + step) > self._width
        parts = re.split(r"(?<=\.) (?=[\w ]+\?)", step, maxsplit=1) if is_long else [step]
        first, *rest = (line for part in parts for line in self._wrap(indent, part, room))
        return [first.replace("Next:", click.style("Next:", bold=True), 1), *rest]

    def _findings(self, room: _Room) -> list[str]:
        lines = []
        for index, finding in enumerate(self._serious[: room.findings]):
            if index >= room.explained:
                lines.append(self._brief(finding))
                continue
            lines += self._explained(finding, room)
            # Neighbours that share a next step get it once, after the last of them.
            step = summary.next_step(finding)
            following = self._serious[: min(room.findings, room.explained)][index + 1 : index + 2]
            if step and step not in map(summary.next_step, following):
                lines += self._step(_INDENT, finding, room)
        for finding in self._infos[: room.infos]:
            if summary.remarks(finding) and room.explained > 1:
                lines += self._explained(replace(finding, detail=None), room)
                continue
            lines.append(self._brief(finding))
            if finding.id in _WITH_EVIDENCE and room.evidence > 2:
                lines += self._evidence(_INDENT, finding, room)
        return lines

    def _badge(self, finding: Finding) -> str:
        return f"  {click.style(finding.severity.upper(), fg=_COLOURS[finding.severity])} "

    def _brief(self, finding: Finding) -> str:
        return self._pair(self._badge(finding), finding.title, place(finding.file, finding.line))

    def _explained(self, finding: Finding, room: _Room) -> list[str]:
        title = self._wrap(_INDENT, finding.title, room)
        lines = [self._badge(finding) + title[0].lstrip(), *title[1:]]
        name, where = (
            self._fit(f"[{summary.label(finding)}]", len(_INDENT)),
            place(finding.file, finding.line),
        )
        taken = len(_INDENT) + columns(name) + 2
        if not where and len(lines) == 1 and columns(title[0].lstrip()) + taken <= self._width:
            lines[0] += "  " + _dim(name)
        elif columns(self._safe(where)) + taken <= self._width:
            lines.append(_INDENT + (where and self._safe(where) + "  ") + _dim(name))
        else:
            lines += [_INDENT + self._fit(where, len(_INDENT), keep_end=True), _INDENT + _dim(name)][
                not where : room.wrapped
            ]
        return lines + self._witnesses(_INDENT, finding, room) + self._evidence(_INDENT, finding, room)

    def _evidence(self, indent: str, finding: Finding, room: _Room) -> list[str]:
        detail = witnesses.other_detail(finding, self._receipt.witnesses)
        rows = evidence_lines(detail, self._width - len(indent), room.evidence, room.wrapped, self._safe)
        lines = [indent + row for row in rows]
        remarks = (
            self._wrap(indent, each, replace(room, wrapped=room.wrapped + (room.evidence > 4)))
            for each in summary.remarks(finding)
        )
        return [*lines, *(line for rows in remarks for line in rows)]

    def _proofs(self, room: _Room) -> list[str]:
        lines = []
        tick = "  " + click.style("✓" if self._unicode else "+", fg="green") + " "
        for index, group in enumerate(self._proving[: room.proofs]):
            note = summary.STRENGTH_NOTES.get(group.first.strength or "")
            label, where = group.short_label, place(group.first.file, group.first.line)
            row = self._pair(tick, label, where, note)
            if index >= room.failures:
                lines.append(row)
                continue
            if self._safe(label) in row:
                lines.append(row)
            else:
                lines.append(self._pair(tick, label, "", note))
                lines.append("    " + _dim(self._fit(where, 4, keep_end=True)))
            *code, message = _failed_before(group) or [""]
            lines += [f"    {self._fit(line, 4)}" for line in code]
            lines += self._wrap("    ", message, room) if message else []
        remarks = [
            (self._idle, f"{count(len(self._idle), 'test passes', 'tests pass')} without the change too"),
            (self._uncompared, f"{count(len(self._uncompared), 'test has', 'tests have')} no result on base"),
        ]
        for groups, remark in [each for each in remarks if each[0]][: room.proofs]:
            names = ", ".join(re.split("::| > ", group.label)[-1] for group in groups[:20])
            lines.append("  - " + self._fit(f"{remark}: {names}", 4))
        return lines

    def _overflow(self, room: _Room) -> list[str]:
        findings = len(self._serious[room.findings :]) + len(self._infos[room.infos :])
        explained = [*filter(None, [self._lead]), *self._serious[: min(room.findings, room.explained)]]
        shown = {each.key for each in self._uncovered[: room.uncovered]}
        for finding in explained:
            shown |= {
                each.key for each in witnesses.behind(finding, self._receipt.witnesses)[: room.witnesses]
            }
        hidden = {
            "finding": findings,
            "difference": len(self._receipt.witnesses) - len(shown),
            "proof": len(self._proving[room.proofs :]),
            "gap": len(self._gaps[room.gaps :]),
        }
        counts = ", ".join(count(number, f"more {word}") for word, number in hidden.items() if number)
        if not counts and not self._serious[room.explained :]:
            return []
        text = f"{counts or 'More detail'}: use --receipt-md FILE"
        return ["", *map(_dim, self._wrap("", text, replace(room, wrapped=2)))]

    def _safe(self, text: str) -> str:
        text = printable(text)
        return text if self._unicode else text.encode("ascii", "backslashreplace").decode()

    def _fit(self, text: str, taken: int, *, keep_end: bool = False) -> str:
        return clip(self._safe(text), self._width - taken, keep_end=keep_end)

    def _wrap(self, indent: str, text: str, room: _Room) -> list[str]:
        return [indent + row for row in wrap(self._safe(text), self._width - len(indent), room.wrapped)]

    def _pair(self, prefix: str, text: str, aside: str, note: str | None = None) -> str:
        """`text`, then `aside` dimmed. Short of room, the aside keeps its end: a file's name and line."""
        suffix = f" ({note})" if note and self._width >= 70 else ""
        taken = columns(click.unstyle(prefix)) + len(suffix) + (2 if aside else 0)
        share = min(columns(self._safe(text)), (self._width - taken) * 3 // 5)
        aside = self._fit(aside, taken + share, keep_end=True)
        return prefix + self._fit(text, taken + columns(aside)) + suffix + (aside and "  " + _dim(aside))


def _failed_before(group: ProofGroup) -> list[str]:
    failure = group.first.failure
    if failure is None:
        return []
    message = [line.strip() for line in printable_lines(failure.message)[:1]]
    where = ""
    if failure.line:
        is_own_file = failure.file in (None, group.first.file)
        where = f" at line {failure.line}" if is_own_file else f" at {place(failure.file, failure.line)}"
    first, *rest = [failure.code.strip(), *message] if failure.code else message or ["no message"]
    return [f"failed before{where}: {first}", *rest]
