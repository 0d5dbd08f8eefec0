"""Remembers each warning on its branch, from the turn that gave it until it is proven or undone."""

import contextlib
import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from provediff.change.repository import Repository
from provediff.hooks.state import State
from provediff.model.catalogue import MISSING_EVIDENCE, UNPROVEN
from provediff.model.options import SavedTree
from provediff.model.receipt import Finding, Part, Receipt, Witness
from provediff.pipeline.keys import family
from provediff.pipeline.rulings import with_findings

_FILE = "open.json"
_MOST_KEPT = 200
# These are about the machine or old tests. They come back by themselves for as long as they hold.
_FORGOTTEN = ("provediff/test-flaky", "provediff/already-failing", "no-runner", "deps-not-installed")
_TRUNKS = ("main", "master")


class OpenWarning(Struct, frozen=True):
    """A warning, with what it takes to ask for it again."""

    finding: Finding
    witnesses: tuple[Witness, ...]
    branch: str
    base: str  # of the receipt that gave it
    origins: dict[str, SavedTree]  # the files that its turn changed, and where their old versions are
    checked: str = ""  # a digest of its code when it was last asked for
    replaced: tuple["OpenWarning", ...] = ()  # they return if its own turn takes it back

    @property
    def wants_a_proof(self) -> bool:
        return self.finding.id in (*UNPROVEN, *MISSING_EVIDENCE)

    def is_restated_by(self, finding: Finding) -> bool:
        """Tells whether a finding says the same of some of the same code."""
        is_kin = family(finding.id) == family(self.finding.id) or (
            self.wants_a_proof and finding.id in UNPROVEN
        )
        return is_kin and not names_of(finding.about).isdisjoint(names_of(self.finding.about))


class _Stored(Struct, frozen=True):
    format: int = 1
    warnings: list[OpenWarning] = []
    asked: list[str] = []
    tree: str = ""


class Memory:
    """One repository's open warnings. `warnings` are those of the branch that is checked out."""

    def __init__(self, state: State, repository: Repository, start: str | None = None) -> None:
        """`start` is the commit that the turn started on."""
        try:
            stored = msgspec.json.decode(state.read(_FILE), type=_Stored)
        except (UnicodeDecodeError, msgspec.DecodeError):
            stored = _Stored()
        self._state, git = state, repository.git
        self.branch = "".join(git.lines("symbolic-ref", "-q", "HEAD", ok=(0, 1))).removeprefix("refs/heads/")
        self.asked = stored.asked  # the keys that an agent has been sent back for
        self.tree = stored.tree  # the files at the end of the last turn that was checked
        self.warnings = [each for each in stored.warnings if each.branch == self.branch]
        self._others = [each for each in stored.warnings if each.branch != self.branch]
        if self._others and not self.warnings and self.branch not in _TRUNKS:
            # A new branch takes the warnings of the one that it was made from.
            tips = (f"--points-at={commit}" for commit in ("HEAD", start) if commit)
            parents = git.lines(
                "for-each-ref", "--format=%(refname:strip=2)", *tips, "refs/heads", ok=(0, 129)
            )
            self.warnings = [
                replace(each, branch=self.branch) for each in self._others if each.branch in parents
            ]

    def save(self) -> None:
        if warnings := [*self._others, *self.warnings][-_MOST_KEPT:]:
            stored = _Stored(1, warnings, self.asked[-_MOST_KEPT:], self.tree)
            self._state.write(msgspec.json.encode(stored), _FILE)
        else:
            Path(self._state.path(_FILE)).unlink(missing_ok=True)

    def take_back(self, base: str) -> None:
        """Forgets what earlier receipts from this base said."""
        self.warnings = [
            old for each in self.warnings for old in (each.replaced if each.base == base else (each,))
        ]

    def note(self, receipt: Receipt, origins: Mapping[str, SavedTree]) -> Receipt:
        """Opens the receipt's warnings, and gives the receipt as it reads in the light of earlier ones."""
        answers = {each.finding.key: each.finding.answer for each in self.warnings}
        self.take_back(receipt.subject.base)
        findings = [
            replace(self._unless_it_undoes(each), answer=each.answer or answers.get(each.key))
            for each in receipt.findings
        ]
        for finding in findings:
            if finding.severity == "warn" and finding.key and finding.id not in _FORGOTTEN:
                witnesses = tuple(each for each in receipt.witnesses if each.key in finding.witnesses)
                self._open(OpenWarning(finding, witnesses, self.branch, receipt.subject.base, dict(origins)))
        return with_findings(receipt, findings)

    def _open(self, new: OpenWarning) -> None:
        """It stands for any earlier warning whose code it includes, and then goes back as far as that did."""
        names = names_of(new.finding.about)
        for old in [each for each in self.warnings if each.base != new.base]:
            if old.is_restated_by(new.finding) and names_of(old.finding.about) <= names:
                self.warnings.remove(old)
                before = {_name(part): part.before for part in old.finding.about}
                about = (
                    replace(part, before=before.get(_name(part), part.before)) for part in new.finding.about
                )
                new = replace(
                    new,
                    finding=replace(new.finding, about=tuple(about)),
                    origins=new.origins | old.origins,
                    replaced=(*new.replaced, replace(old, replaced=())),
                )
        self.warnings.append(new)

    def _unless_it_undoes(self, finding: Finding) -> Finding:
        """To take an unproven change back is a change too, but it needs no proof."""
        unproven = (part for each in self.warnings if each.wants_a_proof for part in each.finding.about)
        original = {(_name(part), part.before) for part in unproven}
        if (
            finding.id in UNPROVEN
            and {(_name(p), p.digest) for p in finding.about} <= original
            and finding.about
        ):
            return replace(
                finding, severity="info", title="This undoes an unproven change of an earlier turn"
            )
        return finding


@contextlib.contextmanager
def editing_memory(state: State, repository: Repository, start: str | None = None) -> Iterator[Memory]:
    """Gives the memory, and saves it afterwards. Other conversations wait meanwhile."""
    lock = state.lock(_FILE)
    try:
        yield (memory := Memory(state, repository, start))
        memory.save()
    finally:
        os.close(lock)


def names_of(parts: Iterable[Part]) -> set[tuple[str, str, str]]:
    """Names the code that these parts are, whatever it holds. Facts count only where there is no code."""
    parts = list(parts)
    return {_name(part) for part in parts if part.kind != "fact"} or set(map(_name, parts))


def _name(part: Part) -> tuple[str, str, str]:
    return part.file, part.kind, part.name
