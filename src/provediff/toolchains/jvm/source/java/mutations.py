"""How Java is broken on purpose, in ways that still compile."""

import re
from collections.abc import Sequence

from provediff.syntax.grammar import kinds
from provediff.syntax.mutations import Mutations, Sort
from provediff.syntax.tree import Node
from provediff.toolchains.jvm.source.java.grammar import FUNCTIONS

_WRONG: dict[str, tuple[str, ...]] = {
    name: values
    for names, values in {
        "boolean Boolean": ("true", "false"),
        "int Integer short Short byte Byte char Character": ("0",),
        "long Long": ("0L",),
        "float Float": ("0f",),
        "double Double": ("0d",),
        "String": ('""',),
        "List Collection Iterable": ("new java.util.ArrayList<>()",),
        "Set": ("new java.util.HashSet<>()",),
        "Map": ("new java.util.HashMap<>()",),
        "Optional": ("Optional.empty()",),
        "var": (),
    }.items()
    for name in names.split()
}


class JavaMutations(Mutations):
    """Tells probes how to break Java code, and how to make it raise."""

    conditions = dict.fromkeys(
        ("if_statement", "while_statement", "do_statement", "ternary_expression"), "condition"
    )
    operations = kinds("binary_expression assignment_expression")
    strings = kinds("string_literal")
    calls = kinds("method_invocation object_creation_expression")

    functions = FUNCTIONS
    returns = kinds("return_statement")
    raises = kinds("throw_statement")
    jumps = kinds("break_statement continue_statement")
    assertions = kinds("assert_statement")
    effects = kinds("method_invocation assignment_expression update_expression")
    assignments = {"variable_declarator": "value"}

    trap = 'if (true) throw new java.lang.Error("provediff trap"); '
    statement_lists = kinds("switch_block_statement_group")

    switch_holders = kinds("block constructor_body switch_block_statement_group")
    switchable = re.compile(r"\w+_statement|switch_expression")
    switchable_with_the_rest = kinds("local_variable_declaration")

    tuning_calls = re.compile(
        Mutations.tuning_calls.pattern + r"|new (StringBu\w+|\w*(List|Map|Set|Deque|Stream))(<.*>)?$"
    )
    naming_calls = re.compile(r"(forName|getBytes|get(Declared)?(Method|Field)|getLogger|requireNonNull)$")

    def wrong_values(self, value: Node, sort: Sort) -> Sequence[str]:
        holder = (
            value.parent.parent if value.parent.type == "variable_declarator" else self.function_around(value)
        )
        declared = holder.text_of("type") if holder else ""
        if not declared:  # a lambda
            return self.constants.get(sort, ())
        return _WRONG.get(declared if declared.endswith("]") else declared.partition("<")[0], ("null",))

    def declares(self, assignment: Node) -> bool:
        """Says whether dropping this assignment would not compile.

        A final field must be assigned, and the value of a `case ->` cannot go.
        """
        if assignment.parent.parent.type == "switch_rule":
            return assignment.parent.parent.parent.parent.parent.type != "block"
        function = self.function_around(assignment)
        name = re.escape(assignment.text_of("left").removeprefix("this."))
        if not name or not function or function.type != "constructor_declaration":
            return False
        fields = (part.text for part in function.parent.parts if part.type == "field_declaration")
        return any(re.search(rf"\bfinal\b[^=]*\b{name}\s*;", field) for field in fields)

    def is_preamble(self, statement: Node) -> bool:
        return statement.type == "explicit_constructor_invocation"
