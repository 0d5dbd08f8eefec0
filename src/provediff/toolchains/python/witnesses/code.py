"""Writes an input and a view of it as Python code."""

import builtins
import math
import re
from collections.abc import Iterable

from provediff.model.inputs import PATCHES, STATEMENTS, Input, Term
from provediff.toolkit.witnesses.listing import Listing, fill, own_name, variable_names

_FLAVOURS = {"": "[{}]", "tuple": "({})", "set": "{{{}}}", "frozenset": "frozenset({{{}}})"}
_NEEDS_BRACKETS = ("operator", "code", "integer", "decimal")
_WHOLE_INPUT = re.compile(r"(warnings|printed)\((§\d+)\)")
_LIFTED = re.compile(r"\b_pd_\d+_\b")  # stands for a literal in a definition
_RESERVED = ("self", "pytest", "unittest", "asyncio", "islice", "warnings", "io", "caught", "out")


def quoted(text: str | bytes, quote: str) -> str:
    """Writes a text in these quotes, unless it holds quotes itself."""
    written = repr(text)
    start = isinstance(text, bytes)
    inner = written[start + 1 : -1]
    return written if "'" in inner or '"' in inner else f"{'b' * start}{quote}{inner}{quote}"


class Program:
    """The imports and statements that lead up to a view, and the view's own expression."""

    def __init__(self, input: Input, view: str, quote: str = "'") -> None:
        enclosed = _WHOLE_INPUT.fullmatch(view)
        self.enclosure, view = (enclosed[1], enclosed[2]) if enclosed else ("", view)
        self.imports: dict[str, str] = {}  # the name of each, by the name that the code uses
        self.statements: list[str] = []
        self.patches: list[str] = []  # the contexts that all of it runs in
        self._quote = quote
        self._bound: dict[str, Term] = {}
        self._listing = Listing(input, view)
        terms = [term for step in input for term in step.walk()]
        needed = [each.text for term in terms if term.kind in ("code", "definition") for each in term.parts]
        self._variables = variable_names(
            self._listing, [*map(own_name, terms), *needed, *_RESERVED, *dir(builtins)]
        )
        self.is_statement = (
            view[1:].isdigit() and int(view[1:]) < len(input) and input[int(view[1:])].kind in STATEMENTS
        )
        for number, term in self._listing.lines:
            if term.kind in PATCHES:
                self.patches.append(self._patch(term))
                continue
            is_named = number in self._variables and term.kind not in STATEMENTS
            code = self._code(term)
            self.statements.append(f"{self._variables[number]} = {code}" if is_named else code)
        if "islice(" in view:
            self.name("itertools:islice")
        self.expression = self.statements.pop() if self.is_statement else fill(view, self._result)

    def on_one_line(self) -> str:
        """Writes it for a reader, who gets the name of a function or class in place of its source."""
        line = "; ".join([*(each for each in self.statements if "\n" not in each), self.expression])
        line = f"with {', '.join(self.patches)}: {line}" if self.patches else line
        return f"{line}  # its {self.enclosure.replace('printed', 'output')}" if self.enclosure else line

    def name(self, name: str) -> str:
        """Gives the word for something importable, and notes its import."""
        module, _, own = name.partition(":")
        word = own or module.rpartition(".")[2]
        if module == "builtins":
            return word
        if self.imports.setdefault(word, name) != name:
            self.imports[word := re.sub(r"\W", "_", name)] = name
        return word

    def _patch(self, term: Term) -> str:
        patch, name = self.name("unittest.mock:patch"), quoted(term.text, self._quote)
        *holder, value = map(self._code, term.parts)
        if holder:
            return f"{patch}.object({holder[0]}, {name}, {value})"
        return f"{patch}.dict({self.name('os')}.environ, {{{name}: {value}}})"

    def _result(self, number: int, following: str) -> str:
        if number not in self._listing.nested:
            return self._variables[number]
        term = self._listing.nested[number]
        return self._operand(term) if following[:1] in (".", "[") else self._code(term)

    def _operand(self, term: Term) -> str:
        if term.kind == "result":
            return self._result(int(term.text), ".")
        return f"({self._code(term)})" if term.kind in _NEEDS_BRACKETS else self._code(term)

    def _joined(self, terms: Iterable[Term]) -> str:
        return ", ".join(map(self._code, terms))

    def _code(self, term: Term) -> str:
        text, parts = term.text, term.parts
        match term.kind:
            case "result":
                return self._result(int(text), "")
            case "name":
                return self.name(text)
            case "named":
                return (
                    f"{text}={self._code(parts[0])}"
                    if text.isidentifier()
                    else f"**{{{text!r}: {self._code(parts[0])}}}"
                )
            case "call":
                arguments = sorted(parts[1:], key=lambda each: each.kind == "named")
                return f"{self._operand(parts[0])}({self._joined(arguments)})"
            case "await":
                return f"{self.name('asyncio')}.run({self._code(parts[0])})"
            case "member" | "set-member":
                return " = ".join([f"{self._operand(parts[0])}.{text}", *map(self._code, parts[1:])])
            case "item" | "set-item" | "delete-item":
                place = f"{self._operand(parts[0])}[{self._code(parts[1])}]"
                return "del " * (term.kind == "delete-item") + " = ".join(
                    [place, *map(self._code, parts[2:])]
                )
            case "operator":
                return f" {text} ".join(
                    self._operand(x) if x.kind in ("result", "code") else self._code(x) for x in parts
                )
            case "code" | "definition":
                return self._defined(term)
        return self._value(term)

    def _value(self, term: Term) -> str:
        text, parts = term.text, term.parts
        match term.kind:
            case "null":
                return "None"
            case "truth":
                return text.title()
            case "decimal":
                return text if math.isfinite(float(text)) else f"float({quoted(text, self._quote)})"
            case "text" | "bytes":
                return quoted(text if term.kind == "text" else text.encode("latin-1"), self._quote)
            case "iterator":
                return f"iter({self._code(parts[0])})"
            case "map":
                pairs = zip(parts[::2], parts[1::2], strict=True)
                return (
                    "{" + ", ".join(f"{self._code(key)}: {self._code(value)}" for key, value in pairs) + "}"
                )
            case "list" if not parts and text.endswith("set"):
                return f"{text}()"
            case "list":
                return _FLAVOURS[text].format(
                    self._joined(parts) + "," * (text == "tuple" and len(parts) == 1)
                )
        return text

    def _defined(self, term: Term) -> str:
        """What it needs is bound first, under the names that its source uses."""
        literals = {each.text: each.parts[0] for each in term.parts if _LIFTED.fullmatch(each.text)}
        for need in (each for each in term.parts if each.text not in literals):
            value = need.parts[0]
            if value.kind == "name" and self.imports.setdefault(need.text, value.text) == value.text:
                continue
            if self._bound.get(need.text) != value and (code := self._code(value)) != need.text:
                self._bound[need.text] = value
                self.statements.append(f"{need.text} = {code}")
        if term.kind == "code":
            return term.text
        if self._bound.get(name := own_name(term)) != term:
            self._bound[name] = term
            self.statements.append(_LIFTED.sub(lambda found: self._code(literals[found[0]]), term.text))
        return name
