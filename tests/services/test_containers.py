"""Servers in containers, against a stand-in for the engine that starts the machine's own Redis."""

import json
import os
import socket
import sys
from contextlib import closing

import pytest

from provediff.analysis.services.declared import image_of
from provediff.execution.service_lease import ServiceLease
from provediff.execution.service_plan import plan_services
from provediff.host.servers import SERVERS
from provediff.host.servers.containers import find_engine
from provediff.model.project import Project
from provediff.model.settings import Settings
from provediff.model.tree import MemoryTree
from tests.needs import need

ENGINE = """\
import json, os, pathlib, sys
here, words = pathlib.Path(__file__).parent, sys.argv[1:]
port = (here / "port").read_text()
print(json.dumps(words), file=(here / "calls").open("a"), flush=True)
if words[0] == "pull":
    (here / "pulled").touch()
elif words[0] == "image":
    print(json.dumps([{"Config": {"Entrypoint": None, "Cmd": ["redis-server", "--port", port]}}]))
    sys.exit(not (here / "pulled").exists())
elif words[0] == "run":
    os.execvp("sh", ["sh", *words[words.index("-c") :]])
elif words[0] == "exec":
    os.execvp("sh", ["sh", "-c", words[-1].replace(" ping", f" -p {port} ping")])
elif words[0] == "port":
    print(f"127.0.0.1:{port}")
"""
TREE = MemoryTree({"compose.yaml": "services:\n  cache:\n    image: redis:${REDIS:-7-alpine}\n"})
SETTINGS = Settings(services=("redis",), env={"REDIS_URL": "redis://cache"})


@pytest.fixture
def engine(tmp_path, monkeypatch):
    need("redis-server", "redis-cli")
    with socket.create_server(("127.0.0.1", 0)) as free:
        (tmp_path / "port").write_text(str(free.getsockname()[1]))
    (tmp_path / "docker").write_text(f"#!{sys.executable}\n{ENGINE}")
    (tmp_path / "docker").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setattr(SERVERS["redis"], "names", ())
    monkeypatch.setattr("provediff.execution.service_lease.why_unavailable", lambda: "it needs Linux")
    find_engine.cache_clear()
    yield tmp_path
    find_engine.cache_clear()


def test_the_projects_image_is_pulled_started_reset_and_removed(engine):
    plan = plan_services(Project("", "python"), TREE, SETTINGS, engine, False)
    assert "from the image redis:7-alpine" in next(plan.summary())
    with closing(ServiceLease(plan, False)) as lease:
        port = int(lease.variables["REDIS_URL"].rpartition(":")[2])
        for _ in range(2):
            lease.make_ready(None)
            with socket.create_connection(("127.0.0.1", port)) as client:
                client.sendall(b"INCR calls\r\n")
                assert client.recv(9).strip() == b":1"

    calls = {words[0]: words for words in map(json.loads, (engine / "calls").read_text().splitlines())}
    assert calls["pull"] == ["pull", "redis:7-alpine"]
    assert {"--rm", "--interactive", "--publish=127.0.0.1::6379"} <= set(calls["run"])
    assert f"--name={calls['rm'][-1]}" in calls["run"]


def test_a_sandbox_starts_no_image_that_the_repository_names(engine):
    plan = plan_services(Project("", "python"), TREE, SETTINGS, engine, True)
    assert (plan.private, plan.lacks_a_server) == ((), True)


@pytest.mark.parametrize(
    ("image", "is_a_server"),
    [
        ("docker.io/library/mongo:7", True),
        ("mongo-express", False),
        ("mongo:${VERSION}", False),
        ("--privileged/mongo", False),
    ],
)
def test_only_a_servers_own_image_is_taken(image, is_a_server):
    tree = MemoryTree({"compose.yaml": f"services:\n  db:\n    image: '{image}'\n"})
    assert image_of(tree, "mongodb") == (image if is_a_server else "")
