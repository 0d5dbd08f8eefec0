"""Cuts a script into the functions that V8's counts can tell by name, and the rest."""

import re

from provediff.syntax.tree import Node, Source, UnreadableError
from provediff.toolchains.javascript.inlining import may_be_inlined
from provediff.toolchains.javascript.source.grammar import CLASSES, FUNCTIONS, JavaScriptGrammar
from provediff.toolkit.units import Unit, Units

# The field of the node around a function that gives it its name.
_NAMED_BY = {
    "variable_declarator": "name",
    "pair": "key",
    "field_definition": "property",
    "public_field_definition": "name",
    "assignment_expression": "left",
}
_LAST_NAME = re.compile(r"(?:[\w$]+\.)*([\w$#]+)")
# Compilers move these out of a function, or follow them whether it runs or not.
_HOISTED = re.compile(r"\bimport\s*[.(]|\b(?:vi|jest)\s*\.")


def read_units(path: str, content: bytes, is_test_file: bool) -> Units | None:
    """Gives None for a file that cannot be read, or whose values a compiler may copy into others."""
    try:
        source = JavaScriptGrammar().parse(path, content)
    except UnreadableError:
        return None
    return None if source.errors or may_be_inlined(source.root.text) else _ScriptUnits(source)


class _ScriptUnits(Units):
    def __init__(self, source: Source) -> None:
        self.functions = units = list[Unit]()
        pieces, at = [], 0
        for node in source.root.walk(lambda each: not _unit_name(each)):
            if (name := _unit_name(node)) and (body := node.get("body")):
                units.append(Unit(name, node.line, body.span.end_line, body.text))
                pieces += [source.text(at, body.start), name]
                at = body.end
        # TypeScript drops an import that no value uses, so its first use makes a module load.
        rest = source.text(at, len(source.content))
        self.frame = self.acts = repr([*pieces, rest, sorted(_used_imports(source.root))])


def _unit_name(node: Node) -> str:
    """The name that V8 gives the function, without its holder's. Empty if that is not sure."""
    if node.type not in FUNCTIONS or _HOISTED.search(node.text):
        return ""
    name = node.text_of("name") or node.parent.text_of(_NAMED_BY.get(node.parent.type, "-"))
    if name == "constructor" and node.parent.parent.type in CLASSES:
        name = node.parent.parent.text_of("name")
    return found[1] if (found := _LAST_NAME.fullmatch(name)) else ""


def _used_imports(root: Node) -> set[str]:
    def names(is_import: bool) -> set[str]:
        statements = (each for each in root.children if (each.type == "import_statement") == is_import)
        nodes = (node for statement in statements for node in statement.walk())
        return {each.text for each in nodes if each.type in ("identifier", "shorthand_property_identifier")}

    return names(True) & names(False)
