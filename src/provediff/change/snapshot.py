"""Base and head, fixed at one moment: later edits on disk do not reach them."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property
from pathlib import Path

from msgspec.structs import replace

from provediff.change import attributes, diff, working
from provediff.change.absent import absent_files, stand_ins
from provediff.change.arranging import arranged
from provediff.change.checkout import Checkout, Version
from provediff.change.commits import Commit, list_commits
from provediff.change.files import disk_errors_explained, is_installed
from provediff.change.repository import Repository, locate
from provediff.change.revisions import Revisions, resolve, way_back
from provediff.change.slots import run_folder, take_slot
from provediff.change.store import SUBMODULE, Entries, Entry, Store
from provediff.change.trees import GitTree, flatten
from provediff.model.change import Change, FileChange, Side, StandIn
from provediff.model.errors import NoChangeError, ProvediffError
from provediff.model.options import Options, SavedTree
from provediff.model.tool_needs import InstallLayout
from provediff.model.tree import Tree

WORKING_TREE = "working tree"


class Snapshot:
    """A change, with the files of both its sides. Safe to use from several threads."""

    def __init__(
        self,
        store: Store,
        repository: Repository,
        revisions: Revisions,
        options: Options,
        installs: InstallLayout,
    ) -> None:
        self.repository = repository.top
        self._store = store
        self._source = repository
        self._installs = installs
        self._tags = revisions.tags

        if options.since:
            store.borrow_objects(map(Path, options.since.object_folders))
        base_commit = revisions.base or store.write_commit(store.write_tree({}), None)
        head_commit = revisions.head or base_commit
        head, head_tree = self._committed(head_commit)
        base, base_tree = (head, head_tree) if base_commit == head_commit else self._committed(base_commit)
        head_ref = revisions.head_ref
        uncommitted: tuple[str, ...] = ()
        if options.working or (options.head is None and base == head):
            head_ref = WORKING_TREE
            if revisions.working_base and revisions.working_base != base_commit:
                base_commit = revisions.working_base
                base, base_tree = self._committed(base_commit)
            if (disk := working.read_disk(store, repository, installs)) != head:
                head, head_tree = disk, store.write_tree(disk)
                head_commit = store.write_commit(head_tree, revisions.head)
            if options.reverted:
                base = self._with_reverted(head, options.reverted)
                base_tree = store.write_tree(base)
                base_commit = store.write_commit(base_tree, revisions.head)
        elif revisions.head_is_on_disk:
            uncommitted = working.edited_paths(store, repository, installs, head)

        self._last_commit, self._head_entries = revisions.head, head
        self._absent = absent_files(store, base, head)
        self._stand_ins: set[StandIn] = set()
        self._versions: dict[Side, Version] = {
            "base": self._version(base_commit, base_tree, base),
            "head": self._version(head_commit, head_tree, head),
        }
        files = self._changed_files(base_tree, base)
        self.change = Change(
            base_commit,
            head_commit,
            head_ref,
            files,
            uncommitted,
            self._absent,
            tuple(sorted(self._stand_ins)),
            self._versions["head"].tree.aliases(path for file in files for path in file.paths),
        )

    @cached_property
    def committed_at(self) -> int | None:
        """When head was committed, in seconds since 1970. None for the files on disk."""
        if self.change.head_ref == WORKING_TREE:
            return None
        lines = self._store.git.lines("cat-file", "commit", self.change.head)
        found = (re.fullmatch(r"committer .*> (\d{1,10}) [+-]\d+", line) for line in lines)
        return next((int(match[1]) for match in found if match), None)

    def subjects(self) -> list[str]:
        """Lists the subjects of the change's commits, without merges.

        Empty if they do not speak for all of it, as with uncommitted work on top.
        """
        is_committed = self.change.head == self._last_commit
        return [each.subject for each in self.commits if not each.is_merge] if is_committed else []

    @cached_property
    def commits(self) -> list[Commit]:
        """The change's commits, newest first."""
        if self._last_commit in (None, self.change.base):
            return []
        git = self._store.git.using(GIT_SHALLOW_FILE=self._source.shallow_file)
        return list_commits(git, f"{self.change.base}..{self._last_commit}")

    def edited_since(self) -> tuple[str, ...]:
        """Lists the files that have changed on disk since they were read as head."""
        if self.change.head_ref != WORKING_TREE:
            return ()
        with suppress(ProvediffError, OSError):  # such as a merge that began meanwhile
            then, now = self._head_entries, working.read_disk(self._store, self._source, self._installs)
            return tuple(sorted({path for path, _ in then.items() ^ now.items()}))
        return ()

    def ignored_paths(self) -> list[str]:
        """Lists the outermost ignored paths on disk, without installs. A folder ends in a slash."""
        listing = ("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
        paths = self._store.shielded(self._source).records(*listing)
        return [p for p in paths if not is_installed(f"{self.repository}/{p.rstrip('/')}", self._installs)]

    def tree(self, side: Side) -> Tree:
        """Gives one side's files."""
        return self._versions[side].tree

    def arranged(self, side: Side, borrowed: Collection[str], written: Mapping[str, bytes | None]) -> GitTree:
        """Gives the files that `Checkout.arrange` would give a checkout of this side."""
        own, other = (self._versions[each].tree for each in (side, "base" if side == "head" else "head"))
        return arranged(self._store, own, other, borrowed, written)

    @contextmanager
    def checkout(self, side: Side, keeps: Sequence[str] = (), label: str = "") -> Iterator[Checkout]:
        """Makes a checkout of one side, held while the context lasts.

        `keeps` are gitignore patterns for what may stay from the last checkout of this side and label.
        """
        other = self._versions["head" if side == "base" else "base"]
        with take_slot(self.repository, f"{side} {label}") as slot:
            checkout = Checkout(self._store, slot, self._versions[side], other, self._installs)
            checkout.prepare(keeps, self._source, self._tags)
            try:
                yield checkout
            finally:
                checkout.release()

    def _committed(self, commit: str) -> tuple[Entries, str]:
        """Its files, those of submodules too, and a name for their tree."""
        entries = self._store.entries(commit)
        flat = flatten(self._store, self._source, entries)
        return flat, commit if flat == entries else self._store.write_tree(flat)

    def _with_reverted(self, entries: Entries, reverted: Mapping[str, SavedTree]) -> Entries:
        result = {path: entry for path, entry in entries.items() if path not in reverted}
        for saved in set(reverted.values()):
            self._store.borrow_objects(map(Path, saved.object_folders))
            earlier = self._committed(saved.commit)[0]
            result |= {
                path: earlier[path] for path in reverted if reverted[path] == saved and path in earlier
            }
        return result

    def _version(self, commit: str, tree: str, entries: Entries) -> Version:
        present = dict(entries)
        for path in self._absent:
            del present[path]
        converted, pointers = attributes.as_checked_out(self._store, self._source, tree, present)
        self._stand_ins.update(stand_ins(self._store, present), (StandIn(path, "lfs") for path in pointers))
        if converted != entries:
            tree = self._store.write_tree(converted)
        files = {path: entry for path, entry in converted.items() if entry.mode != SUBMODULE}
        return Version(commit, tree, GitTree(self._store, files))

    def _changed_files(self, base_tree: str, base_entries: Entries) -> tuple[FileChange, ...]:
        base, head = self._versions["base"], self._versions["head"]
        files = diff.compare(self._store, base.tree_id, head.tree_id)
        paths = [path for file in files for path in file.paths]
        generated = attributes.generated(self._store, base_tree, base_entries, paths)
        marked = []
        for file in files:
            sides = (base.tree.files.get(file.old_path or ""), head.tree.files.get(file.new_path or ""))
            if any(isinstance(entry, Entry) and entry.large_file for entry in sides):
                file = replace(file, hunks=(), binary=True)  # git compared the pointers
            # Moving source into a generated folder does not exempt it.
            marked.append(replace(file, generated=generated.issuperset(file.paths)))
        return tuple(marked)


@contextmanager
def open_snapshot(
    start: Path, options: Options, installs: InstallLayout, may_be_empty: bool = False
) -> Iterator[Snapshot]:
    """Fixes the change that the options name. Untracked folders of `installs` are no part of it."""
    repository = locate(start)
    revisions = resolve(repository, options)
    with run_folder(repository.top) as folder, ExitStack() as stack:
        with disk_errors_explained():
            store = Store(folder, repository)
            stack.callback(store.close)
            snapshot = Snapshot(store, repository, revisions, options, installs)
        if not snapshot.change.files and not may_be_empty:
            hint = " For your uncommitted edits, use --working instead of --head."
            raise NoChangeError(
                f"There is nothing to verify: {options.head or 'this branch'} changes no file "
                f"since {revisions.base_name}.",
                way_back(repository, options) + (hint if snapshot.change.uncommitted else ""),
            )
        yield snapshot
