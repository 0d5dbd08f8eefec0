"""What to run. It comes in a file, so the tests' own child processes inherit nothing of it."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Callable, Sequence
from typing import Any

HOME = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))


class Request:
    """What provediff asks of this run, read from a JSON file."""

    def __init__(self, path: str) -> None:
        with open(path, encoding="utf-8") as file:
            fields = json.load(file)
        self.runner: str = fields["runner"]
        self.checkout: str = fields["checkout"]
        self.scratch: str = fields["scratch"]
        self.cache: str = fields["cache"]
        self.imports: str = fields["imports"]
        self.watch: dict[str, list[list[int]]] = fields["watch"]
        self.fail_fast: bool = fields["fail_fast"]
        self.lacks_a_server: bool = fields["lacks_a_server"]
        self.args: list[str] = fields["args"]
        self.canary: str | None = fields["canary"]
        self.options: dict[str, str] = fields["options"]
        selection: dict[str, list[str] | None] = fields["selection"] or {}
        self.is_selection = fields["selection"] is not None
        tracing: dict[str, Any] = fields["tracing"] or {"spared": {}, "suspects": []}
        self.is_traced = fields["tracing"] is not None and os.name == "posix"
        self.suspects: list[tuple[str, int]] = tracing["suspects"]
        self._spared = {_normal(file): set(names) for file, names in tracing["spared"].items()}
        self.is_partial = self.is_selection or bool(self._spared)
        self._files = {_normal(file) for file in selection}
        self._folders = {folder for file in self._files for folder in _parents(file)}
        # The name "" stands for all of a file's tests.
        tests = dict.fromkeys((_normal(file), name) for file in selection for name in selection[file] or [""])
        self._tests = {test: rank for rank, test in enumerate(tests)}

    def wants_folder(self, path: object) -> bool:
        return not self.is_selection or _normal(path) in self._folders

    def wants_file(self, path: object) -> bool:
        return not self.is_selection or _normal(path) in self._files

    def wants_test(self, path: str, name: str) -> bool:
        if not self._tests:
            return self.wants_file(path)
        return (_normal(path), name) in self._tests or (_normal(path), "") in self._tests

    def spares(self, path: str, name: str) -> bool:
        return name in self._spared.get(_normal(path), ())

    def named_functions(self, path: str) -> set[str] | None:
        """Names the functions of the tests that are wanted from a file. None if it does not name them."""
        names = [name for file, name in self._tests if file == _normal(path)]
        return (
            {name.partition("[")[0].rpartition("::")[2] for name in names} if names and all(names) else None
        )

    def in_order(
        self,
        tests: list[Any],
        identify: Callable[[Any], tuple[str, str]],
        groups: Callable[[Any], Sequence[Any]],
    ) -> list[Any]:
        """Sorts the tests into the order in which they were asked for.

        Each of a test's `groups`, outermost first, stays together.
        """
        best: dict[int, tuple[int, int]] = {}
        chains = {id(test): [*map(id, groups(test)), id(test)] for test in tests}
        for at, test in enumerate(tests):
            file, name = identify(test)
            of_file = self._tests.get((_normal(file), ""), len(self._tests))
            rank = min(self._tests.get((_normal(file), name), of_file), of_file), at
            for group in chains[id(test)]:
                best[group] = min(best.get(group, rank), rank)
        return sorted(tests, key=lambda test: [best[group] for group in chains[id(test)]])


def leave_sys_path() -> None:
    sys.path[:] = [folder for folder in sys.path if _normal(folder) != _normal(HOME)]


def _normal(path: object) -> str:
    return os.path.normcase(os.path.normpath(str(path)))


def _parents(path: str) -> list[str]:
    parent = os.path.dirname(path)
    return [] if parent == path else [parent, *_parents(parent)]


REQUEST = Request(os.path.join(HOME, "request.json"))
