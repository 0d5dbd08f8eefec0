"""Finds the tests of Vitest, Jest, Mocha and node:test, and the code around them."""

import re
from typing import NamedTuple

from provediff.model.outline import Marker, MarkerKind, Outline
from provediff.syntax.grammar import kinds
from provediff.syntax.literals import unescape
from provediff.syntax.pieces import Draft, build_outline, marker
from provediff.syntax.tree import Node
from provediff.toolchains.javascript.source import modules
from provediff.toolchains.javascript.source.calls import MARKS, Callees
from provediff.toolchains.javascript.source.grammar import (
    FUNCTIONS,
    JavaScriptGrammar,
    chain,
    string_value,
    targets,
    unwrap,
)

_GRAMMAR = JavaScriptGrammar()
_CONDITIONS = kinds("if_statement ternary_expression binary_expression catch_clause switch_statement")
_PLACEHOLDER = re.compile(r"%%|%[sdifjoOpc#$]|\$(?:#|\w+(?:\.\w+)*)")
_IF_SO: dict[MarkerKind, MarkerKind] = {"skip": "skip-if", "focus": "focus-if"}
_CALLBACKS = FUNCTIONS | kinds("identifier member_expression call_expression")


class _Place(NamedTuple):
    """What surrounds a node."""

    owner: Draft | None = None
    members: Node | None = None  # the block whose statements are pieces
    context: str = ""  # the parameter through which the test or hook can skip
    conditional: bool = False


def outline(path: str, content: bytes) -> Outline:
    source = _GRAMMAR.parse(path, content)
    callees = Callees()
    drafts: list[Draft] = []
    inline_tests = []
    stack = [(node, _Place(members=source.root)) for node in reversed(source.root.parts)]
    while stack:
        node, place = stack.pop()
        if not node.children or _GRAMMAR.is_noise(node):
            continue
        if modules.is_inline_test(node):
            inline_tests.append(node)
        if node.type == "variable_declarator" and not modules.imported(node.parent):
            callees.learn_variable(node)
        elif node.type == "function_declaration":
            callees.learn_function(node.text_of("name"))
        if found := _test(node, place, callees):
            draft, given = found
            drafts.append(draft)
            stack += [(part, _inside(draft, part)) for part in reversed(given)]
            continue
        if node.parent is place.members:
            if imports := modules.imported(node):
                drafts += _import(node, *imports, place.owner)
                for binding in imports[1]:
                    callees.learn_import(binding)
                continue
            drafts.append(_member(node, place.owner))
            place = _Place(drafts[-1])
        if node.type == "call_expression" and place.owner:
            _read_skip_call(node, place.owner, place)
        if node.type in FUNCTIONS and place.owner and place.owner.ambient and not place.context:
            place = place._replace(context=_context(node))
        if node.type in _CONDITIONS:
            place = place._replace(conditional=True)
        stack += [(part, place) for part in reversed(node.parts)]
    return build_outline(_GRAMMAR, source, drafts, inline_tests=inline_tests)


def _inside(draft: Draft, argument: Node) -> _Place:
    callback = unwrap(argument)
    if callback.type not in FUNCTIONS:
        return _Place(draft)
    body = callback.get("body")
    members = body if draft.kind == "group" and body and body.type == "statement_block" else None
    return _Place(draft, members, _context(callback))


def _context(function: Node) -> str:
    names = [name.text for name in targets(function.get("parameters") or function.get("parameter"))]
    return "skip" if "skip" in names else next(iter(names), "")


def _test(node: Node, place: _Place, callees: Callees) -> tuple[Draft, list[Node]] | None:
    """The test or group that this statement or call declares, and the arguments that may hold more."""
    call = node
    while call.type in ("expression_statement", "await_expression") and call.parts:
        call = call.parts[0]
    function, arguments = call.get("function"), call.get("arguments")
    if call.type != "call_expression" or not function or not arguments or arguments.type != "arguments":
        return None
    if call.field == "object" or not (given := arguments.parts):  # a link would read its chain again
        return None
    if not (callee := callees.resolve(function, place.context)):
        return None
    if function.text == "fit" and place.owner and place.owner.kind == "test":
        return None  # no framework that has `fit` lets a test declare another
    title = unwrap(given[0])
    callbacks = [part for part in given[1:] if unwrap(part).type in _CALLBACKS]
    if title.type in FUNCTIONS:
        draft = Draft(callee.kind, title.text_of("name") or "\0", node, place.owner)
    elif callbacks or (title.type in ("string", "template_string") and node is not call):
        draft = Draft(callee.kind, _title(title, bool(callee.rows)), node, place.owner, aside=[given[0]])
        if not callbacks and callee.kind == "test" and "skip" not in callee.marks:
            draft.markers.append(marker("skip", call))  # pending
    else:
        return None
    draft.aside.append(function)
    draft.rows += callee.rows
    draft.markers += [_callee_marker(kind, function, callee.rows) for kind in callee.marks]
    for options in given[1:]:
        _read_options(draft, options)
    if node.type != "expression_statement":
        draft.filler = "void 0"
    elif node.parent.type not in ("program", "statement_block"):
        draft.filler = ";"
    return draft, given


def _callee_marker(kind: MarkerKind, function: Node, rows: tuple[Node, ...]) -> Marker:
    end = min([function.end, *(row.start for row in rows if row.start > function.start)])
    return Marker(kind, function.line, function.source.one_line(function.start, end))


def _title(node: Node, has_rows: bool) -> str:
    parts = []
    stack = [node]
    while stack:
        part = unwrap(stack.pop())
        if part.type == "binary_expression" and part.text_of("operator") == "+":
            stack += reversed(part.parts)
        elif (value := string_value(part)) is not None:
            parts.append(value)
        elif part.type == "template_string":
            parts += ["\0" if p.type == "template_substitution" else unescape(p.text) for p in part.parts]
        else:
            parts.append("\0")
    title = "".join(parts)
    return _PLACEHOLDER.sub(lambda match: "%" if match[0] == "%%" else "\0", title) if has_rows else title


def _read_options(draft: Draft, options: Node) -> None:
    if options.type != "object":
        return
    marking = []
    for option in options.parts:
        key, value = option.get("key") or option, option.get("value") or option
        if kind := MARKS.get(string_value(key) or key.text):
            marking.append(option)
            is_certain = value.type == "true" or string_value(value)
            if value.type not in ("false", "undefined", "null"):
                draft.markers.append(marker(kind if is_certain else _IF_SO.get(kind, kind), option))
    draft.aside += [options] if len(marking) == len(options.parts) else marking


def _read_skip_call(call: Node, owner: Draft, place: _Place) -> None:
    function, arguments = call.get("function"), call.get("arguments")
    if not function or not arguments or any(part.children for part in function.children):
        return
    match [step.name for step in chain(function)]:
        case [name, "skip" | "todo"] if name and name in ("this", place.context):
            pass
        case ["skip"] if place.context == "skip":
            pass
        case _:
            return
    # Vitest takes a condition first, where node:test takes a reason.
    has_condition = any(
        part.type not in ("string", "template_string", "true") for part in arguments.parts[:1]
    )
    owner.markers.append(marker("skip-if" if place.conditional or has_condition else "skip", call))
    if call.parent.type in ("expression_statement", "return_statement"):
        statement = call.parent
        block = statement.parent
        if block.type == "statement_block" and all(
            part is statement or (part.type == "return_statement" and not part.parts) for part in block.parts
        ):
            statement = block if block.field == "consequence" else statement
        is_guard = statement.field == "consequence" and not statement.parent.get("alternative")
        owner.aside.append(statement.parent if is_guard else statement)


def _import(node: Node, module: str, bindings: list[modules.Binding], parent: Draft | None) -> list[Draft]:
    statement = Draft("import", "", node, parent, module=module, ambient=not bindings)
    return [statement] + [
        Draft("binding", binding.name, binding.node, statement, (binding.local,), module=binding.module)
        for binding in bindings
    ]


def _member(node: Node, parent: Draft | None) -> Draft:
    if declared := modules.declared(node):
        names = tuple(name.text for name in declared)
        names += ("default",) if node.first("default") else ()
        return Draft(
            "definition", names[0], node, parent, names, aside=declared if len(declared) == 1 else []
        )
    if exported := modules.commonjs_export(node):
        name, value = exported
        names = (name, *modules.keys(value)) if name == "default" else (name,)
        return Draft("definition", name, node, parent, names)
    if node.type == "export_statement":
        clause = node.first("export_clause")
        names = (
            tuple(part.text_of("alias") or part.text_of("name") for part in clause.parts) if clause else ()
        )
        names = names or (("default",) if node.first("default") else ())
        module = string_value(node.get("source")) or ""
        if names:
            return Draft("definition", names[0], node, parent, names, module=module)
    return Draft("statement", "", node, parent, ambient=True)
