"""Closes the open warnings whose code has been undone, or is now proven."""

import contextlib
from collections.abc import Callable, Collection, Sequence
from pathlib import Path

from msgspec.structs import replace

from provediff.analysis.code_parts import digest_of, parts_on_disk
from provediff.hooks.open_warnings import OpenWarning
from provediff.model.catalogue import MISSING_EVIDENCE
from provediff.model.errors import ProvediffError
from provediff.model.options import Options
from provediff.model.receipt import Part, Receipt
from provediff.pipeline.keys import key_of

Verify = Callable[[Options], Receipt | None]  # None if there is no change


class Settler:
    """Compares open warnings with the files on disk."""

    def __init__(self, top: Path) -> None:
        self._parts = parts_on_disk(top)

    def still_there(self, warnings: Sequence[OpenWarning]) -> list[OpenWarning]:
        """Leaves out those that are undone, and gives a new key to those whose code was edited."""
        return [self._refreshed(each) for each in warnings if not self._is_undone(each)]

    def settle(
        self, warnings: Sequence[OpenWarning], unheld: Collection[str | None], verify: Verify
    ) -> list[OpenWarning]:
        """Gives the warnings that stay open. Those that may have been mended are verified again, in one run.

        `unheld` are the keys of those that a new test may have proven.
        """
        warnings = self.still_there(warnings)
        due = [
            each
            for each in warnings
            if each.checked not in ("", self._digest(each))
            or (each.wants_a_proof and each.finding.key in unheld)
        ]
        if due:
            oldest = {path: saved for each in reversed(due) for path, saved in each.origins.items()}
            with contextlib.suppress(ProvediffError):  # they stay open
                receipt = verify(Options(working=True, quick=True, reverted=oldest, accepts=False))
                judged = (self._judged(each, receipt) if each in due else each for each in warnings)
                warnings = list({each.finding.key: each for each in judged if each}.values())
        return [replace(each, checked=self._digest(each)) for each in warnings]

    def _judged(self, warning: OpenWarning, receipt: Receipt | None) -> OpenWarning | None:
        if receipt is None:
            return None
        loud = [each for each in receipt.findings if each.severity != "info"]
        if again := next(filter(warning.is_restated_by, loud), None):
            if warning.checked == self._digest(warning) and again.id == warning.finding.id:
                return warning
            witnesses = tuple(each for each in receipt.witnesses if each.key in again.witnesses)
            answer = warning.finding.answer if again.key == warning.finding.key else None
            return replace(warning, finding=replace(again, answer=answer), witnesses=witnesses)
        if any(each.id in MISSING_EVIDENCE or each.severity == "fail" for each in loud):
            return warning
        is_refactor = any(each.id == "provediff/refactor-checked" for each in receipt.findings)
        # The proof may be of another function in the same files.
        is_unheld = any(self._is_unheld(part, receipt) for part in warning.finding.about)
        return warning if warning.wants_a_proof and is_unheld and not is_refactor else None

    def _is_unheld(self, part: Part, receipt: Receipt) -> bool:
        statuses = {
            region.status
            for region in receipt.regions
            if region.file == part.file
            and (part.kind == "file" or part.name in self._parts(part.file).code_at(region.start))
        }
        return bool(statuses & {"executed", "unexecuted"}) and statuses.isdisjoint(("proven", "guarded"))

    def _is_undone(self, warning: OpenWarning) -> bool:
        changed = [part for part in warning.finding.about if part.before is not None]
        return bool(changed) and all(self._now(part).digest == part.before for part in changed)

    def _refreshed(self, warning: OpenWarning) -> OpenWarning:
        """An acceptance and an answer were about the code as it was."""
        finding = warning.finding
        if (about := tuple(map(self._now, finding.about))) == finding.about:
            return warning
        return replace(
            warning, finding=replace(finding, about=about, key=key_of(finding.id, about), answer=None)
        )

    def _digest(self, warning: OpenWarning) -> str:
        """Of its own code. Where its cause may lie elsewhere, of all the files that its turn changed."""
        own = [self._now(part).digest for part in warning.finding.about if part.kind != "fact"]
        is_local = own and warning.finding.id != "provediff/side-effect"
        return digest_of(
            own if is_local else (self._parts(path).digest("file", "") for path in warning.origins)
        )

    def _now(self, part: Part) -> Part:
        return (
            part
            if part.kind == "fact"
            else replace(part, digest=self._parts(part.file).digest(part.kind, part.name))
        )
