"""Turns shell text into words and operators with tree-sitter's Bash grammar.

The text is often not quite shell: tox, make and CI have placeholders of their own, and a script may be for
Windows. So what the grammar does not understand is kept as words, and nothing raises.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Literal

from msgspec import Struct

from provediff.syntax.tree import Node, Source, UnreadableError, parse

# A subshell, loop or condition lies between an `open` and a `close`. Its own words are `syntax`.
Kind = Literal["word", "joint", "pipe", "redirection", "open", "syntax", "close"]

_GRAMMAR = ("tree_sitter_bash", "language")
_LONGEST = 10_000  # characters parsed at once: on broken text the grammar can take quadratic time
# Plain text, which the grammar would take for something else.
_MISREAD = re.compile(
    rb"""\$\{\{[^\n{}]*+\}\}                  # CI's ${{ x }}
       | (?<!\$)\{++(?=\S)                    # tox's {posargs}, just's {{x}}
       | (?<=[\w=@+?*.])\([^\s()'"]++\)       # a(b|c), where no Unix shell reads it: in tox, on Windows
       | \$(?![\w({@*#?!-])                   # make's $$, or a lone $
       | (?<=\n)\\(?=\w)                      # \ls, which would join the line above
       | (?<=\s)(?:-|==)(?=[ ]\d[<>])         # the 2 of 2>&1 would join these
    """,
    re.VERBOSE,
)
_QUOTED_OR_STRAY = re.compile(rb"""\\.|'[^'\n]*+'|"(?>(?:\\.|[^"\\\n])*)"|`[^`\n]*+`|(['"`])""")
_OPERATORS: dict[str, Kind] = {
    **dict.fromkeys(("&&", ";", ";;", "&"), "joint"),
    **dict.fromkeys(("|", "||", "|&"), "pipe"),
    **dict.fromkeys(("<", ">", ">>", ">|", "<&", ">&", "&>", "&>>", "<<", "<<-", "<<<"), "redirection"),
    "file_descriptor": "redirection",
    **dict.fromkeys(("<&-", ">&-", "heredoc_body", "heredoc_end"), "syntax"),
}
_COMPOUNDS = {
    *("subshell", "compound_statement", "function_definition", "if_statement", "elif_clause", "else_clause"),
    *("for_statement", "c_style_for_statement", "while_statement", "do_group", "case_statement", "case_item"),
}
_WITHIN_A_WORD = {
    *("string", "array", "expansion", "arithmetic_expansion", "command_substitution", "process_substitution"),
}


class Token(Struct, frozen=True):
    """A word or an operator, as written. The end of a line is a `joint`."""

    kind: Kind
    text: str = ""
    space: str = ""  # before it


@lru_cache(maxsize=256)  # a script is read again for each runner and each side
def tokens_of(script: str) -> tuple[Token, ...]:
    """Reads a script, without its comments. One that does not parse is read line by line."""
    script = script.replace("\\\n", " ")
    source = _parse(script)
    if "\n" in script and (source is None or source.errors):
        return tuple(token for line in script.split("\n") for token in tokens_of(line))
    tokens = _joined(source) if source else [Token("syntax", script)]
    return (*tokens, Token("joint", "\n"))


def _parse(script: str) -> Source | None:
    if len(script) > _LONGEST:
        return None
    content = script.encode(errors="replace") + b"\n"
    masked = _MISREAD.sub(lambda found: b"_" * len(found[0]), content)
    try:
        source = parse("", masked, _GRAMMAR, frozenset({"comment"}), _without_stray_quotes)
    except UnreadableError:
        return None
    source.content = content  # masks keep every offset
    return source


def _without_stray_quotes(content: bytes) -> bytes:
    return _QUOTED_OR_STRAY.sub(lambda found: b"_" if found[1] else found[0], content)


def _joined(source: Source) -> list[Token]:
    """Pieces that touch make one word."""
    tokens: list[Token] = []
    position = 0
    for kind, start, end in _pieces(source.root):
        text, space = source.text(start, end), source.text(position, start)
        position = end
        last = tokens[-1].kind if tokens else None
        if "\n" in space and last != "pipe":
            tokens += [Token("joint", "\n"), Token(kind, text, space.rpartition("\n")[2])]
        elif kind == last == "word" and not space:
            tokens[-1] = Token(kind, tokens[-1].text + text, tokens[-1].space)
        else:
            tokens.append(Token(kind, text, space))
    return tokens


def _pieces(root: Node) -> Iterator[tuple[Kind, int, int]]:
    pending: list[Node | int] = [*reversed(root.children)]  # a number is where a compound ends
    while pending:
        node = pending.pop()
        if isinstance(node, int):
            yield "close", node, node
        elif node.type in _OPERATORS:
            yield _OPERATORS[node.type], node.start, node.end
        elif node.parent.type in _COMPOUNDS and (
            not node.named or node.field in ("name", "variable", "value")
        ):
            yield "syntax", node.start, node.end
        elif node.type in _COMPOUNDS and node.children:
            yield "open", node.start, node.start
            pending += [node.children[-1].end, *reversed(node.children)]
        elif node.children and node.type not in _WITHIN_A_WORD:
            pending += reversed(node.children)
        elif node.end > node.start:
            yield "word", node.start, node.end
