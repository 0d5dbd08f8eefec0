"""Before Python 3.12: the watched files are compiled with a check before each watched statement."""

from __future__ import annotations

import _ast
import builtins
import os
import sys

from .sources import BLOCKS, first_line, is_constant

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType
    from typing import Any

    from .recorder import Recorder
    from .sources import Source, Sources

# The name is gone when finalizers run at exit, and in a process that was sent the function by value.
_CHECK = "try:\n if {name}due__[{index}]: {name}.hit({index})\nexcept NameError: pass"


class Rewriter:
    """Watches statements by instrumenting their files as they load."""

    def __init__(self, recorder: Recorder, sources: Sources, name: str) -> None:
        self._recorder, self._sources, self._name = recorder, sources, name
        setattr(builtins, f"{name}due__", recorder.due)
        recorder.instrument = self._instrument
        self._loader: Any = sys.modules["_frozen_importlib_external"].SourceFileLoader
        self._take_over_imports()
        if sources.find((getattr(sys, "argv", None) or [""])[0]):
            self._take_over_script()

    def on_exec(self, module: CodeType, source: Source) -> None:
        if self._name not in module.co_names:  # it came by a way that we do not know
            self._recorder.give_up([source.as_json])

    def on_open(self) -> None:
        """Makes `runpy` use the instrumenting `compile`.

        This is in time, as `runpy.run_path` opens its file before it looks `compile` up.
        """
        if runpy := sys.modules.get("runpy"):
            vars(runpy)["compile"] = self._compile

    def _compile(self, text: Any, path: Any, mode: str = "exec") -> Any:
        if isinstance(path, str) and self._sources.find(path):
            text = compile(text, path, mode, _ast.PyCF_ONLY_AST, dont_inherit=True)
            self._instrument(text, path)
            self._recorder.instrument_further(text, path)
        return compile(text, path, mode, dont_inherit=True)

    def _take_over_imports(self) -> None:
        plain, plain_compile = self._loader.get_code, self._loader.source_to_code

        def get_code(loader: Any, name: str) -> Any:
            path = str(loader.path)
            if self._sources.find(path) and type(loader).source_to_code is plain_compile:
                return self._compile(loader.get_data(path), path)  # no bytecode is read or written
            return plain(loader, name)

        self._loader.get_code = get_code

    def _take_over_script(self) -> None:
        """`python file.py` compiles in C. An audit hook can run the file first, and then exit."""

        def run_file(event: str, args: tuple[Any, ...]) -> None:
            if event != "cpython.run_file" or not (source := self._sources.find(args[0])):
                return
            path, names = os.path.abspath(args[0]), vars(sys.modules["__main__"])
            names.update(__file__=path, __cached__=None, __loader__=self._loader("__main__", path))
            try:
                exec(self._compile(source.text, path), names)
            except Exception as error:
                frames = error.__traceback__ and error.__traceback__.tb_next
                sys.excepthook(type(error), error.with_traceback(frames), frames)
                sys.exit(1)
            sys.exit()

        vars(run_file)["__cantrace__"] = True  # for the project's own coverage tool
        sys.addaudithook(run_file)

    def _instrument(self, tree: Any, path: str) -> None:
        if not (source := self._sources.find(path)) or not tree.body:
            return
        before: dict[Any, list[int]] = {}
        inside: dict[Any, list[int]] = {tree: []}
        for index, node, scope in source.anchors(tree):
            if node is None or (node in scope.body and scope.body.index(node) < _preamble(scope)):
                inside.setdefault(scope, []).append(index)
            else:
                before.setdefault(node, []).append(index)
        self._add_checks(tree, before, inside)
        at = _preamble(tree)
        sign = f"try: {self._name}\nexcept NameError: pass"  # tells `on_exec` that the code is ours
        tree.body[at:at] = _parsed(sign, tree.body[min(at, len(tree.body) - 1)])

    def _add_checks(self, parent: Any, before: dict[Any, list[int]], inside: dict[Any, list[int]]) -> None:
        for name in BLOCKS:
            block, checked = getattr(parent, name, []), []
            start = _preamble(parent) if name == "body" else 0
            for at, node in enumerate(block):
                self._add_checks(node, before, inside)
                indexes = before.get(node, [])
                if isinstance(node, _ast.ExceptHandler):
                    self._check_handler(node, indexes)
                elif at >= start and hasattr(node, "lineno"):
                    entered = inside.get(parent, []) if at == start and name == "body" else []
                    checked += self._checks(entered + indexes, node)
                checked.append(node)
            if block and start == len(block):
                checked += self._checks(inside.get(parent, []), block[-1])
            block[:] = checked

    def _checks(self, indexes: list[int], beside: Any) -> list[Any]:
        return _parsed("\n".join(_CHECK.format(name=self._name, index=index) for index in indexes), beside)

    def _check_handler(self, handler: Any, indexes: list[int]) -> None:
        """The clause has run when an exception was tried against it, even in vain."""
        if handler.type is None:
            handler.body[:0] = self._checks(indexes, handler.body[0])
            return
        for index in indexes:
            wrapper = _parsed(f"({self._name}.hit({index}), 0)[1]", handler)[0].value
            wrapper.value.elts[1], handler.type = handler.type, wrapper


def _preamble(scope: Any) -> int:
    """How many statements must stay first: a docstring, and imports from `__future__`."""
    if not isinstance(scope, (_ast.Module, _ast.ClassDef, _ast.FunctionDef, _ast.AsyncFunctionDef)):
        return 0
    count = int(is_constant(scope.body[0]))
    while count < len(scope.body) and getattr(scope.body[count], "module", "") == "__future__":
        count += 1
    return count


def _parsed(text: str, beside: Any) -> list[Any]:
    """Statements on the first line of `beside`, so that tracebacks and other tools see no new line."""
    if not text:
        return []
    tree: Any = compile(text, "<unknown>", "exec", _ast.PyCF_ONLY_AST, dont_inherit=True)
    pending, line = list(tree.body), first_line(beside)
    while pending:
        node = pending.pop()
        if isinstance(node, list):
            pending += node
        elif isinstance(node, _ast.AST):
            if "lineno" in node._attributes:
                vars(node).update(lineno=line, end_lineno=line, col_offset=0, end_col_offset=0)
            pending += [getattr(node, field, None) for field in node._fields]
    return list(tree.body)
