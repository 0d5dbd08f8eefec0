"""Follows a run's events while it goes on, to tell a long run from a stuck one."""

import contextlib
import glob
import os
import time
from collections.abc import Iterator

from provediff.formats.events import Event, decode_events, events_pattern
from provediff.model.diagnosis import RawFailure
from provediff.model.run import RunRequest
from provediff.toolchains import diagnostics_for
from provediff.toolkit.diagnostics import service_at

STARVED_SECONDS = 45.0  # the tests may be starting the server themselves
_STARVED_OF_A_MISSING_SERVER = 3.0
_LOOK_EVERY_SECONDS = 1
_MOST_BYTES_A_LOOK = 8 << 20


class ProgressWatch:
    """Reads the events that a runner's processes write, as they come."""

    def __init__(self, request: RunRequest) -> None:
        self._patience = _STARVED_OF_A_MISSING_SERVER if request.lacks_a_server else STARVED_SECONDS
        folder, name = os.path.split(events_pattern(request))
        self._pattern = os.path.join(glob.escape(folder), name)
        self._diagnostics = diagnostics_for(request.plan.runner)
        self._looked = self._last_result = time.monotonic()
        self._read_up_to: dict[str, int] = {}
        self._refusal: tuple[float, str] | None = None
        self.starved_of = ""

    def is_starved(self) -> bool:
        """Says whether a well-known server refused a connection, and no test has passed for long since."""
        if time.monotonic() - self._looked >= _LOOK_EVERY_SECONDS:
            self._look()
            if self._refusal and self._looked - self._refusal[0] >= self._patience:
                self.starved_of = self._refusal[1]
        return bool(self.starved_of)

    def idle_seconds(self) -> float:
        """Gives the time since a test last ended."""
        self._look()
        return time.monotonic() - self._last_result

    def _look(self) -> None:
        self._looked = now = time.monotonic()
        for event in self._news():
            if event.event == "result":
                self._last_result = now
            if event.event == "result" and event.outcome == "pass":
                self._refusal = None
            elif not self._refusal and (service := self._refused_service(event)):
                self._refusal = now, service

    def _refused_service(self, event: Event) -> str:
        if event.event == "refused":
            return service_at([event.port])
        named = self._diagnostics.refused_service(event.message)
        # An assertion may only quote a refusal.
        is_real = named and self._diagnostics.diagnose(RawFailure(event.message, kind=event.kind)).lacks
        return named if is_real else ""

    def _news(self) -> Iterator[Event]:
        for name in glob.glob(self._pattern):
            # A test could leave a link or a pipe here.
            if not os.path.isfile(name) or os.path.islink(name):
                continue
            with contextlib.suppress(OSError), open(name, "rb") as file:
                start = file.seek(self._read_up_to.get(name, 0))
                whole_lines = file.read(_MOST_BYTES_A_LOOK).rpartition(b"\n")[0]
                self._read_up_to[name] = start + len(whole_lines)
                yield from decode_events(whole_lines)
