"""Keeps the footprints, and knows whose step is being taken."""

from __future__ import annotations

import os
from _thread import _count as thread_count
from collections.abc import Iterable, Iterator
from json import JSONDecoder, JSONEncoder
from sys import _getframe, modules
from types import CodeType, FrameType, ModuleType
from typing import Any

# An owner is the JSON fields that name a test, and a step is `LINE:FILE`, as in `model/steps.py`.
ANY_TEST = '"name":""'
UNKNOWN, LISTING = "0:", "1:"
SIGN = "__provediff_seen__"  # a name that all instrumented code uses
_LOOKS_AT_A_SUSPECT = 30  # after each function that is entered for the first time
_READS_CODE = frozenset(
    ("getsource", "getsourcelines", "findsource", "get_instructions", "co_code", "co_consts")
)
_ENCODE, _DECODE = JSONEncoder().encode, JSONDecoder().decode


class Tracer:
    """Credits steps to the running test, or to whoever shares what is being set up."""

    def __init__(self, checkout: str, suspects: Iterable[tuple[str, int]]) -> None:
        self.seen: set[str] = set()  # instrumented functions report only while they are not in here
        self.owner = ANY_TEST  # several are separated by line feeds
        self.written: set[str] = set()  # by this owner
        self.has_started_a_child = False
        self._tops = {f"{checkout}/", f"{os.path.realpath(checkout)}/"}
        self._checkout = checkout
        self._suspects = {f"{line}:{file}" for file, line in suspects}
        self._looks_left = _LOOKS_AT_A_SUSPECT
        self._callers: set[tuple[str, int]] = set()
        self._steps: set[str] = set()  # of this owner
        self._bits: dict[str, int] = {}
        self._masks: dict[str, int] = {}
        self._traced: set[str] = set()
        self._untraced: set[str] = set()
        self._may_be_importing = False
        self._threads = thread_count()
        self._waitid = getattr(os, "waitid", None)  # kept here, since a test may patch `os`

    @property
    def is_in_a_test(self) -> bool:
        return not self.owner.endswith(ANY_TEST)

    def own_file(self, path: str) -> str | None:
        """Gives the path from the checkout's top, if it is one of the project's files."""
        for top in self._tops:
            if path.startswith(top) and "/site-packages/" not in path:
                return path[len(top) :]
        return None

    def enter(self, step: str) -> None:
        """Called by an instrumented function."""
        frame = _getframe(1)
        if step not in self._suspects:
            self.seen.add(step)
            self.seen -= self._suspects
            self._looks_left = _LOOKS_AT_A_SUSPECT
        elif (left := self._looks_left - 1) > 0:
            self._looks_left = left
        else:
            self.seen.add(step)
        self.take(step, frame)
        if not _READS_CODE.isdisjoint(frame.f_code.co_names):
            self.take(UNKNOWN, frame)

    def take(self, step: str, frame: FrameType | None, is_shared: bool = False) -> None:
        """Credits a step. What a module does as it loads serves every test that imports it."""
        if step in self._suspects:
            self._callers.update((file, code.co_firstlineno) for file, code in self._own_frames(frame))
        if is_shared:
            self._credit(ANY_TEST, [step])
        elif module := self._may_be_importing and self._importing(frame):
            self._credit(f'"file":{_ENCODE(f"{self._checkout}/{module}")},{ANY_TEST}', [step])
        else:
            self._steps.add(step)

    def note_loading(self, code: CodeType) -> None:
        if file := self.own_file(code.co_filename):
            (self._traced if SIGN in code.co_names else self._untraced).add(file)
            self._may_be_importing = True
            self.seen.clear()

    def switch(self, owner: str) -> str:
        """Credits what runs from now on to `owner`, and returns the previous owner."""
        previous, steps, self._steps = self.owner, self._steps, set()
        if self.is_in_a_test and self._has_a_child():
            steps.add(UNKNOWN)
        for each in previous.split("\n"):
            self._credit(each, list(steps))
        threads, self._threads = self._threads, thread_count()
        if self._threads > threads:  # one that outlives its test goes on with what it has entered
            self._credit(ANY_TEST, steps - {UNKNOWN})
        self.owner, self._may_be_importing = owner, False
        self._looks_left = _LOOKS_AT_A_SUSPECT
        self.seen.clear()
        self.written.clear()
        return previous

    def report(self) -> dict[str, Any]:
        self.switch(ANY_TEST)
        masks: dict[str, dict[str, str]] = {}
        for owner, mask in list(self._masks.items()):
            named = _DECODE(f"{{{owner}}}")
            masks.setdefault(named.get("file", ""), {})[named["name"]] = f"{mask:x}"
        steps = [step.partition(":") for step in list(self._bits)]
        return {
            "steps": [(file, int(line)) for line, _, file in steps],
            "masks": masks,
            "traced": list(self._traced),
            "untraced": list(self._untraced),
            "callers": list(self._callers),
            "imported": list(self._imported()),
        }

    def _imported(self) -> Iterator[str]:
        """A module whose import failed is not among these. Lazy ones are not woken."""
        for module in list(modules.values()):
            if issubclass(type(module), ModuleType):
                path = ModuleType.__getattribute__(module, "__dict__").get("__file__")
                if isinstance(path, str) and (file := self.own_file(path)):
                    yield file

    def _credit(self, owner: str, steps: Iterable[str]) -> None:
        mask = 0
        for step in steps:
            mask |= 1 << self._bits.setdefault(step, len(self._bits))
        self._masks[owner] = self._masks.get(owner, 0) | mask

    def _own_frames(self, frame: FrameType | None) -> Iterator[tuple[str, CodeType]]:
        while frame:
            if file := self.own_file(frame.f_code.co_filename):
                yield file, frame.f_code
            frame = frame.f_back

    def _importing(self, frame: FrameType | None) -> str | None:
        """A script that starts the runner is no import."""
        while frame:
            if frame.f_code.co_name == "<module>" and frame.f_globals.get("__name__") != "__main__":
                return self.own_file(frame.f_code.co_filename) or self._importing(frame.f_back)
            frame = frame.f_back
        return None

    def _has_a_child(self) -> bool:
        """A server or a pool that outlives its test also works for the later ones."""
        if not self._waitid:
            return self.has_started_a_child
        try:
            self._waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)
        except OSError:
            return False
        return True
