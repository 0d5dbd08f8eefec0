"""How Go is broken on purpose. An unused variable does not compile, so a wrong value keeps the right one."""

import re
from collections.abc import Sequence

from provediff.model.edits import Harm
from provediff.syntax.grammar import kinds
from provediff.syntax.mutations import Mutations, Sort
from provediff.syntax.tree import Node
from provediff.toolchains.go.source.grammar import GoGrammar

_GRAMMAR = GoGrammar()
_NUMBER = re.compile(r"u?int\d*|float\d+|byte|rune|time\.Duration")


class GoMutations(Mutations):
    """Tells probes how to break Go code, and how to make it raise."""

    conditions = {"if_statement": "condition", "for_clause": "condition"}
    operations = kinds("binary_expression assignment_statement inc_statement dec_statement")
    swaps = Mutations.swaps | {"++": "--", "--": "++"}
    strings = kinds("interpreted_string_literal raw_string_literal")
    calls = kinds("call_expression")
    functions = GoGrammar.functions
    returns = kinds("return_statement")
    jumps = kinds("break_statement continue_statement")
    effects = kinds("""call_expression assignment_statement inc_statement dec_statement send_statement
        defer_statement go_statement""")
    assignments = {"const_spec": "value", "var_spec": "value", "keyed_element": "value"}
    trap = 'if true { panic("provediff") }; '
    traps_outside_functions = False
    # Not a declaration: in an inner block, `:=` would hide the variables that it now assigns to.
    switch_holders = kinds("statement_list")
    switchable = re.compile(r"(?!labeled|fallthrough)\w+_statement")
    quiet_calls = re.compile(r"(?i)(^|\.)(log|logger|slog|klog)\.(print|debug|info|warn|error|trace)\w*$")
    error_calls = re.compile(r"(Errorf|errors\.(New|Wrapf?)|^panic|Fatalf?)$")
    tuning_calls = re.compile(r"(Sleep|Timeout|After|Grow|^make)$")

    def wrong_values(self, value: Node, sort: Sort) -> Sequence[str]:
        function = self.function_around(value) if value.parent.type in self.returns else None
        types, parts = _result_types(function), value.parts
        texts = [part.text for part in parts]
        if len(types) != len(parts):
            return ()
        # Beside an error, the other results mean nothing.
        is_failure = types[-1:] == ["error"] and texts[-1] not in ("nil", "err")
        places = [len(parts) - 1] if is_failure else range(len(parts))
        wrong = ((at, _wrong(parts[at], types[at])) for at in places)
        return [", ".join([*texts[:at], text, *texts[at + 1 :]]) for at, text in wrong if text]

    def harm_of(self, wrong_value: str) -> Harm:
        return "blunt" if ") (zero " in wrong_value else "slip"


def _result_types(function: Node | None) -> list[str]:
    result = function.get("result") if function else None
    if not result or result.type != "parameter_list":
        return [result.text] if result else []
    counts = ((each, sum(part.field == "name" for part in each.parts)) for each in result.parts)
    return [each.text_of("type") for each, count in counts for _ in range(count or 1)]


def _wrong(value: Node, type: str) -> str:
    if _GRAMMAR.literal(value) or value.type in ("nil", "true", "false") or value.text.endswith("{}"):
        return ""
    if type == "bool":
        return f"!({value.text})"
    if type == "string" or _NUMBER.fullmatch(type):
        return f'{value.text} + "X"' if type == "string" else f"{value.text} + 1"
    return f"func({type}) (zero {type}) {{ return }}({value.text})"
