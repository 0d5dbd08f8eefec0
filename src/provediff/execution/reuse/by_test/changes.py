"""Finds what differs between a remembered tree and the one that is about to be tested."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Set
from functools import cache

from provediff.analysis.affected import Affected
from provediff.analysis.layout import Layout
from provediff.change.trees import GitTree
from provediff.execution.reuse.by_test.loose_names import users_elsewhere
from provediff.execution.reuse.by_test.memory import Memory
from provediff.execution.reuse.versions import MOST_CHANGED_FILES, differing, mode_of, unpacked, versions_of
from provediff.model.change import Side
from provediff.model.run import Place
from provediff.model.steps import LISTING, READ, docstring_of
from provediff.toolchains import language_of
from provediff.toolkit.units import Unit, Units


class Changes:
    """The changed steps. If `reach_all`, something changed that no footprint can speak for."""

    def __init__(self, memory: Memory, tree: GitTree, layouts: Mapping[Side, Layout]) -> None:
        self._memory, self._tree, self._layouts = memory, tree, layouts
        self.versions = versions_of(tree.files)
        self.files = differing(memory.versions, self.versions)
        self.old_steps: set[Place] = set()  # as the memory names them
        self.suspects: set[Place] = set()  # as this tree names them
        self.whole_files: set[str] = set()  # test files of which nothing holds any more
        # Of tests that may override inherited ones, and of functions whose doc tests may have changed.
        self.renewed_names: set[str] = set()
        self.must_import: set[str] = set()  # modules that may no longer load
        self.old_units = cache(lambda file: self._units(file, unpacked(memory.sources, file)))
        self.units = cache(lambda file: self._units(file, tree.read(file)))
        self._named = cache(_by_name)
        self.is_private = cache(self._is_private)
        self._read = {step.file for step in memory.steps if step.line == READ}
        self._unseen: list[str] = []  # neither loaded nor read
        is_followed = len(self.files) <= MOST_CHANGED_FILES and all(map(self._follow, sorted(self.files)))
        self.reach_all = not is_followed or bool(self._unseen and Affected(self._unseen, layouts).live)

    def moved(self, step: Place) -> Place | None:
        """Gives a remembered step as this tree names it, or None if it is gone."""
        if step.file not in self.files or step.line == READ:
            return step
        if step.line < 0:
            return (function := self.moved(docstring_of(step))) and docstring_of(function)
        old, new = self.old_units(step.file), self.units(step.file)
        if not old or not new or not (unit := old.at(step.line)):
            return None
        before, after = self._named(old)[unit.name], self._named(new).get(unit.name, [])
        return Place(step.file, after[before.index(unit)].first) if len(after) == len(before) else None

    def _follow(self, file: str) -> bool:
        """Notes what one changed file does to footprints, and says whether that may be all that it does."""
        old, new = self._memory.versions.get(file), self.versions.get(file)
        self.old_steps.add(Place(file, READ))
        self.suspects.add(Place(file, READ))
        if not old or not new:
            self.old_steps.add(LISTING)
        elif mode_of(old) != mode_of(new):
            return False
        if self.is_private(file):
            return self._follow_test_file(file)
        if old and new and file in self._memory.sources:
            before, after = self.old_units(file), self.units(file)
            return bool(
                before and after and before.frame == after.frame and self._compare(file, before, after)
            )
        if not (old and new and file in self._read) or language_of(file):
            self._unseen.append(file)
        return True

    def _follow_test_file(self, file: str) -> bool:
        before, after = self.old_units(file), self.units(file)
        if before and after and before.frame == after.frame:
            return self._compare(file, before, after)
        self.whole_files.add(file)
        if file in self.versions and not after:
            return False
        known = {each.text for each in before.functions} if before else ()
        functions = after.functions if after else ()
        self.suspects.update(Place(file, each.first) for each in functions if each.text not in known)
        return (before.acts if before else "") == (after.acts if after else "")

    def _compare(self, file: str, before: Units, after: Units) -> bool:
        old, new = _by_name(before), _by_name(after)
        for name in old.keys() | new.keys():
            self._compare_namesakes(file, name, old.get(name, []), new.get(name, []))
        names = {name for name, _ in before.loose.items() ^ after.loose.items()}
        return not names or self._follow_loose_names(file, before, names)

    def _compare_namesakes(self, file: str, name: str, was: list[Unit], now: list[Unit]) -> None:
        if [each.text for each in was] != [each.text for each in now]:
            self.old_steps.update(Place(file, each.first) for each in was)
            self.suspects.update(Place(file, each.first) for each in now)
        if now and [each.docstring for each in was] != [each.docstring for each in now]:
            self.old_steps.update(docstring_of(Place(file, each.first)) for each in was)
            self.renewed_names.add(name.rpartition(".")[2])

    def _follow_loose_names(self, file: str, before: Units, names: Set[str]) -> bool:
        others = () if self.is_private(file) else self._remembered_besides(file)
        if (users := users_elsewhere(before, names, others, self._units)) is None:
            return False
        users += (Place(file, each.first) for each in before.naming(names))
        self.old_steps.update(users)
        self.suspects.update(filter(None, map(self.moved, users)))
        if not self.is_private(file):
            self.must_import.add(file)
        return not any(each.file in self._memory.untraced for each in users)

    def _remembered_besides(self, file: str) -> Iterator[tuple[str, bytes]]:
        for other in (self._memory.sources.keys() | self._memory.untraced) - {file}:
            yield other, unpacked(self._memory.sources, other) or self._tree.read(other) or b""

    def _is_private(self, file: str) -> bool:
        """Whether it is a test file that no other file loads."""
        sides = [each for each in self._layouts.values() if file in each.tree.paths] or [
            self._layouts["head"]
        ]
        return bool(language_of(file)) and all(
            each.role(file) == "test" and each.importers([file]) <= {file} for each in sides
        )

    def _units(self, file: str, content: bytes | None) -> Units | None:
        language = language_of(file)
        if content is None or not language or not language.read_units:
            return None
        return language.read_units(file, content, self.is_private(file))


def _by_name(units: Units) -> dict[str, list[Unit]]:
    found = defaultdict(list)
    for unit in units.functions:
        found[unit.name].append(unit)
    return found
