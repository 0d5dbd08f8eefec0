"""What a change did to each test, and which test files must run to see its effect."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from posixpath import basename

from msgspec import Struct
from msgspec.structs import replace

from provediff.analysis.data_readers import is_data
from provediff.analysis.defused_checks import deferred, inverted, unreported
from provediff.analysis.layout import Layout
from provediff.analysis.locate import case_of
from provediff.analysis.lost_checks import Heirs, compare_checks, is_as_strict, is_telling
from provediff.analysis.pairing import pair_tests
from provediff.analysis.references import File, Node
from provediff.analysis.revisions import revise
from provediff.analysis.set_up_edits import SetUpComparison
from provediff.analysis.written import Written
from provediff.analysis.written_suite import WrittenSuite
from provediff.model.analysis import TestCase, TestEdit
from provediff.model.change import FileChange
from provediff.model.outline import Assertion, Marker
from provediff.model.run import Place
from provediff.model.tree import decode

_TWIN_FILES = 20  # untouched files that are searched for a deleted test's duplicate
_MOST_DATA = 1 << 20  # bytes of a data file that are searched for lost rows
_CHANGED = ("added", "body", "table", "support", "shadowed")


class TestComparison(Struct, frozen=True):
    """The edits to tests, and the test files of each side that they affect."""

    edits: tuple[TestEdit, ...] = ()
    head_files: tuple[str, ...] = ()  # test files that yield an added or changed test
    base_files: tuple[str, ...] = ()  # test files that yield a test that changed or may no longer run
    unparsed: tuple[Place, ...] = ()


def compare_tests(
    files: Sequence[FileChange], base: Layout, head: Layout, removed_names: frozenset[str]
) -> TestComparison:
    """Finds what the change did to each test.

    `files` are the changed test-side files, and changed source files that have inline tests.
    """
    return _Comparison(files, base, head, removed_names).result() if files else TestComparison()


class _Comparison:
    def __init__(
        self, files: Sequence[FileChange], base: Layout, head: Layout, removed: frozenset[str]
    ) -> None:
        self.removed_names = removed
        self.renamed = {file.old_path: file.new_path for file in files if file.old_path and file.new_path}
        self.base = WrittenSuite(base, {file.old_path for file in files if file.old_path})
        self.head = WrittenSuite(head, {file.new_path for file in files if file.new_path})
        self.readers = self.head.readers(self.head.changed) | self.base.readers(
            self.base.changed - self.head.changed
        )
        paths = self.base.users_of(self.base.changed) | self.head.users_of(self.head.changed)
        paths |= {test.case.file for test in self.readers}
        hosts = self.base.hosts(paths) | self.head.hosts(paths)
        self.paths = paths | {test.case.file for test in hosts}
        self.hosts = hosts
        self.olds = [test for path in sorted(self.paths) for test in self.base.tests_in(path)]
        self.news = [test for path in sorted(self.paths) for test in self.head.tests_in(path)]
        self.pairs = pair_tests(self.olds, self.news, self.renamed, removed)
        self.unparsed: list[Place] = []
        self.reported: set[Assertion] = set()  # a helper's lost assertion is lost once, not for each caller

    def result(self) -> TestComparison:
        edits: list[TestEdit] = []
        head_files: set[str] = set()
        base_files: set[str] = set()
        for old in self.olds:
            new = self.pairs.get(old)
            edit = self._edit(old, new) if new else self._gone(old)
            if edit.kind != "same" or edit.markers_added or (new and self._moved(old, new)):
                base_files |= self._yielding(old)
            if new and (edit.kind in _CHANGED or edit.markers_added):
                head_files |= self._yielding(new)
            if new and (old in self.hosts or new in self.hosts):
                before, after = self._instances(old), self._instances(new)
                base_files |= {instance[0] for instance in before - after}
                head_files |= {instance[0] for instance in after - before}
                if after - before and edit.kind == "same":
                    edit = replace(edit, kind="support")
            touched = old.case.file in self.base.changed or (new and new.case.file in self.head.changed)
            if touched or edit.kind != "same" or edit.markers_added:
                edits.append(edit)
        paired = set(self.pairs.values())
        for new in self.news:
            if new not in paired:
                edits.append(self._added(new))
                head_files |= self._yielding(new)
        for path in sorted(self.head.changed):
            spans = self.head.references.file(path).outline.unparsed
            if spans and self.head.layout.role(path) == "test":  # a new test may hide there
                head_files.add(path)
                if all(place.file != path for place in self.unparsed):
                    self.unparsed.append(Place(path, spans[0].line))
        return TestComparison(
            tuple(edits),
            tuple(sorted(filter(self.head.runs, head_files))),
            tuple(sorted(filter(self.base.runs, base_files))),
            tuple(dict.fromkeys(self.unparsed)),
        )

    def _yielding(self, test: Written) -> set[str]:
        return {test.case.file, *(host.file.path for host in self.hosts.get(test, ()))}

    def _instances(self, test: Written) -> set[tuple[str, tuple[str, ...], frozenset[str], tuple[str, ...]]]:
        """Where a shared test runs, and with which code and markers around it."""
        return {
            (
                host.file.path,
                tuple(node.piece.name for node in (host, *host.above) if node.piece.kind == "group"),
                test.digest(test.within(host, [test.node, *([] if host.piece.kind == "group" else [host])])),
                tuple(marker.kind for node in (host, *host.above) for marker in node.piece.markers),
            )
            for host in self.hosts.get(test, ())
        }

    @staticmethod
    def _moved(old: Written, new: Written) -> bool:
        return (old.case.file, old.case.names[:-1]) != (new.case.file, new.case.names[:-1])

    def _edit(self, old: Written, new: Written) -> TestEdit:
        edit = TestEdit("same", old.case, new.case, _gained(old.markers, new.markers), new.always_skipped)
        if old.is_unparsed or new.is_unparsed:
            if old.node.text.split() != new.node.text.split():
                self.unparsed.append(Place(new.case.file, new.case.line))
                return replace(edit, kind="body")
        elif old.body != new.body:
            shadowed = self._dead[self.head][new.case.file, new.case.names]
            if shadowed > self._dead[self.base][old.case.file, old.case.names]:
                return replace(edit, kind="shadowed")
            return self._with_checks(replace(edit, kind="body"), old, new)
        regrouped = self._moved(old, new)
        if old in self.readers or new in self.readers or (not regrouped and old.headers != new.headers):
            edit = replace(edit, kind="support")
        elif old.support != new.support or old.piece.table != new.piece.table:
            only_rows = old.support_without_rows == new.support_without_rows
            edit = replace(edit, kind="table" if only_rows else "support")
        if edit.kind == "same" or new.is_unparsed:
            return edit
        return (
            self._with_checks(edit, old, new) if edit.kind == "support" else self._with_set_up(edit, old, new)
        )

    def _with_checks(self, edit: TestEdit, old: Written, new: Written) -> TestEdit:
        missing, replaced = compare_checks(old, new)
        missing = [check for check in missing if not check.uses & self._gone_subjects(old)]
        if any(node.file.outline.unparsed for node in new.helpers if node.file is not new.node.file):
            missing = [check for check in missing if check in old.piece.assertions]
        lost, heirs = self._heirs.carry(old, missing, new) if missing else ([], [])
        revisions = (
            *revise(old.checks, new.checks, replaced, lost, new.set_up_words, self._fresh_checks),
            *unreported(old, new, lost),
            *inverted(old, new),
        )
        lost = [check for check in lost if check not in self.reported]
        self.reported.update(lost)
        return replace(
            self._with_set_up(edit, old, new),
            revisions=revisions,
            deferred=tuple(deferred(old, new)),
            lost=tuple(lost),
            replaced=tuple(replaced),
            heirs=_cases(heirs),
            restated=tuple(check for check in lost if check.fingerprint in self._new_telling_checks),
            is_as_strict=not lost and is_as_strict(old, new, replaced, self.removed_names),
        )

    def _with_set_up(self, edit: TestEdit, old: Written, new: Written) -> TestEdit:
        set_up = self._set_ups.compare(old, new, reads_data=old in self.readers or new in self.readers)
        return replace(edit, set_up=set_up, is_compared=True)

    @cached_property
    def _set_ups(self) -> SetUpComparison:
        def text(side: WrittenSuite, path: str) -> str:
            return decode((side.layout.tree.read(path) or b"")[:_MOST_DATA])

        base = self.base.layout
        paths = (p for p in sorted(self.base.changed) if is_data(p, base) and base.outline(p) is None)
        return SetUpComparison(
            {p: (text(self.base, p), text(self.head, self.renamed.get(p, p))) for p in paths}
        )

    @cached_property
    def _fresh_checks(self) -> dict[tuple[str, ...], Assertion]:
        had = {check.fingerprint for old in self.olds for check in old.piece.assertions}
        checks = (
            check
            for new in self.news
            for check in new.piece.assertions
            if check.fingerprint not in had and not new.always_skipped
        )
        return {check.claim.subject: check for check in checks if not check.idle}

    @cached_property
    def _new_telling_checks(self) -> set[str]:
        paired = set(self.pairs.values())
        added = (new for new in self.news if new not in paired and not new.always_skipped)
        return {check.fingerprint for new in added for check in new.checks if is_telling(check)}

    def _gone(self, old: Written) -> TestEdit:
        file = self.head.references.file(self.renamed.get(old.case.file, old.case.file))
        hiding = next(
            (other for other in self._unparsed_files if _could_hide(other, old, other is file)), None
        )
        if hiding or old.is_unparsed:
            file = hiding or file
            line = file.outline.unparsed[0].line if file.outline.unparsed else old.case.line
            self.unparsed.append(Place(file.path, line))
            intact = " ".join(old.node.text.split()) in " ".join(decode(file.content).split())
            return TestEdit(
                "same" if intact else "body", old.case, TestCase(file.path, old.case.names, line, line)
            )
        lost, heirs = self._inherit(old)
        if heirs and not lost:
            return TestEdit("removed", old.case, None, heirs=_cases(heirs))
        if remains := self._remains(old, file.path):
            return TestEdit("uncollected", old.case, case_of(file.path, file.outline, remains.index))
        if self._gone_subjects(old):
            return TestEdit("removed", old.case, None, subject_removed=True)
        if self._add_untouched_heirs(old):
            lost, heirs = self._inherit(old)
        return TestEdit("removed", old.case, None, lost=tuple(lost), heirs=() if lost else _cases(heirs))

    def _inherit(self, old: Written) -> tuple[list[Assertion], list[Written]]:
        twin = self._heirs.twin(old)
        return ([], [twin]) if twin else self._heirs.carry(old, old.checks)

    def _remains(self, old: Written, path: str) -> Node | None:
        """Its code in head, where it is no longer a test."""
        if (key := (path, old.piece.name)) in self._idle:
            return self._idle[key]
        return self._idle.get((path, old.piece.fingerprint))

    @cached_property
    def _idle(self) -> dict[tuple[str, str], Node]:
        idle = {}
        for path in self.head.changed:
            was = {
                n.piece.name for n in self.base.references.file(path).nodes if n.piece.kind == "definition"
            }
            for node in self.head.references.file(path).nodes:
                dead = node.piece.kind == "test" and self.head.written(node).is_dead
                if dead or (node.piece.kind == "definition" and node.piece.name not in was):
                    idle[path, node.piece.name] = idle[path, node.piece.fingerprint] = node
        return idle

    @cached_property
    def _dead(self) -> dict[WrittenSuite, Counter[tuple[str, tuple[str, ...]]]]:
        return {
            side: Counter(
                (path, test.case.names)
                for path in side.changed
                for test in map(side.written, side.references.file(path).tests)
                if test.is_dead
            )
            for side in (self.base, self.head)
        }

    @cached_property
    def _unparsed_files(self) -> list[File]:
        files = map(self.head.references.file, sorted(self.head.changed))
        return [file for file in files if file.outline.unparsed]

    @cached_property
    def _heirs(self) -> Heirs:
        return Heirs(self.news)

    def _add_untouched_heirs(self, old: Written) -> bool:
        wanted = [name.encode(errors="replace") for name in old.piece.uses]
        wanted += [word.encode() for word in old.piece.literals if word.isalnum()]
        found = [path for path, content in self._untouched.items() if all(word in content for word in wanted)]
        for path in found[:_TWIN_FILES]:
            del self._untouched[path]
            for test in self.head.tests_in(path):
                self._heirs.add(test)
        return bool(found)

    @cached_property
    def _untouched(self) -> dict[str, bytes]:
        return {
            path: self.head.layout.tree.read(path) or b""
            for path in self.head.test_files
            if path not in self.paths
        }

    def _gone_subjects(self, old: Written) -> frozenset[str]:
        """Removed names that it tests. One that its neighbours still use is a namesake of what went."""
        names = set(old.names & self.removed_names)
        for node in old.helpers:
            if node.piece.kind == "binding":
                targets = old.references.targets(node)
                deleted = [path for path in targets if path not in self.head.layout.tree.paths]
                stems = {basename(path).partition(".")[0] for path in deleted}
                if targets and self.removed_names & {node.piece.name, *stems}:
                    names.update(node.piece.defines)
        return frozenset(names - self._still_used.get(self.renamed.get(old.case.file, ""), set()))

    @cached_property
    def _still_used(self) -> dict[str, set[str]]:
        used: dict[str, set[str]] = {}
        for new in self.pairs.values():
            used.setdefault(new.case.file, set()).update(new.piece.uses)
        return used

    def _added(self, new: Written) -> TestEdit:
        if new.is_unparsed:
            self.unparsed.append(Place(new.case.file, new.case.line))
        # Markers that its file and groups had before are not this change's doing.
        origin = next((old for old, path in self.renamed.items() if path == new.case.file), new.case.file)
        before = self.base.references.file(origin)
        groups = {node.piece.name for node in new.node.above}
        had = [
            m
            for n in before.nodes
            if n.piece.kind == "group" and n.piece.name in groups
            for m in n.piece.markers
        ]
        return TestEdit(
            "added", None, new.case, _gained([*had, *before.outline.markers], new.markers), new.always_skipped
        )


def _gained(before: Sequence[Marker], after: Sequence[Marker]) -> tuple[Marker, ...]:
    """Counted by kind, so that rewording adds none. Nothing can skip a skipped test more."""
    had = Counter(marker.kind for marker in before)
    spare = Counter(marker.kind for marker in after) - had
    texts = {marker.text for marker in before}
    gained = []
    for marker in sorted(after, key=lambda marker: marker.text in texts):
        if spare[marker.kind] > 0 and (marker.is_focus or not had["skip"]):
            spare[marker.kind] -= 1
            gained.append(marker)
    return tuple(gained)


def _could_hide(file: File, old: Written, is_own: bool) -> bool:
    """Whether its title or an assertion is still in the text, or its file has new text that was not read."""
    for span in file.outline.unparsed if is_own else ():
        in_a_test = any(t.piece.span.start <= span.start and span.end <= t.piece.span.end for t in file.tests)
        if not in_a_test and file.content[span.start : span.end] not in old.node.file.content:
            return True
    text = "".join(decode(file.content).replace("\\", "").split())
    signs = [max(old.piece.name.split("\0"), key=len), *(check.text for check in old.piece.assertions)]
    return any("".join(sign.replace("\\", "").split()) in text for sign in signs)


def _cases(tests: Iterable[Written]) -> tuple[TestCase, ...]:
    return tuple(test.case for test in tests)
