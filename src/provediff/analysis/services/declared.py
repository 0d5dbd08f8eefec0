"""Reads what compose files and CI workflows say about servers."""

import re
from collections.abc import Iterator
from typing import Any

from provediff.formats.documents import items, table, yaml_table
from provediff.model.services import USUAL_PORTS, ServiceKind
from provediff.model.tree import Tree, read_text

_COMPOSE = re.compile(r"([^/]+/)?[\w.-]*compose[\w.-]*\.ya?ml")
_WORKFLOW = re.compile(r"\.github/workflows/[^/]+\.ya?ml")
_WITH_DEFAULT = re.compile(r"\$\{\w+:?-([^}]*)\}")
_IMAGES: dict[ServiceKind, str] = {
    "postgres": "postgres|postgis|pgvector|timescale",
    "mysql": "mysql|mariadb",
    "redis": "redis|valkey",
    "mongodb": "mongo",
}


def published_ports(tree: Tree, kind: ServiceKind) -> list[int]:
    """Lists the ports of the host at which containers of this kind are published."""
    return [
        int(found[1])
        for container in _containers(tree)
        if re.search(_IMAGES[kind], str(container.get("image")))
        for port in items(container.get("ports"))
        if (found := re.search(rf"(\d+)\}}?:{USUAL_PORTS[kind]}\b", str(port)))
    ]


def image_of(tree: Tree, kind: ServiceKind) -> str:
    """Gives the first image of a server of this kind that the project names, if any."""
    named = (_WITH_DEFAULT.sub(r"\1", str(container.get("image"))) for container in _containers(tree))
    pattern = rf"(\w[\w.:-]*/)*({_IMAGES[kind]})(db|-stack-server)?(:[\w.-]+)?(@sha256:\w+)?"
    return next((image for image in named if re.fullmatch(pattern, image)), "")


def declared_variables(tree: Tree) -> Iterator[dict[str, str]]:
    """Yields the variables of CI jobs that have servers, and then those of the servers' containers."""
    for job in (job for job in _jobs(tree) if "services" in job):
        yield from (_variables(table(holder).get("env")) for holder in (*items(job.get("steps")), job))
    for container in _containers(tree):
        if re.search("|".join(_IMAGES.values()), str(container.get("image"))):
            yield _variables(container.get("environment") or container.get("env"))


def _documents(tree: Tree, names: re.Pattern[str]) -> list[dict[str, Any]]:
    return [yaml_table(read_text(tree, path)) for path in sorted(filter(names.fullmatch, tree.paths))]


def _jobs(tree: Tree) -> list[dict[str, Any]]:
    return [table(job) for each in _documents(tree, _WORKFLOW) for job in table(each.get("jobs")).values()]


def _containers(tree: Tree) -> list[dict[str, Any]]:
    holders = (*_documents(tree, _COMPOSE), *_jobs(tree))
    return [table(each) for holder in holders for each in table(holder.get("services")).values()]


def _variables(written: object) -> dict[str, str]:
    """A value that is filled in from elsewhere says nothing."""
    pairs = (
        [str(each).partition("=")[::2] for each in written]
        if isinstance(written, list)
        else table(written).items()
    )
    return {name: value for name, value in pairs if isinstance(value, str) and "$" not in value}
