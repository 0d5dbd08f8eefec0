"""Runs git so that it fires no hook, fetches nothing and heeds no inherited repository."""

import contextlib
import copy
import os
import re
import subprocess
from collections.abc import Iterable, Mapping
from pathlib import Path

from provediff.model.errors import ProvediffError

FILTER_SECONDS = 120

# `git rev-parse --local-env-vars`, and two that it leaves out. Inherited from a hook, they would send
# our git commands, and those of the user's tests, to the user's repository.
LOCAL_VARIABLES = frozenset(
    f"GIT_{name}"
    for name in (
        "ALTERNATE_OBJECT_DIRECTORIES",
        "COMMON_DIR",
        "CONFIG",
        "CONFIG_COUNT",
        "CONFIG_PARAMETERS",
        "DIR",
        "GRAFT_FILE",
        "IMPLICIT_WORK_TREE",
        "INDEX_FILE",
        "INTERNAL_SUPER_PREFIX",
        "NAMESPACE",
        "NO_REPLACE_OBJECTS",
        "OBJECT_DIRECTORY",
        "PREFIX",
        "QUARANTINE_PATH",
        "REPLACE_REF_BASE",
        "SHALLOW_FILE",
        "WORK_TREE",
    )
)
_SETTINGS_VARIABLES = {"GIT_CONFIG_COUNT", "GIT_CONFIG_PARAMETERS"}  # these may carry safe.directory
_VARIABLES = {
    "GIT_ALLOW_PROTOCOL": "none",  # for a git too old to know the next one
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_NO_REPLACE_OBJECTS": "1",
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_TERMINAL_PROMPT": "0",
    "LANGUAGE": "en",
}
# An empty file, since Git for Windows may refuse the null device as a file of settings.
NO_FILE = Path(__file__).with_name("empty").as_posix()
_SETTINGS = (
    f"core.hooksPath={os.devnull}",
    "core.checkStat=default",
    "core.fsmonitor=",
    "core.longPaths=true",
    "core.looseCompression=0",
    "core.safecrlf=false",
    "core.trustctime=true",
    "core.untrackedCache=false",
    # Git LFS downloads, and writes into .git.
    "filter.lfs.clean=",
    "filter.lfs.process=",
    "filter.lfs.required=false",
    "filter.lfs.smudge=",
)
_FILTER_FAILED = re.compile(rb"^error: .*(?:external filter|subprocess)", re.M)


class GitError(ProvediffError):
    """A git command failed."""

    def __init__(self, command: str, stderr: bytes) -> None:
        self.said = stderr.decode(errors="replace").strip()[-2000:]
        super().__init__(f"`git {command}` failed: {self.said}", "Fix what git reports, then run again.")


class Git:
    """A folder, variables and settings to run git commands with."""

    def __init__(self, cwd: Path, variables: Mapping[str, str], settings: tuple[str, ...] = ()) -> None:
        self._cwd = cwd
        self._variables = variables
        self._settings = settings
        self._runs_filters = False

    @classmethod
    def personal(cls, cwd: Path) -> "Git":
        """Makes a git with the user's settings, which say what the files on their disk mean."""
        hidden = LOCAL_VARIABLES - _SETTINGS_VARIABLES
        kept = {k: v for k, v in os.environ.items() if k not in hidden and not k.endswith("_PATHSPECS")}
        return cls(cwd, kept)

    @classmethod
    def neutral(cls, cwd: Path) -> "Git":
        """Makes a git that reads nobody's settings."""
        kept = {k: v for k, v in os.environ.items() if not k.startswith("GIT_") or k == "GIT_EXEC_PATH"}
        kept |= {"GIT_CONFIG_GLOBAL": NO_FILE, "GIT_CONFIG_NOSYSTEM": "1", "GIT_ATTR_NOSYSTEM": "1"}
        return cls(cwd, kept, (f"core.attributesFile={NO_FILE}", f"core.excludesFile={NO_FILE}"))

    def using(self, *settings: str, **variables: str | Path) -> "Git":
        """Gives a copy with further settings and variables."""
        more = {name: str(value) for name, value in variables.items()}
        return Git(self._cwd, {**self._variables, **more}, self._settings + settings)

    def inside(self, work_tree: Path) -> "Git":
        """Gives a copy that works in another work tree."""
        return Git(work_tree, {**self._variables, "GIT_WORK_TREE": str(work_tree)}, self._settings)

    def filtering(self) -> "Git":
        """Gives a copy for a command that runs the user's filters, which may hang or fail.

        It must be the last step before that command.
        """
        git = copy.copy(self)
        git._runs_filters = True
        return git

    def start(self, *args: str, stderr: int = subprocess.DEVNULL) -> "subprocess.Popen[bytes]":
        """Starts a command and returns its process."""
        settings = [word for setting in _SETTINGS + self._settings for word in ("-c", setting)]
        try:
            return subprocess.Popen(
                ["git", *settings, *args],
                cwd=self._cwd,
                env={**self._variables, **_VARIABLES},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=stderr,
            )
        except OSError as error:
            if not os.path.isdir(self._cwd):
                raise ProvediffError(f"{self._cwd} is not a folder.", "Check the path.") from error
            cause = f"git could not be started: {error.strerror}."
            raise ProvediffError(cause, "Install git and put it on PATH.") from error

    def run(self, *args: str, stdin: bytes = b"", ok: tuple[int, ...] = (0,)) -> bytes:
        """Runs a command and returns its output. Raises GitError unless its exit code is in `ok`."""
        with self.start(*args, stderr=subprocess.PIPE) as child:
            try:
                stdout, stderr = child.communicate(stdin, FILTER_SECONDS if self._runs_filters else None)
            except BaseException as error:
                _kill_with_filters(child)
                if isinstance(error, subprocess.TimeoutExpired):
                    raise ProvediffError(
                        f"`git {args[0]}` took over {FILTER_SECONDS} s: a clean or smudge filter may hang.",
                        "Check the filters that .gitattributes names. None may wait for a password.",
                    ) from None
                raise
        # Git goes on with the unconverted file when a filter that is not `required` fails.
        if child.returncode not in ok or (self._runs_filters and _FILTER_FAILED.search(stderr)):
            raise GitError(args[0], stderr)
        return stdout

    def lines(self, *args: str, stdin: bytes = b"", ok: tuple[int, ...] = (0,)) -> list[str]:
        """Runs a command and returns the lines of its output."""
        return os.fsdecode(self.run(*args, stdin=stdin, ok=ok)).split("\n")[:-1]

    def records(self, *args: str, stdin: Iterable[str] = (), ok: tuple[int, ...] = (0,)) -> list[str]:
        """Runs a command that has `-z`, and returns the records of its output."""
        given = os.fsencode("".join(f"{record}\0" for record in stdin))
        return os.fsdecode(self.run(*args, stdin=given, ok=ok)).split("\0")[:-1]


def _kill_with_filters(git: "subprocess.Popen[bytes]") -> None:
    import psutil

    filters = []
    with contextlib.suppress(psutil.Error):
        filters = psutil.Process(git.pid).children(recursive=True) if git.poll() is None else []
    git.kill()
    for each in filters:
        with contextlib.suppress(psutil.Error):
            each.kill()


def quoted_lines(paths: Iterable[str | Path]) -> bytes:
    """Quotes paths for a command that reads one path a line and has no `-z`."""
    special = re.compile(rb'["\\\x00-\x1f]')
    escaped = (special.sub(lambda found: b"\\%03o" % found[0][0], os.fsencode(path)) for path in paths)
    return b"".join(b'"%s"\n' % path for path in escaped)
