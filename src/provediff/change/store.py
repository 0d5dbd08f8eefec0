"""A private git folder for one run. It reads the user's objects, and takes all that we write."""

import contextlib
import itertools
import os
import subprocess
import sys
import threading
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from provediff.change.preloading import Preloaded
from provediff.change.repository import Repository
from provediff.host.git import Git, GitError, quoted_lines
from provediff.model.errors import ProvediffError

FILE, PROGRAM, LINK, SUBMODULE = "100644", "100755", "120000", "160000"
_IDENTITY = "provediff <provediff@localhost> 946684800 +0000"  # fixed, so that one tree gives one commit


class Entry(NamedTuple):
    """One file of a git tree."""

    mode: str
    oid: str
    large_file: str = ""  # where Git LFS keeps the content that the blob points to


Entries = dict[str, Entry]


def missing_objects(what: str) -> ProvediffError:
    """Makes the error for objects that a partial or damaged clone lacks."""
    return ProvediffError(
        f"Git does not have {what}: the clone is partial or damaged.",
        "Fetch what it lacks with `git fetch --refetch --no-filter`. If that does not help, run `git fsck`.",
    )


def missing_content(paths: Sequence[str], remark: str = "") -> ProvediffError:
    """Makes the error for files whose content git lacks."""
    more = f" and {len(paths) - 1} more" if paths[1:] else ""
    return missing_objects(f"the content of {paths[0]}{more}{remark}")


def create_git_dir(folder: Path, object_format: str, lenders: Iterable[Path]) -> None:
    """Makes what `git init --template=` would, without starting a process."""
    for name in ("objects/info", "refs/heads", "refs/tags", "info", "hooks"):
        (folder / name).mkdir(parents=True)
    config = f"[core]\n\trepositoryformatversion = {int(object_format != 'sha1')}\n"
    if os.name == "nt":
        config += "\tfilemode = false\n"
    if object_format != "sha1":
        config += f"[extensions]\n\tobjectformat = {object_format}\n"
    (folder / "config").write_bytes(config.encode())
    (folder / "HEAD").write_bytes(b"ref: refs/heads/main\n")
    _write_lenders(folder, lenders)


def _write_lenders(git_dir: Path, lenders: Iterable[Path]) -> None:
    # Quoted only where needed, since not every git library reads quotes.
    lines = (quoted_lines([path]) if "\n" in str(path) else os.fsencode(path) + b"\n" for path in lenders)
    (git_dir / "objects/info/alternates").write_bytes(b"".join(lines))


class Store:
    """Reads git objects from the user's repository, and writes new ones to a folder of our own."""

    def __init__(self, folder: Path, repository: Repository) -> None:
        self.folder = folder
        self.object_format = repository.object_format
        self.empty_folder = folder / "empty"
        self._git_dir = folder / "git"
        # Git touches an object that it is asked to write and can already see, so writers see only this.
        self.written = folder / "written"
        self.lenders = [self.written, repository.objects]
        self.written.mkdir()
        self.empty_folder.mkdir()
        create_git_dir(self._git_dir, self.object_format, self.lenders)
        (self._git_dir / "info/attributes").write_bytes(
            b"* -text -eol -filter -ident -working-tree-encoding\n"
        )
        self.git = Git.neutral(folder).inside(self.empty_folder).using(GIT_DIR=self._git_dir)
        self.preloaded = Preloaded(self.git, folder / "preloaded")
        self._writer = self.git.using(GIT_OBJECT_DIRECTORY=self.written)
        self._known_entries: dict[Entry, Entry] = {}  # both sides have mostly the same, and share them
        self._numbers = itertools.count()
        self._indexes: dict[str, Path] = {}
        self._index_lock = threading.Lock()
        self._reader: subprocess.Popen[bytes] | None = None
        self._reader_lock = threading.Lock()

    def new_path(self) -> Path:
        """Gives an unused path in the store's folder."""
        return self.folder / str(next(self._numbers))

    def borrow_objects(self, folders: Iterable[Path]) -> None:
        """Makes the objects in these folders readable too."""
        if new := [folder for folder in folders if folder not in self.lenders]:
            self.lenders += new
            _write_lenders(self._git_dir, self.lenders)
            self.close()  # a running reader would not see them

    def shielded(self, repository: Repository) -> Git:
        """Gives the user's git, set up to write any new object to this store."""
        return repository.git.using(GIT_OBJECT_DIRECTORY=self._git_dir / "objects")

    def find(self, oid: str) -> bytes | None:
        """Reads a blob, or gives None if git lacks it."""
        if (preloaded := self.preloaded.find(oid)) is not None:
            return preloaded
        with self._reader_lock:
            reader = self._reader = self._reader or self.git.start("cat-file", "--batch")
            assert reader.stdin and reader.stdout
            try:
                reader.stdin.write(f"{oid}\n".encode())
                reader.stdin.flush()
                header = reader.stdout.readline().split()
                if header[1:] == [b"missing"]:
                    return None
                content = reader.stdout.read(int(header[2])) if header else b""
                if reader.stdout.read(1) != b"\n":
                    raise BrokenPipeError
            except BaseException as error:
                self._stop_reader()  # half an answer would be taken for the next one
                if isinstance(error, OSError):
                    raise missing_objects(f"a readable object {oid}") from error
                raise
            return content

    def read(self, path: str, entry: Entry) -> bytes:
        """Reads a file's content. Raises ProvediffError if git lacks it."""
        content = Path(entry.large_file).read_bytes() if entry.large_file else self.find(entry.oid)
        if content is None:
            raise missing_content([path])
        return content

    def entries(self, commit: str) -> Entries:
        """Lists a commit's files."""
        try:
            records = self.git.records("ls-tree", "-r", "-z", commit)
        except GitError as error:
            raise missing_objects(f"the folders of commit {commit[:12]}") from error
        entries = {}
        for record in records:
            details, _, path = record.partition("\t")
            mode, _, oid = details.split(" ")
            entry = Entry(sys.intern(mode), oid)
            entries[sys.intern(path)] = self._known_entries.setdefault(entry, entry)
        return entries

    def index(self, tree: str) -> Path:
        """Gives an index file of a tree or commit, for reading only."""
        with self._index_lock:
            if tree not in self._indexes:
                path = self.new_path()
                self.git.using(GIT_INDEX_FILE=path).run("read-tree", tree)
                self._indexes[tree] = path
            return self._indexes[tree]

    def write_files(self, files: Sequence[Path], cleaner: Repository | None = None) -> list[str]:
        """Stores files and gives their object ids: as they are, or as `cleaner` would commit them."""
        if not files:
            return []
        git = cleaner.git.using(GIT_OBJECT_DIRECTORY=self.written).filtering() if cleaner else self._writer
        names = [file.relative_to(cleaner.top).as_posix() if cleaner else file for file in files]
        return git.lines("hash-object", "-w", "--stdin-paths", stdin=quoted_lines(names))

    def write_tree(self, entries: Mapping[str, Entry]) -> str:
        """Stores a tree of these files and gives its id."""
        path = self.new_path()
        git = self._writer.using(GIT_INDEX_FILE=path)
        records = (f"{entry.mode} {entry.oid}\t{name}" for name, entry in sorted(entries.items()))
        git.records("update-index", "-z", "--index-info", stdin=records)
        [tree] = git.lines("write-tree", "--missing-ok")
        self._indexes.setdefault(tree, path)
        return tree

    def write_commit(self, tree: str, parent: str | None) -> str:
        """Stores a commit of a tree and gives its id."""
        parents = f"parent {parent}\n" if parent else ""
        text = f"tree {tree}\n{parents}author {_IDENTITY}\ncommitter {_IDENTITY}\n\nSnapshot\n"
        return self._writer.lines("hash-object", "-w", "-t", "commit", "--stdin", stdin=text.encode())[0]

    def close(self) -> None:
        """Ends the process that reads blobs. A later read starts another."""
        self.preloaded.close()
        with self._reader_lock:
            self._stop_reader()

    def _stop_reader(self) -> None:
        reader, self._reader = self._reader, None
        if reader:
            with contextlib.suppress(OSError), reader:
                reader.kill()
