"""`provediff verify`: verifies a change and writes its receipt."""

import sys
from pathlib import Path
from typing import Any

import click

from provediff.cli import exits
from provediff.cli.progress import live_progress
from provediff.cli.receipt_files import PATH, receipt_flags, save_receipts, take_files
from provediff.cli.streams import complain, show_receipt, write
from provediff.model.change import FileDiff
from provediff.model.errors import ProvediffError
from provediff.model.options import DEFAULT_PROBES, Options
from provediff.model.receipt import Receipt
from provediff.render.summary import next_step
from provediff.render.timings import to_table


@click.command("verify")
@click.option(
    "-b", "--base", metavar="REF", help="Compare from the merge base with REF [the default branch]."
)
@click.option("--head", metavar="REF", help="The commit to verify [HEAD].")
@click.option("--working", is_flag=True, help="Verify the files on disk, untracked ones included.")
@click.option("--quick", is_flag=True, help="Run only the tests that the change can affect.")
@click.option("--runner", metavar="NAME", help="Use this test runner instead of detecting one.")
@click.option("--root", metavar="DIR", type=PATH, help="Verify only the project in this folder.")
@click.option("--config", metavar="FILE", type=PATH, help="Read the settings from this file.")
@click.option("--no-install", is_flag=True, help="Use only your own packages.")
@click.option("--sandbox", is_flag=True, help="Run the tests with no network, secrets or writes elsewhere.")
@click.option(
    "--probes",
    metavar="N",
    type=int,
    default=DEFAULT_PROBES,
    help="Undo or break the change at most N times. 0 also turns off the search for witnesses.",
    show_default=True,
)
@click.option("--refactor", is_flag=True, help="The change is meant to keep behaviour: check that.")
@click.option(
    "--time-limit",
    metavar="SECONDS",
    type=float,
    help="Stop after this long, and report the evidence so far.",
)
@click.option("--no-cache", is_flag=True, help="Reuse no earlier result.")
@click.option("--timings", is_flag=True, help="Say where the time went, by stage.")
@click.option("--strict", is_flag=True, help="Exit 1 on WARN too.")
@click.option("--json", "as_json", is_flag=True, help="Print the receipt as JSON.")
@receipt_flags
@click.option(
    "--output-tail",
    is_flag=True,
    help="Put the end of a failed run's output in the JSON. It may hold secrets.",
)
def command(no_install: bool, no_cache: bool, strict: bool, as_json: bool, **options: Any) -> int:
    """Check whether any test proves a change.

    Exits 0 for PASS or WARN, 1 for FAIL, and 2 when it could not verify.
    """
    from provediff.pipeline.verify import verify_change

    files, diffs = take_files(options), list[FileDiff]()
    with live_progress() as progress:
        # Turned round here, since click 8.3.0 to 8.3.2 get the default of a negative flag wrong.
        asked = Options(install=not no_install, cache=not no_cache, **options)
        receipt = verify_change(Path.cwd().resolve(), asked, progress, diffs if "html" in files else None)
    errors = save_receipts(files, receipt, diffs)
    show_receipt(receipt, as_json)
    if receipt.timings:
        write(to_table(receipt.timings), sys.stderr)

    if receipt.setup_failed:
        errors.append(_setup_error(receipt))
    for problem in errors:
        complain(problem.cause, problem.fix)
    return exits.UNUSABLE if errors else exits.for_receipt(receipt, strict)


def _setup_error(receipt: Receipt) -> ProvediffError:
    for name in ("provediff/setup-failed", "deps-not-installed"):
        for finding in receipt.findings:
            if finding.id == name:
                cause = f"No test ran. {finding.title}\n{finding.detail or ''}"
                return ProvediffError(cause, next_step(finding))
    return ProvediffError("No test ran, because set-up failed.", "See the findings in the receipt.")
