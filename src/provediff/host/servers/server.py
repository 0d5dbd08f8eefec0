"""What all private servers share: a temporary folder, a confined process, and a way back to a saved state."""

import contextlib
import glob
import os
import shutil
import socket
from abc import ABC, abstractmethod
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import ClassVar

from provediff.host import process
from provediff.host.folders import short_lived_folder
from provediff.host.sandbox import Sandbox, why_unavailable
from provediff.model.errors import ServerError
from provediff.model.services import TITLES, Service
from provediff.model.tool_needs import SandboxNeeds

_NOBODY = 65534  # servers refuse to run as root
_AS_NOBODY = (
    f"import os, sys; os.setgid({_NOBODY}); os.setuid({_NOBODY}); os.execv(sys.argv[1], sys.argv[1:])"
)
_MOST_SECONDS = 60
_POLL_SECONDS = 0.01


class Server(ABC):
    """A server that listens only on a Unix socket in a folder of its own.

    Tests can make a server run programs, so it is confined like them wherever bubblewrap works.
    """

    names: ClassVar[tuple[str, ...]]  # of its program
    folders: ClassVar[tuple[str, ...]] = ()  # globs for where that is installed off the PATH
    socket_name: ClassVar[str] = "socket"

    def __init__(self, service: Service, program: Path) -> None:
        self.service = service
        self.program = program
        self._folder = short_lived_folder()
        self.folder = Path(self._folder.name).resolve()
        self.data, self.socket = self.folder / "data", self.folder / "sockets" / self.socket_name
        self._process: process.Process | None = None
        self._parent = ThreadPoolExecutor(1)  # a sandbox dies with the thread that started it

    @classmethod
    def find(cls) -> Path | None:
        """Finds its program on this machine, the newest where there are several."""
        installed = (each for pattern in cls.folders for each in glob.glob(pattern))
        newest = sorted(installed, key=lambda each: (len(each), each), reverse=True)
        path = os.pathsep.join([os.environ.get("PATH", ""), *newest])
        found = filter(None, (shutil.which(name, path=path) for name in cls.names))
        return next(filter(cls.is_whole, map(Path, found)), None) if os.name == "posix" else None

    @classmethod
    def is_whole(cls, program: Path) -> bool:
        """Says whether the other programs that it needs are installed too."""
        return True

    @abstractmethod
    def command(self) -> Sequence[str]:
        """Gives the words that start it."""

    def create(self) -> None:
        """Fills its data folder for the first start."""
        self.run([shutil.which("mkdir") or "mkdir", str(self.data)])

    def furnish(self) -> None:  # noqa: B027 - a server without users has nothing to do
        """Creates the users and databases that the project expects."""

    def start(self) -> None:
        """Starts it empty. Raises ServerError."""
        self.socket.parent.mkdir()
        self._hand_over(self.folder)
        self.create()
        self._launch()
        self.furnish()

    def save(self) -> None:
        """Keeps what it holds now as the state that `reset` returns to."""
        self._halt(gently=True)
        shutil.copytree(self.data, self.folder / "saved", symlinks=True)
        self._launch()

    def reset(self) -> None:
        """Returns to the saved state."""
        self._halt()
        shutil.rmtree(self.data)
        shutil.copytree(self.folder / "saved", self.data, symlinks=True)
        self._hand_over(self.data)
        self._launch()

    def shut_down(self) -> None:  # noqa: B027 - most recover from their journal
        """Asks it to write all to disk and end."""

    def close(self) -> None:
        """Ends it, and deletes its data."""
        self._halt()
        self._parent.shutdown()
        self._folder.cleanup()

    def run(self, argv: Sequence[str]) -> str:
        """Runs one of its tools as the server's user, and gives the output. Raises ServerError."""
        output = process.run(
            self._confined(argv), str(self.folder), self._variables, lambda at: at > _MOST_SECONDS
        )
        if output.exit_code != 0:
            raise self._failure(output.stderr or output.stdout)
        return output.stdout.decode(errors="replace")

    def is_ready(self) -> bool:
        """Says whether it takes connections."""
        with contextlib.suppress(OSError), socket.socket(socket.AF_UNIX) as client:
            client.connect(str(self.socket))
            return True
        return False

    def _launch(self) -> None:
        self.socket.unlink(missing_ok=True)
        argv = self._confined(self.command())
        self._process = started = self._parent.submit(
            process.Process, argv, str(self.folder), self._variables
        ).result()
        while not self.is_ready():
            if started.has_exited(_POLL_SECONDS) or started.seconds > _MOST_SECONDS:
                raise self._failure(started.printed())

    def _halt(self, gently: bool = False) -> None:
        if running := self._process:
            if gently:
                self.shut_down()
            self._process = None
            running.stop()

    @property
    def _variables(self) -> dict[str, str]:
        path = os.pathsep.join([str(self.program.resolve().parent), str(self.program.parent), os.defpath])
        return {"PATH": path, "HOME": str(self.folder), "LC_ALL": "C"}

    def _confined(self, argv: Sequence[str]) -> Sequence[str]:
        if why_unavailable():
            return (*process.OUR_PYTHON, "-c", _AS_NOBODY, *argv) if os.geteuid() == 0 else argv
        bubblewrap, *words = Sandbox(SandboxNeeds(), (str(self.folder),)).wrap(
            argv, str(self.folder), self._variables
        )
        return [bubblewrap, "--unshare-user", "--uid", str(_NOBODY), "--gid", str(_NOBODY), *words]

    def _hand_over(self, folder: Path) -> None:
        for path in (folder, *folder.rglob("*")) if why_unavailable() and os.geteuid() == 0 else ():
            os.chown(path, _NOBODY, _NOBODY, follow_symlinks=False)

    def _failure(self, printed: bytes) -> ServerError:
        last_words = " ".join(printed.decode(errors="replace").strip().splitlines()[-3:])
        return ServerError(
            f"A private {TITLES[self.service.kind]} did not start: {last_words or 'it gave no reason'}",
            f'Check that {self.program} works, or set "services" to [] to use your own server.',
        )
