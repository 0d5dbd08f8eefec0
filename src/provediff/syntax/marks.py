"""Makes source report which of its functions, statements and branches run, with no change in behaviour."""

import copy
from collections.abc import Iterator
from itertools import takewhile

from msgspec import Struct

from provediff.model.edits import Patch, apply
from provediff.model.inputs import BESIDE, CHANGED, IN_FILE, Mark
from provediff.syntax.mutations import Mutations, bare
from provediff.syntax.surroundings import Surroundings
from provediff.syntax.traps import trap_before, trap_on_entry
from provediff.syntax.tree import Node

_CONNECTIVES = frozenset({"and", "or", "&&", "||"})
_COMPARISONS = frozenset({"<", "<=", ">", ">=", "==", "!=", "===", "!=="})


class Marking(Struct, frozen=True, kw_only=True):
    """How a language writes marks. `#` stands for the mark's number, and `$` for wrapped code."""

    statement: str  # with what separates it from the next one on the line
    expression: str = ""  # passes the mark, and gives `$`
    condition: str  # gives `$`, after passing the mark if that is true, and else the next mark
    left_operand: str = ""  # gives `$`, and keeps it
    right_operand: str = ""  # gives `$`, and reports it together with the left one
    tight: frozenset[str] = frozenset()  # types of node that allow no statement before one of their own


class Marker:
    """Marks the files of one change, and numbers the marks across them."""

    def __init__(self, marking: Marking) -> None:
        self.marks: list[Mark] = []
        self._marking = marking

    def marked(self, around: Surroundings) -> bytes:
        """Gives the content of a file with marks in it."""
        source, rules = around.source, around.rules
        wraps: list[tuple[Patch, ...]] = []
        for node in source.root.walk(lambda each: not rules.grammar.is_noise(each)):
            if node.named and not rules.grammar.is_noise(node):
                wraps += self._wraps(node, around)
        # At one offset, inner wraps close first, and outer ones open first.
        ordered = sorted(
            ((patch.start, -at, -order if at else order), patch)
            for order, wrap in enumerate(wraps)
            for at, patch in enumerate(wrap)
        )
        return apply(source.content, (patch for _, patch in ordered))

    def _wraps(self, node: Node, around: Surroundings) -> Iterator[tuple[Patch, ...]]:
        rules, table = around.rules, around.table
        function = table.function_around(node)
        is_near, is_changed = function in around.functions or function in around.users, around.holds(node)
        has_room = node.parent.type not in self._marking.tight
        if function and is_changed and has_room and rules.is_statement(node) and not table.is_preamble(node):
            patches = trap_before(self._as_traps(table), rules, node)
            yield self._placed(patches, Mark(node.source.path, node.line, "statement", CHANGED))
        if function and is_near:
            yield from self._conditions(node, around)
        if node.type in table.functions:
            nearness = CHANGED if node in around.users else BESIDE if node in around.functions else IN_FILE
            nearness = CHANGED if is_changed else nearness
            signature = takewhile(lambda child: child.field != "body", node.children)
            more = max((child.span.end_line - node.line for child in signature), default=0)
            patches = trap_on_entry(self._as_traps(table), rules, node)
            yield self._placed(patches, Mark(node.source.path, node.line, "entry", nearness, more_lines=more))

    def _conditions(self, node: Node, around: Surroundings) -> Iterator[tuple[Patch, ...]]:
        table, parent = around.table, _outer(node)
        is_joined = _operator(parent, table) in _CONNECTIVES
        if bare(node) is not node or _operator(node, table) in _CONNECTIVES:
            return
        is_constant = node.text in table.booleans or around.rules.grammar.literal(node)
        if (is_joined or table.condition(parent) is node) and not is_constant:
            is_changed = around.touches(node)
            is_branch = is_changed and _decides(node, table)
            first = len(self.marks)
            for role in ("true", "false"):
                nearness = CHANGED if is_changed else BESIDE
                self.marks.append(Mark(node.source.path, node.line, role, nearness, is_branch))
            yield _around(node, self._marking.condition.replace("#", str(first)))
        if self._marking.left_operand and _operator(parent, table) in _COMPARISONS and len(parent.parts) == 2:
            is_left = bare(parent.parts[0]) is node
            yield _around(node, self._marking.left_operand if is_left else self._marking.right_operand)

    def _as_traps(self, table: Mutations) -> Mutations:
        """A mark goes wherever a trap can."""
        marking, number, table = self._marking, str(len(self.marks)), copy.copy(table)
        table.trap = marking.statement.replace("#", number)
        table.trap_expression = marking.expression.replace("#", number)
        return table

    def _placed(self, patches: tuple[Patch, ...], mark: Mark) -> tuple[Patch, ...]:
        if patches:
            self.marks.append(mark)
        return patches


def _outer(node: Node) -> Node:
    """The node around it, past any parentheses."""
    return next((each for each in node.ancestors() if bare(each) is each), node)


def _operator(node: Node, table: Mutations) -> str:
    if node.type not in table.operations:
        return ""
    return next((child.text for child in node.children if not child.named), "")


def _decides(node: Node, table: Mutations) -> bool:
    """False for the last operand of `a or b` as a value, whose truth nothing asks."""
    while _operator(parent := _outer(node), table) in _CONNECTIVES:
        if bare(parent.parts[-1]) is not node:
            return True
        node = parent
    return table.condition(parent) is node


def _around(node: Node, form: str) -> tuple[Patch, ...]:
    opening, _, closing = form.partition("$")
    return Patch(node.start, node.start, opening.encode()), Patch(node.end, node.end, closing.encode())
