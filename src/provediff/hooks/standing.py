"""Where a branch stands: the last turn's receipt, with earlier warnings and today's acceptances."""

import contextlib
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from provediff.change.commits import acceptances_in, list_commits
from provediff.change.repository import Repository, locate
from provediff.hooks.open_warnings import Memory, OpenWarning
from provediff.hooks.state import State
from provediff.model.acceptance import Acceptance
from provediff.model.catalogue import CLOSED
from provediff.model.errors import ProvediffError
from provediff.model.receipt import Finding, Receipt, Witness
from provediff.pipeline.acceptances import stored_acceptances
from provediff.pipeline.latest import Latest, load_latest
from provediff.pipeline.rulings import with_acceptances

_MOST_COMMITS = 200  # a turn knows no merge base. An older trailer's key would match the same code anyway


def standing(receipt: Receipt, warnings: Sequence[OpenWarning], acceptances: Sequence[Acceptance]) -> Receipt:
    """Adds the warnings of earlier turns to a receipt, and applies the acceptances to all."""
    keys = {finding.key for finding in receipt.findings}
    earlier = [each for each in warnings if each.finding.key not in keys]
    witnesses = {each.key: each for each in (*_witnesses_of(earlier), *receipt.witnesses)}
    joined = replace(
        receipt,
        findings=(*receipt.findings, *(replace(each.finding, is_earlier=True) for each in earlier)),
        witnesses=(
            *receipt.witnesses,
            *(each for each in witnesses.values() if each not in receipt.witnesses),
        ),
    )
    return with_acceptances(joined, acceptances)


def with_closed(receipt: Receipt, before: Sequence[OpenWarning], after: Sequence[OpenWarning]) -> Receipt:
    """Adds a note for each warning of an earlier turn that is no longer open."""
    keys = {each.finding.key for each in after}
    closed = (
        each.finding
        for each in before
        if each.finding.key not in keys and not any(each.is_restated_by(other.finding) for other in after)
    )
    notes = (
        Finding(CLOSED, "info", f"Now proven or undone: {old.title}", old.file, old.line) for old in closed
    )
    return replace(receipt, findings=(*receipt.findings, *notes))


def acceptances_at(repository: Repository, commit: str | None, takes_trailers: bool) -> list[Acceptance]:
    """Gives the stored acceptances, and those in the commits up to this one."""
    found = (
        acceptances_in(list_commits(repository.git, f"-{_MOST_COMMITS}", commit))
        if commit and takes_trailers
        else []
    )
    with contextlib.suppress(ProvediffError):  # `accept` and `verify` say what is wrong
        found += stored_acceptances(repository.top)
    return found


def open_now(repository: Repository) -> list[OpenWarning]:
    """Gives the branch's open warnings, as the files on disk leave them."""
    if not (warnings := Memory(State(str(repository.top)), repository).warnings):
        return []
    from provediff.hooks.settling import Settler  # slow to import

    return Settler(repository.top).still_there(warnings)


def latest_and_open(top: Path) -> Latest:
    """Gives the findings and witnesses that a key may name. Raises ProvediffError if there is no receipt."""
    latest, warnings = load_latest(top), open_now(locate(top))
    if latest is None and not warnings:
        raise ProvediffError("There is no receipt for this repository.", "Run `provediff verify` first.")
    latest = latest or Latest()
    findings = {each.key: each for each in (*latest.findings, *(each.finding for each in warnings))}
    witnesses = {each.key: each for each in (*latest.witnesses, *_witnesses_of(warnings))}
    return replace(latest, findings=tuple(findings.values()), witnesses=tuple(witnesses.values()))


def _witnesses_of(warnings: Sequence[OpenWarning]) -> list[Witness]:
    return [witness for warning in warnings for witness in warning.witnesses]
