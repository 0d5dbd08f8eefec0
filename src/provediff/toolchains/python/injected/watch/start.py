"""Joins the parts, behind one audit hook: it sees all code that is executed, however it was loaded."""

from __future__ import annotations

import builtins
import sys

from .recorder import Recorder
from .sources import Source, Sources
from .strangers import starts_a_stranger

if hasattr(sys, "monitoring"):
    from .monitoring import Monitor
else:
    from .rewriting import Rewriter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any


def start(name: str, scratch: str, python: str, files: list[tuple[str, str, list[tuple[int, int]]]]) -> None:
    """Starts watching the statements of these files.

    `files` has each path, the same as JSON, and its statements.
    """
    places: list[str] = []
    readable = []
    for path, as_json, spans in files:
        readable.append(Source(path, as_json, dict(enumerate(spans, len(places)))))
        places += [f"[{as_json},{first}]" for first, _ in spans]
    sources, recorder = Sources(readable), Recorder(scratch, places)
    recorder.is_watched = sources.find
    setattr(builtins, name, recorder)
    loaded = (getattr(module, "__dict__", {}).get("__file__") for module in list(sys.modules.values()))
    recorder.give_up(
        each.as_json for file in loaded if isinstance(file, str) and (each := sources.find(file))
    )

    def give_up_all() -> None:
        recorder.give_up(source.as_json for source in readable)

    try:
        way = Monitor(recorder) if hasattr(sys, "monitoring") else Rewriter(recorder, sources, name)
    except StopIteration:
        give_up_all()
        return
    by_text = {source.text: source for source in readable}

    def on_exec(code: Any) -> None:
        if source := sources.find(getattr(code, "co_filename", "")):
            way.on_exec(code, source)

    def on_compile(text: Any, path: Any) -> None:
        """Code that is compiled under another name, as by `exec(file.read())`, is lost to us."""
        source = by_text.get(text) if isinstance(text, bytes) else None
        if source and path != "<unknown>" and not sources.holds(str(path), text):
            recorder.give_up([source.as_json])

    def on_copy(_: bytes, path: str, *rest: Any) -> None:
        """A copy of a code object, as `code.replace` makes, has none of our events."""
        if source := sources.find(path):
            recorder.give_up([source.as_json])

    def on_child(command: Any, cwd: Any = None, variables: Any = None) -> None:
        if starts_a_stranger(command, cwd, variables, python):
            give_up_all()

    handlers: dict[str, Callable[..., None]] = {
        "exec": on_exec,
        "compile": on_compile,
        "os.system": on_child,
        "subprocess.Popen": lambda _, command, cwd, variables: on_child(command, cwd, variables),
        "os.exec": lambda program, words, variables: on_child([program, *words[1:]], None, variables),
    }
    handlers["os.posix_spawn"] = handlers["os.exec"]
    if on_open := getattr(way, "on_open", None):
        handlers["open"] = lambda *_: on_open()
    else:
        handlers["code.__new__"] = on_copy

    def audit(event: str, args: tuple[Any, ...]) -> None:
        if event in handlers:
            try:
                handlers[event](*args)
            except Exception:  # it would be raised in the user's code
                give_up_all()

    sys.addaudithook(audit)
