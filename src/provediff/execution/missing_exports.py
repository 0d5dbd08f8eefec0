"""Finds the imports that a failing test read though their module lacks them.

Some loaders give an empty value for such a name, so the test fails on an assertion that does not name it.
"""

import re
from collections.abc import Iterator

from provediff.analysis.layout import Layout
from provediff.model.tree import Tree, read_text


def missing_exports(file: str, code: str, tests: Layout, ran_on: Tree) -> Iterator[str]:
    """Gives those among the values in `code`, which is the text of the lines of `file` that failed."""
    outline = tests.outline(file) if code else None
    for piece in outline.pieces if outline else ():
        for local in piece.defines if piece.kind == "binding" else ():
            # A call would have raised, with an error that says so.
            reads = re.findall(rf"(?<![\w$.]){re.escape(local)}(?![\w$])(?>(?:\.([\w$]++))?)(?!\()", code)
            modules = tests.resolve(file, piece.module) if reads else ()
            if modules and all(module in ran_on.paths for module in modules):
                words = {
                    word for module in modules for word in re.findall(r"[\w$]+", read_text(ran_on, module))
                }
                yield from {piece.name, *reads} - words - {""}
