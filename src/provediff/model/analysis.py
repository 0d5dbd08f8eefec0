"""What comparing the two sides' syntax trees shows, before any test runs."""

from typing import Literal

from msgspec import Struct

from provediff.model.change import Side
from provediff.model.outline import Assertion, Marker, Suppression
from provediff.model.project import TestSetting
from provediff.model.run import Place


class TestCase(Struct, frozen=True):
    """A test as it is written in a file, with its names and lines."""

    file: str
    names: tuple[str, ...]  # its groups, then itself, as in Piece.name
    line: int
    end_line: int


# "updated": another expected value or matcher, and no weaker. "restated": updated by another test.
# "adapted": the same inputs and expected value, with another call. "shortened": it gave up an argument.
# "dropped": it passes other inputs. "loosened": weaker, or it no longer surely runs or fails.
# "inverted": unedited, but an error is now expected around it.
RevisionKind = Literal[
    "updated", "restated", "adapted", "shortened", "dropped", "loosened", "inverted", "unclear"
]


class Revision(Struct, frozen=True):
    """What became of one edited assertion."""

    kind: RevisionKind
    old: Assertion
    new: Assertion


class SetUpEdit(Struct, frozen=True):
    """What became of a test outside its assertions, with its fixtures, helpers and data."""

    mocks: frozenset[str] = frozenset()  # names that only head's test replaces by a stand-in
    replaces_subject: bool = False  # what it calls, or checks with, is now a mock or a copy
    catches_more: bool = False  # it gained a handler that swallows errors, or a helper that swallows checks
    loses_values: bool = False
    is_reshaped: bool = False  # it gained a hook, loop, filter or mock, reworks its result, or calls less
    dropped_rows: tuple[tuple[str, ...], ...] = ()  # the values of each row whose inputs are gone
    has_edited_rows: bool = False  # some row has the same inputs and other values


class TestEdit(Struct, frozen=True):
    """What became of one test. Moving, renaming and reformatting it leave it `same`.

    - `body`: its own syntax changed. `table`: only its rows did, in place or in data that it loops over.
    - `support`: only test-side code, data or a snapshot that it uses changed.
    - `removed`: gone. `uncollected`: still there, but no longer a test by its name or attributes.
    - `shadowed`: still there, but a later test now takes its name; `new` is that later test.
    """

    kind: Literal["added", "same", "body", "table", "support", "removed", "uncollected", "shadowed"]
    old: TestCase | None
    new: TestCase | None
    markers_added: tuple[Marker, ...] = ()  # on it, its groups or its file; rewording adds none
    always_skipped: bool = False  # in head, by a marker with no condition
    lost: tuple[Assertion, ...] = ()  # of base; not replaced, and nothing in head carries them
    replaced: tuple[tuple[Assertion, Assertion], ...] = ()  # old and new
    heirs: tuple[TestCase, ...] = ()  # head's tests that carry its checks: merged, split, duplicates
    subject_removed: bool = False  # it was removed, and so was a definition in the source that it tests
    restated: tuple[Assertion, ...] = ()  # of `lost`: a new test makes it word for word, after other set-up
    is_as_strict: bool = False  # its checks are the same, but for names that the source lost
    revisions: tuple[Revision, ...] = ()
    deferred: tuple[Assertion, ...] = ()  # of base; unedited, but now in a place that may never run
    set_up: SetUpEdit = SetUpEdit()
    is_compared: bool = False  # both sides could be read, so `revisions` and `set_up` tell what changed


class ListedAnswers(Struct, frozen=True):
    """A function's branches, or a table's rows, that give fixed answers for fixed inputs."""

    line: int
    text: str  # that line
    rows: tuple[frozenset[str], ...]  # the literals of each input and its answer


class Trick(Struct, frozen=True):
    """New source that may serve the tests in place of the users."""

    kind: Literal["equals-anything", "reads-tests", "lists-answers"]
    line: int
    text: str  # that line, or the file that it reads
    tests: tuple[TestCase, ...] = ()  # those of base's whose inputs and answers it lists


class LooseFunction(Struct, frozen=True):
    """A function that would mean the same in another file of its folder."""

    digest: str
    line: int
    end_line: int


class SourceDiff(Struct, frozen=True):
    """What changed in one source file."""

    file: str
    behaviour: tuple[int, ...] = ()  # head's lines where behaviour changed; empty if nothing needs a proof
    added_names: frozenset[str] = frozenset()  # definitions, members, parameters, exports new to the file
    removed_names: frozenset[str] = frozenset()  # the same, gone from it
    added_imports: frozenset[str] = frozenset()  # newly bound by an import; in an Analysis, as "module.name"
    removed_imports: frozenset[str] = frozenset()
    suppressions: tuple[Suppression, ...] = ()  # added; not those that only moved
    detects_tests: tuple[tuple[int, str], ...] = ()  # new lines that ask whether a test is running
    unparsed: tuple[int, ...] = ()  # changed lines that the grammar could not read; they count as behaviour
    is_unreadable: bool = False  # a side is past a limit or not text, so it was compared as plain lines
    lost_handlers: frozenset[str] = frozenset()  # of a file that is gone: what ran without being named
    lost_suppressions: tuple[Suppression, ...] = ()
    has_errors: bool = False  # the grammar finds an error in head's file, on any line
    lost_effects: frozenset[str] = frozenset()  # of a file that is gone: what loading it did, without spaces
    tricks: tuple[Trick, ...] = ()
    new_paths: tuple[tuple[int, str], ...] = ()  # new strings that may name a file, with their lines
    listed_answers: tuple[ListedAnswers, ...] = ()  # new ones
    keeps_names: bool = False  # it surely still defines, imports and exports all that it did
    gained_functions: tuple[LooseFunction, ...] = ()
    lost_functions: tuple[LooseFunction, ...] = ()


class Breakage(Struct, frozen=True):
    """A line of head's source that the change leaves unable to run."""

    file: str
    line: int
    kind: Literal["name", "file", "syntax"]  # it uses a name or a file that is gone, or does not compile
    origin: str  # the file that had the name, is gone, or does not compile
    subject: str = ""  # the name, or what the compiler says
    compiled_before: bool = False  # the same compiler accepts base's file
    load_error: str = ""  # why the file no longer loads, where the language's own tools confirm that


class MutedStep(Struct, frozen=True):
    """A command of CI, a recipe or a script that ran the tests, and can no longer fail."""

    file: str
    line: int
    command: str
    muted_by: str = ""  # for people; empty if the command is gone


class SettingEdit(Struct, frozen=True):
    """A group of test settings before and after the change. It is None on the side that lacks it."""

    old: TestSetting | None
    new: TestSetting | None


class Analysis(Struct, frozen=True):
    """All that comparing the two sides shows about the whole change."""

    sources: tuple[SourceDiff, ...] = ()
    tests: tuple[TestEdit, ...] = ()  # of every test file that changed or uses something that did
    test_side: tuple[str, ...] = ()  # changed files that travel with the tests, by both names
    snapshots: tuple[str, ...] = ()  # existing ones that were rewritten or deleted
    snapshot_lines: tuple[str, ...] = ()  # how the first of them differs, each line after a sign
    settings: tuple[SettingEdit, ...] = ()
    dependencies: tuple[str, ...] = ()  # manifests and lock files whose dependencies changed
    unparsed: tuple[Place, ...] = ()  # changed test code that was not analysed
    tooling: tuple[str, ...] = ()  # changed scripts of the developers' own, which need no proof
    exempt: tuple[str, ...] = ()  # changed source that needs no proof by base's settings
    renames: tuple[tuple[str, str], ...] = ()  # old and new names, if they are all that changed in source
    breakages: tuple[Breakage, ...] = ()
    muted_steps: tuple[MutedStep, ...] = ()

    def absent_names(self, code: Side) -> frozenset[str]:
        """Gives the names that this side's source lacks and the other side's defines."""
        return frozenset().union(
            *(s.added_names if code == "base" else s.removed_names for s in self.sources)
        )

    def absent_imports(self, code: Side) -> frozenset[str]:
        """Gives the names that only the other side's modules import. A test that patches one needs it."""
        return frozenset().union(
            *(s.added_imports if code == "base" else s.removed_imports for s in self.sources)
        )
