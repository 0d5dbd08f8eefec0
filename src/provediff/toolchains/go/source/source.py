"""What counts as behaviour in Go source."""

import re
from collections.abc import Iterable, Sequence

from provediff.syntax.grammar import kinds
from provediff.syntax.rules import Definition, Link, SourceRules, directive
from provediff.syntax.tree import Node, Source
from provediff.toolchains.go.source.grammar import (
    FUNCTIONS,
    GoGrammar,
    callee,
    imported,
    names,
    receiver_type,
    specs,
)

_DECLARATIONS = kinds("const_declaration var_declaration type_declaration")
_FIELDS = kinds("field_declaration method_elem")
# The standard library looks for these at run time, so that the code still builds without one.
_IMPLICIT = re.compile(
    r"String|GoString|Error|Format|Unwrap|Is|As|(Unm|M)arshal\w+|Scan|Value|WriteTo|ReadFrom|Close|Flush"
    r"|Timeout|Temporary|LogValue"
)
_ANY = "interface{}"  # another spelling of `any`
_DIRECTIVE = re.compile(r"//go:(embed|linkname|debug) ")
_PLATFORM_FILE = re.compile(
    r"_(?:aix|android|darwin|dragonfly|\w+bsd|illumos|ios|js|linux|plan9|solaris|wasip1|windows|zos"
    r"|386|amd64|arm|arm64|loong64|mips\w*|ppc64\w*|riscv64|s390x|wasm)\.go$"
)
# A build constraint, or names that only this file has: a dot import's, or those of its C preamble.
_OWN_SCOPE = re.compile(rb'(?m)^//(?:go:build| \+build) |^(?:import)?\s+(?:\. "|"C")')


class _SourceGrammar(GoGrammar):
    def parse(self, path: str, content: bytes) -> Source:
        source = super().parse(path, content)
        for comment in source.comments:
            following = (node for node in source.root.children if node.named and node.end > comment.start)
            if _DIRECTIVE.match(comment.text) and (declaration := next(following, None)):
                comment.parent, comment.named = declaration, False
                declaration.children.insert(0, comment)
        for node in source.root.walk() if _ANY.encode() in content else ():
            if node.type == "interface_type" and node.text == _ANY:
                node.children = []
        return source

    def label(self, node: Node) -> str:
        return "any" if node.type == "interface_type" and not node.children else super().label(node)


class GoRules(SourceRules):
    """Tells the comparison what is a statement, a definition or inert in Go."""

    grammar = _SourceGrammar()
    blocks = kinds("source_file statement_list")
    clauses = kinds("expression_case default_case type_case communication_case")
    environment_read = r"Getenv|LookupEnv"
    program_read = r"os\.Args\[0\]"
    stack_read = r"runtime\.(?:Caller|Stack)|debug\.Stack"
    directives = (
        directive("nolint", r"//\s*nolint\b(?::(?:all\b|(?P<rule>[\w-]+(?:,\s?[\w-]+)*)))?(?P<reason>.*)"),
        directive("lint:ignore", r"//\s*lint:(?:file-)?ignore\b(?:\s+(?P<rule>[\w,*]+))?(?P<reason>.*)"),
        directive("nosec", r"#nosec\b(?P<rule>(?:[\s,]*G\d+)+)?(?P<reason>.*)"),
        directive("go:build ignore", r"^//go:build ignore\b"),
    )

    def is_statement(self, node: Node) -> bool:
        return super().is_statement(node) or self.continues(node)

    def continues(self, statement: Node) -> bool:
        return statement.type == "if_statement" and statement.field == "alternative"

    def is_inert(self, node: Node) -> bool:
        if node.type in ("const_spec", "var_spec") and _is_top(node):
            return _is_inert_value(node)
        if node.type in ("type_spec", "type_alias"):
            return node.type == "type_alias" or bool(node.first("interface_type"))
        if node.type in _DECLARATIONS:
            return all(map(self.is_inert, specs(node)))
        return node.type == "package_clause"

    def definition(self, statement: Node) -> Definition | None:
        if statement.type in FUNCTIONS:
            name, owner = statement.text_of("name"), receiver_type(statement)
            is_implicit = bool(_IMPLICIT.fullmatch(name)) if owner else name in ("init", "main")
            return Definition("function", f"{owner}.{name}" if owner else name, name != "init", is_implicit)
        defined = [name for spec in specs(statement) for name in names(spec)]
        if statement.type not in _DECLARATIONS or not defined:
            return None
        return Definition("class" if statement.type == "type_declaration" else "variable", defined[0].text)

    def links(self, node: Node) -> Sequence[Link] | None:
        if node.type != "import_declaration":
            return None
        entries = ((spec, *imported(spec)) for spec in specs(node))
        return [Link(spec, "" if local in ("_", ".") else local, path) for spec, path, local in entries]

    def shares_scope_with_folder(self, source: Source) -> bool:
        is_conditional = _PLATFORM_FILE.search(source.path) or _OWN_SCOPE.search(source.content)
        return not is_conditional

    def declares(self, statement: Node, is_local: bool) -> Iterable[str]:
        if statement.type == "method_declaration":
            return [statement.text_of("name")]
        if is_local or statement.type not in _DECLARATIONS:
            return ()
        members = (node for node in statement.walk() if node.type in _FIELDS)
        return [name.text for node in (*specs(statement), *members) for name in names(node)]

    def suppression(self, node: Node) -> str:
        is_use = node.text_of("operand") == "unsafe" if node.type == "selector_expression" else False
        return "unsafe" if is_use and node.text_of("field") not in ("Sizeof", "Alignof", "Offsetof") else ""

    def detects_tests(self, node: Node) -> bool:
        if node.type == "field_identifier":
            return node.parent.text == "testing.Testing"
        if node.type != "interpreted_string_literal":
            return False
        call = node.parent.parent
        if callee(call)[1] == "Lookup":
            return node.text.startswith('"test.')
        return node.text.startswith(('".test', '"-test.')) and callee(call)[0] == "strings"


def _is_top(spec: Node) -> bool:
    declaration = spec.parent.parent if spec.parent.type == "var_spec_list" else spec.parent
    return declaration.parent.type == "source_file"


def _is_inert_value(spec: Node) -> bool:
    """A version number, or a check that a type has an interface."""
    name = spec.text_of("name")
    if name == "_":
        return spec.type == "var_spec" and bool(spec.get("type"))
    return name.lower().endswith("version") and bool(re.match(r'"v?\d+\.\d+\.\d', spec.text_of("value")))
