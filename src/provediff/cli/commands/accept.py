"""`provediff accept`: records that what a finding reports is intended."""

import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

import click

from provediff.cli import exits
from provediff.cli.streams import say
from provediff.formats.trailers import LONGEST_REASON, trailer_for
from provediff.model.acceptance import Acceptance
from provediff.model.catalogue import can_be_accepted
from provediff.model.errors import ProvediffError
from provediff.model.receipt import Finding
from provediff.pipeline.acceptances import editing_acceptances, stored_acceptances
from provediff.render.summary import place
from provediff.render.text import printable

_Keyed = TypeVar("_Keyed", Finding, Acceptance)


@click.command("accept")
@click.argument("key", required=False)
@click.option("--reason", metavar="TEXT", help="Why it is intended. Every receipt will show this.")
@click.option("--list", "is_listing", is_flag=True, help="List this repository's acceptances.")
@click.option("--undo", is_flag=True, help="Take back the acceptance of KEY.")
def command(key: str | None, reason: str | None, is_listing: bool, undo: bool) -> int:
    """Accept a warning as intended, until the code that it is about changes.

    KEY, or its start, comes from the latest receipt or from `provediff last`. Nothing is written to the
    repository. The line that is printed does the same for everyone, from a commit message or a pull request.
    """
    from provediff.change import find_repository

    if [reason is not None, is_listing, undo].count(True) != 1 or bool(key) == is_listing:
        cause = (
            "An acceptance needs a reason."
            if key and not is_listing and not undo
            else "That is no way to call `accept`."
        )
        raise ProvediffError(cause, "Use `provediff accept KEY --reason TEXT`, `--list` or `--undo KEY`.")
    top = find_repository(Path.cwd())
    if not key:
        _list(top)
    elif undo:
        _undo(top, key)
    else:
        _accept(top, key, " ".join(printable(reason or "").split()))
    return exits.OK


def _accept(top: Path, key: str, reason: str) -> None:
    from provediff.hooks.standing import latest_and_open

    if not 0 < len(reason) <= LONGEST_REASON:
        raise ProvediffError(f"The reason has {len(reason)} characters.", f"Give from 1 to {LONGEST_REASON}.")
    findings = latest_and_open(top).findings
    finding = _named(key, findings, "finding of the latest receipt", can_be_accepted)
    if not can_be_accepted(finding):
        if finding.severity == "info":
            raise ProvediffError(
                f"{finding.id} is no warning here.", "It does not affect the verdict, so leave it."
            )
        raise ProvediffError(
            f"{finding.id} cannot be accepted: {finding.title}.", finding.next_step or "Fix it."
        )
    assert finding.key
    title = f"{finding.title}  {place(finding.file, finding.line)}".rstrip()
    new = Acceptance(finding.key, reason, "on this machine", finding.id, title, finding.about, time.time_ns())
    with editing_acceptances(top) as acceptances:
        acceptances[:] = [*(each for each in acceptances if each.key != new.key), new]
    say(printable(f"Accepted: {title}"))
    say("It lapses when that code changes. To share it, put this line in a commit or the pull request:")
    say(f"\n{trailer_for(new.key, reason)}")


def _undo(top: Path, key: str) -> None:
    with editing_acceptances(top) as acceptances:
        acceptances.remove(old := _named(key, acceptances, "acceptance on this machine"))
    say(printable(f"No longer accepted: {old.title}"))
    say("If you put its line in a commit message or a pull request, remove it there too.")


def _list(top: Path) -> None:
    from provediff.analysis.code_parts import parts_on_disk

    acceptances, parts = stored_acceptances(top), parts_on_disk(top)
    for each in acceptances:
        readable = (part for part in each.about if part.kind != "fact")
        has_lapsed = any(parts(part.file).digest(part.kind, part.name) != part.digest for part in readable)
        say(printable(f"{each.key}  {each.title}{'  (lapsed: its code has changed)' if has_lapsed else ''}"))
        say(printable(f"  {each.reason}"))
    if not acceptances:
        say("Nothing has been accepted in this repository on this machine.")


def _named(
    key: str, among: Sequence[_Keyed], what: str, is_offered: Callable[[_Keyed], bool] = lambda _: True
) -> _Keyed:
    found = [each for each in among if (each.key or "").startswith(key.lower())]
    if len(found) == 1:
        return found[0]
    cause = f"Several keys start with {key!r}." if found else f"No {what} has the key {key!r}."
    choices: list[str] = [
        printable(f"  {each.key}  {each.title}") for each in found or filter(is_offered, among)
    ]
    raise ProvediffError(
        cause, "\n".join(["Give one of these:", *choices]) if choices else "There is none to choose."
    )
