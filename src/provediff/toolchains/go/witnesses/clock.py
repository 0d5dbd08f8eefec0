"""Gives source a clock that the evaluator can move, so that no witness rests on the time."""

from collections.abc import Iterator

from provediff.model.edits import Patch
from provediff.model.tree import decode
from provediff.toolchains.go import go_source
from provediff.toolchains.go.witnesses.module import declarations
from provediff.toolchains.go.witnesses.runtime import RUNTIME

_READINGS = ("time.Now", "time.Since", "time.Until")


def clock_patches(content: bytes) -> Iterator[Patch]:
    """Replaces each reading of the clock, and moves each file's time with it."""
    yield from _file_time_patches(content)
    text = decode(content)
    if not any(each in text for each in _READINGS) or "time" not in go_source.import_paths(text):
        return
    nodes = (each for node in declarations(content) for each in node.walk())
    readings = [node for node in nodes if node.type == "selector_expression" and node.text in _READINGS]
    yield from (Patch(node.start, node.start + len("time"), RUNTIME.encode()) for node in readings)
    if readings:  # the file may have no other use for its import
        yield Patch(len(content), len(content), b"\nvar _ time.Duration\n")


def _file_time_patches(content: bytes) -> Iterator[Patch]:
    if b".ModTime()" not in content:
        return
    for node in (each for declaration in declarations(content) for each in declaration.walk()):
        if node.type == "call_expression" and node.text.endswith(".ModTime()"):
            yield Patch(node.end - 1, node.end, f").Add({RUNTIME}.Shift())".encode())
