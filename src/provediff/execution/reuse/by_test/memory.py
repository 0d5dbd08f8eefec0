"""What is kept of a suite between verifications: its passing tests, their footprints and the files."""

from msgspec import Struct

from provediff.execution.reuse.kept_coverage import KeptCoverage
from provediff.model.run import Place, TestId


class Passed(Struct, frozen=True, array_like=True):
    """A test that passed."""

    test: TestId
    seconds: float
    mask: str  # its footprint, in hexadecimal


class Memory(Struct, frozen=True):
    """A suite's results on one tree. Every line is as that tree has it."""

    since: float  # when the oldest result was seen, on the wall clock
    versions: dict[str, str]  # of all files
    sources: dict[str, bytes]  # the traced files, packed
    steps: tuple[Place, ...]
    shared: dict[str, str]  # what a file's loading and fixtures took. The empty path stands for all tests
    passed: tuple[Passed, ...]
    failing: frozenset[TestId]
    untraced: frozenset[str]  # as in Footprints
    coverage: KeptCoverage = KeptCoverage()
