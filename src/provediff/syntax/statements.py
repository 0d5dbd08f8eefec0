"""Reads a source file as a flat list of statements, each without the statements inside it."""

from dataclasses import dataclass, field
from functools import lru_cache
from hashlib import blake2b

from provediff.syntax.rules import Definition, Link, SourceRules
from provediff.syntax.tokens import CLOSE, LITERAL, WORD, fingerprint, mentions, tokens
from provediff.syntax.tree import Node, Source


@dataclass(eq=False)
class Statement:
    """One statement of a source file, and where it stands."""

    node: Node
    parent: "Statement | None"
    definition: Definition | None
    owner: str  # names the definitions around it, the same on both sides
    scope: str  # names the nearest movable definition; order matters only within one scope
    depth: int  # below that definition
    position: str  # its depth, and which of its parent's callbacks holds it
    is_local: bool  # inside a function
    key: str = ""  # position and tokens
    words: list[tuple[str, Node]] = field(default_factory=list)

    @property
    def inner_owner(self) -> str:
        """The qualified name of the definition that the statements inside it belong to."""
        return _qualified(self.owner, self.definition.name) if self.definition else self.owner


def _qualified(owner: str, name: str) -> str:
    return blake2b(f"{owner}\0{name}".encode(errors="replace"), digest_size=10).hexdigest()


class Reading:
    """One side of a source file."""

    def __init__(self, rules: SourceRules, source: Source) -> None:
        self.rules = rules
        self.source = source
        self.statements: list[Statement] = []  # in the order of the file
        self.links: list[Link] = []
        self.names: set[tuple[str, str]] = set()  # owner and name
        self.owners = {""}
        self.definitions: dict[tuple[str, str], Definition] = {}
        self.inert: set[str] = set()  # the text of each top-level statement that needs no proof
        self._left_out: set[Node] = set()
        self._occurrences: dict[str, int] = {}
        stack = self._read(source.root, None)[::-1]
        while stack:
            statement = stack.pop()
            self.statements.append(statement)
            stack += reversed(self._read(statement.node, statement))
        self.names.update(("", link.name) for link in self.links if link.exports and link.name)
        stream = tokens(rules.grammar, [source.root], self._left_out.__contains__)
        self.variables, self.attributes = mentions(rules.grammar, stream)

    def uses(self, name: str) -> bool:
        """Tells whether the file's code mentions a name, which may be dotted."""
        first, *rest = name.split(".")
        return first in self.variables and self.attributes.issuperset(rest)

    def _read(self, top: Node, statement: Statement | None) -> list[Statement]:
        """Fills in the statement's tokens, and returns the statements directly inside it."""
        rules = self.rules
        inside: list[Statement] = []
        callbacks = 0

        def is_separate(node: Node) -> bool:
            if not node.named:
                return False
            links = [] if rules.is_inert(node) or rules.is_inline_test(node) else rules.links(node)
            if links is not None:
                self.links += links
                self._left_out.add(node)
                self.inert.update([] if links or statement else [node.text])
            elif statement is None or rules.is_statement(node):
                inside.append(self._statement(node, statement, callbacks))
            else:
                return False
            return True

        stream = []
        for token in tokens(rules.grammar, [top], is_separate):
            stream.append(token)
            callbacks += token[0] == CLOSE and token[2].type in rules.grammar.functions
        if statement:
            statement.key = f"{statement.position} {fingerprint(stream)}"
            statement.words = [
                (text, node) for role, text, node in stream if role in (WORD, LITERAL) and text
            ]
        return inside

    def _statement(self, node: Node, parent: Statement | None, callbacks: int) -> Statement:
        definition = self.rules.definition(node)
        owner, scope, depth, is_local = "", "", 0, False
        if parent:
            owner, scope = parent.inner_owner, parent.scope
            depth = parent.depth + (not self.rules.continues(node))
            is_local = parent.is_local or bool(parent.definition and parent.definition.sort == "function")
        if definition and definition.sort == "variable" and is_local:
            definition = None
        if definition and definition.movable and (not parent or (parent.definition and not parent.depth)):
            name = _qualified(scope, f"{callbacks} {definition.name}")
            self._occurrences[name] = self._occurrences.get(name, 0) + 1
            scope, depth, callbacks = _qualified(name, str(self._occurrences[name])), 0, 0
        statement = Statement(node, parent, definition, owner, scope, depth, f"{depth} {callbacks}", is_local)
        if definition:
            self.definitions[owner, definition.name] = definition
            self.owners.add(statement.inner_owner)
            if not is_local:
                self.names.add((owner, definition.name))
        self.names.update((statement.inner_owner, name) for name in self.rules.declares(node, is_local))
        return statement


@lru_cache(4)  # few, since trees are large; most turns edit one file or two
def read_source(rules: SourceRules, path: str, content: bytes) -> Reading:
    """Parses and reads a source file. Callers share the result. Raises UnreadableError."""
    return Reading(rules, rules.grammar.parse(path, content))
