"""Finds the remembered test files that nothing has happened to."""

from collections.abc import Collection, Mapping, Set
from functools import cached_property

from provediff.analysis import file_names as names
from provediff.analysis.affected import Affected
from provediff.analysis.layout import Layout
from provediff.change.trees import GitTree
from provediff.execution.reuse.by_file.memory import FileMemory, GreenFile
from provediff.execution.reuse.kept_coverage import Watch
from provediff.execution.reuse.versions import MOST_CHANGED_FILES, differing, mode_of, unpacked, versions_of
from provediff.model.change import Side
from provediff.model.run import UNKNOWN_USE, Use
from provediff.model.tree import suffix_of
from provediff.toolchains import language_of
from provediff.toolkit.units import Units


class Holding:
    """Compares a memory with a tree. `layouts` are those of the sides that the tree is made of."""

    def __init__(
        self, memory: FileMemory, tree: GitTree, layouts: Mapping[Side, Layout], watch: Watch
    ) -> None:
        self.memory, self._tree, self._layouts, self._watch = memory, tree, layouts, watch
        self.versions = versions_of(tree.files)
        self.changed = differing(memory.versions, self.versions)
        self.measured = memory.coverage.still_holding(watch, self.changed)
        self._touched = self.changed | (watch.keys() - self.measured)  # tests that run these must run again
        self.green = memory.green.by_path()

    def files(self, trusts_imports: bool) -> dict[str, GreenFile]:
        """Gives the files that hold. One without a footprint can only if the import graph is trusted."""
        if len(self.changed) > MOST_CHANGED_FILES or not all(map(self._can_be_followed, self.changed)):
            return {}
        holding = {path: each for path, each in self.green.items() if each.uses and self._is_idle(each.uses)}
        if holding:
            reached = self._reached_by(self._touched - self._functions.keys())
            holding = {path: each for path, each in holding.items() if path not in reached}
        if trusts_imports and (plain := [path for path, each in self.green.items() if not each.uses]):
            reached = self._reached_by(self._touched)
            holding |= {path: self.green[path] for path in plain if path not in reached}
        return holding

    def _can_be_followed(self, path: str) -> bool:
        """Tools find data, snapshots and settings unasked, and no graph shows who used a deleted file."""
        old, new = self.memory.versions.get(path), self.versions.get(path)
        if not new or (old and mode_of(old) != mode_of(new)):
            return False
        is_document = suffix_of(path).lower() in names.PROSE_SUFFIXES | names.MEDIA_SUFFIXES
        return names.is_code(path) or is_document

    def _is_idle(self, uses: Collection[Use]) -> bool:
        for use in uses:
            if use == UNKNOWN_USE:
                return False
            if use.file in self._touched:
                due = self._functions.get(use.file)
                if not use.is_loaded or due is None or not due <= use.idle:
                    return False
        return True

    @cached_property
    def _functions(self) -> dict[str, Set[str] | None]:
        """For the touched files that footprints speak for: the functions at issue, or None for all of it."""
        found: dict[str, Set[str] | None] = {}
        for path in self._touched & self.memory.sources.keys():
            old, new = _units(path, unpacked(self.memory.sources, path)), _units(path, self._tree.read(path))
            if old and new and not any(each.serves_the_runner(path) for each in self._layouts.values()):
                found[path] = _at_issue(old, new, [first for first, _ in self._watch.get(path, ())])
        return found

    def _reached_by(self, paths: Set[str]) -> Set[str]:
        """Gives the remembered files that the import graph does not keep apart from these."""
        if not paths:
            return set()
        affected = Affected(sorted(paths), self._layouts)
        if affected.untraceable:
            return self.green.keys()
        reached = affected.tests(self.green) | affected.files
        if affected.live and (base := self._layouts["base"]) is not self._layouts["head"]:
            reached |= base.reaching([path for path in affected.live if path in base.tree.paths])
        unknown = self.green.keys() - self._layouts["head"].test_files()
        return reached | (unknown if affected.live else set())


def _units(path: str, content: bytes | None) -> Units | None:
    language = language_of(path)
    return language.read_units(path, content, False) if language and language.read_units and content else None


def _at_issue(old: Units, new: Units, watched: Collection[int]) -> Set[str] | None:
    """Names the functions that were edited, or that hold a watched line."""
    around = [new.at(line) for line in watched]
    if old.frame != new.frame or not all(around):
        return None
    edited = (a.name for a, b in zip(old.functions, new.functions, strict=True) if a.text != b.text)
    return {*edited, *(each.name for each in around if each)}
