"""`provediff demo`: verifies three changes in a small repository."""

import tempfile
import textwrap
from pathlib import Path

import click

import provediff
from provediff.cli import demo_repository, exits
from provediff.cli.progress import live_progress
from provediff.cli.streams import say, screen_width, show_receipt
from provediff.model.errors import ProvediffError
from provediff.model.receipt import Witness
from provediff.render.text import printable


@click.command("demo")
@click.option(
    "--keep", metavar="DIR", type=click.Path(path_type=Path), help="Build it in DIR and leave it there."
)
def command(keep: Path | None) -> int:
    """Build a small repository and verify three changes in it."""
    if keep is None:
        with tempfile.TemporaryDirectory(prefix="provediff-demo-") as folder:
            code = _show(Path(folder))
        say("Now run `provediff verify` in a repository of your own.")
        return code
    try:
        keep.mkdir(parents=True, exist_ok=True)
        if any(keep.iterdir()):
            raise ProvediffError(f"{keep} is not empty.", "Give --keep a new or empty folder.")
    except OSError as error:
        raise ProvediffError(f"Cannot use {keep}: {error.strerror}.", "Give --keep another folder.") from None
    code = _show(keep)
    say(printable(f"Kept in {keep}. There, try: provediff verify --head {demo_repository.CHANGES[0].branch}"))
    return code


def _show(folder: Path) -> int:
    demo_repository.build(folder)
    say("Three changes to a small library. The test suite is green after each of them.\n")
    code = exits.OK
    for number, change in enumerate(demo_repository.CHANGES, 1):
        say(f"== {number}. {change.story} ".ljust(min(screen_width(), 80), "=") + "\n")
        with live_progress() as progress:
            receipt = provediff.verify(folder, base="main", head=change.branch, progress=progress)
        show_receipt(receipt)
        say()
        if receipt.verdict == "warn" and receipt.witnesses:
            _show_pin(receipt.witnesses[0])
        code = exits.UNUSABLE if receipt.setup_failed else code
    return code


def _show_pin(witness: Witness) -> None:
    say(f"$ provediff pin\nThat would write the missing test, as {witness.test_file}:\n")
    say(textwrap.indent(witness.pins_new, "    "))
