"""Where the time of a verification goes."""

import time
from typing import Literal

TimedStage = Literal[
    "reading the change",
    "analysis",
    "tests",
    "reruns",
    "probes",
    "recording calls",
    "trying inputs",
    "pinning witnesses",
    "judging",
]


class Stopwatch:
    """Adds each moment to the stage that was last entered, so the stages add up to the whole."""

    def __init__(self) -> None:
        self._seconds: dict[TimedStage, float] = {}
        self._stage: TimedStage = "reading the change"
        self._since = time.monotonic()

    def enter(self, stage: TimedStage) -> None:
        """Ends the current stage and starts this one."""
        now = time.monotonic()
        self._seconds[self._stage] = self._seconds.get(self._stage, 0) + now - self._since
        self._stage, self._since = stage, now

    def seconds(self) -> dict[str, float]:
        """Gives each stage's wall time so far, in the order in which they were first entered."""
        self.enter(self._stage)
        return {stage: round(seconds, 2) for stage, seconds in self._seconds.items()}
