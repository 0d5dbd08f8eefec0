"""The table that tells how one language's code is broken on purpose, and made to raise."""

import re
from collections.abc import Sequence
from typing import Literal

from provediff.model.edits import Harm
from provediff.syntax.tree import Node

Sort = Literal["truth", "number", "text", "other"]
_NONE: frozenset[str] = frozenset()
# Wrong values that name nothing: no process, port or descriptor, and no host or program.
OTHER_NUMBER, OTHER_TEXT = "7654321", '"xqz qzx"'


class Mutations:
    """Tells how one language's code can be broken.

    A language's subclass fills in the tree-sitter node types; it is the language's `mutations`.

    What is left empty gives no breaks or traps of that kind, and edits are still undone. Numbers and strings
    are found by `Grammar.literal`, type syntax by `Grammar.is_noise`, statements by `SourceRules`.
    A break that does not compile is only wasted, but one that changes nothing costs a false warning.
    In the forms, `$` stands for the code that is wrapped.
    """

    # Expressions
    conditions: dict[str, str] = {}  # node type -> its condition's field, or its index among the parts: "1"
    negation = "!($)"
    operations = _NONE  # binary operations and compound assignments; the operator is an unnamed child
    swaps = {
        ">=": ">",
        ">": ">=",
        "<=": "<",
        "<": "<=",
        "==": "!=",
        "!=": "==",
        "&&": "||",
        "||": "&&",
        "+": "-",
        "-": "+",
        "*": "/",
        "/": "*",
        "+=": "-=",
        "-=": "+=",
        "*=": "/=",
        "/=": "*=",
    }
    retyping = _NONE  # those of the operators whose swap gives a result of another type
    booleans = {"true": "false", "false": "true"}
    strings = _NONE  # with their quotes, templates included
    sequences = _NONE  # other literals, for which `+` joins
    calls = _NONE  # and `new`; all before the last child names what is called
    loops: dict[str, str] = {}  # node type -> the field of what it runs through
    empty = "[]"  # for a loop to run through

    # Statements
    functions = _NONE  # lambdas included; each has a field "body"
    returns = _NONE
    raises = _NONE
    jumps = _NONE  # break, continue
    assertions = _NONE
    effects = _NONE  # may be dropped: a statement's type, or that of the one expression in it
    assignments: dict[str, str] = {}  # also declarators, keyword arguments, pairs -> the field of the value
    nothing = "{}"  # in place of a dropped statement
    constants: dict[Sort, tuple[str, ...]] = {"truth": ("true", "false"), "number": ("0",), "text": ('""',)}
    # Where types are only known at run time: gives another value of the type of `$`.
    other_value = ""
    other_items = ""  # the same, but a collection keeps its keys and length where an item can differ
    # Elsewhere: for some of `wrong_values`, a value of the same type that is not empty.
    filled = {
        **{f"0{suffix}": OTHER_NUMBER + suffix for suffix in ("", ".0", "L", "f", "d")},
        **dict.fromkeys(('""', "''"), OTHER_TEXT),
    }

    # Traps. Where unreachable code does not compile, hide the raise behind a condition.
    trap = ""  # a whole statement, with what separates it from the next one on the line
    traps_outside_functions = True  # False where no statement can stand there
    trap_block = "{ $ }"  # around the trap and a statement that stands alone, as after `else`
    trap_expression = ""  # raises, and has the type of `$`
    statement_lists = _NONE  # besides `SourceRules.blocks`, where one more statement can be put
    own_line = _NONE  # statements that nothing may precede on their line

    # Switches: the statements that can stand in the braces of an `else`, beside a broken copy.
    switch_holders = _NONE  # what they must stand in
    switchable = re.compile(r"(?!)")  # matches their types
    switchable_with_the_rest = _NONE  # declarations, which must take the rest of their block along

    comment = "//"  # makes the rest of a line a comment

    # Matched against what is called, as written: `self.log.debug`
    quiet_calls = re.compile(
        r"(?i)(^|[.:])_*(log|logger|logging|slog|console|warnings)(\(\))?(\.|::)"
        r"(log|debug|info|warn|warning|error|exception|critical|trace|print)\w*$"
        r"|(^|\.)(_*(debug|warn|deprecate)!?|_+warn\w+)$|^(debug_)?assert"
    )
    error_calls = re.compile(r"(Error|Exception|Warning|Errorf|errors\.New|panic!?)$")
    tuning_calls = re.compile(r"(?i)(sleep|timeout|interval|with_capacity|lru_cache|\bread|\brecv)$")
    naming_calls = re.compile(r"(?!)")  # another string would raise, or change nothing
    clamping_calls = re.compile(r"(?!)")  # a negative number counts as 0
    # Matched against what a number is assigned to
    tuning_names = re.compile(
        r"(?i)timeout|(buf|buffer|chunk|block|cache|pool)_?size|capacity_?hint|stacklevel"
    )

    def wrong_values(self, value: Node, sort: Sort) -> Sequence[str]:
        """Constants to put in place of a value. A typed language can look at the declared type."""
        return self.constants.get(sort) or self.constants.get("other", ())

    def may_be_negative(self, number: Node) -> bool:
        """Says whether a negative number is likely to compile in this one's place."""
        return True

    def harm_of(self, wrong_value: str) -> Harm:
        """Says what it takes to catch one of `wrong_values`."""
        return "slip" if wrong_value in self.booleans else "blunt"

    def declares(self, assignment: Node) -> bool:
        """Says whether this node, one of `effects`, declares its variable and so cannot be dropped."""
        return False

    def has_given_shape(self, value: Node) -> bool:
        """Says whether this collection is written out, or has one item for each of another's."""
        return False

    def is_result(self, node: Node) -> bool:
        """Says whether this is what its function returns, though no `return` says so."""
        return False

    def is_preamble(self, statement: Node) -> bool:
        """Says whether the statement must stay first in its function, like a docstring or `super(...)`."""
        return False

    def host_of(self, node: Node) -> tuple[int, int] | None:
        """Gives the offsets of the least code around the node that a switch can choose a copy of."""
        for each in (node, *node.ancestors()) if self.switch_holders else ():
            if each.parent.type in self.switch_holders and self.function_around(each):
                if each.type in self.switchable_with_the_rest:
                    return each.start, each.parent.parts[-1].end
                if self.switchable.fullmatch(each.type):
                    return each.start, each.end
        return None

    def function_around(self, node: Node) -> Node | None:
        """Finds the innermost function that holds the node."""
        while node.parent is not node:
            node = node.parent
            if node.type in self.functions:
                return node
        return None

    def condition(self, node: Node) -> Node | None:
        """Finds the expression that a branch or loop tests."""
        if (place := self.conditions.get(node.type)) is None:
            return None
        found = next(iter(node.parts[int(place) :]), None) if place.isdigit() else node.get(place)
        return bare(found) if found and found.named and found.type != "empty_statement" else None


def bare(node: Node) -> Node:
    """Gives an expression without its parentheses."""
    while node.type in ("parenthesized_expression", "condition_clause") and len(node.parts) == 1:
        node = node.parts[0]
    return node
