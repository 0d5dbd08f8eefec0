"""Reads and writes Cargo.toml."""

import json
import posixpath
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from provediff.formats.documents import table, toml_table
from provediff.model.tree import Tree, decode, is_inside, join, relative

DEPENDENCY_TABLES = ("dependencies", "dev-dependencies", "build-dependencies")
_FOLDERS = {"bin": "src/bin", "test": "tests"}


class Target(NamedTuple):
    """A crate's library, program or integration test, as Cargo builds it."""

    kind: str  # "lib", "bin" or "test"
    name: str
    file: str
    settings: dict[str, Any]

    @property
    def flags(self) -> tuple[str, ...]:
        return ("--lib",) if self.kind == "lib" else (f"--{self.kind}", self.name)


def parse(content: bytes | None) -> dict[str, Any]:
    return toml_table(decode(content or b""))


def read(tree: Tree, root: str) -> dict[str, Any]:
    return parse(tree.read(join(root, "Cargo.toml")))


def listed(manifest: dict[str, Any], kind: str) -> list[dict[str, Any]]:
    entries = manifest.get(kind)
    return [entry for entry in entries if isinstance(entry, dict)] if isinstance(entries, list) else []


def dependencies(manifest: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    """Yields the manifest's dependencies, of every kind and for every platform."""
    for scope in (manifest, *table(manifest, "target").values()):
        for name in DEPENDENCY_TABLES:
            yield from table(scope, name).items()


def features(manifest: dict[str, Any]) -> set[str]:
    """Gives the names that can be features. An optional dependency is one without being listed."""
    return {*table(manifest, "features"), *(name for name, _ in dependencies(manifest))}


def targets(tree: Tree, root: str) -> list[Target]:
    """Gives the library, programs and integration tests, whether listed or found by their place."""
    manifest = read(tree, root)
    package, library = table(manifest, "package"), table(manifest, "lib")
    name = str(package.get("name", ""))
    found = [Target("lib", name, _path(root, library.get("path", "src/lib.rs")), library)]
    for kind, folder in _FOLDERS.items():
        inside = (relative(p, join(root, folder)) for p in tree.paths if is_inside(p, join(root, folder)))
        matches = (re.fullmatch(r"([^/]+?)(?:/main)?\.rs", path) for path in sorted(inside))
        placed = {match[1]: _path(root, f"{folder}/{match[0]}") for match in matches if match}
        placed |= {name: join(root, "src/main.rs")} if kind == "bin" else {}
        own = []
        for entry in listed(manifest, kind):
            title = str(entry.get("name", ""))
            file = _path(root, entry["path"]) if "path" in entry else placed.get(title, "")
            own.append(Target(kind, title, file, entry))
        taken = {each for target in own for each in (target.name, target.file)}
        if package.get(f"auto{kind}s") is not False:
            own += [
                Target(kind, title, file, {}) for title, file in placed.items() if not {title, file} & taken
            ]
        found += own
    return [target for target in found if target.file in tree.paths]


def write(manifest: dict[str, Any]) -> bytes:
    return "".join(f"{_inline(key)} = {_inline(value)}\n" for key, value in manifest.items()).encode()


def _inline(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_inline(key)} = {_inline(each)}" for key, each in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_inline, value)) + "]"
    return json.dumps(value, ensure_ascii=False, default=str).replace("\x7f", "\\u007f")


def _path(root: str, path: Any) -> str:
    return posixpath.normpath(join(root, str(path)))
