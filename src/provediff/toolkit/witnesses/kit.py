"""A toolchain's part of the search for witnesses: a recorder, an evaluator and a test writer.

All of it is pure: it gives files and text, and starts nothing. Its injected code runs as test files under the
project's own runner, and finds a private folder, the mailbox, through the variable `model.search.MAILBOX`.

- The recorder appends `RecordedStep`s, one JSON line each, to `recorded-ID.jsonl` there. ID is any name that
  is unique to the process.
- The evaluator creates `ready`, and then waits for `ask-1.jsonl`, `ask-2.jsonl` and so on. Each line is a
  request: `{"input": ..., "describes": bool, "again": bool, "thorough": bool}`. For each it appends a
  `Reading` on one line to `answers-N.jsonl`, as soon as it has it. It is ended from outside, and started anew
  if it hangs or dies.
- A request's `parent` is what the input that it was made from took, in the `seconds` of its reading.
- `thorough` asks for many more views than usual, since the sides' `hidden` differed and no view did.
- `describes` asks for the reading's `offers` and `options`. `again` asks for a run that shares as little as
  it can with earlier ones, with another random seed and the clock moved on by `CLOCK_SHIFT_SECONDS`.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence

from msgspec import Struct

from provediff.model.inputs import Dialect, Input, Observed
from provediff.model.project import Plan, Project
from provediff.model.run import Selection
from provediff.model.tree import Tree
from provediff.syntax.marks import Marking

CLOCK_SHIFT_SECONDS = 400 * 86400 + 7 * 3600 + 11 * 60 + 13


class Site(Struct, frozen=True):
    """One side of a project, and a test file of it beside which ours go."""

    project: Project
    plan: Plan
    tree: Tree
    example: str


class Addition(Struct, frozen=True):
    """Files to lay over a checkout, and the tests in them that are to run."""

    files: dict[str, bytes] = {}
    selection: Selection = Selection(())


class Pin(Struct, frozen=True):
    """What a test is to assert: that a view of an input shows `expected`, and not `other`."""

    input: Input
    view: str
    expected: Observed
    other: Observed
    word: str  # makes the test's name unique; lower-case letters and digits


class WitnessKit(ABC):
    """Records what a language's tests do, has inputs tried, and writes tests."""

    suffixes: tuple[str, ...]  # of the source that it can mark
    dialect: Dialect
    marking: Marking

    @abstractmethod
    def mailbox(self) -> dict[str, bytes]:
        """Gives the injected code that goes into the mailbox, by name."""

    @abstractmethod
    def with_runtime(self, site: Site, marked: Mapping[str, bytes]) -> dict[str, bytes]:
        """Adds to marked source files what their marks need. It may add further files."""

    @abstractmethod
    def recorder(self, site: Site, files: Sequence[str], changed: Mapping[str, Sequence[int]]) -> Addition:
        """Rewrites these test files and helpers of tests, so that they record what they do.

        It may add tests that record the examples in the documentation of the `changed` lines.
        """

    def guesses(self, site: Site, changed: Mapping[str, Sequence[int]]) -> list[Input]:
        """Makes up calls of the changed public functions from their signatures, for when no test has one."""
        return []

    @abstractmethod
    def evaluator(self, site: Site, seeds: Sequence[Input]) -> Addition:
        """Gives a test that answers requests for inputs like these. It may replace `site.example`."""

    @abstractmethod
    def encode(self, input: Input) -> object:
        """Gives an input as the evaluator takes it, as plain data or terms."""

    @abstractmethod
    def show(self, input: Input, view: str) -> str:
        """Writes a view of an input as one line of code."""

    def show_error(self, type: str) -> str:
        """Says that an input ends in an error of this type, in words that can follow "now"."""
        return f"raises {type}"

    @abstractmethod
    def test_path(self, site: Site, word: str) -> str:
        """Names a new file with this word in its name, which the project's runner collects."""

    @abstractmethod
    def write_test(self, site: Site, pin: Pin) -> str:
        """Writes a test file, for the folder of `test_path`, in the style of `site.example`."""
