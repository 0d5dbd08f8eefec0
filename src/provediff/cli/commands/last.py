"""`provediff last`: shows the receipt of an agent's last turn, with the warnings that are still open."""

import sys
from pathlib import Path
from typing import Any

import click

from provediff.cli import exits
from provediff.cli.progress import live_progress
from provediff.cli.receipt_files import receipt_flags, save_receipts, take_files
from provediff.cli.streams import complain, show_receipt, write


@click.command("last")
@click.option("--json", "as_json", is_flag=True, help="Print the receipt as JSON.")
@click.option("--recheck", is_flag=True, help="Verify the files on disk now, from the same starting point.")
@receipt_flags
def command(as_json: bool, recheck: bool, **flags: Any) -> int:
    """Show the receipt of an agent's last turn, and the warnings of earlier turns that are still open.

    Runs nothing without --recheck. Exits as `verify` does.
    """
    from provediff.hooks.review import LastTurn

    turn = LastTurn(Path.cwd())
    if recheck:
        with live_progress() as progress:
            receipt, diffs = turn.recheck(progress)
    else:
        receipt, diffs = turn.recall()
        write(f"{turn.caption()}:\n", sys.stderr)
    errors = save_receipts(take_files(flags), receipt, diffs)
    show_receipt(receipt, as_json)
    for problem in errors:
        complain(problem.cause, problem.fix)
    return exits.UNUSABLE if errors else exits.for_receipt(receipt, strict=False)
