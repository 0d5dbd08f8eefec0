"""What is to be found out about one project."""

from msgspec import Struct

from provediff.model.analysis import TestEdit
from provediff.model.change import Side
from provediff.model.edits import Edits
from provediff.model.project import Plan, Project
from provediff.model.run import Selection
from provediff.model.settings import Settings


class Invocation(Struct, frozen=True):
    """How one side runs its tests."""

    plan: Plan
    settings: Settings


class Assignment(Struct, frozen=True):
    """One project that the change concerns, and what the analysis knows of its tests before any has run."""

    project: Project
    invocations: dict[Side, Invocation]
    edits: tuple[TestEdit, ...]
    changed_tests: dict[Side, tuple[str, ...]]  # files with tests to run on the other side's code
    reaching: tuple[str, ...]  # head's test files that can run changed code
    nearest: tuple[str, ...]  # those of them that import it most directly
    changed_edits: Edits  # those that its tests can vouch for
    needs_proof: bool
    settings_changed: bool  # test settings differ, so any of base's tests may have been switched off
    everything_affected: (
        bool  # by settings, dependencies or migrations; for `quick`, by any change of unknown reach
    )
    is_new: bool  # base has none of its code
    quick: bool
    test_files: tuple[str, ...] = ()  # all of head's that the import graph knows, in any project
    possible_tests: tuple[str, ...] = ()  # files in which we see no test, but that its runner may collect
    changed_migrations: tuple[str, ...] = ()  # files that its runner does not apply by itself
    example_file: str = ""  # that holds values for its variables: the user's own, or else the examples
    variable_files: tuple[str, ...] = ()  # the user's untracked `.env` files, which checkouts get copies of
    is_known_too_long: bool = False  # its suite did not fit its time limit in a recent verification
    affected: tuple[str, ...] = ()  # for `quick`: files of the suite that any changed file can reach

    @property
    def due(self) -> Selection | None:
        """The tests that are to run on head. None is the whole suite."""
        if not self.quick or self.everything_affected:
            return None
        return Selection(tuple(sorted({*self.changed_tests["head"], *self.reaching, *self.affected})))


def other(side: Side) -> Side:
    """Gives the opposite side."""
    return "base" if side == "head" else "head"
