"""Gathers the ports, users and databases that a project expects, and points its variables to loopback."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from urllib.parse import unquote

from provediff.model.services import PASSWORD, PORT, USUAL_PORTS, Service, ServiceKind

_LOOPBACK = "127.0.0.1"
_SQL: tuple[ServiceKind, ...] = ("postgres", "mysql")
_SPELLINGS: dict[ServiceKind, str] = {
    "postgres": r"postgres(?:ql)?|postgis|pg",
    "mysql": r"mysql2?|mariadb|trilogy",
    "redis": r"rediss?|valkey",
    "mongodb": r"mongo(?:db)?",
}
_URL = re.compile(
    r"(?P<scheme>[a-z][a-z\d]*)(?P<driver>\+\w+)?://(?:(?P<user>[^:@/\s]*)(?::[^/\s]*)?@)?"
    r"""(?:\[[^\]\s]*\]|[^:/?\s"']*)(?::(?P<port>\d{1,5}))?(?:/(?P<database>[\w%-]*))?(?:\?(?P<query>[^\s"']*))?"""
)
_PART_OF_AN_ADDRESS = re.compile(
    r"(?:\w*_)?(?P<of>[A-Z]+?\d?)_?(?P<part>HOST(?:NAME)?|SERVER|PORT|USER(?:NAME)?|PASS(?:WORD)?|DB|NAME|DATABASE)"
)
_WRITTEN_PART = re.compile(
    r"""(?im)(?<![\w-])["']?(port|user(?:name)?|database|dbname|(?-i:NAME))["']?[ \t]*[:=][ \t]*"""
    r"""(?:[\w.]+\(["']\w+["'],\s*(?:default=)?)?(?:["']([\w-]+)["']|(\d+|[\w-]+$))"""
)
_PARTS = {"username": "user", "db": "database", "name": "database", "dbname": "database"}
_PARTS |= {"hostname": "host", "server": "host", "pass": "password"}


class Addresses:
    """Reads variables and settings files for some kinds of server. What it reads first counts."""

    def __init__(self, kinds: Sequence[ServiceKind]) -> None:
        self._kinds = kinds
        self._sql = next((kind for kind in kinds if kind in _SQL), None)
        self._found: dict[tuple[ServiceKind, str], dict[str, None]] = defaultdict(dict)
        self._variables: dict[ServiceKind, dict[str, str]] = defaultdict(dict)
        self._named: set[str] = set()

    def read_variables(self, variables: Mapping[str, str]) -> None:
        """Takes in the variables that hold an address or a part of one."""
        for name, value in variables.items():
            moved = self._read_url(_URL.fullmatch(value)) or self._read_part(name, value)
            if moved and name not in self._named:
                self._variables[moved[0]][name] = moved[1]
            self._named.add(name)

    def read_source(self, text: str) -> None:
        """Takes in the addresses that are written in a file."""
        for url in _URL.finditer(text):
            self._read_url(url)
        if self._sql and re.search(_SPELLINGS[self._sql].removesuffix("|pg"), text):
            for key, quoted, bare in _WRITTEN_PART.findall(text):
                self._note(self._sql, _PARTS.get(key.lower(), key.lower()), quoted or bare)

    def service(self, kind: ServiceKind, found_by: str, published: Iterable[int], image: str = "") -> Service:
        """Gives all that is known of one kind."""
        written = (int(each) for each in self._found[kind, "port"] if re.fullmatch(r"[0-9]{1,5}", each))
        ports = dict.fromkeys(
            each for each in (USUAL_PORTS[kind], *written, *published) if 0 < each < 1 << 16
        )
        users, databases = tuple(self._found[kind, "user"]), tuple(self._found[kind, "database"])
        return Service(kind, found_by, tuple(ports), users, databases, self._variables[kind], image)

    def _kind(self, word: str) -> ServiceKind | None:
        return next((kind for kind in self._kinds if re.fullmatch(_SPELLINGS[kind], word.lower())), None)

    def _note(self, kind: ServiceKind, part: str, value: str | None) -> None:
        if value:
            self._found[kind, part][unquote(value)] = None

    def _read_url(self, url: re.Match[str] | None) -> tuple[ServiceKind, str] | None:
        if not url or not (kind := self._kind(url["scheme"])):
            return None
        for part in ("port", "user", "database"):
            self._note(kind, part, url[part])
        # Our servers have no TLS, and only the SQL ones know users.
        scheme = url["scheme"].replace("rediss", "redis") + (url["driver"] or "").removesuffix("+srv")
        login = f"{url['user']}:{PASSWORD}@" if url["user"] and kind in _SQL else ""
        path = f"/{url['database']}" if url["database"] else ""
        options = [each for each in (url["query"] or "").split("&") if re.match("(schema|charset)=", each)]
        return kind, f"{scheme}://{login}{_LOOPBACK}:{PORT}{path}" + "?" * bool(options) + "&".join(options)

    def _read_part(self, name: str, value: str) -> tuple[ServiceKind, str] | None:
        found = _PART_OF_AN_ADDRESS.fullmatch(name)
        kind = found and (self._sql if found["of"] in ("DB", "DATABASE") else self._kind(found["of"]))
        if not found or not kind:
            return None
        part = _PARTS.get(found["part"].lower(), found["part"].lower())
        if part in ("port", "user", "database"):
            self._note(kind, part, value)
        secret = PASSWORD if kind in _SQL else ""
        return kind, {"host": _LOOPBACK, "port": PORT, "password": secret}.get(part, value)
