"""Which files may open others by name. It errs on the side of including, since it only adds tests to run."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from fnmatch import fnmatchcase
from functools import cached_property
from posixpath import basename

from provediff.analysis import file_names as names
from provediff.analysis.import_graph import closure
from provediff.analysis.layout import Layout
from provediff.analysis.spelled_paths import OWN_PLACE, Spelled, SpelledPaths, paths_in
from provediff.model.tree import read_text, suffix_of

_LISTING_WORDS = ("iterdir", "listdir", "scandir", "glob", "walk", "readdir", "read_dir", "ls-files")
_LISTS = re.compile(rf"(?:{'|'.join(_LISTING_WORDS[:-1])})(?!al)\w*\s*[(.]|ls-files|\bDir\[", re.I)
_OPENS = re.compile(r"(?:open|read|load|copy|include|exists|stat|get_contents|source)\w*[!(]|\?raw", re.I)
_WORKING_FOLDER = re.compile(r"cwd|Path\(\)|ls-files|listdir\(\)|\*\*|rglob", re.I)
_WORD = re.compile(r"\.?\w++(?>(?:[.@+-]++\w++)*)")  # may be a file's name
_LONGEST_LINKING_TEXT = 1 << 18
_MOST_CLUES = 40  # beyond that, searching for each costs more than reading every file's strings


class _Wanted:
    """Some files, indexed by the ways in which code can name them."""

    def __init__(self, paths: Collection[str]) -> None:
        self.paths = paths
        self.by_name: dict[str, list[str]] = defaultdict(list)
        for path in paths:
            self.by_name[basename(path)].append(path)
        self.folders = {part for path in paths for part in path.split("/")[:-1]}
        self.suffixes = {suffix for path in paths if (suffix := suffix_of(path))}
        self.odd_names = [name for name in self.by_name if not _WORD.fullmatch(name)]
        endings = "|".join(re.escape(suffix[1:]) for suffix in sorted(self.suffixes)) or "(?!)"
        # As in `*.md`, `{name}.md`, `".md"`, `/\.md$/` and `*.{md,txt}`.
        self.of_their_kind = re.compile(
            rf"""(?:[*}}"'`\\]|%[sdv])\.(?:[{{(](?:\?:)?(?:\w+[,|])*)?(?:{endings})(?![\w(])"""
        )

    def is_named_by(self, string: Spelled) -> bool:
        """Tells whether the string is the end of one of the paths."""
        for path in self.by_name.get(string.parts[-1], ()) if string.parts else ():
            pairs = zip(reversed(path.split("/")), reversed(string.parts), strict=False)
            if all(part == spelled or "*" in spelled for part, spelled in pairs):
                return True
        return False

    def has_folder(self, string: Spelled) -> bool:
        """Tells whether the string leads to a folder around one of the files, and not on to another file."""
        plain = [part for part in string.parts if "*" not in part]
        if not plain or plain[-1] not in self.folders:
            return False
        last = string.parts[-1]
        return "*" not in last or not suffix_of("_" + last) or any(fnmatchcase(n, last) for n in self.by_name)


class FileReaders:
    """Finds the files of one side that may read a given file other than by importing it."""

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._tree = layout.tree

    def of_data(self, paths: Collection[str]) -> set[str]:
        """Gives the code and data that may lead to these files, which are not code."""
        if not paths:
            return set()
        linked = self._including(paths)
        wanted = _Wanted(linked)
        clues = {*(suffix_of(path)[1:] or basename(path) for path in linked), *wanted.folders}
        readers = {path for path, text in self._holding(self._code, clues) if self._may_open(text, wanted)}
        return readers | linked.difference(paths)

    def of_code(self, paths: Collection[str], among: Iterable[str]) -> set[str]:
        """Gives those of some files that may read this code as text, as a test of its conventions does."""
        if not paths:
            return set()
        wanted = _Wanted(paths)
        clues = {*wanted.by_name, *(start + suffix for suffix in wanted.suffixes for start in "*}\"'")}
        return {path for path, text in self._holding(among, clues) if self._may_open_code(text, wanted)}

    def _holding(self, files: Iterable[str], clues: set[str]) -> Iterable[tuple[str, SpelledPaths]]:
        """The files that have one of the clues, or a word that lists a folder."""
        words = [clue.encode(errors="replace").lower() for clue in (*clues, *_LISTING_WORDS)]
        for path in files:
            content = (self._tree.read(path) or b"").lower()
            if len(clues) > _MOST_CLUES or b"\0" in content[:4] or any(word in content for word in words):
                yield path, SpelledPaths(read_text(self._tree, path))

    def _may_open(self, text: SpelledPaths, wanted: _Wanted) -> bool:
        code = text.code
        if wanted.of_their_kind.search(code) or any(name in code for name in wanted.odd_names):
            return True
        if not wanted.by_name.keys().isdisjoint(_WORD.findall(code)):
            return True
        return any(map(wanted.has_folder, text.strings)) or self._lists(text, wanted)

    def _may_open_code(self, text: SpelledPaths, wanted: _Wanted) -> bool:
        """Imports name code and its folders too, so the file must also open or list something."""
        lists = _LISTS.search(text.code)
        if not lists and not _OPENS.search(text.code):
            return False
        if wanted.of_their_kind.search(text.code) or any(map(wanted.is_named_by, text.strings)):
            return True
        return bool(lists) and (any(map(wanted.has_folder, text.strings)) or self._lists(text, wanted))

    def _lists(self, text: SpelledPaths, wanted: _Wanted) -> bool:
        """Whether it lists a folder of the repository that it does not name, such as its own or the top."""
        if not _LISTS.search(text.code):
            return False
        for expression in (text.expression(at) for at, line in enumerate(text.lines) if _LISTS.search(line)):
            strings = [string for line in expression.split("\n") for string in paths_in(line)]
            parts = {part for string in strings for part in string.parts}
            is_here = OWN_PLACE.search(expression) or _WORKING_FOLDER.search(expression)
            kinds = {suffix_of("_" + part) for part in parts if "*" in part} - {"", ".*"}
            if (
                (is_here or any(string.is_relative for string in strings))
                and parts & self._layout.folder_names <= wanted.folders
                and (not kinds or kinds & wanted.suffixes)
            ):
                return True
        return False

    @cached_property
    def _code(self) -> list[str]:
        """With the scripts that have no suffix."""
        files = [path for path in self._tree.paths if names.is_code(path) or not suffix_of(path)]
        self._tree.preload(files)
        return [path for path in files if names.is_code(path) or self._layout.role(path) == "source"]

    def _including(self, paths: Collection[str]) -> set[str]:
        """These files, and the templates, styles, documents and data that name them, however indirectly."""
        known = {name for path in (*self._tree.paths, *paths) if "." in (name := basename(path))}
        texts = [path for path in self._tree.paths if path.endswith(names.LINKING_SUFFIXES)]
        texts = [path for path in texts if not names.is_tool_settings(path)]
        self._tree.preload(texts)
        naming = defaultdict(list)
        for path in texts:
            text = read_text(self._tree, path)[:_LONGEST_LINKING_TEXT]
            for name in known.intersection(_WORD.findall(text)):
                naming[name].append(path)
        return closure(paths, lambda path: naming.get(basename(path), ()))
