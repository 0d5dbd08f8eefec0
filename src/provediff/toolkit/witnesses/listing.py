"""Lays an input's steps out as lines of code, for any language's writer."""

import re
from collections import Counter
from collections.abc import Callable, Iterable

from provediff.model.inputs import CALLS, CONTAINERS, PATCHES, RESULT_SIGN, STATEMENTS, Input, Term

_RESULT = re.compile(RESULT_SIGN + r"(\d+)")

# A step, and the number by which `result` terms and views refer to it.
Line = tuple[int, Term]


def spread(input: Input) -> list[Line]:
    """Numbers the steps. A container that is an argument gets a line of its own, so that it can be viewed.

    Such lines are numbered from the end of the steps on. Patches come first.
    """
    lines: list[Line] = []
    further = len(input)

    def lifted(part: Term) -> Term:
        nonlocal further
        if part.kind == "named":
            return Term("named", part.text, (lifted(part.parts[0]),))
        if part.kind not in CONTAINERS:
            return part
        lines.append((further, part))
        further += 1
        return Term("result", str(further - 1))

    for number, step in enumerate(input):
        if step.kind in CALLS:
            step = Term(step.kind, step.text, (step.parts[0], *map(lifted, step.parts[1:])))
        lines.append((number, step))
    return sorted(lines, key=lambda line: line[1].kind not in PATCHES)


def viewed(view: str) -> list[int]:
    """Lists the numbers of the results that a view mentions."""
    return [int(number) for number in _RESULT.findall(view)]


def fill(view: str, code_of: Callable[[int, str], str]) -> str:
    """Puts code in place of each result of a view. `code_of` is also given what follows it there."""
    return _RESULT.sub(lambda found: code_of(int(found[1]), view[found.end() :]), view)


def results_in(terms: Iterable[Term]) -> list[int]:
    """Lists the numbers of the results that the terms use."""
    return [int(each.text) for term in terms for each in term.walk() if each.kind == "result"]


class Listing:
    """The fewest lines that make up an input and a view of it, in the order in which they must run."""

    def __init__(self, input: Input, view: str, can_nest: Callable[[Term], bool] = lambda term: True) -> None:
        """`can_nest` says whether a step may be written inside the one that uses it."""
        lines = spread(input)
        uses = Counter([*results_in(term for _, term in lines), *viewed(view)])
        self.used = frozenset(uses)
        self.nested: dict[int, Term] = {}  # written where they are used
        self.lines: list[Line] = []
        # Going backwards, a step may join the line after it only if nothing else runs between them.
        open_to = set(viewed(view))
        for number, term in reversed(lines):
            is_movable = number in open_to or (term.kind in CONTAINERS and number not in viewed(view))
            if uses[number] == 1 and is_movable and term.kind not in STATEMENTS and can_nest(term):
                self.nested[number] = term
                open_to.update(results_in([term]))
            else:
                self.lines.insert(0, (number, term))
                open_to = set(results_in([term]))


def own_name(term: Term) -> str:
    """Gives the last word of what a step calls or reads, such as `add` for `cart.add(5)`."""
    while term.kind in (*CALLS, "await"):
        term = term.parts[0]
    if term.kind == "definition":
        found = re.search(r"\b(?:class|def|function)\s+(\w+)", term.text)
        return found[1] if found else ""
    if term.kind in ("name", "member", "set-member"):
        return re.split(r"[^\w$]", term.text)[-1]
    return term.text if term.kind == "operator" or term.kind in PATCHES else term.kind


def variable_names(listing: Listing, taken: Iterable[str]) -> dict[int, str]:
    """Names the results that need a variable, avoiding the names that are taken."""
    names: dict[int, str] = {}
    used = set(taken)
    for number, term in listing.lines:
        if number in listing.used:
            own = own_name(term)
            is_class = own[:1].isupper() and own.isidentifier()
            stem = own.lower() if is_class else {"list": "items", "map": "data"}.get(term.kind, "result")
            choices = (f"{stem}{count if count > 1 else ''}" for count in range(1, len(used) + 2))
            names[number] = next(choice for choice in choices if choice not in used)
            used.add(names[number])
    return names
