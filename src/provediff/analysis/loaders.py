"""Which of some files load a given one, found without reading the imports of them all."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cache, cached_property

from provediff.model.tree import Tree, is_inside
from provediff.toolkit.imports import ImportReader, Imports

_MOST_PASSES = 30  # over the files. By then, reading all their imports once is the cheaper way.
_SHARED_START = 4  # letters, so that one pass serves all clues that begin with "test"
_UTF_16 = (b"\xff\xfe", b"\xfe\xff")


class Loaders:
    """Finds the files that import or mention a given one, by searching their text first."""

    def __init__(
        self, tree: Tree, files: Mapping[ImportReader, Sequence[str]], imports: Callable[[str], Imports]
    ) -> None:
        self._tree = tree
        self._files = files
        self._imports = imports
        self._looks_left = _MOST_PASSES * sum(map(len, files.values()))
        self._containing = cache(self._search)
        self.of = cache(self._find)

    def _find(self, path: str) -> Sequence[str]:
        """The files that import or mention it."""
        if self._looks_left <= 0:
            return self._index.get(path, ())
        suspects = [file for reader in self._files for file in self._suspects(reader, path)]
        self._looks_left -= len(suspects)
        return [
            file for file in suspects if path in (each := self._imports(file)).files or path in each.mentions
        ]

    def _suspects(self, reader: ImportReader, path: str) -> Collection[str]:
        naming = self._containing(reader, reader.clue(path))
        if not (folder := reader.folder_of_package(path)):
            return naming
        self._looks_left -= len(self._files[reader])
        return dict.fromkeys([*naming, *(file for file in self._files[reader] if is_inside(file, folder))])

    def _search(self, reader: ImportReader, clue: str) -> Sequence[str]:
        if len(clue) > _SHARED_START:
            files = self._containing(reader, clue[:_SHARED_START])
        else:
            self._tree.preload(files := self._files[reader])
        if not clue:
            return files
        self._looks_left -= len(files)
        word, read = clue.encode(), self._tree.read
        return [file for file in files if word in (content := read(file) or b"") or content[:2] in _UTF_16]

    @cached_property
    def _index(self) -> dict[str, list[str]]:
        loaders = defaultdict(list)
        for files in self._files.values():
            for file in files:
                imports = self._imports(file)
                for loaded in imports.files | imports.mentions:
                    loaders[loaded].append(file)
        return dict(loaders)
