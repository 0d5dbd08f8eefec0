"""The flags that write a receipt to files, which `verify` and `last` share."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import click

from provediff.host.saved_files import save_text
from provediff.model.change import FileDiff
from provediff.model.errors import ProvediffError
from provediff.model.receipt import Receipt
from provediff.render.json import to_json
from provediff.render.markdown import to_markdown
from provediff.render.sarif import to_sarif

PATH = click.Path(readable=False)  # for shell completion; we check paths ourselves
_FORMS = {
    "json": "Also write the receipt as JSON.",
    "md": "Also write the receipt as Markdown.",
    "html": "Also write a page that shows the diff.",
    "sarif": "Also write the findings as SARIF 2.1.0.",
}
_Command = TypeVar("_Command", bound=Callable[..., Any])


def receipt_flags(command: _Command) -> _Command:
    """Gives a command a --receipt-FORM flag for each form."""
    for form, text in reversed(_FORMS.items()):
        command = click.option(f"--receipt-{form}", metavar="FILE", type=PATH, help=text)(command)
    return command


def take_files(flags: dict[str, Any]) -> dict[str, str]:
    """Takes those flags out of a command's keywords, and gives the files that they name, by form."""
    return {form: name for form in _FORMS if (name := flags.pop(f"receipt_{form}")) is not None}


def save_receipts(files: dict[str, str], receipt: Receipt, diffs: Sequence[FileDiff]) -> list[ProvediffError]:
    """Writes each file, and returns the errors. One that cannot be written must not cost the others."""

    def to_page(receipt: Receipt) -> str:
        from provediff.render.html import to_html

        return to_html(receipt, diffs)

    renderers: dict[str, Callable[[Receipt], str]] = {
        "json": to_json,
        "md": to_markdown,
        "html": to_page,
        "sarif": to_sarif,
    }
    errors = []
    for form, name in files.items():
        try:
            save_text(name, renderers[form](receipt))
        except ProvediffError as error:
            errors.append(error)
    return errors
