"""Writes coverage events, and knows whose they are."""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

# An owner is the JSON fields that name a test. Several are separated by line feeds.
ANY_TEST = '"name":""'
_APPEND = os.O_WRONLY | os.O_APPEND | os.O_CREAT | getattr(os, "O_BINARY", 0)


class Recorder:
    """Records which watched statements run, and for which test."""

    def __init__(self, scratch: str, places: list[str]) -> None:
        """`places` has each statement as JSON."""
        self._scratch, self._places = scratch, places
        # Kept here, since a test may patch `os`.
        self._open, self._write, self._read, self._close = os.open, os.write, os.read, os.close
        self._getpid, self._kill = os.getpid, os.kill
        self.due = [True] * len(places)  # not yet seen for this owner
        self.rearm: Callable[[], None] = lambda: None
        self.instrument: Callable[[object, str], None] | None = None  # where trees need rewriting
        self.instrument_further: Callable[[object, str], None] = lambda tree, path: None
        self.is_watched: Callable[[str], object] = lambda path: None
        self._owner = ANY_TEST
        self._leader = ""  # the id of the process that runs the tests
        self._leads = self._holds_back = self._is_known = False
        self._held: list[int] = []
        self._children_read = 0
        self._inherit()
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=self._forked)

    def hit(self, index: int) -> None:
        if not self.due[index]:
            return
        if self._leads and _is_importing():  # other tests get the module without running this
            self._emit_hits(ANY_TEST, [index])
        elif self._holds_back:
            self._held.append(index)
        else:
            self._introduce()
            self._emit_hits(self._owner, [index])
        self.due[index] = False

    def give_up(self, files: Iterable[str]) -> None:
        """Reports these files as unmeasured. `files` are JSON strings."""
        self._emit("".join(f'{{"event":"unmeasured","file":{file}}}\n' for file in files))

    def switch(self, owner: str) -> str:
        """Credits what runs from now on to `owner`, and returns the previous owner.

        It is called in the process that runs the tests.
        """
        previous, held, self._held = self._owner, self._held, []
        self._owner, self._leader = owner, str(self._getpid())
        self._leads, self._holds_back = True, owner != ANY_TEST
        self._emit_hits(previous, held)
        self._note_survivors()
        self._put(f"owner-{self._leader}", f"{owner}\0", _APPEND & ~os.O_APPEND)
        self.due[:] = [True] * len(self.due)
        self.rearm()
        return previous

    def _inherit(self) -> None:
        """From a file, which also reaches a child whose environment was emptied."""
        try:
            leaders = [name[6:] for name in os.listdir(self._scratch) if name.startswith("owner-")]
        except OSError:
            return
        if len(leaders) > 1:
            leaders = [each for each in leaders if each == str(os.getppid())]
        if leaders:
            self._leader = leaders[0]
            owner, complete, _ = self._get(f"owner-{self._leader}").partition("\0")
            self._owner = owner if complete else ANY_TEST

    def _forked(self) -> None:
        self._leads = self._holds_back = self._is_known = False
        self._held = []
        self.due[:] = [True] * len(self.due)
        self.rearm()

    def _introduce(self) -> None:
        if not self._leads and not self._is_known and self._owner != ANY_TEST:
            self._is_known = True
            if self._get(f"owner-{self._leader}").startswith(f"{self._owner}\0"):
                self._put(f"children-{self._leader}", f"{self._getpid()}\n")
            else:
                self._owner = ANY_TEST

    def _note_survivors(self) -> None:
        """A server or a pool that outlives its test also works for the later ones."""
        children = self._get(f"children-{self._leader}", self._children_read)
        self._children_read += len(children)
        for child in children.split():
            try:
                if os.name != "nt":  # there, any signal ends the process
                    self._kill(int(child), 0)
            except OSError:
                continue
            self._emit(f'{{"event":"outlived","process":{child}}}\n')

    def _emit_hits(self, owners: str, indexes: list[int]) -> None:
        if indexes:
            frames = ",".join([self._places[index] for index in indexes])
            rest = f'"event":"hit","process":{self._getpid()},"frames":[{frames}]'
            self._emit("".join(f"{{{owner},{rest}}}\n" for owner in owners.split("\n")))

    def _emit(self, lines: str) -> None:
        self._put(f"events-{self._getpid()}-hits.jsonl", lines)

    def _put(self, name: str, text: str, flags: int = _APPEND) -> None:
        """Opens the file each time: a daemon closes whatever it finds open."""
        try:
            file = self._open(f"{self._scratch}/{name}", flags, 0o666)
            try:
                self._write(file, text.encode())
            finally:
                self._close(file)
        except OSError:
            return

    def _get(self, name: str, start: int = 0) -> str:
        try:
            file = self._open(f"{self._scratch}/{name}", os.O_RDONLY | getattr(os, "O_BINARY", 0))
        except OSError:
            return ""
        try:
            return self._read(file, start + (1 << 16))[start:].decode()
        finally:
            self._close(file)


def _is_importing() -> bool:
    frame = sys._getframe().f_back
    while frame:
        if frame.f_code.co_filename == "<frozen importlib._bootstrap>":
            return True
        frame = frame.f_back
    return False
