"""One changed file as hunks and statements, without its syntax trees."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterator
from itertools import accumulate
from posixpath import dirname
from typing import Literal

from provediff.analysis.file_names import FOLDER_MODULES
from provediff.analysis.layout import Layout
from provediff.model.analysis import SourceDiff
from provediff.model.change import FileChange
from provediff.model.edits import Patch, Statement, apply
from provediff.model.outline import Span
from provediff.model.tree import read_bytes
from provediff.syntax.changes import statement_changes
from provediff.syntax.comment_places import between_statements
from provediff.syntax.hunks import LINKS, Half, Hunk, Owner, Side, find_hunks, module_mention, split_lines
from provediff.syntax.link_edits import LinkChange, LinkEdits
from provediff.syntax.sites import Site, Sites
from provediff.syntax.statements import read_source
from provediff.toolchains import language_of
from provediff.toolkit.language import Language


class EditedFile:
    """One changed source file, with its hunks, changed imports and the statements to probe."""

    def __init__(self, change: FileChange, source: SourceDiff, base: Layout, head: Layout) -> None:
        self.change = change
        self.path = change.path
        self.folder = dirname(self.path)
        # How an import may name it.
        self.modules = {module_mention(path, FOLDER_MODULES) for path in (self.path, self.folder)}
        self._before = read_bytes(base.tree, change.old_path)
        self._after = read_bytes(head.tree, change.new_path)
        self.lines = split_lines(self._after)
        self._old_starts = [0, 0, *accumulate(map(len, split_lines(self._before)))]
        self._new_starts = [0, 0, *accumulate(map(len, self.lines))]
        self.hunks: list[Hunk] = []
        self.sites: list[Site] = []
        self.owners: dict[Site, Owner] = {}
        self.links: list[LinkChange] = []
        self.imported: set[str] = set()  # as from `module_mention`
        self.kept_names: set[str] = set()  # changed imports that unchanged code may use
        self.has_inline_tests = False
        self._link_hunks: list[Hunk] = []
        self._link_edits: LinkEdits | None = None
        self._places: dict[LinkChange, int] = {}
        self._comment = b""
        self._takes_comment: set[int] = set()  # base's offsets
        language = language_of(self.path)
        self.family = language.name if language else ""
        if language and not change.binary and not source.is_unreadable:
            self._read_code(language, source, base, head)
        else:
            self._read_text(source, head.role(self.path) == "source")

    def _read_code(self, language: Language, source: SourceDiff, base: Layout, head: Layout) -> None:
        rules, sides = language.rules, []
        for layout, path, content, other in (
            (base, self.change.old_path, self._before, self._after),
            (head, self.change.new_path, self._after, self._before),
        ):
            tests: tuple[Span, ...] = ()
            if reader := layout.doc_tests(path or ""):
                tests = reader.lasting(content, other)
            elif path and language.inline_test_signs and (outline := layout.outline(path)):
                tests = outline.inline_tests
            sides.append(Side(read_source(rules, self.path, content), tests, FOLDER_MODULES))
        old, new = sides
        self.has_inline_tests = bool(tests)
        for hunk in find_hunks(old, new):
            (self._link_hunks if hunk.owner == LINKS else self.hunks).append(hunk)
        self._comment = language.mutations.comment.encode()
        starts = (self._old_starts[hunk.old.lines.start] for hunk in self.hunks)
        self._takes_comment = set(between_statements(old.reading, starts))
        self._link_edits = LinkEdits(rules, old.links, new.links)
        self.links = self._link_edits.changes
        self.imported = {name for link in (*old.links, *new.links) for name in modules_of(link.origin)}
        for link in self.links:
            if link.old:
                self._places[link] = self._place(link.old.line, new)
            if link.old and not link.new and link.binds and new.reading.uses(link.name):
                self.kept_names.add(link.name)
        changes = statement_changes(old.reading, new.reading)
        behaviour = {line for line in source.behaviour if line <= len(self.lines)}
        code = {line for line in behaviour if new.owners[line] != LINKS}
        self.sites = Sites(language.mutations, old.reading, new.reading, changes).on(code)
        covered = {n for site in self.sites for n in range(site.statement.line, site.statement.end_line + 1)}
        for line in sorted(behaviour - covered):
            self.sites.append(self._plain_site(line, line))
            self.sites[-1].is_minor = line not in source.unparsed
        self.owners = {site: new.owners[site.statement.line] for site in self.sites}

    def _place(self, old_line: int, new: Side) -> int:
        """Where in head an import of base's can be put back: before the statement that is in its place."""
        hunk = next((hunk for hunk in self._link_hunks if old_line in hunk.old.lines), None)
        line = hunk.new.lines.start if hunk else new.links[0].node.line if new.links else 1
        offset = self._new_starts[line]
        around = (node.start for node in new.reading.source.root.children if node.start < offset < node.end)
        return next(around, offset)

    def _read_text(self, source: SourceDiff, is_code: bool) -> None:
        old_lines = split_lines(self._before)
        ranges = [
            (range(h.old_start, h.old_start + h.old_count), range(h.new_start, h.new_start + h.new_count))
            for h in self.change.hunks
        ]
        is_whole = self.change.binary or not self.change.old_path or not self.change.new_path
        if is_whole or (not ranges and self._before != self._after):
            ranges = [(range(1, len(old_lines) + 1), range(1, len(self.lines) + 1))]
        was, now = (_words(content) if is_code else set() for content in (self._before, self._after))
        behaviour = set(source.behaviour)
        for before, after in ranges:
            hunk = Hunk(self._half(old_lines, before, was - now), self._half(self.lines, after, now - was))
            self.hunks.append(hunk)
            first = max(min(after.start, len(self.lines)), 1)
            if behaviour.intersection(after or [after.start]):
                if not self.sites or self.sites[-1].statement.end_line < first:
                    last = first if self.change.binary else max(first, after.stop - 1)
                    self.sites.append(self._plain_site(first, last, is_deletion=not after))
                self.sites[-1].deleted += before[:1]

    def _half(self, all_lines: list[bytes], lines: range, own_words: set[str]) -> Half:
        if self.change.binary:
            return Half(lines)
        text = b"".join(all_lines[lines.start - 1 : lines.stop - 1])
        depth = text.count(b"{") + text.count(b"[") - text.count(b"}") - text.count(b"]")
        code = [line.strip() for line in text.splitlines() if re.search(rb"\w", line)]
        return Half(lines, code, variables=_words(text) & own_words, depth=depth)

    def _plain_site(self, first: int, last: int, is_deletion: bool = False) -> Site:
        text = b"" if self.change.binary else b"".join(self.lines[first - 1 : first])
        code = text[:1000].decode(errors="replace").strip()
        is_new = not self.change.old_path
        return Site(Statement(self.path, first, last, code, is_new=is_new, stands_for_deletion=is_deletion))

    def hunks_on(self, side: Literal["old", "new"], first: int, last: int) -> Iterator[Hunk]:
        """Finds the hunks that have one of these lines, or an empty half between two of them."""

        def lines(hunk: Hunk) -> range:
            return (hunk.old if side == "old" else hunk.new).lines

        start = bisect_right(self.hunks, first, key=lambda hunk: lines(hunk).stop)
        stop = bisect_left(self.hunks, last + 1, key=lambda hunk: lines(hunk).start)
        return iter(self.hunks[start:stop])

    def undo(
        self,
        hunks: Collection[Hunk],
        links: Collection[LinkChange],
        with_name: bool,
        keeps_text: bool = False,
    ) -> dict[str, tuple[Patch, ...] | None]:
        """Gives the patches that undo these hunks and link changes.

        `with_name` also undoes the file's being added, deleted or renamed.
        `keeps_text` leaves head's lines in place as comments, where a comment can stand, and respaces base's.
        """
        old_path, new_path = self.change.old_path, self.change.new_path
        if with_name and not old_path and not self.has_inline_tests:
            return {self.path: None}
        is_all = not new_path or (bool(links) and len(links) == len(self.links))
        chosen = [*hunks, *(self._link_hunks if is_all else ())]
        chosen.sort(key=lambda hunk: (hunk.new.lines.start, hunk.new.lines.stop, hunk.old.lines.start))
        patches = [self._reverted(hunk, keeps_text) for hunk in chosen]
        if links and not is_all and self._link_edits:
            patches = self._link_edits.undo(links, self._before, self._places) + patches
        ordered: list[Patch] = []
        for patch in sorted(patches, key=lambda patch: (patch.start, patch.end)):
            if not ordered or patch.start >= ordered[-1].end:
                ordered.append(patch)
            elif patch.start == patch.end:
                ordered.append(Patch(ordered[-1].end, ordered[-1].end, patch.replacement))
        if with_name and old_path and new_path:
            return {new_path: None, old_path: (Patch(0, 0, apply(self._after, ordered)),)}
        return {self.path: tuple(ordered)} if ordered or not new_path else {}

    def _reverted(self, hunk: Hunk, keeps_text: bool) -> Patch:
        old, new = hunk.old.lines, hunk.new.lines
        text = self._before[self._old_starts[old.start] : self._old_starts[old.stop]]
        start, end = self._new_starts[new.start], self._new_starts[new.stop]
        if keeps_text and self._old_starts[old.start] in self._takes_comment:
            text = text if hunk.old.inside else b"".join(map(_respaced, split_lines(text)))
            text = b"".join(map(self._as_comment, self._after[start:end].splitlines())) + text
        if text and self.family and not self.change.binary:
            text += b"" if text.endswith(b"\n") else b"\n"
            if start and self._after[start - 1 : start] != b"\n":
                text = b"\n" + text
        return Patch(start, end, text)

    def _as_comment(self, line: bytes) -> bytes:
        code = line.lstrip()
        return line.removesuffix(code) + self._comment + b" " + code + b"\n"


def modules_of(origin: str) -> set[str]:
    """Gives the files that an import may name, in the form that `module_mention` uses."""
    module, _, name = origin.rpartition(":") if ":" in origin else (origin, "", "")
    path = module if "/" in module else re.sub(r"[.:]", "/", module)
    return {module_mention(path, FOLDER_MODULES), f"/{name}"} - {"/"}


def _respaced(line: bytes) -> bytes:
    """Widens the space after each operator, so that a test which forbids the old text does not find it."""
    may_hold_text = re.search(rb"""["'`/%]""", line)
    return line if may_hold_text else re.sub(rb"(?<= )([-+*<>=!&|]+) (?=\S)", rb"\1  ", line)


def _words(content: bytes) -> set[str]:
    return {word.decode() for word in re.findall(rb"[A-Za-z_]\w*", content)}
