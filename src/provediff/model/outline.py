"""What a language's syntax tree says about one file, in terms that all languages share."""

from typing import Literal

from msgspec import Struct

PieceKind = Literal["test", "group", "import", "binding", "definition", "statement"]
# An expected failure and a todo are skips.
MarkerKind = Literal["skip", "skip-if", "focus", "focus-if"]


class Span(Struct, frozen=True):
    """A stretch of a file.

    It is the bytes `start` up to `end` of the file as given, on lines `line` to `end_line` (from 1,
    inclusive).
    """

    start: int
    end: int
    line: int
    end_line: int


LITERAL_MARK = "\0"  # starts a token of a Claim that is a literal's value
# "exact": one answer passes. "raises": an error must occur. "partial": a bound, a part or a pattern.
# "loose": nearly any answer passes. "unknown": the matcher is not one that we know.
Strictness = Literal["exact", "raises", "partial", "loose", "unknown"]
# Why an assertion can never fail.
Idleness = Literal["always true", "unreachable", "swallowed"]


class Claim(Struct, frozen=True):
    """What an assertion says about what. Its parts are tokens."""

    strictness: Strictness = "unknown"
    matcher: tuple[str, ...] = ()  # the words of its names, and its operator
    subject: tuple[str, ...] = ()  # the expression that it checks
    inputs: tuple[str, ...] = ()  # the values that the subject passes to calls
    expected: tuple[str, ...] = ()
    tolerance: tuple[str, ...] = ()
    is_yes_or_no: bool = False  # it expects true, false, nothing or an error, so its opposite is as telling
    may_be_reversed: bool = False  # nothing but custom tells its subject from its expected value


class Assertion(Struct, frozen=True):
    """One check that a test or its helper makes."""

    line: int
    end_line: int
    text: str  # on one line, for people
    fingerprint: str  # of its tokens: formatting, quotes and comments do not count
    literals: frozenset[str] = frozenset()  # numbers, and strings without their quotes
    uses: frozenset[str] = frozenset()
    claim: Claim = Claim()
    idle: Idleness | None = None
    conditions: int = 0  # the branches around it, and those before it that return
    nesting: int = 0  # the loops and callbacks around it


class Marker(Struct, frozen=True):
    """Code that skips a test, or that focuses the run on it."""

    kind: MarkerKind
    line: int
    text: str

    @property
    def is_focus(self) -> bool:
        """Whether it can focus the run, with or without a condition."""
        return self.kind in ("focus", "focus-if")


class Piece(Struct, frozen=True):
    """A part of a file that can be compared and taken out by itself.

    - `test`: one test as written; a table or a loop makes many results from it.
    - `group`: a class, `describe` or module. Its members are pieces too.
    - `import`: an import statement. Each name that it binds is a `binding` below it.
    - `definition`: a function, variable, fixture or type.
    - `statement`: anything else, hooks such as `beforeEach` included.

    A test inside a loop, condition or function has that piece as its parent. The fields from `uses` on
    describe the piece's own syntax, without that of the pieces below it.
    """

    kind: PieceKind
    name: str  # identifier or title; in a title that is computed, "\0" stands for each computed part
    span: Span  # with decorators, attributes and `export`
    parent: int | None = None  # index in Outline.pieces, where a parent comes before its children
    defines: tuple[str, ...] = ()  # names that other code can refer to it by
    uses: frozenset[str] = frozenset()  # names and attributes that it mentions, less its own locals
    literals: frozenset[str] = frozenset()  # as in Assertion; tables count, titles and docstrings do not
    fingerprint: str = ""  # without its name, markers, table, comments, docstring and formatting
    table: str = ""  # fingerprint of the rows of `parametrize` or `each`
    ambient: bool = False  # acts on every test in its scope unasked: setUp, autouse, a hook, a statement
    module: str = ""  # of an import or binding, as written; a binding's `name` is the name in that module
    assertions: tuple[Assertion, ...] = ()
    markers: tuple[Marker, ...] = ()  # those of a group apply to all tests below it
    filler: str = ""  # must stand in its place when it is taken out: "pass"
    portable: str = ""  # of an inline test that cannot stand alone, as a doc test: a form that can
    mocks: frozenset[str] = frozenset()  # what it replaces by a stand-in, as written: "package.module.name"


class Suppression(Struct, frozen=True):
    """A comment or construct that switches off a type, lint, coverage or safety check."""

    line: int
    kind: str  # "noqa", "as any"
    text: str  # the source line, stripped
    explained: bool = False  # names its rule and gives a reason
    rules: tuple[str, ...] = ()  # that it names
    is_habit: bool = False  # base already suppresses each of them


class Outline(Struct, frozen=True):
    """The pieces of one file: its tests, groups, imports, definitions and other statements."""

    pieces: tuple[Piece, ...] = ()
    markers: tuple[Marker, ...] = ()  # on the file as a whole
    unparsed: tuple[Span, ...] = ()  # what overlaps these is "not analysed", never "deleted"
    inline_tests: tuple[Span, ...] = ()  # the test side of a file that also holds source
    redefinition_shadows: bool = False  # a later definition of a name replaces the earlier one
    is_unreadable: bool = False  # past a limit or not text: all of it is `unparsed`
    import_suffixes: tuple[str, ...] = ()  # those that its imports of a path may spell out, or leave out
