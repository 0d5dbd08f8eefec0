"""Passes connections on between ports on loopback and Unix sockets, and meanwhile becomes a command.

Its first argument is a JSON object that maps each port or path to another. Any others are the command.
"""

from __future__ import annotations

import contextlib
import json
import os
import selectors
import socket
import sys
import threading
from typing import Any

NOT_FOUND = 127


def listen(routes: dict[str, str]) -> selectors.BaseSelector:
    """Opens each port or path."""
    listeners = selectors.DefaultSelector()
    for source, target in routes.items():
        for family, address in addresses(source):
            with contextlib.suppress(OSError):
                listener = socket.create_server(address, family=family, backlog=512)
                listeners.register(listener, selectors.EVENT_READ, (listener, target))
    return listeners


def addresses(place: str) -> list[tuple[int, Any]]:
    """Gives a port for both IPv4 and IPv6, since `localhost` can mean either."""
    if not place.isdigit():
        return [(socket.AF_UNIX, place)]
    return [(socket.AF_INET, ("127.0.0.1", int(place))), (socket.AF_INET6, ("::1", int(place)))]


def serve(listeners: selectors.BaseSelector) -> None:
    """Accepts connections until this process is ended."""
    while True:
        for key, _ in listeners.select():
            with contextlib.suppress(OSError):
                threading.Thread(
                    target=connect, args=(key.data[0].accept()[0], key.data[1]), daemon=True
                ).start()


def connect(client: socket.socket, target: str) -> None:
    """Joins a client with its server until both have finished."""
    family, address = addresses(target)[0]
    with contextlib.suppress(OSError), client, socket.socket(family) as server:
        (client if family == socket.AF_UNIX else server).setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        server.connect(address)
        answers = threading.Thread(target=pump, args=(server, client), daemon=True)
        answers.start()
        pump(client, server)
        answers.join()


def pump(source: socket.socket, sink: socket.socket) -> None:
    """Copies one direction of a connection, and passes its end on."""
    with contextlib.suppress(OSError):
        while chunk := source.recv(1 << 16):
            sink.sendall(chunk)
    with contextlib.suppress(OSError):
        sink.shutdown(socket.SHUT_WR)


def main() -> None:
    listeners, command = listen(json.loads(sys.argv[1])), sys.argv[2:]
    if not command:
        print("listening", flush=True)
        serve(listeners)
    if child := os.fork():
        os.waitpid(child, 0)
        try:
            os.execvp(command[0], command)
        except OSError as error:
            print(f"{command[0]}: command not found ({error.strerror})", file=sys.stderr)
            sys.exit(NOT_FOUND)
    if os.fork():  # so that the relay is no child of the command
        os._exit(0)
    for stream in range(3):
        os.dup2(os.open(os.devnull, os.O_RDWR), stream)
    serve(listeners)


if __name__ == "__main__":
    main()
