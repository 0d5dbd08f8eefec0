"""Looks up the code that each finding is about, and gives the finding its key."""

import re
from collections.abc import Iterator, Mapping
from functools import cached_property

from msgspec.structs import replace

from provediff.analysis.code_parts import digest_of, parts_in
from provediff.model.catalogue import MISSING_EVIDENCE
from provediff.model.change import Side
from provediff.model.evidence import Evidence
from provediff.model.receipt import Anchor, Finding, Part, PartKind, Receipt
from provediff.model.tree import Tree
from provediff.pipeline.keys import key_of

_LONGEST_NAME = 200


def with_keys(receipt: Receipt, evidence: Evidence, trees: Mapping[Side, Tree]) -> Receipt:
    """Replaces each finding's anchors by its parts and its key. No two findings get the same key."""
    lookup = _Lookup(evidence, trees)
    findings: dict[str, Finding] = {}
    for finding in receipt.findings:
        anchors = finding.anchors or _usual_anchors(finding, receipt)
        parts = list(dict.fromkeys(part for anchor in anchors for part in lookup.parts(anchor)))
        if finding.id in MISSING_EVIDENCE:  # all of the change went unchecked
            parts += lookup.changed_code
        while (key := key_of(finding.id, parts)) in findings:
            parts.append(Part("", "fact", finding.id, str(len(parts))))
        findings[key] = replace(finding, key=key, about=tuple(parts), anchors=())
    return replace(receipt, findings=tuple(findings.values()))


def _usual_anchors(finding: Finding, receipt: Receipt) -> tuple[Anchor, ...]:
    if shown := [each for each in receipt.witnesses if each.key in finding.witnesses]:
        return tuple(Anchor("change", each.file, each.line) for each in shown)
    title = Anchor("fact", finding.file or "", name=re.sub(r"\d+", "N", finding.title))
    if not finding.file or finding.id in MISSING_EVIDENCE:
        return (title,)
    return title, Anchor("line" if finding.line else "file", finding.file, finding.line or 0)


class _Lookup:
    def __init__(self, evidence: Evidence, trees: Mapping[Side, Tree]) -> None:
        self._sources = evidence.analysis.sources
        old_paths = {file.path: file.old_path for file in evidence.change.files if file.old_path}
        self._head = parts_in(trees["head"].read)
        self._base = parts_in(lambda path: trees["base"].read(old_paths.get(path) or path))

    @cached_property
    def changed_code(self) -> list[Part]:
        places = ((source.file, line) for source in self._sources for line in source.behaviour)
        return list(dict.fromkeys(part for place in places for part in self._changed_at(*place)))

    def parts(self, anchor: Anchor) -> Iterator[Part]:
        file, line = anchor.file, anchor.line
        if anchor.kind == "fact":
            yield Part(file, "fact", anchor.name[:_LONGEST_NAME], digest_of([anchor.name, anchor.value]))
        elif anchor.kind == "file":
            yield self._part(file, "file")
        elif anchor.kind == "change":
            yield from self._changed_at(file, line)
        elif anchor.kind == "line":
            yield self._part(file, "line", self._head(file).line_name(line))
        else:
            yield from self._test_at(anchor)

    def _test_at(self, anchor: Anchor) -> Iterator[Part]:
        side = (self._head if anchor.kind == "test" else self._base)(anchor.file)
        if (name := side.test_at(anchor.line)) is None:
            yield self._part(anchor.file, "file")
            return
        yield self._part(anchor.file, "test", name)
        if anchor.with_subject:
            used = side.used_by(name) | self._base(anchor.file).used_by(name)
            yield from (part for part in self.changed_code if part.name.rpartition(".")[2] in used)

    def _changed_at(self, file: str, line: int) -> list[Part]:
        """A line may only stand next to a deletion. Then nothing smaller than the file shows the change."""
        head = self._head(file)
        found = [self._part(file, "code", name) for name in head.code_at(line)]
        if not found and head.has_code:  # an import
            found = [self._part(file, "line", head.line_name(line))]
        return [part for part in found if part.before is not None] or [self._part(file, "file")]

    def _part(self, file: str, kind: PartKind, name: str = "") -> Part:
        new, old = (side(file).digest(kind, name) for side in (self._head, self._base))
        return Part(file, kind, name, new, None if old == new else old)
