"""Gives marked source and rewritten tests the few lines by which they reach our injected code."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress

from provediff.model.edits import Patch, apply
from provediff.model.search import MAILBOX
from provediff.syntax.marks import Marking
from provediff.syntax.tree import Source, UnreadableError
from provediff.toolchains.javascript.injecting import injected_script
from provediff.toolchains.javascript.source.grammar import JavaScriptGrammar

GRAMMAR = JavaScriptGrammar()
TYPESCRIPT = (".ts", ".tsx", ".mts", ".cts")
NO_TYPE_CHECK = "// @ts-nocheck"
_INJECTED = """digest evaluator failures isolation literals load marks offers recorder recording terms
    time_limit trial values views"""

MARKING = Marking(
    statement="_pd_pass(#); ",
    expression=" (_pd_pass(#), $)",
    condition=" _pd_test(#, ($))",
    left_operand=" _pd_left(($))",
    right_operand=" _pd_right(($))",
    tight=frozenset({"object", "class_body", "labeled_statement"}),
)
# Hoisted, and in need of nothing else, since a build or another process may load the file too.
_MARK_FUNCTIONS = """
;var _pd_kept;
function _pd_state() {
  if (!_pd_kept && !globalThis._pd_) {
    Object.defineProperty(globalThis, "_pd_", { value: { passed: [], hidden: [] } });
  }
  return _pd_kept || (_pd_kept = globalThis._pd_);
}
function _pd_pass(number) {
  var state = _pd_state();
  if (state.passed[number] === true) return;
  state.passed[number] = true;
  if (state.onMark) state.onMark(number);
}
function _pd_test(number, value) { _pd_pass(value ? number : number + 1); return value; }
function _pd_left(value) { return (_pd_state().left = value); }
function _pd_right(value) {
  var state = _pd_state();
  if (state.onComparison) state.onComparison(state.left, value);
  return value;
}
"""
_HIDDEN = re.compile(
    r"(?:\b(?:private|protected)\s+|@(?:private|protected|internal)\b(?:[^*]|\*(?!/))*\*/\s*(?:this\.)?)"
    r"(?:(?:public|static|readonly|override|async|get|set|declare)\s+)*([\w$]+)"
)
_LOADS = (
    f"var folder = process.env.{MAILBOX};"
    'var code = builtin("fs").readFileSync(folder + "/load.cjs", "utf8");'
    'return Function("builtin", "folder", code)(builtin, folder);'
)


def injected_files() -> dict[str, bytes]:
    """Gives the code that goes into the mailbox."""
    return {f"{name}.cjs": injected_script(f"witnesses/{name}.cjs") for name in _INJECTED.split()}


def parsed(path: str, content: bytes | None) -> Source | None:
    """Parses a file. None if it is missing or cannot be read."""
    with suppress(UnreadableError):
        return GRAMMAR.parse(path, content) if content is not None else None
    return None


def is_es_module(source: Source) -> bool:
    """Says whether a file is written with `import` and `export`."""
    has_either = source.root.first("import_statement", "export_statement")
    return bool(has_either) or source.path.endswith((".mjs", ".mts"))


def with_mark_functions(path: str, marked: bytes) -> bytes:
    """Completes a marked file. Its lines keep their numbers, unless a comment has to go before line 1."""
    source = parsed(path, marked)
    hidden = json.dumps(sorted(set(_HIDDEN.findall(marked.decode(errors="replace")))))
    ending = f"{_MARK_FUNCTIONS}_pd_state().hidden = _pd_state().hidden.concat({hidden});\n"
    return apply(marked, without_type_check(source) if source else ()) + ending.encode()


def without_type_check(source: Source) -> Iterator[Patch]:
    """Yields the patch that turns off the check of types, after any comments that a runner reads."""
    first = next((part for part in source.root.parts if part.type != "hash_bang_line"), None)
    if first and source.path.endswith(TYPESCRIPT):
        before = source.content[: first.start]
        has_room = before.endswith((b"*/\n", b"\n\n")) and not re.search(rb"//.*\n\Z", before)
        at = first.start - has_room
        yield Patch(at, at, NO_TYPE_CHECK.encode() + b"\n" * (not has_room))


def loading(name: str, is_module: bool) -> tuple[str, str]:
    """Gives the import that a file needs to load one of our files, and an expression that does so."""
    fallback = '_pd_createRequire(globalThis.process.cwd() + "/")' if is_module else "require"
    builtin = f"globalThis.process.getBuiltinModule || {fallback}"
    needed = 'import { createRequire as _pd_createRequire } from "module"; ' if is_module else ""
    return needed, f'globalThis.Function("builtin", {json.dumps(_LOADS)})({builtin})("./{name}")'
