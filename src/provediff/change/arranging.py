"""Gives the files of one side with some of the other side's, and some of ours, laid over them."""

from collections.abc import Collection, Mapping

from provediff.change.files import folders_of, parents
from provediff.change.store import FILE, LINK, PROGRAM, Entry, Store
from provediff.change.trees import Content, GitTree, NewFile


def arranged(
    store: Store, own: GitTree, other: GitTree, borrowed: Collection[str], written: Mapping[str, bytes | None]
) -> GitTree:
    """Takes `borrowed` files as the other side has them, and puts `written` on top. None deletes a file."""
    if not borrowed and not written:
        return own
    files = dict(own.files)
    for path in borrowed:
        files.pop(path, None)
    _overlay(files, {path: other.files[path] for path in borrowed if path in other.files})
    kept = {path: new for path, new in written.items() if new is not None}
    for path in written.keys() - kept.keys():
        files.pop(path, None)
    _overlay(files, {path: _written(store, path, files.get(path), new) for path, new in kept.items()})
    return GitTree(store, files)


def _written(store: Store, path: str, old: Content | None, content: bytes) -> Content:
    if isinstance(old, Entry) and old.mode != LINK and store.read(path, old) == content:
        return old
    return NewFile(PROGRAM if old and old.mode == PROGRAM else FILE, content)


def _overlay(files: dict[str, Content], top: Mapping[str, Content]) -> None:
    """Where one has a file and the other a folder of the same name, `top` wins."""
    if new := top.keys() - files.keys():
        for folder in folders_of(new):
            files.pop(folder, None)
        if hiding := new & folders_of(files):
            for path in [path for path in files if not hiding.isdisjoint(parents(path))]:
                del files[path]
    files.update(top)
