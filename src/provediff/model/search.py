"""The search for witnesses: what it asks of a machine, and what it found."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import AbstractContextManager
from typing import Literal, Protocol

from msgspec import Struct

from provediff.model.change import Side
from provediff.model.receipt import Witness
from provediff.model.run import Place, Selection

# Why no input was tried.
SearchObstacle = Literal[
    "language",  # its toolchain has no recorder
    "unconfined",  # nothing here can confine made-up inputs
    "no-calls",  # no test made a call that can be repeated, and no changed function has a way in
    "no-answer",  # the code that tries inputs did not start on a side
]


class Found(Struct, frozen=True):
    """A steady difference between the sides. It is a witness once its two tests have run on both."""

    witness: Witness
    old_test_file: str  # where `pins_old` is put for that run
    is_new_crash: bool = False  # on an input of a fair type, where the old code gave a result


class SearchOutcome(Struct, frozen=True, tag=True):
    """What one project's search tried and found."""

    inputs: int = 0
    found: tuple[Found, ...] = ()  # most telling first
    obstacle: SearchObstacle | None = None
    detail: str = ""  # of the obstacle
    files: tuple[str, ...] = ()  # the changed source that was marked
    reached: bool = False  # some input ran changed code
    passed: frozenset[Place] = frozenset()  # changed statements that a test or a changed input ran
    untaken: tuple[Place, ...] = ()  # changed conditions that only ever went one way, or none
    was_cut_short: bool = False  # by its time limit
    is_reused: bool = False  # from an earlier verification


class SearchEvidence(Struct, frozen=True):
    """The outcome, with the differences sorted by whether their tests behaved as they should."""

    outcome: SearchOutcome
    confirmed: tuple[Found, ...] = ()
    unconfirmed: tuple[Found, ...] = ()


class ConfinedRun(Struct, frozen=True):
    """A run of one side's runner on files of ours, with no network and no writes elsewhere."""

    side: Side
    selection: Selection
    files: dict[str, bytes]  # laid over the checkout
    mailbox: dict[str, bytes]  # put in a private folder, which the variable MAILBOX names
    has_example_variables: bool = False  # as the suite needed them


MAILBOX = "PROVEDIFF_MAILBOX"


class Evaluator(Protocol):
    """A process that tries inputs on one side's code."""

    def send(self, requests: Sequence[bytes]) -> None:
        """Starts it on some requests, each one line of JSON."""

    def receive(self) -> list[bytes] | None:
        """Waits for the answers. One that hung or ended the process is empty. None if it does not start."""


class Confined(Protocol):
    """Makes the confined runs of one project."""

    def why_not(self) -> str:
        """Says why nothing can be confined here. Empty if it can."""

    def search(
        self, question: object, test_files: Collection[str], make: Callable[[], SearchOutcome]
    ) -> SearchOutcome:
        """Makes a search that starts from these files' tests, unless an earlier answer to it still holds."""

    def record(self, run: ConfinedRun) -> list[bytes]:
        """Carries out a run, and gives the recording of each of its processes."""

    def private_folders(self) -> re.Pattern[str]:
        """Matches the paths of checkouts and temporary folders, which only one side has."""

    def evaluators(self, runs: Iterable[ConfinedRun]) -> AbstractContextManager[Sequence[Evaluator]]:
        """Starts runs that answer requests until the context ends."""
