"""Stand-in values for variables, from a project's `.env.example`."""

import io
import posixpath

from provediff.model.tree import Tree, join, read_text
from provediff.toolchains import all_conventions

_NAMES = (".env.example", ".env.sample", ".env.template", ".env.dist", "example.env")


def nearest_example_file(tree: Tree, root: str) -> str:
    """Finds the example file at the root or in the nearest folder above it. Empty if there is none."""
    while True:
        if file := next((file for name in _NAMES if (file := join(root, name)) in tree.paths), ""):
            return file
        if not root:
            return ""
        root = posixpath.dirname(root)


def example_variables(tree: Tree, file: str) -> dict[str, str]:
    """Reads the values in an example file."""
    return variables_in(read_text(tree, file))


def variables_in(text: str) -> dict[str, str]:
    """Reads the values in the text of a file of variables."""
    # Slow to import, and seldom needed.
    from dotenv.parser import parse_stream
    from dotenv.variables import parse_variables

    values: dict[str, str] = {}
    # Not `dotenv_values`, which fills references from our own variables: a sandbox must not see those.
    for entry in parse_stream(io.StringIO(text.replace("\0", ""))):
        if entry.key and entry.value is not None and "=" not in entry.key:
            values[entry.key] = "".join(part.resolve(values) for part in parse_variables(entry.value))
    # The runner chooses some, and an example's "development" would override its "test".
    return {name: value for name, value in values.items() if name not in all_conventions().runner_variables}
