"""`provediff pin`: writes the tests for the witnesses of the latest receipt."""

import os
from collections.abc import Sequence
from pathlib import Path

import click

from provediff.cli import exits
from provediff.cli.streams import complain, say
from provediff.host.new_files import create_inside
from provediff.model.errors import ProvediffError
from provediff.model.receipt import Witness
from provediff.pipeline.latest import Latest
from provediff.render.text import printable
from provediff.render.witnesses import results


@click.command("pin")
@click.argument("keys", metavar="[KEY]...", nargs=-1)
@click.option("--all", "every", is_flag=True, help="Write a test for every witness.")
@click.option("--old", is_flag=True, help="Expect the old result, so that the test fails until it is back.")
def command(keys: tuple[str, ...], every: bool, old: bool) -> int:
    """Write tests for the differences that the latest receipt shows.

    Each witness gets a new file, and nothing is overwritten. The start of a KEY is enough. Without one, it
    takes the witnesses that findings rest on, or else the first.
    """
    from provediff.change import find_repository

    if keys and every:
        raise ProvediffError("--all and a key both say which tests to write.", "Give only one of them.")
    top = find_repository(Path.cwd())
    latest = _latest(top)
    chosen = list(latest.witnesses) if every else _chosen(latest, keys)
    for file in dict.fromkeys(witness.file for witness in chosen):
        if latest.has_changed(top, file):
            fix = "Its tests may no longer pass or fail as they did. Verify again for fresh ones."
            complain(f"{file} has changed since the receipt.", fix)
    are_written = [_write(top, witness, old) for witness in chosen]
    if others := [witness for witness in latest.witnesses if witness not in chosen]:
        say(f"\nFor the others, run `provediff pin KEY` or `provediff pin --all`:\n{_listing(others)}")
    return exits.OK if all(are_written) else exits.UNUSABLE


def _latest(top: Path) -> Latest:
    from provediff.hooks.standing import latest_and_open

    latest = latest_and_open(top)
    if not latest.witnesses:
        raise ProvediffError(
            "The latest receipt has no witness, so there is no test to write.",
            "A witness is an input on which the old and the new code differ. `provediff verify` looks for "
            "them, unless --probes is 0.",
        )
    return latest


def _chosen(latest: Latest, keys: Sequence[str]) -> list[Witness]:
    if keys:
        behind = {finding.key: finding.witnesses for finding in latest.findings}
        meant = (each for key in keys for each in behind.get(key) or (key,))
        return list(dict.fromkeys(_named(key, latest.witnesses) for key in meant))
    in_findings = {key for finding in latest.findings for key in finding.witnesses}
    return [each for each in latest.witnesses if each.key in in_findings] or [latest.witnesses[0]]


def _named(key: str, witnesses: Sequence[Witness]) -> Witness:
    exact = [witness for witness in witnesses if witness.key == key]
    found = exact or [witness for witness in witnesses if key and witness.key.startswith(key)]
    if len(found) == 1:
        return found[0]
    cause = f"Several keys start with {key!r}." if found else f"The latest receipt has no key {key!r}."
    raise ProvediffError(cause, f"Give one of these:\n{_listing(found or witnesses)}")


def _listing(witnesses: Sequence[Witness]) -> str:
    return "\n".join(printable(f"  {each.key}   {each.call}   {results(each)}") for each in witnesses)


def _write(top: Path, witness: Witness, old: bool) -> bool:
    """One file that is in the way must not cost the others."""
    text = witness.pins_old if old else witness.pins_new
    try:
        is_new = create_inside(top, witness.test_file, text.encode(errors="backslashreplace"))
    except ProvediffError as error:
        complain(error.cause, error.fix)
        return False
    name = os.path.relpath(top / witness.test_file)
    say(printable(f"Wrote {name}" if is_new else f"{name} has this test already"))
    say(printable(f"  {witness.call}   {results(witness)}"))
    say(
        "  It fails until the old result is back."
        if old
        else "  It passes with the change, and fails without."
    )
    return True
