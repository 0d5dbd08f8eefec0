"""Private servers in Docker or Podman, from the images that a project names.

Written from the engines' and the official images' documentation. It has run only against a stand-in.
"""

import contextlib
import json
import os
import secrets
import shlex
import shutil
import subprocess
import time
from abc import abstractmethod
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import ClassVar

from provediff.host import process
from provediff.host.servers.postgres import Postgres
from provediff.host.servers.redis import Redis
from provediff.host.servers.relaying import start_relay
from provediff.host.servers.server import Server
from provediff.model.errors import ServerError
from provediff.model.services import PASSWORD, USUAL_PORTS, Engine, Service, ServiceKind

_ASKING_SECONDS, _STARTING_SECONDS, _PULLING_SECONDS = 10, 120, 600
# The engine closes the container's input when its client goes, even by SIGKILL, and that ends the container.
_WHILE_ATTACHED = 'exec 3<&0; (cat <&3 >/dev/null; kill $$) & "$@" & wait $!'


@cache
def find_engine() -> Engine | None:
    """Finds an engine that answers."""
    for program in filter(None, map(shutil.which, ("docker", "podman") if os.name == "posix" else ())):
        with contextlib.suppress(OSError, subprocess.SubprocessError):
            subprocess.run([program, "info"], capture_output=True, timeout=_ASKING_SECONDS, check=True)
            return Engine(program)
    return None


class InContainer(Server):
    """A server in a container. A relay joins its published port to the socket that every server has."""

    settings: ClassVar[tuple[str, ...]] = ()  # variables of its image

    def __init__(self, service: Service, program: Path) -> None:
        super().__init__(service, program)
        self._name = f"provediff-{secrets.token_hex(6)}"
        self._relay: process.Process | None = None

    @abstractmethod
    def ping(self) -> Sequence[str]:
        """Gives a command that succeeds once it answers over TCP. Images first start one that does not."""

    def command(self) -> Sequence[str]:
        config = json.loads(self._engine("image", "inspect", self.service.image))[0]["Config"]
        return (
            *(str(self.program), "run", "--rm", "--interactive", "--init", f"--name={self._name}"),
            *(f"--env={each}" for each in self.settings),
            *(f"--publish=127.0.0.1::{USUAL_PORTS[self.service.kind]}", "--entrypoint=sh"),
            *(self.service.image, "-c", _WHILE_ATTACHED, "sh"),
            *(config.get("Entrypoint") or ()),
            *(config.get("Cmd") or ()),
        )

    def start(self) -> None:
        self.socket.parent.mkdir()
        try:
            self._engine("image", "inspect", self.service.image)
        except ServerError:
            self._engine("pull", self.service.image, seconds=_PULLING_SECONDS)
        self._launch()
        self.furnish()

    def run(self, argv: Sequence[str]) -> str:
        return self._engine("exec", self._name, *argv)

    def is_ready(self) -> bool:
        with contextlib.suppress(ServerError):
            self.run(self.ping())
            return True
        return False

    def _launch(self) -> None:
        self._process = started = process.Process(self.command(), str(self.folder), os.environ, listens=True)
        while not self.is_ready():
            if started.has_exited(0.1) or started.seconds > _STARTING_SECONDS:
                raise self._failure(started.printed())
        address = self._engine("port", self._name, f"{USUAL_PORTS[self.service.kind]}/tcp").split()[0]
        self.socket.unlink(missing_ok=True)
        self._relay = start_relay({str(self.socket): address.rpartition(":")[2]})

    def _halt(self, gently: bool = False) -> None:
        if self._process:
            with contextlib.suppress(ServerError):
                self._engine("rm", "--force", "--volumes", self._name)
        for each in filter(None, (self._relay, self._process)):
            each.stop()
        self._relay = self._process = None

    def _engine(self, *words: str, seconds: float = _STARTING_SECONDS) -> str:
        ends = time.monotonic() + seconds
        output = process.run([str(self.program), *words], "/", os.environ, lambda _: time.monotonic() > ends)
        if output.exit_code != 0:
            raise self._failure(output.stderr or output.stdout)
        return output.stdout.decode(errors="replace")


def _either(programs: Sequence[str], *words: str) -> str:
    """Gives a shell command that starts the first of these programs that the image has."""
    return f'"$({" || ".join(f"command -v {each}" for each in programs)})" {shlex.join(words)}'


class _Postgres(InContainer, Postgres):
    settings = ("POSTGRES_HOST_AUTH_METHOD=trust",)

    def ping(self) -> Sequence[str]:
        return ("pg_isready", "--host=127.0.0.1")

    def _client(self) -> Sequence[str]:
        return ("psql", "--host=127.0.0.1")


class _Redis(InContainer, Redis):
    def ping(self) -> Sequence[str]:
        return ("sh", "-c", _either(("redis-cli", "valkey-cli"), "ping"))


class _MySql(InContainer):
    settings = ("MYSQL_ALLOW_EMPTY_PASSWORD=1",)  # MariaDB's image reads it too
    _saved: Sequence[str] = ()

    def ping(self) -> Sequence[str]:
        return ("sh", "-c", _either(("mariadb-admin", "mysqladmin"), "--host=127.0.0.1", "ping"))

    def furnish(self) -> None:
        users = [each.replace("\\", "\\\\").replace("'", "''") for each in self.service.users]
        self.run(
            self._asking(
                *(f"CREATE DATABASE IF NOT EXISTS {_name(each)}" for each in self.service.databases),
                *(f"CREATE USER IF NOT EXISTS '{each}'@'%'" for each in users),
                *(f"GRANT ALL ON *.* TO '{each}'@'%'" for each in users),
                *(f"ALTER USER '{each}'@'%' IDENTIFIED BY '{PASSWORD}'" for each in users),
                "DO 0",
            )
        )

    def save(self) -> None:
        self._saved = self._databases()
        options = ("--user=root", "--routines", "--result-file=/tmp/saved.sql", "--databases", *self._saved)
        if self._saved:
            self.run(("sh", "-c", _either(("mariadb-dump", "mysqldump"), *options)))

    def reset(self) -> None:
        self.run(self._asking(*(f"DROP DATABASE {_name(each)}" for each in self._databases()), "DO 0"))
        if self._saved:
            self.run(("sh", "-c", _either(("mariadb", "mysql"), "--user=root") + " </tmp/saved.sql"))

    def _databases(self) -> list[str]:
        names = self.run(self._asking("SHOW DATABASES")).splitlines()
        return [each for each in names if each not in ("mysql", "sys") and not each.endswith("_schema")]

    def _asking(self, *statements: str) -> Sequence[str]:
        """Through its socket, where root keeps the empty password."""
        return ("sh", "-c", _either(("mariadb", "mysql"), "--user=root", "-NBe", ";".join(statements)))


class _MongoDb(InContainer):
    _drop_all = (
        "db.getMongo().getDBNames().filter(name => !['admin', 'config', 'local'].includes(name))"
        ".forEach(name => db.getSiblingDB(name).dropDatabase())"
    )

    def ping(self) -> Sequence[str]:
        return self._asking("db.runCommand({ping: 1})")

    def save(self) -> None:
        self.run(("mongodump", "--archive=/tmp/saved"))

    def reset(self) -> None:
        self.run(self._asking(self._drop_all))
        self.run(("mongorestore", "--archive=/tmp/saved"))

    def _asking(self, script: str) -> Sequence[str]:
        return ("sh", "-c", _either(("mongosh", "mongo"), "--quiet", "--eval", script))


def _name(database: str) -> str:
    return "`" + database.replace("`", "``") + "`"


CONTAINERS: dict[ServiceKind, type[Server]] = {
    "postgres": _Postgres,
    "mysql": _MySql,
    "redis": _Redis,
    "mongodb": _MongoDb,
}
