"""The private servers of one checkout."""

import socket
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

from msgspec.structs import replace

from provediff.execution.service_plan import ServicePlan
from provediff.host.sandbox import Sandbox, why_unavailable
from provediff.host.servers import SERVERS
from provediff.host.servers.containers import CONTAINERS
from provediff.host.servers.relaying import relay_command, start_relay
from provediff.host.servers.server import Server
from provediff.model.run import Output
from provediff.model.services import PORT, Engine, Migration, Service


class ServiceLease:
    """Starts the servers once, and hands them to each job as the migrations left them.

    With bubblewrap, a job has a network of its own, in which they answer at the project's usual ports.
    Without it they answer at free ports, which the project's variables name.
    """

    def __init__(self, plan: ServicePlan, must_migrate: bool) -> None:
        """Unless it `must_migrate`, the tests run even if the migration fails: they may not need it."""
        self.has_own_network = not why_unavailable()
        self._migration, self._must_migrate = plan.migration, must_migrate
        self._held = ExitStack()
        self._servers = [_server(service, starter) for service, starter in plan.private]
        for server in self._servers:
            self._held.callback(server.close)
        self._ports = [
            each.service.ports if self.has_own_network else (_free_port(),) for each in self._servers
        ]
        self._has_started = False
        self._failure: Output | None = None

    @property
    def variables(self) -> dict[str, str]:
        """The project's own variables, with these servers' addresses."""
        found: dict[str, str] = {}
        for server, (port, *_) in zip(self._servers, self._ports, strict=True):
            # Without these, a client would use the machine's own server through its socket file.
            usual = {"PGHOST": "127.0.0.1", "PGPORT": PORT} if server.service.kind == "postgres" else {}
            found |= {
                name: value.replace(PORT, str(port))
                for name, value in (usual | server.service.variables).items()
            }
        return found

    def within(self, sandbox: Sandbox) -> Sandbox:
        """Gives the sandbox a network in which the servers answer."""
        sockets = tuple(str(server.socket.parent) for server in self._servers)
        return replace(
            sandbox,
            readable=(*sandbox.readable, *sockets),
            is_cut_off=True,
            relay=relay_command(self._routes()),
        )

    def make_ready(self, migrate: Callable[[Migration], Output]) -> Output | None:
        """Starts or resets the servers. Gives the output of a failed migration. Raises ServerError."""
        if self._has_started:
            for server in self._servers:
                server.reset()
            return self._failure
        for server in self._servers:
            server.start()
        if not self.has_own_network:
            self._held.callback(start_relay(self._routes()).stop)
        if self._migration and (output := migrate(self._migration)).exit_code != 0 and self._must_migrate:
            self._failure = output
        for server in self._servers:
            server.save()
        self._has_started = True
        return self._failure

    def close(self) -> None:
        """Ends the servers."""
        self._held.close()

    def _routes(self) -> dict[str, str]:
        pairs = zip(self._servers, self._ports, strict=True)
        return {str(port): str(server.socket) for server, ports in pairs for port in ports}


def _server(service: Service, starter: Path | Engine) -> Server:
    if isinstance(starter, Engine):
        return CONTAINERS[service.kind](service, Path(starter.program))
    return SERVERS[service.kind](service, starter)


def _free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])
