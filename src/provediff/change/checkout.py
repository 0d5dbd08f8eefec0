"""A clean copy of one side, which is rearranged before each test run."""

import contextlib
import os
import shutil
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from msgspec import Struct

from provediff.change.arranging import arranged
from provediff.change.files import (
    children,
    disk_errors_explained,
    ensure_folder,
    is_folder,
    remove,
)
from provediff.change.origin import origin_of, origin_section
from provediff.change.repository import Repository
from provediff.change.slots import Slot
from provediff.change.store import Store, create_git_dir
from provediff.change.tracked import TrackedFiles
from provediff.change.trees import GitTree
from provediff.change.untracked import UntrackedFiles
from provediff.host.git import GitError
from provediff.model.tool_needs import InstallLayout
from provediff.model.tree import Tree


class Version(Struct, frozen=True):
    """One side's commit and files."""

    commit: str
    tree_id: str  # of the files as checked out: with submodules flattened and filters applied
    tree: GitTree


class Checkout:
    """A folder with one side's files, in which tests run. For one thread at a time."""

    def __init__(
        self, store: Store, slot: Slot, own: Version, other: Version, installs: InstallLayout
    ) -> None:
        self.path = slot.checkout
        self.scratch = slot.own / "scratch"
        self.cache = slot.own / "cache"
        self._store = store
        self._slot = slot
        self._own = own
        self._other = other
        self._tree = own.tree
        self._record = slot.own / "files"
        self._tracked = TrackedFiles(self.path)
        self._untracked = UntrackedFiles(store, self.path, installs)
        self._is_consistent = False

    @property
    def tree(self) -> Tree:
        """The files as now arranged."""
        return self._tree

    @property
    def own_tree(self) -> Tree:
        """Its side's files, with nothing laid over them."""
        return self._own.tree

    @property
    def git_folders(self) -> tuple[Path, ...]:
        """What its `.git` borrows objects from."""
        return tuple(self._store.lenders)

    def seal(self) -> None:
        """Keeps what is untracked now, such as packages and build output, until the checkout is released."""
        with disk_errors_explained():
            self._untracked.seal(self._tracked.untracked())

    def arrange(self, borrowed: Collection[str] = (), written: Mapping[str, bytes | None] = {}) -> bool:
        """Fills the checkout with its own side's files.

        `borrowed` files are as the other side has them, and `written` goes on top.
        None in `written` deletes a file. Returns whether a tracked file was written or deleted.
        """
        tree = arranged(self._store, self._own.tree, self._other.tree, borrowed, written)
        with disk_errors_explained():
            self._is_consistent = False
            self._make_folders()
            changed, untracked = self._tracked.update(tree, self._untracked.spared_folders)
            self._tree, self._is_consistent = tree, True
            if any(path.endswith(".gitignore") for path in changed):
                self._untracked.forget_rules()
            self._untracked.clean(untracked)
        return bool(changed)

    def rewritten(self, paths: Collection[str]) -> set[str]:
        """Gives those of these tracked files that have lost the content that the last `arrange` gave them."""
        return self._tracked.rewritten(self._tree, paths)

    def keeps_all_written(self) -> bool:
        """Says whether the next `arrange` would leave all that has been written since the last."""
        return not self.rewritten(self._tree.paths) and not self._untracked.strays(self._tracked.untracked())

    def prepare(self, keeps: Sequence[str], repository: Repository, tags: Mapping[str, str]) -> None:
        """Fills the folder with its side's files, reusing what an earlier checkout left where it can."""
        with disk_errors_explained():
            intact = all(map(is_folder, (self.path.parent, self.path, self._slot.own)))
            if intact and self._tracked.load(self._record):
                self._make_folders()
                for beside in children(self.path.parent):
                    if beside.name != self.path.name:
                        remove(beside.path)
                untracked = self._tracked.update(self._tree, frozenset()).untracked
            else:
                self._rebuild()
                untracked = self._tracked.untracked()
            self._untracked.keep_only(untracked, keeps)
            self._make_git_dir(repository, tags)
        self._is_consistent = True

    def release(self) -> None:
        """Records the state of the files, so that the next checkout here can reuse them."""
        if self._is_consistent and is_folder(self._slot.own):
            with contextlib.suppress(OSError):  # without a record, the next run rebuilds the slot
                remove(self._record)
                self._tracked.save(self._record)

    def _rebuild(self) -> None:
        self._slot.wipe()
        self._make_folders()
        git = self._store.git.inside(self.path).using(GIT_INDEX_FILE=self._store.index(self._own.tree_id))
        if os.name == "nt":
            git = git.using("core.symlinks=false")
        # Git can succeed with a file missing, and fail with one cut short. Then `update` writes
        # whatever was not adopted, or names the cause.
        with contextlib.suppress(GitError):
            git.run("checkout-index", "--all")
            if self._tracked.adopt(self._tree):
                return
        self._tracked.update(self._tree, frozenset())

    def _make_folders(self) -> None:
        for folder in (self.path.parent, self.path, self._slot.own, self.cache, self.scratch):
            ensure_folder(folder)
        for leftover in children(self.scratch):
            remove(leftover.path)

    def _make_git_dir(self, repository: Repository, tags: Mapping[str, str]) -> None:
        """For the tests alone. We never run git with it."""
        folder = self.path / ".git"
        remove(folder)
        create_git_dir(folder, self._store.object_format, self._store.lenders)
        with open(folder / "config", "a", encoding="ascii") as config:
            config.write(origin_section(origin_of(repository.git)))
        refs = {"refs/heads/main": self._own.commit, **tags}
        # The .NET SDK reads this file in every build, and fails without the header.
        lines = ["# pack-refs with: \n", *(f"{refs[name]} {name}\n" for name in refs)]
        (folder / "packed-refs").write_bytes(os.fsencode("".join(lines)))
        shutil.copyfile(self._store.index(self._own.commit), folder / "index")
        if repository.shallow_file.is_file():
            shutil.copyfile(repository.shallow_file, folder / "shallow")
