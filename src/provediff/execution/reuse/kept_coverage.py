"""The coverage of remembered tests, which a run that spares them does not measure again."""

from collections.abc import Mapping, Set

from msgspec import Struct

from provediff.model.run import Coverage, Place, TestId

Watch = Mapping[str, tuple[tuple[int, int], ...]]  # as in RunRequest


class KeptCoverage(Struct, frozen=True):
    """Which tests ran the statements that the last run watched."""

    watched: dict[str, tuple[tuple[int, int], ...]] = {}
    measured: frozenset[str] = frozenset()
    hits: tuple[tuple[Place, frozenset[TestId]], ...] = ()

    @staticmethod
    def of(coverage: Coverage | None, watch: Watch) -> "KeptCoverage":
        """Puts a run's coverage in the form in which it is kept."""
        return (
            KeptCoverage(dict(watch), coverage.files, tuple(coverage.hits.items()))
            if coverage
            else KeptCoverage()
        )

    def still_holding(self, watch: Watch, changed: Set[str]) -> set[str]:
        """Gives the watched files that have not changed, and were watched in the same places before."""
        return {file for file, spans in watch.items() if self.watched.get(file) == spans} - changed

    def added_to(self, fresh: Coverage | None, holding: Set[str], tests: Set[TestId]) -> Coverage | None:
        """Adds what these earlier tests hit in the `holding` files, and what they shared."""
        if not fresh:
            return None
        hits, files = dict(fresh.hits), {"", *(test.file for test in tests)}
        for place, owners in self.hits:
            kept = {each for each in owners if each in tests or (not each.name and each.file in files)}
            if kept and place.file in holding:
                hits[place] = hits.get(place, frozenset()) | kept
        return Coverage(fresh.files - (holding - self.measured), hits)
