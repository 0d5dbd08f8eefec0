"""Keeps a checkout's tracked files as they should be, writing only those that differ."""

import contextlib
import hashlib
import os
import stat
import struct
import sys
import time
from collections.abc import Collection, Set
from pathlib import Path
from typing import NamedTuple

import msgspec

from provediff.change.files import children, ensure_folder, folders_of, is_folder, parents, remove
from provediff.change.store import LINK, PROGRAM
from provediff.change.trees import Content, GitTree, NewFile
from provediff.model.errors import ProvediffError

_SECOND = 10**9
_SIGNATURE = struct.Struct("<dqQQQ")  # a file's mtime, ctime, size, inode and mode; packed, as there are many
Signature = bytes
Record = tuple[str, Signature]  # what we wrote, and how the file looked then


class Update(NamedTuple):
    """What bringing a checkout up to date did, and what it left."""

    changed: list[str]  # written or deleted
    untracked: list[str]


class TrackedFiles:
    """A record of the tracked files in a checkout, by which it is brought up to date.

    We keep this record ourselves, outside the checkout: tests may alter the index in its `.git`.
    """

    def __init__(self, top: Path) -> None:
        self._top = str(top)
        self._records: dict[str, Record] = {}
        self._latest: dict[str, int] = {}  # the latest whole second that a path had before its present one
        self._folders: set[str] = set()

    def load(self, file: Path) -> bool:
        """Reads a saved record, and says whether that worked.

        Uses the file up, so that a run that is killed leaves no record to be trusted.
        """
        shape = tuple[bytes, list[Record], bytes, list[int]]
        try:
            paths, records, retired, seconds = msgspec.msgpack.decode(file.read_bytes(), type=shape)
            file.unlink()
            self._records = dict(
                zip(map(sys.intern, os.fsdecode(paths).split("\0")[:-1]), records, strict=True)
            )
            self._latest = dict(zip(os.fsdecode(retired).split("\0")[:-1], seconds, strict=True))
        except (OSError, ValueError, msgspec.DecodeError):
            self._records = {}
            return False
        self._folders = folders_of(self._records)
        return True

    def save(self, file: Path) -> None:
        """Writes the record to a file."""
        # Names go as bytes, since they need not be valid text.
        paths, retired = (os.fsencode("\0".join([*names, ""])) for names in (self._records, self._latest))
        records, seconds = list(self._records.values()), list(self._latest.values())
        file.write_bytes(msgspec.msgpack.encode((paths, records, retired, seconds)))

    def adopt(self, tree: GitTree) -> bool:
        """Records the files that git has just written into an empty folder, and says if that is all."""
        self._folders = folders_of(tree.paths)
        for path, signature in self._survey(tree.paths)[0].items():
            file = tree.files[path]
            if isinstance(file, NewFile) or not file.large_file:
                self._records[path] = _key(file), signature
        return len(self._records) == len(tree.files)

    def untracked(self) -> list[str]:
        """Lists the untracked paths. A folder with no tracked file is named without its content."""
        return self._survey(self._records.keys(), look=False)[1]

    def rewritten(self, tree: GitTree, paths: Collection[str]) -> set[str]:
        """Picks the paths whose files no longer hold what the tree has."""

        def is_intact(path: str) -> bool:
            with contextlib.suppress(OSError):
                if _signature(os.lstat(f"{self._top}/{path}")) == self._records[path][1]:
                    return True
            return self._holds(tree, path, any_rights=True)

        return {path for path in paths if path in self._records and not is_intact(path)}

    def update(self, tree: GitTree, spared_folders: Set[str]) -> Update:
        """Makes the files match a tree."""
        found, others = self._survey(self._records.keys())
        dropped = [path for path in self._records if path not in tree.files]
        stale = []
        for path, file in tree.files.items():
            key, signature = self._records.get(path, ("", None))
            now = found.get(path)
            if key != _key(file) or not now or not signature:
                stale.append(path)
            elif now != signature:
                # A hard link to it changes its signature too.
                if _modified(now) == _modified(signature) and self._holds(tree, path):
                    self._records[path] = key, now
                else:
                    stale.append(path)
        reshaped = any(path not in self._records for path in stale)
        for path in dropped + stale:
            _, recorded = self._records.pop(path, ("", None))
            for signature in filter(None, (recorded, found.get(path))):
                self._latest[path] = max(self._latest.get(path, 0), int(_modified(signature)))
            if path in found:
                remove(f"{self._top}/{path}")
        if dropped or reshaped:
            before, self._folders = self._folders, folders_of(tree.paths)
            # With what is ignored in them: Python imports a folder that holds only bytecode.
            for folder in sorted(before - self._folders - spared_folders):
                if all(is_folder(f"{self._top}/{name}") for name in [folder, *parents(folder)]):
                    remove(f"{self._top}/{folder}")
        ready: set[str] = set()
        for path in stale:
            self._write(tree, path, ready)
        # A file that was missing may have had something else in its folder's place.
        needs_another_look = dropped or not found.keys() >= set(stale)
        return Update(dropped + stale, self.untracked() if needs_another_look else others)

    def _survey(self, paths: Set[str], look: bool = True) -> tuple[dict[str, Signature], list[str]]:
        """The tracked files that are there, and all else. It follows no link."""
        found, others, pending = {}, [], [""]
        while pending and is_folder(self._top):
            prefix = pending.pop()
            for child in children(f"{self._top}/{prefix}"):
                path = prefix + child.name
                if path in paths:
                    if look:
                        try:
                            found[sys.intern(path)] = _signature(os.lstat(child.path))
                        except FileNotFoundError:  # a test's daemon may still be at work
                            continue
                elif path in self._folders and is_folder(child.path):
                    pending.append(f"{path}/")
                elif path != ".git":
                    others.append(path)
        return found, others

    def _holds(self, tree: GitTree, path: str, any_rights: bool = False) -> bool:
        file = f"{self._top}/{path}"
        try:
            *_, size, _, mode = _SIGNATURE.unpack(_signature(os.lstat(file)))
            *_, old_size, _, old_mode = _SIGNATURE.unpack(self._records[path][1])
            if size != old_size or (stat.S_IFMT(mode ^ old_mode) if any_rights else mode != old_mode):
                return False
            content = os.fsencode(os.readlink(file)) if stat.S_ISLNK(mode) else Path(file).read_bytes()
        except OSError:
            return False
        return content == tree.stored(path)

    def _write(self, tree: GitTree, path: str, ready: set[str]) -> None:
        _check_inside(path)
        for folder in reversed(list(parents(path))):
            if folder not in ready:
                ensure_folder(f"{self._top}/{folder}")
                ready.add(folder)
        file, wanted, content = f"{self._top}/{path}", tree.files[path], tree.stored(path)
        previous = self._latest.get(path, 0)
        with contextlib.suppress(FileNotFoundError):
            previous = max(previous, os.lstat(file).st_mtime_ns // _SECOND)
            remove(file)
        if wanted.mode == LINK and os.name != "nt":
            os.symlink(content, os.fsencode(file))
        else:
            rights = 0o777 if wanted.mode == PROGRAM else 0o666
            with open(file, "xb", opener=lambda name, flags: os.open(name, flags, rights)) as output:
                output.write(content)
        # Bytecode and builds are reused while the whole second is one that they have seen.
        moment = max(time.time_ns(), (previous + 1) * _SECOND)
        os.utime(file, ns=(moment, moment), follow_symlinks=os.utime not in os.supports_follow_symlinks)
        self._records[path] = _key(wanted), _signature(os.lstat(file))


def _key(file: Content) -> str:
    if isinstance(file, NewFile):
        return file.mode + hashlib.sha256(file.content).hexdigest()
    return file.mode + file.oid + ("+" if file.large_file else "")


def _signature(status: os.stat_result) -> Signature:
    return _SIGNATURE.pack(
        status.st_mtime, status.st_ctime_ns, status.st_size, status.st_ino % 2**63, status.st_mode
    )


def _modified(signature: Signature) -> float:
    return float(_SIGNATURE.unpack(signature)[0])


def _check_inside(path: str) -> None:
    parts = path.lower().replace(os.sep, "/").split("/")
    if {"", ".", "..", ".git"}.intersection(parts) or os.path.splitdrive(path)[0]:
        raise ProvediffError(f"The path {path!r} is not inside the project.", "Rename or remove it.")
