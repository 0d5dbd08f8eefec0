"""One written test, with all the test-side code that it depends on."""

import re
from collections.abc import Iterable
from functools import cached_property

from msgspec.structs import replace

from provediff.analysis.locate import case_of
from provediff.analysis.references import Node, References
from provediff.model.outline import Assertion, Marker

_LAYOUT = re.compile(r"""(["'])((?>(?:\\.|(?!\1)[^\\\n])*))\1?|#.*|[\s,]""")
_INNERMOST_CALL = re.compile(r"\b(\w++)\s*\(([^()]*)\)")


def words(text: str) -> list[str]:
    """Splits text into words, without regard to letter case."""
    return re.findall(r"\w+", text.casefold())


class Written:
    """One test as it is written, and what can be compared about it."""

    def __init__(self, references: References, node: Node) -> None:
        self.references = references
        self.node = node
        self.piece = node.piece
        self.body = node.piece.fingerprint  # see `equate_methods`
        self.case = case_of(node.file.path, node.file.outline, node.index)

    @cached_property
    def gist(self) -> tuple[object, ...]:
        """The test's fingerprint, blind to the `self` parameter that a move into a class adds."""
        text = self.node.text.partition(self.piece.name or "\0")[2]
        text = _LAYOUT.sub(lambda found: found[2] or "", re.sub(r"^\(\s*self\b", "(", text))
        return (
            text,
            self.piece.uses,
            self.piece.literals,
            *(check.fingerprint for check in self.piece.assertions),
        )

    @cached_property
    def takes_self(self) -> bool:
        """Whether its first parameter is `self`."""
        return bool(re.search(re.escape(self.piece.name) + r"\(\s*self\b", self.node.text))

    @cached_property
    def helpers(self) -> set[Node]:
        """The test's own piece, and those that it asks for by name."""
        return self.references.reach([self.node])

    @cached_property
    def closure(self) -> set[Node]:
        """All that it depends on, but for the headers of plain groups."""
        frames = [node for node in self.node.above if node.piece.kind != "group" or node.piece.table]
        return self.within(self.node, [self.node, *frames])

    def within(self, place: Node, starts: Iterable[Node]) -> set[Node]:
        """Gives what the pieces depend on at a place. A class there may override what its bases use."""
        references = self.references
        found = references.reach([*starts, *references.surroundings(place)])
        classes = [
            node for node in (place, *place.above) if node.piece.kind == "group" and references.bases(node)
        ]
        while classes:
            names = {name for node in found for name in node.piece.uses}
            members = {node for group in classes for name in names for node in group.members.get(name, ())}
            if members <= found:
                break
            found |= references.reach(members - found)
        return found

    def digest(self, nodes: Iterable[Node]) -> frozenset[str]:
        """Hashes pieces so that equal code is equal, wherever it is kept and whatever it is called."""
        return frozenset(self._digest(node) for node in nodes if node is not self.node) - {""}

    def _digest(self, node: Node) -> str:
        if node.piece.kind == "binding" or (node.piece.kind == "import" and not node.children):
            return self.references.origin(node)
        return "" if node.piece.kind == "import" else node.piece.fingerprint + node.piece.table

    @cached_property
    def support(self) -> frozenset[str]:
        """The digest of all that it depends on."""
        return self.digest(self.closure)

    @cached_property
    def headers(self) -> frozenset[str]:
        """The bases and decorators of the test's groups.

        They say nothing about a test that moved to other groups.
        """
        groups = [node for node in self.node.above if node.piece.kind == "group"]
        bases = [base for group in groups for base in self.references.bases(group)]
        return self.digest(self.references.reach(groups + bases))

    @cached_property
    def loops(self) -> list[Node]:
        """The statements and tables around it, which may run it several times."""
        return [node for node in self.node.above if node.piece.kind == "statement" or node.piece.table]

    @cached_property
    def support_without_rows(self) -> frozenset[str]:
        """Like `support`, without its loops and the data that only they or its table refer to."""
        rows = set(self.loops)
        for loop in self.loops:
            rows |= self.references.used_by(loop) - self.helpers
        if self.piece.table:
            table, _, body = self.node.text.partition(self.piece.name.partition("\0")[0] or "\0")
            names = set(re.findall(r"\w+", table)) - set(re.findall(r"\w+", body)) if body else set()
            rows |= {node for node in self.helpers if names.intersection(node.piece.defines)}
        return self.digest(self.closure - {node for node in rows if node.piece.kind != "binding"})

    @cached_property
    def markers(self) -> list[Marker]:
        """The skips and other markers on it, on its groups and on its file."""
        groups = [node for node in self.node.above if node.piece.kind != "test"]
        markers = [marker for node in (self.node, *groups) for marker in node.piece.markers]
        markers += self.node.file.outline.markers
        for file in sorted(
            {node.file for node in self.closure} - {self.node.file}, key=lambda file: file.path
        ):
            skips = (marker for marker in file.outline.markers if not marker.is_focus)
            markers += [Marker("skip-if", self.case.line, marker.text) for marker in skips]
        for node in _in_order(
            n for n in self.closure if n.piece.markers and n.piece.kind not in ("test", "group")
        ):
            for marker in node.piece.markers if node not in groups else ():
                if not marker.is_focus:  # whether a helper's skip is reached is not known
                    line = marker.line if node.file is self.node.file else self.case.line
                    markers.append(Marker("skip-if", line, marker.text))
        return markers

    @cached_property
    def always_skipped(self) -> bool:
        """Whether it is skipped without a condition."""
        return any(marker.kind == "skip" for marker in self.markers)

    @cached_property
    def helper_checks(self) -> list[Assertion]:
        """The assertions in its helpers.

        An assertion has no file, so those of other files are placed on the test.
        """
        line = self.case.line
        return [
            check if node.file is self.node.file else replace(check, line=line, end_line=line)
            for node in _in_order(
                node for node in self.helpers if node.piece.assertions and node is not self.node
            )
            for check in node.piece.assertions
        ]

    @cached_property
    def checks(self) -> list[Assertion]:
        """The test's own assertions and those of its helpers."""
        return [*self.piece.assertions, *self.helper_checks]

    @cached_property
    def origins(self) -> dict[str, str]:
        """Where the names that it takes from outside the test side come from."""
        bindings = (node for node in self._setting if node.piece.kind == "binding")
        named = {name: self.references.origin(node) for node in bindings for name in node.piece.defines}
        return {name: origin for name, origin in named.items() if origin}

    @cached_property
    def subjects(self) -> frozenset[str]:
        """The names that it imports from the project's source."""
        bindings = (n for n in self.helpers if n.piece.kind == "binding" and self.references.origin(n))
        return frozenset(name for n in bindings if self.references.targets(n) for name in n.piece.defines)

    @cached_property
    def _setting(self) -> set[Node]:
        """Itself, its helpers and loops, and the hooks that prepare what it works on."""
        hooks = self.references.surroundings(self.node)
        near = [hook for hook in hooks if hook.above or hook.piece.uses & self.piece.uses]
        return self.references.reach([self.node, *self.loops, *near])

    @cached_property
    def names(self) -> frozenset[str]:
        """What it mentions that the test side does not define, so that helpers can come and go."""
        own = {name for node in self._setting if node.piece.kind != "binding" for name in node.piece.defines}
        own |= {name for node in self._setting for name in node.piece.defines} - {*self.origins}
        return frozenset(name for node in self._setting for name in node.piece.uses) - own - {"self", "this"}

    @cached_property
    def values(self) -> frozenset[str]:
        """The literals that it and its set-up use."""
        return frozenset(f"={value}".casefold() for node in self._setting for value in node.piece.literals)

    @cached_property
    def traits(self) -> frozenset[str]:
        """The test's names and values, by which it is likened to other tests."""
        return self.names | self.values

    def traits_of(self, check: Assertion) -> frozenset[str]:
        """Gives the traits that one of its assertions has."""
        return (check.uses & self.names) | {f"={value}".casefold() for value in check.literals}

    @cached_property
    def set_up(self) -> frozenset[str]:
        """The traits that are in none of its assertions."""
        return self.traits.difference(*map(self.traits_of, self.checks))

    @cached_property
    def _unchecked_text(self) -> str:
        checked = {line for check in self.piece.assertions for line in range(check.line, check.end_line + 1)}
        lines = enumerate(self.node.text.split("\n"), self.case.line)
        return "\n".join(line for number, line in lines if number not in checked)

    @cached_property
    def set_up_words(self) -> frozenset[str]:
        """The words of its set-up, where an assertion's call or input may have moved."""
        body = self._unchecked_text.partition("\n")[2]  # without its title
        return frozenset(words(" ".join([body, *self.set_up])))

    @cached_property
    def calls(self) -> frozenset[tuple[str, ...]]:
        """Calls with literal arguments outside its assertions: traits alone do not tell their order."""
        text = self._unchecked_text
        literal = {word for value in self.piece.literals for word in words(value)}
        calls = (
            (name, *(w for w in words(rest) if w in literal)) for name, rest in _INNERMOST_CALL.findall(text)
        )
        return frozenset(call for call in calls if call[0] in self.names and len(call) > 1)

    @cached_property
    def is_dead(self) -> bool:
        """Whether a later definition takes its name, or its group's."""
        if not self.node.file.outline.redefinition_shadows:
            return False
        for node in (self.node, *self.node.above):
            scope = node.above[0] if node.above else node.file
            if not node.above or node.above[0].piece.kind == "group":
                rivals = (rival for name in node.piece.defines for rival in scope.members.get(name, ()))
                if any(rival.index > node.index and rival.above == node.above for rival in rivals):
                    return True
        return False

    @property
    def is_unparsed(self) -> bool:
        """Whether it overlaps code that could not be parsed."""
        span = self.piece.span
        return any(bad.start <= span.end and span.start <= bad.end for bad in self.node.file.outline.unparsed)


def equate_methods(olds: Iterable[Written], news: Iterable[Written]) -> None:
    """Gives a function that became a method, or the reverse, the `body` that it had."""
    before, after = {old.body: old for old in olds}, list(news)
    kept = {new.body for new in after}
    gone = {(old.gist, old.takes_self): body for body, old in before.items() if body not in kept}
    for new in after:
        if gone and new.body not in before:
            new.body = gone.get((new.gist, not new.takes_self), new.body)


def _in_order(nodes: Iterable[Node]) -> list[Node]:
    return sorted(nodes, key=lambda node: (node.file.path, node.index))
