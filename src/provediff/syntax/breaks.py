"""The ways to make a statement give a wrong value or effect."""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from provediff.model.edits import Break, BreakKind, Harm
from provediff.syntax import futile, operands
from provediff.syntax.mutations import Mutations, Sort, bare
from provediff.syntax.rules import SourceRules
from provediff.syntax.tree import Node

_ORDER = ("boundary", "condition", "arithmetic", "literal", "return", "drop")
_MOST = 8
_MOST_AROUND = 60  # characters on each side of a break that is shown
_ANOTHER = "<another value>"
_MOST_EXTRA = 4  # of wrong values, and again of parts
_NUMBER = re.compile(r"(?i)(-?(?:0[xob][\da-f_]+|(?!0\d)[\d_]*\.?[\d_]+(?:e[+-]?\d+)?))([a-z]\w*)?")
_QUOTE = re.compile(r"\"\"\"|'''|[\"'`]")
_BOOLEAN = re.compile(r"(?i)^(true|false)$|bool")
_EQUALITY = frozenset(["==", "!=", "===", "!==", "is", "is not", "in", "not in"])
_BOUNDARY = frozenset(["<", "<=", ">", ">="])


class Candidate(NamedTuple):
    """One way to break a statement: a node, and the text to put in its place."""

    kind: BreakKind
    node: Node  # what is replaced
    text: str
    description: str
    is_last_resort: bool = False  # likely to raise, so only for a statement with no other break
    harm: Harm = "slip"
    must_have_changed: bool = False  # is only tried if the node differs from base's
    shown: str = ""  # in place of a text that would puzzle a reader

    @property
    def is_extra(self) -> bool:
        """Whether it comes on top of a statement's other breaks, and never in the place of one."""
        return self.harm == "wrong-value" or self.kind == "part"


def most_telling(
    table: Mutations, found: Sequence[Candidate], lines: Collection[int], changed: Collection[Node]
) -> tuple[Break, ...]:
    """Picks the breaks that are most worth trying.

    `changed` holds the tokens that differ from base's, and their parents.
    """
    first, last = min(lines), max(lines)
    inside = [one for one in found if one.node.line in lines and one.node.span.end_line <= last + 1]
    extra = _extras([one for one in inside if one.is_extra], changed)
    found, inside = ([one for one in each if not one.is_extra] for each in (found, inside))
    chosen = [one for one in inside if not one.is_last_resort] or inside[:1]
    around = (one for one in found if one.node.line <= last and one.node.span.end_line >= first)
    chosen = chosen or sorted(around, key=lambda one: one.node.end - one.node.start)[:1]

    def rank(one: Candidate) -> tuple[int, int]:
        is_token = one.kind not in ("return", "drop")
        is_changed = one.node in changed and not (one.kind == "condition" and one.node.named)
        nearness = 0 if is_changed else 1 if one.node in changed or one.node.parent in changed else 2
        return nearness if is_token else 2, _ORDER.index(one.kind)

    unique = {(one.node.start, one.node.end, one.text): one for one in sorted(chosen, key=rank)}
    return tuple(_break(table, one, first) for one in [*list(unique.values())[:_MOST], *extra])


def _extras(found: Sequence[Candidate], changed: Collection[Node]) -> list[Candidate]:
    due = [
        one
        for one in dict.fromkeys(found)
        if not one.must_have_changed or any(node in changed for node in one.node.walk())
    ]
    parts, values = ([one for one in due if (one.kind == "part") == wanted] for wanted in (True, False))
    return [*values[:_MOST_EXTRA], *parts[:_MOST_EXTRA]]


def _break(table: Mutations, one: Candidate, first_line: int) -> Break:
    node, text = one.node, one.text
    content = node.source.content
    if missing := content.count(b"\n", node.start, node.end) - text.count("\n"):
        text = text + "\n" * missing if one.kind == "drop" else "(" + text + "\n" * missing + ")"
    before, after = content[node.start - 1 : node.start], content[node.end : node.end + 1]
    if (before.isalnum() and text[0].isalnum()) or before == text[:1].encode() == b"-":
        text = " " + text
    if (after.isalnum() and text[-1].isalnum()) or (after in (b"+", b"-") and text in "+-"):
        text += " "
    replacement = text.encode(node.source.encoding, "replace")
    if b"\r\n" in content[node.start : node.end]:
        replacement = replacement.replace(b"\n", b"\r\n")
    return Break(
        one.kind,
        max(node.line, first_line),
        node.start,
        node.end,
        replacement,
        one.description,
        one.is_last_resort,
        one.harm,
        _before_and_after(one),
        table.host_of(node),
    )


def _before_and_after(one: Candidate) -> tuple[str, str]:
    """The text that a break replaces, with what stands around it on its lines."""
    node, source = one.node, one.node.source
    line_end = source.content.find(b"\n", node.end)
    around = (
        source.content[source.content.rfind(b"\n", 0, node.start) + 1 : node.start],
        source.content[node.end : line_end if line_end >= 0 else None],
    )
    left, right = (re.sub(r"\s+", " ", each.decode(source.encoding, "replace")) for each in around)
    left = left if len(left) <= _MOST_AROUND else f"...{left[-_MOST_AROUND:]}"
    right = right if len(right) <= _MOST_AROUND else f"{right[:_MOST_AROUND]}..."
    old, new = _shorten(source.one_line(node.start, node.end)), one.shown or _shorten(one.text)
    return f"{left}{old}{right}".strip(), f"{left}{new}{right}".strip()


class Breaker:
    """Finds ways to break statements, by one language's table of mutations."""

    def __init__(self, table: Mutations, rules: SourceRules) -> None:
        self._table = table
        self._rules = rules
        self._grammar = rules.grammar

    def candidates(self, statement: Node) -> list[Candidate]:
        """Finds the breaks of a statement's own syntax, without the statements inside it."""
        found = list(self._of_statement(statement))
        stack = [statement]
        while stack:
            node = stack.pop()
            if futile.is_out_of_bounds(self._table, node) or self._grammar.is_noise(node):
                continue
            is_below = node is not statement and node.named
            if is_below and (self._rules.is_statement(node) or self._rules.is_inert(node)):
                continue
            found += self._of_node(node)
            found += self._parts(node)
            if not self._grammar.literal(node):
                stack += reversed(node.children)
        return found

    def _of_statement(self, statement: Node) -> Iterator[Candidate]:
        table = self._table
        core = futile.core(statement)
        is_exit = core.type in table.jumps or (core.type in table.returns and futile.is_void(core))
        if (
            core.type in table.raises
            or (is_exit and not futile.changes_no_flow(table, self._rules, statement))
            or (core.type in table.effects and not table.declares(core))
        ):
            said = f"`{_quote(statement)}` removed"
            yield Candidate("drop", statement, table.nothing, said, harm="blunt", shown="<removed>")
            yield from self._other_arguments(core, "argument")
        if table.is_result(statement):
            yield from self._wrong_values(statement, "return")
        if result := operands.result_of(table, self._rules, statement):
            yield from self._other_results(result)

    def _other_results(self, value: Node) -> Iterator[Candidate]:
        sort = self._sort(bare(value))
        empties = [one.text for one in self._wrong_values(value, "return")]
        is_due = empties and sort != "truth" and not operands.may_be_only_an_effect(self._table, value)
        if is_due and (text := self._other_value(value, empties)):
            said = f"returns another value instead of `{_quote(bare(value))}`"
            yield Candidate("return", value, text, said, harm="wrong-value", shown=_ANOTHER)
        yield from self._other_arguments(value, "return")

    def _other_arguments(self, call: Node, kind: BreakKind) -> Iterator[Candidate]:
        table = self._table
        for value in operands.arguments_of(table, call):
            literal = self._grammar.literal(value)
            if value.text in table.booleans or (literal and literal[0] == "number"):
                continue  # any other value is as wrong as the slips that these have
            if text := self._other_value(value, ['""'] if self._sort(value) == "text" else []):
                said = f"passes another value instead of `{_quote(value)}`"
                yield Candidate(
                    kind, value, text, said, harm="wrong-value", must_have_changed=True, shown=_ANOTHER
                )

    def _other_value(self, value: Node, empties: Sequence[str]) -> str:
        table = self._table
        filled = (table.filled[empty] for empty in empties if empty in table.filled)
        # Where the code does not work out the keys or the length, a check of those shows nothing.
        form = (
            table.other_items
            if table.has_given_shape(operands.origin_of(table, value))
            else table.other_value
        )
        return form.replace("$", value.text) or next(filled, "")

    def _parts(self, node: Node) -> Iterator[Candidate]:
        """Puts in the place of each part of a condition the constant that makes it count for nothing."""
        table = self._table
        condition = table.condition(node)
        if not condition and (result := operands.result_of(table, self._rules, node)):
            condition = None if operands.gives_a_default(self._grammar, result) else result
        for part, is_needed in operands.parts_of(table, condition) if condition else ():
            text = next(word for word in table.booleans if (word.lower() == "true") == is_needed)
            yield Candidate("part", part, text, f"`{_quote(part)}` to `{text}`", must_have_changed=True)

    def _of_node(self, node: Node) -> Iterator[Candidate]:
        table = self._table
        if (condition := table.condition(node)) and not self._is_negated_anyway(condition):
            negated = table.negation.replace("$", condition.text)
            yield Candidate("condition", condition, negated, f"`{_quote(condition)}` negated")
        if node.type in table.operations:
            yield from self._operators(node)
        elif node.type in table.returns and not futile.is_void(node):
            yield from self._wrong_values(node.parts[-1], "return")
        elif node.type in table.functions and (body := node.get("body")):
            if body.type not in self._rules.blocks and not body.first("{"):
                yield from self._wrong_values(body, "return")
        elif (place := table.loops.get(node.type)) and (items := node.get(place)):
            yield Candidate("drop", items, table.empty, f"`{_quote(items)}` to `{table.empty}`", harm="blunt")
        elif (place := table.assignments.get(node.type)) and (value := node.get(place)):
            if not futile.is_tuning(table, value):
                yield from (one._replace(is_last_resort=True) for one in self._wrong_values(value, "literal"))
        elif table.operations:
            for text in self._other_literals(node):
                said = f"`{_quote(node)}` to `{_shorten(text)}`"
                # A short literal may stand twice on its line.
                place = f" in `{_quote(node.parent)}`" if node.type not in table.strings else ""
                yield Candidate("literal", node, text, said + place)

    def _is_negated_anyway(self, condition: Node) -> bool:
        signs = self._signs(condition)
        is_equality = len(signs) == 1 and signs[0] in _EQUALITY and signs[0] in self._table.swaps
        return is_equality or condition.text in self._table.booleans

    def _signs(self, node: Node) -> list[str]:
        is_operation = node.type in self._table.operations
        return [" ".join(child.text.split()) for child in node.children if is_operation and not child.named]

    def _operators(self, node: Node) -> Iterator[Candidate]:
        tokens = [child for child in node.children if not child.named]
        for token, sign in zip(tokens, self._signs(node), strict=True):
            other = self._table.swaps.get(sign)
            kind: BreakKind = (
                "boundary" if sign in _BOUNDARY else "arithmetic" if sign[0] in "+-*/" else "condition"
            )
            if not other or (kind == "boundary" and futile.is_clamp(node)):
                continue
            if kind == "arithmetic" and (self._joins(node) or futile.is_neutral(sign, node.parts[-1])):
                continue
            # The operands tell which one is meant where a line has several.
            said = f"`{sign}` to `{other}` in `{_quote(node)}`"
            yield Candidate(
                kind, token, other, said, harm="blunt" if sign in self._table.retyping else "slip"
            )

    def _joins(self, node: Node) -> bool:
        """Whether it is a string or a list, or is put together from one."""
        table = self._table
        for _ in range(20):
            operands = [bare(part) for part in node.parts] if node.type in table.operations else [node]
            if any(part.type in table.strings or part.type in table.sequences for part in operands):
                return True
            if not operands or operands[0].type not in table.operations:
                break
            node = operands[0]
        return False

    def _sort(self, value: Node) -> Sort:
        signs = self._signs(value)
        if value.type in self._table.strings or (signs == ["+"] and self._joins(value)):
            return "other" if any(part.type in self._table.sequences for part in value.parts) else "text"
        is_negation = bool(value.children) and value.children[0].text in ("!", "not")
        if is_negation or (signs and (signs[0] in _EQUALITY or signs[0] in _BOUNDARY)):
            return "truth"
        return "number" if signs and signs[0] in ("+", "-", "*", "/", "//") else "other"

    def _wrong_values(self, value: Node, kind: BreakKind) -> Iterator[Candidate]:
        inner, table = bare(value), self._table
        if self._grammar.literal(inner) or inner.text in table.booleans or futile.is_nothing(inner):
            return
        if inner.type in table.functions or futile.is_quiet_call(table, inner):
            return
        for text in table.wrong_values(value, self._sort(inner)):
            was, now = _quote(inner), _shorten(text.removesuffix("!"))  # that mark is only for a type checker
            said = f"returns `{now}` instead of `{was}`" if kind == "return" else f"`{was}` to `{now}`"
            yield Candidate(kind, value, text, said, harm=table.harm_of(text), shown=now)

    def _other_literals(self, node: Node) -> Iterator[str]:
        table = self._table
        if node.field == "key":
            return
        if node.type in table.strings:
            text = node.text
            if (quote := _QUOTE.search(text)) and futile.is_value(table, node):
                end = text.rfind(quote[0])
                yield f"{text[:end]}X{text[end:]}"
        elif (literal := self._grammar.literal(node)) and literal[0] == "number":
            if not futile.is_tuning(table, node):
                others = _neighbours(node, table.may_be_negative(node))
                yield from (text for text in others if not futile.is_clamped(table, node, text))
        elif node.named and _BOOLEAN.search(node.type) and node.text in table.booleans:
            yield table.booleans[node.text]


def _neighbours(number: Node, may_be_negative: bool) -> Iterator[str]:
    if number.end - number.start > 40 or not (match := _NUMBER.fullmatch(number.text)):
        return
    digits = match[1].replace("_", "")
    try:
        value: float = int(digits, 0) if re.fullmatch(r"(?i)-?(0[xob].+|\d+)", digits) else float(digits)
    except ValueError:
        return
    for other in (round(value + 1, 12), round(value - 1, 12)):
        if other != value and (other >= 0 or value < 0 or may_be_negative):
            text = f"{other}{match[2] or ''}"
            binds_tighter = number.field == "object" or "**" in (
                child.type for child in number.parent.children
            )
            yield f"({text})" if other < 0 and binds_tighter else text


def _quote(node: Node) -> str:
    return _shorten(node.source.one_line(node.start, node.end).rstrip(";"))


def _shorten(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= 60 else f"{text[:40]}...{text[-17:]}"
