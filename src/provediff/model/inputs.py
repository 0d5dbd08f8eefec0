"""An input to a project's code, in no particular language, and what one side made of it."""

from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

TermKind = Literal[
    # Values. `text` spells the value.
    "null",  # `text` tells a language's several nulls apart
    "truth",  # "true" or "false"
    "integer",
    "decimal",  # as Python's `float` reads it
    "text",
    "bytes",  # as Latin-1
    "list",  # its items; `text` is its flavour, such as "tuple"
    "map",  # a key and a value in turn; `text` is its flavour
    "iterator",  # over its one part, which is a list
    "typed",  # its one part, converted to the type in `text`
    "named",  # its one part, as the argument or field in `text`
    # Code whose text is never changed.
    "name",  # something importable; the toolchain knows how `text` spells it, and it ends in its own name
    "code",  # an expression in `text`; the parts are `named`, and give the names that it uses
    "definition",  # likewise, the source of a function or class that a test defines
    "result",  # of the step with the number in `text`
    # Operations. The first part is what they act on.
    "call",  # then the arguments
    "new",  # likewise, where a language has a word for it
    "member",  # named in `text`
    "item",  # then the key
    "set-member",  # named in `text`; then the value
    "set-item",  # then the key and the value
    "delete-item",  # then the key
    "operator",  # in `text`; one or two operands
    "await",
    # Patches, which hold for the whole input wherever they stand in it.
    "patch-variable",  # of the environment, named in `text`; its one part is the value
    "patch-member",  # named in `text`; its holder, then the value
]
CALLS = frozenset({"call", "new"})
CONTAINERS = frozenset({"list", "map"})
PATCHES = frozenset({"patch-variable", "patch-member"})
STATEMENTS = PATCHES | {"set-member", "set-item", "delete-item"}  # they have no result
OPAQUE = frozenset({"name", "code", "definition", "result"})


class Term(Struct, frozen=True, array_like=True, cache_hash=True):
    """A value or an operation. In JSON it is `[kind, text, parts]`, and may leave out empty ends."""

    kind: TermKind
    text: str = ""
    parts: tuple["Term", ...] = ()

    def walk(self) -> Iterator["Term"]:
        """Yields the term and all below it."""
        yield self
        for part in self.parts:
            yield from part.walk()


# Its steps, in order. A step may use the results of earlier ones.
Input = tuple[Term, ...]

# A view is one way to look at the results: an expression of the language, in which this sign and a number
# stand for a step's result. The rest of it is ASCII.
RESULT_SIGN = "§"

Sort = Literal[
    "null",
    "true",
    "false",
    "empty",  # text or a container
    "value",  # any other that can be written as a literal
    "object",  # it has no literal, and `text` names its type
    "refusal",  # an error that the project's own code raised; `text` names its type, as for the next two
    "crash",  # any other error
    "lack",  # the code does not have the name, member or parameter that the input uses
]
ERRORS = frozenset({"refusal", "crash", "lack"})


class Observed(Struct, frozen=True, array_like=True):
    """What one view showed. In JSON it is an array, like a Term."""

    sort: Sort
    text: str  # a literal of the language, with keys and members of sets in sorted order
    message: str = ""  # of an error, or an object's own text; shown, and never compared
    name: str = ""  # of an error's type, as in a `name` term
    ancestors: tuple[str, ...] = ()  # of an error's type, named as in `text`


class Reading(Struct, frozen=True):
    """What one side made of one input. Without any view, it ran out of time or memory."""

    views: dict[str, Observed] = {}  # the last step's first, and a whole value before its parts
    stopped: str = ""  # the view at which an error ended it
    marks: frozenset[int] = frozenset()  # those that it passed
    compared: tuple[tuple[Term, Term], ...] = ()  # numbers and texts that conditions near the change compared
    hidden: str = ""  # a digest of the results' private state; it only guides the search
    seconds: float = 0  # of the processor's time, where the evaluator tells it; this too only guides
    # Only when they are asked for:
    offers: tuple[Term, ...] = ()  # further steps that the results allow
    options: dict[int, tuple[Term, ...]] = {}  # for a step that is a call, arguments that it could also take


class RecordedStep(Struct, frozen=True):
    """One thing that a test did with the project's code. Without a term, it only reports marks."""

    marks: frozenset[int] = frozenset()
    id: int = 0  # by which the `result` terms of later steps refer to it
    term: Term | None = None
    file: str = ""  # of the test, in the repository; empty for an example from the documentation
    test: int = 0  # the same for all steps of a test and its set-up
    shared: int = -1  # as `test`, of the set-up that the test shares with others
    raised: bool = False
    is_stored: bool = False  # it is a patch or wrote to a database, so any later step may depend on it
    is_effect: bool = False  # it gave nothing or its receiver, so it is there for what it changes


class Mark(Struct, frozen=True):
    """A place in head's source that reports when it is passed. Marks are numbered by their order."""

    file: str
    line: int
    role: Literal["entry", "statement", "true", "false"]
    nearness: int  # CHANGED, BESIDE or IN_FILE
    is_branch: bool = False  # an outcome of a changed condition, which a checked refactor must have taken
    more_lines: int = 0  # that have run when it is passed: the rest of a function's signature


CHANGED = 3  # on a changed line, or at the start of a function that uses a changed value
BESIDE = 2  # in a changed function
IN_FILE = 1


class Dialect(Struct, frozen=True, kw_only=True):
    """Which changes to an input make sense in a language."""

    nulls: tuple[Term, ...] = ()  # what may stand for any argument
    has_iterators: bool = False  # one may stand for a list
    has_one_number_type: bool = False
    is_typed: bool = False  # a call has a fixed number of arguments, each of a fixed type
    options_flavour: str | None = None  # of the map that takes options, if they come in a last argument
    largest_integer: int | None = None
    other_flavours: dict[str, tuple[str, ...]] = {}  # that may stand for a plain "list" or "map"
    gap: Term | None = None  # what a list has where it has no item
    odd_keys: tuple[str, ...] = ()  # that mean something to the language itself
    # By the name of what makes a value of the language's own, such as a time: arguments that tests leave out.
    further_arguments: dict[str, tuple[Term, ...]] = {}
    odd_values: tuple[Term, ...] = ()  # that code for any value tends to forget


class Hints(Struct, frozen=True):
    """Values and names from the source around a change. Each tuple starts with the changed lines' own."""

    numbers: tuple[tuple[str, ...], ...] = ((), (), ())  # then the changed functions', then the files'
    texts: tuple[tuple[str, ...], ...] = ((), (), ())
    patterns: tuple[tuple[str, ...], ...] = ((), (), ())  # regular expressions
    members: tuple[tuple[str, ...], ...] = ((), (), ())  # names of properties that the code reads
    functions: tuple[str, ...] = ()  # the names of the changed ones, and of their classes
