"""The three steps of action.yml. They are apart so that the one that runs tests never has the token."""

from collections.abc import Callable
from pathlib import Path

import click

from provediff.cli import exits
from provediff.cli.streams import say, show_receipt
from provediff.github.handover import Plan, Result, collect, leave
from provediff.model.errors import NoChangeError, ProvediffError

_folder = click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))


@click.group("action", hidden=True)
def command() -> None:
    """The steps of the GitHub Action."""


@command.command("prepare")
@_folder
def prepare_step(folder: Path) -> None:
    """Choose the base, and fetch it."""
    from provediff.github.prepare import prepare

    _hand_over(folder, lambda: prepare(say))


@command.command("verify")
@_folder
def verify_step(folder: Path) -> None:
    """Run the tests."""
    from provediff.github.isolation import isolate
    from provediff.github.workflow import commands_stopped

    if plan := collect(folder, Plan):
        isolate(plan.secret_names)
        with commands_stopped(say):
            _hand_over(folder, lambda: _verify(plan))


@command.command("report")
@_folder
def report_step(folder: Path) -> int:
    """Publish the result, and exit as `verify` would."""
    from provediff.github.report import report

    cut_short = Result(exits.UNUSABLE, message="An earlier step ended without a result. See its log.")
    result = collect(folder, Result) or cut_short
    report(result, folder, say)
    return result.exit_code


def _verify(plan: Plan) -> Result:
    from provediff.pipeline.verify import verify_change
    from provediff.render.text import printable

    # Not on stderr, whose lines the runner may read before the one that stops commands.
    receipt = verify_change(Path(plan.start), plan.options, lambda step: say(f"provediff: {printable(step)}"))
    show_receipt(receipt)
    return Result(exits.for_receipt(receipt, plan.strict), receipt)


def _hand_over(folder: Path, step: Callable[[], Plan | Result]) -> None:
    try:
        leave(folder, step())
    except NoChangeError as error:
        leave(folder, Result(exits.OK, message=error.cause))
    except ProvediffError as error:
        leave(folder, Result(exits.UNUSABLE, message=str(error)))
