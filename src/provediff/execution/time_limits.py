"""Derives how long a run may take from how long its tests took before."""

from collections.abc import Callable
from functools import lru_cache

from provediff.execution.attempt import Attempt
from provediff.model.run import Selection, TestId
from provediff.model.scenario import Run

SLACK_SECONDS = 5
SLACK_FOR_A_BREAK = 1  # breaks often loop for ever, and a wrong guess only leaves one uncounted
_SLOWDOWN = 3
_RECENT_SHARE = 0.1


class TimeLimits:
    """Remembers the tests of head's suite, and the latest finished run that timed them."""

    def __init__(self) -> None:
        self._timed: Run | None = None
        self._suites: list[Run] = []
        self._slowest_probe = 0.0  # its seconds outside the tests

    @property
    def are_known(self) -> bool:
        """Whether head's suite has run."""
        return bool(self._suites)

    def learn(self, run: Run) -> None:
        """Takes note of a run of head's suite, or of one that stands in for its timing."""
        is_head_suite = run.scenario.is_suite and run.scenario.code == "head"
        if is_head_suite:
            self._suites.append(run)
        if run.scenario.probe and run.finished and run.results and not (run.warm or run.is_reused):
            self._slowest_probe = max(self._slowest_probe, _overhead(run))
        if run.finished and (is_head_suite or run.scenario.purpose == "hang-on-base"):
            self._timed = run
        elif run.scenario.purpose == "suite-with-examples":
            self._timed = None  # without the variables the tests may have failed at once, and so too quickly

    def known_tests(self) -> list[TestId]:
        """Lists the tests that head's suite has."""
        return list(dict.fromkeys(result.id for run in self._suites for result in run.results))

    def limit(
        self, selection: Selection | None, slack: float, is_rebuild: bool
    ) -> Callable[[], float | None]:
        """Gives a function for the limit in seconds, as that may only become known while the run goes on.

        The suite may have built everything from nothing, so a rebuild goes by the slowest probe so far.
        """

        @lru_cache(1)
        def seconds_by(timed: Run) -> float:
            overhead = _overhead(timed)
            if is_rebuild and self._slowest_probe:
                overhead = min(overhead, self._slowest_probe)
            due = (r for r in timed.results if selection is None or r.id.file in selection.file_set)
            return slack + _SLOWDOWN * (overhead + sum(result.seconds for result in due))

        return lambda: seconds_by(self._timed) if self._timed else None


def _overhead(run: Run) -> float:
    return max(run.seconds - sum(result.seconds for result in run.results if not result.is_reused), 1)


def was_only_too_long(attempt: Attempt, most_seconds: float) -> bool:
    """Says whether the settings' limit stopped it while tests were still ending, so that none hung."""
    is_at_limit = attempt.exit_code is None and attempt.seconds >= most_seconds
    return is_at_limit and attempt.idle_seconds < most_seconds * _RECENT_SHARE
