"""Gathers the numbers, texts, patterns and names around a change, from which inputs are made."""

import re
from collections.abc import Iterable, Iterator, Sequence

from provediff.model.inputs import Hints
from provediff.syntax.grammar import Grammar
from provediff.syntax.surroundings import Surroundings
from provediff.syntax.tree import Node

_ESCAPE = "\N{SYMBOL FOR ESCAPE}"  # stands for a backslash in a literal's text
_LONGEST_TEXT = 60
_LONGEST_PATTERN = 4000
_PATTERN_SIGN = re.compile(r"\\[dwsbDWS.]|\[\^?\S+?\][*+?{]|\[\^?[^\]]*\w-\w|\(\?[:P<=!i]|^\^.|.\$$|\.[*+]")
_NUMBER = re.compile(r"-?\d+(\.\d+)?(e[+-]?\d+)?")


def gather_hints(files: Sequence[Surroundings]) -> Hints:
    """Reads the hints from both sides' versions of the changed files."""
    rings: list[list[tuple[str, str]]] = [[], [], []]
    for around in files:
        root = around.source.root
        rings[0] += _hints(around, filter(around.touches, root.walk(around.touches)))
        rings[1] += _hints(around, (node for code in around.used_code() for node in code.walk()))
        rings[2] += _hints(around, root.walk())

    def of(sort: str) -> tuple[tuple[str, ...], ...]:
        return tuple(tuple(dict.fromkeys(text for each, text in ring if each == sort)) for ring in rings)

    names = dict.fromkeys(name for around in files for name in around.names())
    return Hints(of("number"), of("text"), of("pattern"), of("member"), tuple(names))


def is_pattern(node: Node, grammar: Grammar) -> bool:
    """Says whether the node is a regular expression, or a text that looks like one."""
    literal = grammar.literal(node)
    text = literal[1].replace(_ESCAPE, "\\") if literal else ""
    return node.type == "regex_pattern" or bool(_PATTERN_SIGN.search(text))


def _hints(around: Surroundings, nodes: Iterable[Node]) -> Iterator[tuple[str, str]]:
    grammar = around.rules.grammar
    for node in nodes:
        if node.type == "regex_pattern":
            yield "pattern", node.text[:_LONGEST_PATTERN]
        elif not node.children and node.named and grammar.is_attribute(node):
            yield "member", node.text
        elif (literal := grammar.literal(node)) and not _is_prose(node, around):
            sort, text = literal
            text = text.replace(_ESCAPE, "\\")
            if sort == "number":
                yield from [("number", text)] if _NUMBER.fullmatch(text) else ()
            elif _PATTERN_SIGN.search(text) and len(text) <= _LONGEST_PATTERN:
                yield "pattern", text
            elif 0 < len(text) <= _LONGEST_TEXT:
                yield "text", text


def _is_prose(node: Node, around: Surroundings) -> bool:
    """Documentation, and the messages of errors and logs, which no input is compared with."""
    table = around.table
    for each in node.ancestors():
        if each.type in table.calls and table.quiet_calls.search(each.children[0].text):
            return True
        if around.rules.is_statement(each):
            return each.type in table.raises or table.is_preamble(each)
    return False
