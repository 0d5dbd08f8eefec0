"""Starts the relay that joins ports on loopback with servers' sockets."""

import json
import time
from collections.abc import Mapping

from provediff.host.process import OUR_INTERPRETER, Process
from provediff.model.injected import injected

_STARTING_SECONDS = 10


def relay_command(routes: Mapping[str, str]) -> tuple[str, ...]:
    """Gives the words that start it. Each route leads from a port or a socket's path to another."""
    script = injected("provediff.host", "relay.py").decode()
    return OUR_INTERPRETER, "-I", "-S", "-c", script, json.dumps(routes)


def start_relay(routes: Mapping[str, str]) -> Process:
    """Starts it in this machine's own network, and waits until it listens."""
    relay = Process(relay_command(routes), "/", {})
    while not relay.printed().strip() and relay.seconds < _STARTING_SECONDS:
        time.sleep(0.01)
    return relay
