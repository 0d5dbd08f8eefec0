"""What is kept of a suite between verifications: its green files, and what each of them used."""

from collections.abc import Mapping
from typing import NamedTuple

from msgspec import Struct

from provediff.execution.reuse.kept_coverage import KeptCoverage
from provediff.model.run import TestResult, Use


class GreenFile(NamedTuple):
    """A test file in which nothing failed."""

    results: tuple[TestResult, ...]
    overhead: float  # its share of the seconds that the run spent outside tests
    uses: tuple[Use, ...]  # its footprint; empty if the runner noted none


class _StoredFile(Struct, frozen=True, array_like=True):
    results: tuple[TestResult, ...]
    overhead: float
    uses: tuple[int, ...]


class GreenFiles(Struct, frozen=True):
    """Green files in the form in which they are stored."""

    uses: tuple[Use, ...]  # each once, since most files use the same modules in the same way
    stored: dict[str, _StoredFile]

    @classmethod
    def of(cls, files: Mapping[str, GreenFile]) -> "GreenFiles":
        """Packs the files."""
        numbers: dict[Use, int] = {}
        stored = {
            path: _StoredFile(
                each.results,
                each.overhead,
                tuple(numbers.setdefault(use, len(numbers)) for use in each.uses),
            )
            for path, each in files.items()
        }
        return cls(tuple(numbers), stored)

    def by_path(self) -> dict[str, GreenFile]:
        """Unpacks the files."""
        return {
            path: GreenFile(each.results, each.overhead, tuple(self.uses[at] for at in each.uses))
            for path, each in self.stored.items()
        }


class FileMemory(Struct, frozen=True):
    """A suite's green files on one tree."""

    since: float  # when the oldest result was seen, on the wall clock
    versions: dict[str, str]  # of all files
    sources: dict[str, bytes]  # the loaded files, packed
    coverage: KeptCoverage
    green: GreenFiles
