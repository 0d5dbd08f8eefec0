"""Finds the ignored file in the user's tree whose absence from a checkout explains an error."""

import os
import posixpath
import re
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from pathlib import Path

from provediff.analysis.file_names import is_code
from provediff.execution.carried_files import is_carried
from provediff.model.tree import is_inside, join

_SAYS_MISSING = re.compile(
    r"no such file|ENOENT|not ?found|no matching files|no module named|does ?n[o']t exist|missing"
    r"|(?:can ?not|can't|could ?n[o']t|unable to|failed to) (?:find|open|read|load|resolve|import)",
    re.I,
)
# In quotes, with a dot or a slash, or before a colon: "build" in a sentence is no folder.
_PATH = re.compile(r"""["'`]([^"'`\n]+)["'`]|([\w@.*/-]*[./][\w@.*/-]+|[\w-]+(?=: ))""")
_VARIABLES_FILE = re.compile(r"\.env(?:\..+)?|.+\.env")
_VARIABLE = re.compile(r"^[ \t]*(?:export +)?([A-Za-z_]\w{2,}) *=", re.M)
_MOST_READ = 1 << 16


class IgnoredFiles:
    """The files that git ignores in the user's tree. Only their paths ever leave this class."""

    def __init__(self, top: Path, listing: Callable[[], Sequence[str]]) -> None:
        """`listing` gives the outermost ignored paths, each folder's with a slash at its end."""
        self._top = top
        self._listing = listing

    def wanted_by(self, message: str, code: str, folders: Sequence[str], carried: Sequence[str]) -> str:
        """Gives the file that an error says is missing, or that sets the variable which it is about.

        `code` is the line that raised. Paths in the error may start at any of `folders`.
        """
        found = [*self._named_in(message, folders), *self._setting_variable(message, code, folders)]
        return next((path for path in found if not is_carried(path, carried, self._top)), "")

    @cached_property
    def _paths(self) -> Sequence[str]:
        return self._listing()

    def _named_in(self, message: str, folders: Sequence[str]) -> Iterator[str]:
        if not _SAYS_MISSING.search(message):
            return
        for quoted, bare in _PATH.findall(message[:_MOST_READ]):
            name = (quoted or bare).replace("\\", "/").partition("*")[0]
            spellings = dict.fromkeys([name, name.replace(".", "/")] if quoted else [name])
            places = (posixpath.normpath(join(folder, each)) for each in spellings for folder in folders)
            yield from filter(None, map(self._ignored_at, places))

    def _ignored_at(self, place: str) -> str:
        for path in self._paths:
            # A module is named without its suffix.
            if place == path or (is_code(path) and place == posixpath.splitext(path)[0]):
                return path
            if path.endswith("/") and is_inside(place, path[:-1]) and os.path.exists(self._top / place):
                return "" if is_code(place) else place  # built from one side's source, so not for both
        return ""

    def _setting_variable(self, message: str, code: str, folders: Sequence[str]) -> Iterator[str]:
        words = set(re.findall(r"\w+", f"{message[:_MOST_READ]} {code}"))
        words |= {word.upper() for word in words if "_" in word}  # as settings classes spell them
        for path in self._paths:
            folder, _, name = path.rpartition("/")
            is_near = any(is_inside(each, folder) for each in folders)
            if is_near and _VARIABLES_FILE.fullmatch(name) and words & self._unset_variables(path):
                yield path

    def _unset_variables(self, path: str) -> set[str]:
        file = self._top / path
        try:
            if not file.is_file():  # a password manager's pipe would wait for ever
                return set()
            with file.open(encoding="utf-8", errors="replace") as text:
                return set(_VARIABLE.findall(text.read(_MOST_READ))).difference(os.environ)
        except OSError:
            return set()
