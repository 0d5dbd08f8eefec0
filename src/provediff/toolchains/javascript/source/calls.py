"""Recognises calls that declare a test or a group, under whatever name a file gives them."""

from dataclasses import dataclass, replace

from provediff.model.outline import MarkerKind, PieceKind
from provediff.syntax.grammar import kinds
from provediff.syntax.tree import Node
from provediff.toolchains.javascript.source.grammar import Step, chain, targets, unwrap
from provediff.toolchains.javascript.source.modules import Binding

MARKS: dict[str, MarkerKind] = {
    "skip": "skip",
    "todo": "skip",
    "fails": "skip",
    "failing": "skip",
    "fixme": "skip",
    "skipIf": "skip-if",
    "runIf": "skip-if",
    "only": "focus",
}
_PLAIN = kinds("concurrent sequential serial parallel shuffle")
_CONFIGURED = kinds("each for skipIf runIf extend")  # called once before the call that declares


@dataclass(frozen=True)
class Callee:
    """What calling a function such as `it.skip` declares: a test or a group, with its markers and rows."""

    kind: PieceKind
    marks: tuple[MarkerKind, ...] = ()
    rows: tuple[Node, ...] = ()


_KNOWN = {
    **dict.fromkeys(("it", "test", "specify"), Callee("test")),
    **dict.fromkeys(("xit", "xtest", "xspecify"), Callee("test", ("skip",))),
    **dict.fromkeys(("describe", "suite", "context"), Callee("group")),
    **dict.fromkeys(("xdescribe", "xcontext"), Callee("group", ("skip",))),
    "fit": Callee("test", ("focus",)),
    "fdescribe": Callee("group", ("focus",)),
}
_FRAMEWORKS = kinds("node:test vitest mocha @jest/globals bun:test tap")
_ALSO_PLAIN_WORDS = kinds("fit")  # a project may have a function of that name


class Callees:
    """Tracks the names that declare tests, as far as the file has been read."""

    def __init__(self) -> None:
        self._names = dict(_KNOWN)
        self._namespaces: set[str] = set()

    def learn_import(self, binding: Binding) -> None:
        if binding.module not in _FRAMEWORKS and _ALSO_PLAIN_WORDS & {binding.name, binding.local}:
            self.learn_function(binding.local)
        elif binding.name in _KNOWN:
            self._names[binding.local] = _KNOWN[binding.name]
        elif binding.module in _FRAMEWORKS and binding.name in ("*", "default"):
            self._namespaces.add(binding.local)
            if binding.module == "node:test":
                self._names.setdefault(binding.local, _KNOWN["test"])
        elif binding.module == "node:test" and binding.name in MARKS:
            self._names[binding.local] = Callee("test", (MARKS[binding.name],))

    def learn_function(self, name: str) -> None:
        if name in _ALSO_PLAIN_WORDS:
            self._names.pop(name, None)

    def learn_variable(self, declarator: Node) -> None:
        if (value := declarator.get("value")) and (callee := self.resolve(value)):
            self._names[declarator.text_of("name")] = callee
        else:
            for name in targets(declarator.get("name")):
                self.learn_function(name.text)

    def resolve(self, node: Node, context: str = "", depth: int = 0) -> Callee | None:
        """Finds what calling `node` declares. `context` is the parameter of the test around it."""
        first, *steps = chain(node)
        callee = self._names.get(first.name)
        if first.node.type == "ternary_expression" and depth < 4:
            callee = self._either(first.node, depth)
        elif steps and steps[0].name in _KNOWN and not first.calls and self._offers(first, steps[0], context):
            first, *steps = steps
            callee = _KNOWN[first.name]
        if not callee or first.calls:
            return None
        for step in steps:
            if len(step.calls) != (step.name in _CONFIGURED):
                return None
            if step.name in MARKS:
                callee = replace(callee, marks=(*callee.marks[-3:], MARKS[step.name]))
            elif step.name in ("each", "for"):
                callee = replace(callee, rows=(step.calls[0],))
            elif step.name not in _PLAIN and step.name != "extend":
                return None
        return callee

    def _offers(self, owner: Step, member: Step, context: str) -> bool:
        if owner.name and owner.name == context:
            return member.name == "test"
        return owner.name in self._namespaces or owner.name == "test"

    def _either(self, choice: Node, depth: int) -> Callee | None:
        options = [self.resolve(unwrap(part), depth=depth + 1) for part in choice.parts[1:]]
        known = [option for option in options if option]
        if not known:
            return None
        marks: list[MarkerKind] = []
        if all(option and "focus" in option.marks for option in options):
            marks.append("focus")
        elif any({"focus", "focus-if"} & {*option.marks} for option in known):
            marks.append("focus-if")
        if all("skip" in option.marks for option in known):
            marks.append("skip")
        elif len(known) < len(options) or any({"skip", "skip-if"} & {*option.marks} for option in known):
            marks.append("skip-if")
        return Callee(known[0].kind, tuple(marks), known[0].rows)
