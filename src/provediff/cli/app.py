"""The command group. A module in `commands/` that defines `command` is a command of the same name."""

from collections.abc import Sequence
from importlib import import_module
from pkgutil import iter_modules

import click

from provediff import __version__
from provediff.cli import commands
from provediff.cli.exits import guarded


class _ListedCommands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(module.name.replace("_", "-") for module in iter_modules(commands.__path__))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = import_module(f"{commands.__name__}.{cmd_name.replace('-', '_')}").command
        return command


@click.group(cls=_ListedCommands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, "-V", "--version", message="provediff %(version)s")
def app() -> None:
    """Check, by running code, whether any test proves a change.

    Run `provediff verify` in a git repository, or `provediff demo` to see what it does.
    """


def run(arguments: Sequence[str]) -> int:
    """The exit code, which a command gives by returning it."""
    return guarded(lambda: app.main(arguments, prog_name="provediff", standalone_mode=False) or 0)
