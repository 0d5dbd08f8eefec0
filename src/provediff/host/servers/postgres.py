"""A private PostgreSQL, which is reset from template databases."""

import contextlib
import getpass
from collections.abc import Sequence
from pathlib import Path

from provediff.host.servers.server import Server

_OWNER = "postgres"
_SETTINGS = (
    *("listen_addresses=", "fsync=off", "synchronous_commit=off", "full_page_writes=off", "autovacuum=off"),
    *("shared_buffers=32MB", "dynamic_shared_memory_type=mmap", "wal_level=minimal", "max_wal_senders=0"),
)
_DATABASES = "SELECT datname FROM pg_database WHERE NOT datistemplate ORDER BY 1"
_POSITION = "SELECT pg_current_wal_insert_lsn()"  # it moves with every write


class Postgres(Server):
    """It trusts every user, whatever the password."""

    names = ("initdb",)
    folders = ("/usr/lib/postgresql/*/bin", "/usr/pgsql-*/bin", "/opt/homebrew/opt/postgresql*/bin")
    socket_name = ".s.PGSQL.5432"
    _saved: Sequence[str] = ()
    _position = ""

    @classmethod
    def is_whole(cls, program: Path) -> bool:
        return all(program.resolve().with_name(name).exists() for name in ("postgres", "psql"))

    def create(self) -> None:
        options = ("--auth=trust", "--no-sync", "--encoding=UTF8", "--locale=C", f"--username={_OWNER}")
        self.run([self._tool("initdb"), *options, str(self.data)])

    def command(self) -> Sequence[str]:
        settings = (word for each in _SETTINGS for word in ("-c", each))
        return (self._tool("postgres"), "-D", str(self.data), "-k", str(self.socket.parent), *settings)

    def is_ready(self) -> bool:
        with contextlib.suppress(OSError):
            return "\nready" in (self.data / "postmaster.pid").read_text(errors="replace")
        return False

    def furnish(self) -> None:
        users = dict.fromkeys((*self.service.users, getpass.getuser()))
        databases = self.service.databases or self.service.users  # a client's default is its user's name
        self._ask(
            *(f"CREATE ROLE {_quoted(each)} LOGIN SUPERUSER" for each in users if each != _OWNER),
            *(f"CREATE DATABASE {_quoted(each)}" for each in databases if each != _OWNER),
        )

    def save(self) -> None:
        self._saved = self._ask(_DATABASES)
        copies = (
            f"CREATE DATABASE provediff_{at} TEMPLATE {_quoted(each)} IS_TEMPLATE true"
            for at, each in enumerate(self._saved)
        )
        self._position = self._ask(*copies, _POSITION)[-1]

    def reset(self) -> None:
        *present, position = self._ask(_DATABASES, _POSITION)
        if position != self._position:
            drops = (f"DROP DATABASE {_quoted(each)} WITH (FORCE)" for each in present)
            copies = (
                f"CREATE DATABASE {_quoted(x)} TEMPLATE provediff_{at}" for at, x in enumerate(self._saved)
            )
            self._position = self._ask(*drops, *copies, _POSITION)[-1]

    def _ask(self, *statements: str) -> list[str]:
        options = ("-XAqt", "-v", "ON_ERROR_STOP=1", "-U", _OWNER, "-d", "template1")
        words = (word for each in statements or ("",) for word in ("-c", each))
        return self.run([*self._client(), *options, *words]).splitlines()

    def _client(self) -> Sequence[str]:
        return self._tool("psql"), f"--host={self.socket.parent}"

    def _tool(self, name: str) -> str:
        return str(self.program.resolve().with_name(name))


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
