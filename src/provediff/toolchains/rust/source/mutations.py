"""How Rust is broken on purpose."""

import re
from collections.abc import Sequence

from provediff.syntax.grammar import kinds
from provediff.syntax.mutations import OTHER_TEXT, Mutations, Sort
from provediff.syntax.tree import Node
from provediff.toolchains.rust.source.grammar import ATTRIBUTES, RustGrammar

_PASSES_ON = kinds("block unsafe_block if_expression else_clause match_expression match_block match_arm")
_NO_VALUE = kinds("return_expression loop_expression expression_statement let_declaration")
_DIVERGES = re.compile(r"(panic|unreachable|todo|unimplemented|bail)!")
_UNSIGNED, _SIGNED = re.compile(r"\bu(\d+|size)\b"), re.compile(r"[if](\d+|size)\b|\d\.\d")
_VALUES = (
    (r"bool", ("true", "false")),
    (r"[iu](\d+|size)", ("0",)),
    (r"f\d+", ("0.0",)),
    (r"String", ("String::new()",)),
    (r"&('\w+ )?str", ('""',)),
    (r"Option<.*", ("None",)),
    (r"Vec<.*", ("Vec::new()",)),
    (r"\(\)", ("()",)),
    (r"(\w+::)*Ordering", ("core::cmp::Ordering::Less", "core::cmp::Ordering::Greater")),
)


class RustMutations(Mutations):
    """Tells probes how to break Rust code, and how to make it raise."""

    conditions = {"if_expression": "condition", "while_expression": "condition", "match_pattern": "condition"}
    operations = kinds("binary_expression compound_assignment_expr")
    strings = kinds("string_literal")
    calls = kinds("call_expression macro_invocation")
    functions = RustGrammar.functions
    returns = kinds("return_expression")
    jumps = kinds("break_expression continue_expression")
    assertions = ATTRIBUTES
    effects = calls | kinds("assignment_expression compound_assignment_expr try_expression await_expression")
    assignments = dict.fromkeys(("match_arm", "const_item", "static_item", "field_initializer"), "value")
    filled = Mutations.filled | {"String::new()": f"String::from({OTHER_TEXT})"}
    trap = 'if true { panic!("provediff"); } '
    trap_expression = '{ if true { panic!("provediff"); } $ }'
    traps_outside_functions = False
    switch_holders = kinds("block")
    switchable = re.compile(r"(?!\w+_(item|declaration|definition)$)\w+")
    switchable_with_the_rest = kinds("let_declaration")
    quiet_calls = re.compile(r"^(\w+::)?(trace|debug|info|warn|error|eprintln|dbg|debug_assert\w*)!$")
    error_calls = re.compile(r"((panic|unreachable|todo|unimplemented|bail|anyhow)!|\.expect|\.context)$")

    def condition(self, node: Node) -> Node | None:
        found = super().condition(node.parts[0] if node.type == "expression_statement" else node)
        return None if found and found.type in ("let_condition", "let_chain") else found

    def host_of(self, node: Node) -> tuple[int, int] | None:
        """Gives None below an attribute, which would come to stand before the whole switch."""
        host = super().host_of(node)
        return None if host and node.source.content[: host[0]].rstrip().endswith(b"]") else host

    def declares(self, assignment: Node) -> bool:
        """Says whether this is the value of a block in a function that returns one.

        Such a value cannot be dropped.
        """
        function = self.function_around(assignment)
        return assignment.parent.type == "block" and bool(function and function.get("return_type"))

    def is_result(self, node: Node) -> bool:
        if node.type in _PASSES_ON or node.type in _NO_VALUE or _DIVERGES.match(node.text):
            return False
        while node.parent.type in _PASSES_ON or node.parent.type == "expression_statement":
            parent = node.parent
            if parent.type in ("block", "expression_statement") and node is not parent.parts[-1]:
                return False
            if parent.first(";") and parent.type != "block":
                return False
            if node.field == "condition" or (parent.type == "match_expression" and node.field == "value"):
                return False
            node = parent
        return node.parent.type in self.returns or node.parent.type in self.functions

    def may_be_negative(self, number: Node) -> bool:
        code = (self.function_around(number) or number.parent).text
        return not _UNSIGNED.search(code) or bool(_SIGNED.search(code))

    def wrong_values(self, value: Node, sort: Sort) -> Sequence[str]:
        function = self.function_around(value)
        declared = function.text_of("return_type") if function and self.is_result(value) else ""
        return [text for text in _values(declared) if text != value.text]


def _values(type: str) -> Sequence[str]:
    if result := re.fullmatch(r"(?:\w+::)*Result(?:<([^,]*)(?:,.*)?>)?", type, re.DOTALL):
        return [f"Ok({text})" for text in _values(result[1] or "()")]
    return next((values for pattern, values in _VALUES if re.fullmatch(pattern, type, re.DOTALL)), ())
