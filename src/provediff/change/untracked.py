"""Clears a checkout of the files that installs, builds and tests left in it."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path

from provediff.change.files import children, folders_of, is_folder, is_installed, remove
from provediff.change.store import Store
from provediff.host.git import Git
from provediff.model.tool_needs import InstallLayout

Matcher = Callable[[list[str]], set[str]]


class UntrackedFiles:
    """Decides which of a checkout's untracked files stay, and deletes the others.

    Each method is given the outermost untracked paths, and looks inside only where it must.
    """

    def __init__(self, store: Store, top: Path, installs: InstallLayout) -> None:
        self._installs = installs
        self._store = store
        self._top = top
        self._sealed: set[str] = set()  # files, and folders that stay whole
        self._sealed_folders: set[str] = set()  # these stay, but not what is put in them later
        self._ignored: set[str] = set()

    @property
    def spared_folders(self) -> set[str]:
        """The folders that must stay because they hold something sealed."""
        return folders_of(path for path in self._sealed if not path.endswith(self._installs.bytecode_folders))

    def keep_only(self, paths: list[str], patterns: Sequence[str]) -> None:
        """Deletes all but what matches the gitignore patterns, and seals that."""
        if not paths:
            return
        rules = self._store.new_path()
        rules.write_bytes(os.fsencode("\n".join(patterns)))
        # In an empty work tree, where the project's own rules do not count and only a slash shows a folder.
        git = self._store.git.using(f"core.excludesFile={rules}")

        def kept(level: list[str]) -> set[str]:
            asked = [f"{path}/" if is_folder(self._top / path) else path for path in level]
            return {path.rstrip("/") for path in _matching(git, asked)} if patterns else set()

        self._sealed = self._sweep(paths, kept)

    def seal(self, paths: list[str]) -> None:
        """Marks what is there now, so that `clean` leaves it."""

        def whole(level: list[str]) -> set[str]:
            packages = {path for path in level if is_installed(f"{self._top}/{path}", self._installs)}
            return packages | self._find_ignored([path for path in level if is_folder(self._top / path)])

        matched, files, folders = self._explore(paths, whole)
        self._sealed, self._sealed_folders = matched.union(files), set(folders)

    def clean(self, paths: list[str]) -> None:
        """Deletes what is neither sealed nor ignored by the project."""
        self._sweep(paths, self._staying)

    def strays(self, paths: list[str]) -> list[str]:
        """Lists the files that `clean` would delete."""
        return self._explore(paths, self._staying)[1]

    def forget_rules(self) -> None:
        """Forgets which paths were ignored, for when the ignore rules may have changed."""
        self._ignored.clear()

    def _staying(self, level: list[str]) -> set[str]:
        unsealed = [path for path in level if path not in self._sealed]
        return self._sealed.intersection(level) | self._find_ignored(unsealed)

    def _find_ignored(self, paths: list[str]) -> set[str]:
        unknown = [path for path in paths if path not in self._ignored]
        self._ignored |= _matching(self._store.git.inside(self._top), unknown)
        return self._ignored.intersection(paths)

    def _sweep(self, paths: list[str], stays: Matcher) -> set[str]:
        matched, files, folders = self._explore(paths, stays)
        needed = folders_of(matched) | self._sealed_folders
        for path in files + [folder for folder in reversed(folders) if folder not in needed]:
            remove(self._top / path)
        return matched

    def _explore(self, level: list[str], matcher: Matcher) -> tuple[set[str], list[str], list[str]]:
        """What matches, then the other files and folders. A level at a time, to start few processes."""
        matched: set[str] = set()
        files, folders = [], []
        while level:
            matched |= matcher(level)
            below = []
            for path in level:
                if path in matched:
                    continue
                if not is_folder(self._top / path):
                    files.append(path)
                    continue
                folders.append(path)
                below += [f"{path}/{child.name}" for child in children(self._top / path)]
            level = below
        return matched, files, folders


def _matching(git: Git, paths: list[str]) -> set[str]:
    if not paths:
        return set()
    asked = (f"./{path}" for path in paths)  # a leading colon would be read as pathspec magic
    return {
        path[2:]
        for path in git.records("check-ignore", "--no-index", "-z", "--stdin", stdin=asked, ok=(0, 1))
    }
