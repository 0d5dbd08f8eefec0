"""Finds the state that a Python function may leave behind. A wrong guess only has more tests rerun."""

import ast
import itertools
import re
from collections import Counter
from collections.abc import Iterable, Iterator

Function = ast.FunctionDef | ast.AsyncFunctionDef
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_MEMOISING = re.compile(r"cache|memo|lazy|once|singleton", re.IGNORECASE)
_MUTATING = re.compile(
    r"append|extend|insert|add|update|pop|popitem|clear|remove|discard|put|(un)?register|set\w*|get_or_set"
    r"|seed|chdir|putenv|start|enable|disable|(de)?activate|reload|basicConfig|filterwarnings|simplefilter"
)
_NEW_ITERATORS = {*vars(itertools), "iter", "reversed", "enumerate", "zip", "map", "filter"}
_BRANCHES = (ast.If, ast.IfExp, ast.Try, ast.BoolOp)
_CONTAINERS = (ast.Dict, ast.List, ast.Set, ast.Call)


def memoised_names(statements: Iterable[ast.AST]) -> set[str]:
    """Names the functions that a decorator or a call wraps in a cache."""
    names = set()
    for node in statements:
        if isinstance(node, FUNCTIONS):
            if any(_MEMOISING.search(ast.unparse(each)) for each in node.decorator_list):
                names.add(node.name)
        elif isinstance(node, ast.Assign) and isinstance(call := node.value, ast.Call):
            wrapped = [ast.unparse(each).rpartition(".")[2] for each in call.args]
            names.update(wrapped if _MEMOISING.search(ast.unparse(call.func)) else ())
    return names


class Writes:
    """What one function writes to."""

    def __init__(self, function: Function) -> None:
        nodes = list(ast.walk(function))
        targets = list(_written_objects(nodes))
        local = _local_names(function, nodes)
        roots = {root for each in targets if (root := _root(each))}
        declared = {name for each in nodes if isinstance(each, ast.Global) for name in each.names}
        declared |= {name for each in function.body if isinstance(each, ast.Nonlocal) for name in each.names}
        of_classes = {_first_attribute(each) for each in targets if _is_of_a_class(each)}
        self.shared = sorted(filter(None, (roots - local - {"super", "cls", "type"}) | declared | of_classes))
        # It looks for a value in its object, and puts it there if that fails.
        uses = Counter(each.attr for each in nodes if isinstance(each, ast.Attribute))
        uses.update(str(each.value) for each in nodes if isinstance(each, ast.Constant))
        kept = (_first_attribute(each) for each in targets if _root(each) == "self")
        is_branching = function.name != "__init__" and any(isinstance(each, _BRANCHES) for each in nodes)
        self.is_lazy = is_branching and any(uses[name] > 1 for name in kept)


def _written_objects(nodes: Iterable[ast.AST]) -> Iterator[ast.expr]:
    for node in nodes:
        if isinstance(node, (ast.Attribute, ast.Subscript)) and not isinstance(node.ctx, ast.Load):
            yield node
        elif isinstance(node, ast.Call):
            if isinstance(node.func, ast.Attribute) and _MUTATING.fullmatch(node.func.attr):
                yield node.func
            elif isinstance(node.func, ast.Name) and node.func.id in ("setattr", "delattr", "next"):
                yield from _behind_new_iterators(node.args[:1])


def _behind_new_iterators(nodes: Iterable[ast.expr]) -> Iterator[ast.expr]:
    """`next(iter(items))` can only use up `items`."""
    for node in nodes:
        if isinstance(node, ast.Call) and ast.unparse(node.func).removeprefix("itertools.") in _NEW_ITERATORS:
            yield from _behind_new_iterators(node.args)
        else:
            yield node


def _local_names(function: Function, nodes: list[ast.AST]) -> set[str]:
    """Not a parameter whose default lasts between calls, nor another name for something outside."""
    names = {each.id for each in nodes if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Store)}
    names |= {each.arg for each in nodes if isinstance(each, ast.arg)}
    names |= {
        each.name for each in nodes if isinstance(each, (*FUNCTIONS, ast.ClassDef)) and each is not function
    }
    given = function.args
    defaults = [
        *zip(reversed([*given.posonlyargs, *given.args]), reversed(given.defaults), strict=False),
        *zip(given.kwonlyargs, given.kw_defaults, strict=True),
    ]
    lasting = {argument.arg for argument, default in defaults if isinstance(default, _CONTAINERS)}
    copies = (each for each in nodes if isinstance(each, ast.Assign))
    aliases = (
        each
        for each in copies
        if isinstance(each.value, (ast.Name, ast.Attribute)) and _root(each.value) not in names
    )
    return (
        names - lasting - {name.id for each in aliases for name in each.targets if isinstance(name, ast.Name)}
    )


def _chain(node: ast.expr) -> list[ast.expr]:
    """Gives the parts of `a.b[c]().d`, from `a` on."""
    chain = [node]
    while isinstance(inner := chain[0], (ast.Attribute, ast.Subscript, ast.Call)):
        chain.insert(0, inner.func if isinstance(inner, ast.Call) else inner.value)
    return chain


def _root(node: ast.expr) -> str:
    first = _chain(node)[0]
    return first.id if isinstance(first, ast.Name) else ""


def _first_attribute(node: ast.expr) -> str:
    names = (each.attr for each in _chain(node) if isinstance(each, ast.Attribute))
    return next((name for name in names if name != "__class__"), "")


def _is_of_a_class(node: ast.expr) -> bool:
    return _root(node) in ("cls", "type") or ".__class__." in ast.unparse(node)
