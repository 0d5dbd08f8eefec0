"""The servers that a project's tests need."""

from typing import Literal

from msgspec import Struct

ServiceKind = Literal["postgres", "mysql", "redis", "mongodb"]
TITLES: dict[ServiceKind, str] = {
    "postgres": "PostgreSQL",
    "mysql": "MySQL",
    "redis": "Redis",
    "mongodb": "MongoDB",
}
USUAL_PORTS: dict[ServiceKind, int] = {"postgres": 5432, "mysql": 3306, "redis": 6379, "mongodb": 27017}
PASSWORD = "provediff"  # of every user of our SQL servers, since the real one must stay out of test output
PORT = "{port}"  # in a variable's value, where the server's port goes


class Service(Struct, frozen=True):
    """One server, and how the project expects to reach it."""

    kind: ServiceKind
    found_by: str  # for people: "psycopg in requirements.txt"
    ports: tuple[int, ...] = ()  # on loopback, at which the project may look for it; the usual one is first
    users: tuple[str, ...] = ()
    databases: tuple[str, ...] = ()
    variables: dict[str, str] = {}  # the project's own, pointing to loopback and with no secret left in them
    image: str = ""  # of its container, in a compose file or a workflow

    @property
    def can_be_moved(self) -> bool:
        """Whether a variable tells the project its port."""
        return any(PORT in value for value in self.variables.values())


class Engine(Struct, frozen=True):
    """Docker or Podman, found to be working."""

    program: str


class Migration(Struct, frozen=True):
    """The command that gives an empty database its tables."""

    command: str
    folder: str  # in the repository
