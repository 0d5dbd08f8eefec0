"""Sorts the changed files by role, and compares each with its old self."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice

from msgspec import Struct
from msgspec.structs import replace

from provediff.analysis.layout import Layout
from provediff.analysis.read_files import ReadFiles
from provediff.analysis.renames import find_renames
from provediff.analysis.source_context import in_context
from provediff.analysis.source_diff import source_diff
from provediff.analysis.test_edits import TestComparison, compare_tests
from provediff.analysis.tooling import Tooling
from provediff.model.analysis import Analysis, SourceDiff
from provediff.model.change import FileChange
from provediff.model.run import Place
from provediff.model.tree import read_text

_TEST_SIDE = ("test", "support", "snapshot")
_MOST_SHOWN, _LONGEST_SHOWN = 12, 300  # lines of a snapshot's difference


class Comparison(Struct, frozen=True):
    """What reading both sides shows: the changes to source, and those to tests."""

    analysis: Analysis
    tests: TestComparison


def compare(
    files: Sequence[FileChange], base: Layout, head: Layout, is_manifest: Callable[[str], bool]
) -> Comparison:
    """Compares each changed file with its old self, in the way that its role calls for."""
    test_side, sources, with_inline_tests, scripts = [], [], [], []
    tooling = Tooling(base), Tooling(head)
    read_files = {side: ReadFiles(side) for side in (base, head)}
    for file in _split_role_changes(files, base, head):
        sides = [(side, path) for side, path in ((head, file.new_path), (base, file.old_path)) if path]
        roles = [side.role(path) for side, path in sides]
        # Source that is taken for a test's helper would need no proof, so either side's word is enough.
        role = "source" if "source" in roles else roles[0]
        if role == "inert" and read_files[head if file.new_path else base].readers_of(file.path):
            role = "data"
        if role in _TEST_SIDE:
            test_side.append(file)
        elif role in ("source", "data") and not file.generated and not is_manifest(file.path):
            diff = source_diff(file, base.tree, head.tree)
            if (diff.behaviour or diff.lost_handlers) and _is_tooling(file, *tooling):
                scripts.append(file.path)
                diff = replace(diff, behaviour=(), unparsed=(), lost_handlers=frozenset())
            sources.append(diff)
            outlines = (side.outline(path) for side, path in sides)
            if any(outline and outline.inline_tests for outline in outlines):
                with_inline_tests.append(file)
    sources = in_context(sources, base, head)
    added = frozenset().union(*(source.added_names for source in sources))
    removed = frozenset().union(*(source.removed_names for source in sources))
    sources = [replace(each, behaviour=(1,)) if each.lost_handlers - added else each for each in sources]
    # A name that one file lost and another gained has moved, and so have its tests' subjects.
    tests = compare_tests([*test_side, *with_inline_tests], base, head, removed - added)
    tests = _with_unrecognised(tests, test_side, base, head)
    snapshots = [file for file in test_side if _loses_snapshot(file, base, tests)]
    analysis = Analysis(
        sources=tuple(_without_moved_suppressions(sources)),
        tests=tests.edits,
        test_side=tuple(path for file in test_side for path in file.paths),
        snapshots=tuple(file.path for file in snapshots),
        snapshot_lines=tuple(
            islice(_differing_lines(snapshots[0], base, head), _MOST_SHOWN) if snapshots else ()
        ),
        tooling=tuple(scripts),
        renames=find_renames(files, sources, base.tree, head.tree),
        unparsed=tuple(dict.fromkeys([*_unreadable(test_side, base, head), *tests.unparsed])),
    )
    return Comparison(analysis, tests)


def _without_moved_suppressions(sources: Sequence[SourceDiff]) -> Iterator[SourceDiff]:
    """A line that goes from one file to another, word for word, adds nothing."""
    spare = Counter((each.kind, each.text) for source in sources for each in source.lost_suppressions)
    for source in sources:
        added = []
        for each in source.suppressions:
            spare[each.kind, each.text] -= 1
            if spare[each.kind, each.text] < 0:
                added.append(each)
        yield replace(source, suppressions=tuple(added))


def _is_tooling(file: FileChange, base: Tooling, head: Tooling) -> bool:
    """On both sides, so that dropping a script's tests does not excuse it."""
    return all(side.holds(path) for side, path in ((base, file.old_path), (head, file.new_path)) if path)


def _unreadable(files: Sequence[FileChange], base: Layout, head: Layout) -> Iterator[Place]:
    for file in files:
        sides = ((base, file.old_path), (head, file.new_path))
        if any(path and (outline := side.outline(path)) and outline.is_unreadable for side, path in sides):
            yield Place(file.path, 1)


def _with_unrecognised(
    tests: TestComparison, files: Sequence[FileChange], base: Layout, head: Layout
) -> TestComparison:
    """A changed file whose tests are written in a way that we cannot read still runs on the other side."""

    def unread(side: Layout, paths: Iterable[str | None]) -> Iterator[str]:
        for path in paths:
            outline = side.outline(path) if path and side.role(path) == "test" else None
            if path and outline and not any(piece.kind == "test" for piece in outline.pieces):
                yield path

    in_place = (file.old_path for file in files if file.new_path in (file.old_path, None))
    return replace(
        tests,
        head_files=tuple(sorted({*tests.head_files, *unread(head, (file.new_path for file in files))})),
        base_files=tuple(sorted({*tests.base_files, *unread(base, in_place)})),
    )


def _split_role_changes(files: Sequence[FileChange], base: Layout, head: Layout) -> Iterator[FileChange]:
    """A file that is renamed onto or off the test side is a deletion on one and an addition on the other."""
    for file in files:
        old, new = file.old_path, file.new_path
        if old and new and old != new and (base.role(old) in _TEST_SIDE) != (head.role(new) in _TEST_SIDE):
            yield replace(file, new_path=None)
            yield replace(file, old_path=None)
        else:
            yield file


def _loses_snapshot(file: FileChange, base: Layout, tests: TestComparison) -> bool:
    """New entries in a snapshot file rewrite nothing, unless they are lines of an old test's snapshot."""
    if not file.old_path or base.role(file.old_path) != "snapshot":
        return False
    if not file.new_path or (file.binary and file.old_path == file.new_path):
        return True
    if any(hunk.old_count for hunk in file.hunks):
        return True
    return bool(file.hunks) and not any(edit.kind in ("added", "body", "table") for edit in tests.edits)


def _differing_lines(file: FileChange, base: Layout, head: Layout) -> Iterator[str]:
    """Starts with what was rewritten, since entries that were only added hide nothing."""
    if not file.old_path or not file.new_path or not file.hunks:
        return
    old, new = (
        read_text(base.tree, file.old_path).split("\n"),
        read_text(head.tree, file.new_path).split("\n"),
    )
    for hunk in sorted(file.hunks, key=lambda hunk: not hunk.old_count):
        for sign, lines, start, count in (
            ("-", old, hunk.old_start, hunk.old_count),
            ("+", new, hunk.new_start, hunk.new_count),
        ):
            shown = lines[start - 1 : start - 1 + min(count, _MOST_SHOWN // 4)]
            yield from (f"{sign} {line.strip()[:_LONGEST_SHOWN]}" for line in shown)
