"""Finds the shell text with which a project runs things: in tox, nox, make, CI and shell scripts."""

import ast
import posixpath
import re
import shlex
import warnings
from collections.abc import Iterator, Sequence

from msgspec import Struct

from provediff.formats.documents import ini_sections, items, table, toml_table, yaml_table
from provediff.model.tree import Tree, join, read_text

UNRESOLVED = "$UNRESOLVED"
_TOX_CONDITION = re.compile(r"^[\w!,{}.-]+:\s+")
_MAKE_TARGET = re.compile(r"^([^\s:=#][^:=#\n]*):(?!=).*\n((?:\t.*\n|[ \t]*\n|#.*\n)*)", re.MULTILINE)
_MAKE_VARIABLE = re.compile(r"^(export +)?(\w+) *(?:\?|::?)?= *([^#\n]*)", re.MULTILINE)
_MAY_RUN_TESTS = re.compile(r"py\.?test|unittest|(manage\.py|django(-admin)?) test|\.sh\b|(scripts?|bin)/")
_MAIN_NAMES = {"test", "tests"}
_USUAL_WRAPPERS = tuple(
    f"{folder}{name}{suffix}"
    for folder in ("", "scripts/", "script/", "bin/")
    for name in ("test", "tests", "runtests", "run_tests", "run-tests")
    for suffix in ("", ".sh")
)
_SHELL = re.compile(r"#!.*\b(ba|z|da)?sh\b")
_ALL_ARGUMENTS = re.compile(r'"?\$(?:[@*]|\{[@*](?::?-([^{}]*))?\})"?')
_OWN_FOLDER = re.compile(r"""\$\(dirname (?:-- )?"?\$(?:0|\{0\}|\{BASH_SOURCE(?:\[0\])?\})"?\)""")


class Script(Struct, frozen=True):
    """Shell text from one of a project's files, with the folder and variables that it starts with."""

    file: str
    text: str
    folder: str  # where it starts, in the repository
    variables: dict[str, str] = {}
    is_main: bool = True  # the default environment, or the target or session called "test"
    is_local: bool = True  # meant for a developer's machine, not for CI with its services


def scripts_in(root: str, tree: Tree) -> Iterator[Script]:
    for read in (tox_scripts, _nox, _make, _workflows):
        yield from read(root, tree)


def usual_wrappers(root: str, tree: Tree) -> Iterator[Script]:
    """Yields the shell scripts whose names say that they run the tests."""
    for file in (join(root, name) for name in _USUAL_WRAPPERS):
        if text := shell_script(file, (), root, tree):
            yield Script(file, text, root)


def is_usual_wrapper(file: str) -> bool:
    """Tells whether a script's name says that it runs the tests."""
    return posixpath.basename(file) in _USUAL_WRAPPERS


def shell_script(file: str, args: Sequence[str], folder: str, tree: Tree) -> str:
    """Gives a shell script as it reads when started in `folder` with `args`. Empty for another file."""
    text = read_text(tree, file) if file in tree.paths else ""
    if not (file.endswith(".sh") or _SHELL.match(text)):
        return ""
    home = posixpath.relpath(f"/{posixpath.dirname(file)}", f"/{folder}")
    text = _OWN_FOLDER.sub(lambda _: home, text.replace("\r\n", "\n"))
    return _ALL_ARGUMENTS.sub(lambda found: shlex.join(args) or found[1] or "", text)


def tox_scripts(root: str, tree: Tree) -> Iterator[Script]:
    yield from _tox_ini(root, tree)
    yield from _tox_toml(root, tree)


def _tox_text(text: str) -> str:
    text = re.sub(r"\{(?:toxinidir|tox_root)\}", ".", text.replace("{/}", "/").replace("{:}", ":"))
    text = re.sub(r"\{(?:posargs|env:\w+):([^{}]*)\}", r"\1", text)
    return re.sub(r"\{posargs\}|(?<!\S)\[\](?!\S)", "", text)


def _folder(root: str, change: object) -> str:
    folder = posixpath.normpath(join(root, _tox_text(str(change or "."))))
    return "" if folder == "." else folder


def _tox_ini(root: str, tree: Tree) -> Iterator[Script]:
    file = join(root, "tox.ini")
    sections = ini_sections(read_text(tree, file))
    for name, own in sections.items():
        if name.partition(":")[0] != "testenv" or "commands" not in own:
            continue
        keys = sections.get("testenv", {}) | own
        lines = own["commands"].replace("\\\n", " ").splitlines()
        text = "\n".join(_TOX_CONDITION.sub("", line).lstrip("-! ") for line in lines)
        assigned = _tox_text(keys.get("setenv") or keys.get("set_env", ""))
        variables = dict(re.findall(r"^(\w+) *= *(.*)$", assigned, re.MULTILINE))
        folder = _folder(root, keys.get("changedir") or keys.get("change_dir"))
        yield Script(file, _tox_text(text), folder, variables, is_main=name == "testenv")


def _tox_toml(root: str, tree: Tree) -> Iterator[Script]:
    for name, keys in (("tox.toml", ()), ("pyproject.toml", ("tool", "tox"))):
        file = join(root, name)
        tox = table(toml_table(read_text(tree, file)), *keys)
        base = table(tox, "env_run_base")
        for own in (base, *(table(tox, "env", each) for each in table(tox, "env"))):
            commands = (command for command in items(own.get("commands")) if isinstance(command, list))
            text = "\n".join(" ".join(map(_tox_word, command)) for command in commands)
            variables = {key: _tox_text(value) for key, value in _strings(base | own, "set_env").items()}
            folder = _folder(root, (base | own).get("change_dir"))
            yield Script(file, text, folder, variables, is_main=own is base)


def _tox_word(word: object) -> str:
    if not isinstance(word, dict):
        text = _tox_text(str(word))
        return shlex.quote(text) if text else ""
    if word.get("replace") == "posargs":
        return " ".join(map(_tox_word, items(word.get("default"))))
    return UNRESOLVED


def _nox(root: str, tree: Tree) -> Iterator[Script]:
    file = join(root, "noxfile.py")
    try:
        with warnings.catch_warnings(action="ignore"):
            module = ast.parse(read_text(tree, file))
    except (SyntaxError, ValueError, RecursionError):
        return
    for session in (node for node in module.body if isinstance(node, ast.FunctionDef)):
        for call in (node for node in ast.walk(session) if isinstance(node, ast.Call)):
            if isinstance(call.func, ast.Attribute) and call.func.attr == "run":
                words = [_literal(word) for word in call.args if not _is_posargs(word)]
                variables = {
                    _literal(key): _literal(value)
                    for option in call.keywords
                    if option.arg == "env" and isinstance(option.value, ast.Dict)
                    for key, value in zip(option.value.keys, option.value.values, strict=True)
                }
                yield Script(file, shlex.join(words), root, variables, is_main=session.name in _MAIN_NAMES)


def _is_posargs(node: ast.expr) -> bool:
    return isinstance(node, ast.Starred) and getattr(node.value, "attr", "") == "posargs"


def _literal(node: ast.expr | None) -> str:
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else UNRESOLVED


def _make(root: str, tree: Tree) -> Iterator[Script]:
    for file in (join(root, name) for name in ("GNUmakefile", "Makefile", "makefile")):
        text = read_text(tree, file).replace("\r\n", "\n").replace("\\\n", " ") + "\n"
        assigned = _MAKE_VARIABLE.findall(text)
        values = {name: value.strip() for _, name, value in assigned} | {"CURDIR": ".", "PWD": "."}
        exported = {name: _expand(values[name], values) for export, name, _ in assigned if export}
        for targets, recipe in _MAKE_TARGET.findall(text):
            is_main = not _MAIN_NAMES.isdisjoint(targets.split())
            for line in recipe.splitlines():  # each line has a shell of its own
                yield Script(file, _expand(line, values).lstrip("\t @-+"), root, exported, is_main)


def _expand(text: str, values: dict[str, str]) -> str:
    for _ in range(3):
        text = re.sub(r"\$[({](\w+)[)}]", lambda name: values.get(name[1], UNRESOLVED), text)[:10_000]
    return text


def _workflows(root: str, tree: Tree) -> Iterator[Script]:
    files = (path for path in tree.paths if path.startswith(".github/workflows/"))
    for file in sorted(path for path in files if path.endswith((".yml", ".yaml"))):
        text = read_text(tree, file)
        workflow = yaml_table(text) if _MAY_RUN_TESTS.search(text) else {}
        for job in table(workflow, "jobs").values():
            defaults = table(workflow, "defaults", "run") | table(job, "defaults", "run")
            for step in map(table, items(table(job).get("steps"))):
                if isinstance(step.get("run"), str):
                    variables = _strings(workflow, "env") | _strings(job, "env") | _strings(step, "env")
                    variables = {name: _workflow_text(value, root) for name, value in variables.items()}
                    folder = _folder("", (defaults | step).get("working-directory"))
                    yield Script(file, _workflow_text(step["run"], root), folder, variables, is_local=False)


def _workflow_text(text: str, root: str) -> str:
    top = posixpath.relpath("/", f"/{root}")
    text = re.sub(r"\$\{\{ *github\.workspace *\}\}|\$\{?GITHUB_WORKSPACE\}?", top, text)
    return re.sub(r"\$\{\{.*?\}\}", UNRESOLVED, text)


def _strings(parent: object, key: str) -> dict[str, str]:
    return {name: value for name, value in table(parent, key).items() if isinstance(value, str)}
