"""Turns the lines whose behaviour changed into statements, with their breaks and traps."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import cache, partial

from provediff.model import edits
from provediff.syntax import futile
from provediff.syntax.alignment import differences
from provediff.syntax.breaks import Breaker, Candidate, most_telling
from provediff.syntax.changes import StatementChange
from provediff.syntax.hints import is_pattern
from provediff.syntax.mutations import Mutations
from provediff.syntax.statements import Reading, Statement
from provediff.syntax.traps import Trap, trap_before, trap_on_entry
from provediff.syntax.tree import Node

_SHORT = 4  # lines; a longer statement is narrowed to those that changed


@dataclass(eq=False)
class Site:
    """A statement, with what is needed to place it in an edit. It holds no syntax tree."""

    statement: edits.Statement
    is_minor: bool = False  # an import, a new header, `else`: shown only if its edit has nothing else
    entry: Trap = ()  # for the function around it; empty for a top-level value
    deleted: list[int] = field(default_factory=list)  # base's lines that it stands for
    body: range = range(0)  # head's lines of the new definition that it is in


class Sites:
    """Finds the statements to probe in one file."""

    def __init__(self, table: Mutations, old: Reading, new: Reading, changes: Sequence[StatementChange]):
        self._table, self._rules, self._old, self._new = table, new.rules, old, new
        self._breaker = Breaker(table, new.rules)
        self._entry_trap = cache(partial(trap_on_entry, table, new.rules))
        self._function_of = cache(self._find_function)
        self._candidates: dict[Statement, dict[int, list[Candidate]]] = {}
        self._on_line: defaultdict[int, dict[Statement, None]] = defaultdict(dict)
        for statement in new.statements:
            self._on_line[statement.node.line][statement] = None
            for _, word in statement.words:
                for line in range(word.line, word.span.end_line + 1):
                    self._on_line[line][statement] = None
        self._rewritten = {line for change in changes if change.after for line in change.lines}
        self._deleted: defaultdict[int, list[Statement]] = defaultdict(list)
        self._changed_tokens: set[Node] = set()
        olds, news = ({s.node.span: s for s in side.statements} for side in (old, new))
        for change in changes:
            before = [olds[span] for span in change.before if span in olds]
            if not change.after:
                self._deleted[change.lines[0]] += before
            words = [word for span in change.after if span in news for word in news[span].words]
            for _, stretch in differences([t for s in before for t, _ in s.words], [t for t, _ in words]):
                for _, node in words[stretch.start : stretch.stop]:
                    self._changed_tokens.update((node, node.parent))
        patterns = (node for node in self._changed_tokens if is_pattern(node, new.rules.grammar))
        self._lines_of_new_patterns = {
            line
            for node in patterns
            if new.source.content[node.start : node.end] not in old.source.content
            for line in range(node.line, node.span.end_line + 1)
        }

    def on(self, lines: Collection[int]) -> list[Site]:
        """Gives the statements that have code on these lines, in order."""
        by_statement: defaultdict[Statement, list[int]] = defaultdict(list)
        for line in sorted(lines):
            for statement in self._on_line.get(line, ()):
                by_statement[statement].append(line)
        extents = [extent for one, own in by_statement.items() for extent in self._extents(one, own)]
        merged: list[list[int]] = []
        for first, last in sorted(extents):
            if merged and first <= merged[-1][1]:
                merged[-1][1] = max(merged[-1][1], last)
            else:
                merged.append([first, last])
        return [self._site(first, last, lines) for first, last in merged]

    def _extents(self, statement: Statement, changed: list[int]) -> list[tuple[int, int]]:
        first = statement.node.line
        last = statement.words[-1][1].span.end_line if statement.words else first
        is_short = last - first < _SHORT
        if is_short and all(self._on_line.get(n, {}).keys() <= {statement} for n in range(first, last + 1)):
            return [(first, last)]
        runs: list[tuple[int, int]] = []
        for line in changed:
            if runs and not any(n in self._on_line for n in range(runs[-1][1] + 1, line)):
                runs[-1] = runs[-1][0], line
            else:
                runs.append((line, line))
        return runs

    def _site(self, first: int, last: int, behaviour: Collection[int]) -> Site:
        lines = [line for line in range(first, last + 1) if line in behaviour]
        members = list({one: None for line in lines for one in self._on_line.get(line, ())})
        major = [one for one in members if not self._is_minor(one)]
        lead = (major or members)[0]
        deleted = dict.fromkeys(gone for line in lines for gone in self._deleted.get(line, ()))
        rewritten = {line for line in lines if line in self._rewritten}
        loud = [one for one in major if not self._is_quiet(one)]
        gone = [one.node for one in deleted if one.parent not in deleted]
        is_quiet = all(futile.is_quiet(self._table, self._rules, node) for node in gone)
        is_quiet = is_quiet and (bool(major) and not loud if rewritten else bool(gone))
        wanted = set(lines)
        found = [found for one in loud if rewritten for found in self._candidates_on(one, wanted)]
        owners = _definitions_around(lead)
        named = next((one for one in owners if one.definition and one.definition.sort == "function"), None)
        newest = next((one for one in reversed(owners) if self._is_new(one)), None)
        own = self._function_of(lead)
        function = own or self._table.function_around(lead.node)
        entry = self._entry_trap(function) if function else ()
        is_decorator = bool(own and lines[0] < (own.get("name") or own).line and not newest)
        statement = edits.Statement(
            file=self._new.source.path,
            line=first,
            end_line=last,
            code=self._new.source.line_text(first),
            function=self._describe(named, function, bool(newest)),
            is_new=bool(newest) or not self._old.source.content,
            is_quiet=is_quiet,
            stands_for_deletion=not rewritten and lines[0] in self._deleted,
            breaks=most_telling(self._table, found, rewritten, self._changed_tokens) if found else (),
            trap=entry if own else self._trap(lead),
            has_new_pattern=not is_quiet and not self._lines_of_new_patterns.isdisjoint(lines),
        )
        is_top_level = is_decorator or any(not self._table.function_around(gone.node) for gone in deleted)
        return Site(
            statement,
            is_minor=not major and not deleted,
            entry=() if is_top_level else entry,
            deleted=[gone.node.line for gone in deleted],
            body=range(newest.node.line, newest.node.span.end_line + 1) if newest else range(0),
        )

    def _is_quiet(self, statement: Statement) -> bool:
        return futile.is_quiet(self._table, self._rules, statement.node) or self._is_abstract(statement)

    def _is_abstract(self, statement: Statement) -> bool:
        """All that a new method does is say that a subclass has to supply it, and one does."""
        method = statement.parent
        if not method or not method.definition or not futile.is_placeholder(self._table, statement.node):
            return False
        namesakes = [owner for owner, name in self._new.definitions if name == method.definition.name]
        is_marked = "abstractmethod" in method.node.text
        return bool(method.owner) and self._is_new(method) and (is_marked or len(namesakes) > 1)

    def _candidates_on(self, statement: Statement, lines: set[int]) -> list[Candidate]:
        """Those that start on these lines, or else on its first. Cached for a table with many edits."""
        if statement not in self._candidates:
            by_line = self._candidates.setdefault(statement, {})
            for candidate in self._breaker.candidates(statement.node):
                by_line.setdefault(candidate.node.line, []).append(candidate)
        by_line = self._candidates[statement]
        here = [candidate for line in sorted(by_line.keys() & lines) for candidate in by_line[line]]
        has_own = any(not candidate.is_extra for candidate in here)
        return here if has_own else here + by_line.get(statement.node.line, [])

    def _trap(self, statement: Statement) -> Trap:
        holder = statement.parent.definition if statement.parent else None
        is_member = holder and holder.sort == "class" and statement.node.parent.first("{")
        if is_member and statement.node.type not in self._table.assignments:
            return ()
        return trap_before(self._table, self._rules, statement.node)

    def _describe(self, named: Statement | None, node: Node | None, is_new: bool) -> edits.Function | None:
        if named and named.definition:
            node = self._function_of(named) or named.node
            name, holder = named.definition.name, named.parent.definition if named.parent else None
            constructs = bool(holder and name in (holder.name, *self._rules.constructors))
            return edits.Function(name, (node.get("name") or node).line, self._is_new(named), constructs)
        # A callback, which cannot be matched with base's.
        return edits.Function(node.text_of("name") or "(anonymous)", node.line, is_new) if node else None

    def _is_new(self, statement: Statement) -> bool:
        definition = statement.definition
        return bool(definition and (statement.owner, definition.name) not in self._old.definitions)

    def _find_function(self, statement: Statement) -> Node | None:
        if not statement.definition or statement.definition.sort != "function":
            return None
        return next((node for node in statement.node.walk() if node.type in self._table.functions), None)

    def _is_minor(self, statement: Statement) -> bool:
        node = statement.node
        if statement.definition and statement.definition.sort != "variable" and self._is_new(statement):
            function = self._function_of(statement)
            body = function.get("body") if function else None
            return not body or body.type in self._rules.blocks
        is_bare = not any(word.named for _, word in statement.words)
        return is_bare and any(part is not node and self._rules.is_statement(part) for part in node.walk())


def _definitions_around(statement: Statement | None) -> list[Statement]:
    """From itself outwards."""
    found = []
    while statement:
        found += [statement] if statement.definition else []
        statement = statement.parent
    return found
