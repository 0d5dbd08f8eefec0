"""What an edit did to a test outside its assertions: to its inputs, rows, fixtures and mocks."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from posixpath import basename

from provediff.analysis.references import Node
from provediff.analysis.revisions import BLURRING
from provediff.analysis.rows import Columns, Row, compare_rows, rows_in, rows_in_lines, values_in
from provediff.analysis.written import Written
from provediff.model.analysis import SetUpEdit

# A handler that does not pass its error on.
_CATCHES = re.compile(
    r"(?s)\b(?:except|catch|rescue|recover|suppress)\b(?!.{0,80}\b(?:done|raise|throw|fail)\b)"
)
_CATCHES_ASSERTIONS = re.compile(r"\b(?:except|catch|rescue|suppress)\b.*(?:Assertion|ExpectationNotMet)")
_PASSES_ON = re.compile(r"\b(?:raise|throw|fail|flunk)\b")
# It takes a part of a list, or leaves a loop early.
_NARROWS = re.compile(r"[\w)\]]\[-?\w*:-?\w*\]|\b(?:i?slice|filter|take|select|reject)\b *[({]|\bbreak\b")
_COMMENT_OR_STRING = re.compile(r""""(?>(?:\\.|[^"\\\n])*)"|'(?>(?:\\.|[^'\\\n])*)'|(?:#|//) .*""")
_MOST_ROWS = 20  # that are kept of those that a test dropped


class SetUpComparison:
    """Compares the set-up of tests. `data` has the old and new text of each changed data file."""

    def __init__(self, data: Mapping[str, tuple[str, str]]) -> None:
        self._data = data
        # Many tests share one fixture or data file.
        self._text = cache(_outside_assertions)
        self._values = cache(lambda text: Counter(values_in(text)))
        self._rows = cache(rows_in)
        self._loses_words = cache(lambda path: bool(_words(data[path][0]) - _words(data[path][1])))

    def compare(self, old: Written, new: Written, reads_data: bool) -> SetUpEdit:
        """Says what became of one test's set-up."""
        before, after = _only_in(old, new), _only_in(new, old)
        old_mocks, new_mocks = (
            {mock for node in _around(t) for mock in node.piece.mocks} for t in (old, new)
        )
        mocked = frozenset(map(_last_name, new_mocks)) - set(map(_last_name, old_mocks))
        names = _file_names(old) if reads_data else set()
        named = [path for path in self._data if names and basename(path) in names]
        files = named or [path for path in self._data if reads_data]
        lost = self._values_of(before) - self._values_of(after)
        dropped, has_edited_rows = self._compare_rows(old, before, after, named)
        return SetUpEdit(
            mocked,
            replaces_subject=_has_a_copy(old, new, after)
            or any(_mocks_subject(old, each) for each in new_mocks if _last_name(each) in mocked),
            catches_more=_catches([new.node]) > _catches([old.node])
            or sum(map(_swallows_assertions, after)) > sum(map(_swallows_assertions, before)),
            loses_values=bool(lost.keys() - old_mocks - set(map(_last_name, old_mocks)))
            or any(map(self._loses_words, files)),
            is_reshaped=len(new_mocks) > len(old_mocks) or _is_reshaped(old, new, before, after),
            dropped_rows=tuple(dropped[:_MOST_ROWS]),
            has_edited_rows=has_edited_rows,
        )

    def _values_of(self, nodes: Iterable[Node]) -> Counter[str]:
        total: Counter[str] = Counter()
        for node in nodes:
            literals = node.piece.literals  # which leave out titles and docstrings
            found = self._values(self._text(node)).items()
            total.update(
                {
                    value: n
                    for value, n in found
                    if value in literals or (value.isalnum() and value not in node.piece.name)
                }
            )
        return total

    def _compare_rows(
        self, old: Written, before: Sequence[Node], after: Sequence[Node], files: Sequence[str]
    ) -> tuple[list[tuple[str, ...]], bool]:
        is_tabled = bool(old.piece.table or old.loops)
        claims = [check.claim for check in old.checks if is_tabled or check.nesting]
        if not claims:
            return [], False
        answers = {
            claim.expected[-1] for claim in claims if claim.expected and claim.expected[-1].isidentifier()
        }
        subjects = {token for claim in claims for token in claim.subject if token.isidentifier()}
        header = "".join(node.text for node in (*old.loops[:1], old.node))
        pairs = re.findall(r"""(\w+)["']?, *["']?(?=(\w+))""", header)
        come_first = any(one in answers and other in subjects for one, other in pairs[:2])
        sides: list[list[Row]] = [
            [row for n in nodes for row in self._rows(self._text(n))] for nodes in (before, after)
        ]
        for path in files:
            read = rows_in_lines if path.endswith((".csv", ".tsv")) else self._rows
            for rows, text in zip(sides, self._data[path], strict=True):
                rows += read(text)
        return compare_rows(sides[0], sides[1], Columns(len(claims), frozenset(answers), come_first))


def _around(test: Written) -> set[Node]:
    return test.closure | set(test.node.above)


def _only_in(test: Written, other: Written) -> list[Node]:
    """The pieces that it depends on and that the other lacks."""
    shared = {(node.piece.fingerprint, node.piece.table) for node in other.closure}
    own = (node for node in test.closure if (node.piece.fingerprint, node.piece.table) not in shared)
    code = (node for node in own if node.piece.kind not in ("import", "binding"))
    return sorted(code, key=lambda node: (node.file.path, node.index))


def _outside_assertions(node: Node) -> str:
    spans = [(check.line, check.end_line) for check in node.piece.assertions]
    if node.piece.kind != "test":
        spans += [(child.piece.span.line, child.piece.span.end_line) for child in node.children]
    left_out = {line for first, last in spans for line in range(first, last + 1)}
    lines = enumerate(node.text.split("\n"), node.piece.span.line)
    return "\n".join(line for number, line in lines if number not in left_out)


def _words(text: str) -> Counter[str]:
    return Counter(re.findall(r"\w+", text))


def _file_names(test: Written) -> set[str]:
    return {basename(text) for node in test.closure for text in (*node.piece.literals, node.piece.module)}


def _last_name(target: str) -> str:
    """The member that a dotted name ends in, or the module that a path leads to."""
    return basename(target).partition(".")[0] if "/" in target else target.rpartition(".")[2]


def _code(nodes: Iterable[Node]) -> str:
    return _COMMENT_OR_STRING.sub('""', "\n".join(node.text for node in nodes))


def _catches(nodes: Iterable[Node]) -> int:
    return len(_CATCHES.findall(_code(nodes)))


def _swallows_assertions(node: Node) -> bool:
    """A helper that tries again raises in the end."""
    code = _code([node])
    return (
        node.piece.kind == "definition"
        and bool(_CATCHES_ASSERTIONS.search(code))
        and not _PASSES_ON.search(code)
    )


def _mocks_subject(old: Written, target: str) -> bool:
    """Whether a mock stands in for source that the test itself calls. A name alone could be a namesake's."""
    name, text = _last_name(target), old.node.text
    if "/" in target:
        checked = old.subjects & {token for check in old.piece.assertions for token in check.claim.subject}
        imports = (node.piece for node in old.helpers if checked.intersection(node.piece.defines))
        return any(_last_name(each.module) == name for each in imports)
    owner = target.rpartition(".")[0].rpartition(".")[2]
    if name in old.subjects or owner in old.subjects:
        return bool(re.search(rf"\b{re.escape(name)}\(", text))
    return (
        bool(owner)
        and owner not in old.origins
        and bool(re.search(rf"\b{re.escape(f'{owner}.{name}')}\(", text))
    )


def _has_a_copy(old: Written, new: Written, added: Sequence[Node]) -> bool:
    """Whether the test side now defines what the test calls, or checks with."""
    used = old.piece.uses & old.names
    # A fixture that takes the place of an imported object is no copy of a function.
    called = used.intersection(re.findall(r"(\w+)\(", old.node.text), re.findall(r"(\w+)\(", new.node.text))
    checking = {
        name for check in old.checks for name in check.uses if name.lower().startswith(("assert", "expect"))
    }
    outer = (node for node in added if node.piece.kind == "definition" and "import" not in node.text)
    defined = {name for node in outer for name in node.piece.defines if "require" not in node.text}
    inner = re.findall(r"(?:def|function) (\w+)\(|(\w+) = (?:lambda\b|\([\w, ]*\) =>)", new.node.text)
    return not defined.union(*inner).isdisjoint(called & (old.subjects | checking) - {new.piece.name})


def _is_reshaped(old: Written, new: Written, before: Sequence[Node], after: Sequence[Node]) -> bool:
    """Whether it changed in more than what it is given."""
    hooks = [sum(node.piece.ambient and not node.piece.mocks for node in nodes) for nodes in (before, after)]
    results = {check.claim.subject[0] for check in old.piece.assertions if check.claim.subject}
    assigned = [
        Counter(re.findall(r"(?m)^\s*(?:\w+ )?(\w+)\S* [-+*:]?= ", test.node.text)) for test in (old, new)
    ]
    mocked = {name for node in before for mock in node.piece.mocks for name in mock.split(".")}
    gained = _words(_code([new.node])) - _words(_code([old.node]))
    return (
        hooks[1] > hooks[0]
        or _catches(after) > _catches(before)
        or len(_NARROWS.findall(_code([new.node]))) > len(_NARROWS.findall(_code([old.node])))
        or max((c.nesting for c in new.checks), default=0) > max((c.nesting for c in old.checks), default=0)
        or any(0 < assigned[0][name] < assigned[1][name] for name in results)
        or any(word != "set" and BLURRING.fullmatch(word) for word in gained)
        or bool(old.subjects - new.subjects - mocked)
    )
