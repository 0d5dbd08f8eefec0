"""Finds the test commands that a project states, cut down to what is safe to repeat."""

import posixpath
import re
from collections.abc import Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from provediff.model.tree import Tree, is_inside, join
from provediff.toolchains.python.conventions import PYTEST_FILE_NAME
from provediff.toolchains.python.runners.python_scripts import (
    Script,
    is_usual_wrapper,
    scripts_in,
    shell_script,
    usual_wrappers,
)
from provediff.toolkit.runners.shell_steps import ASSIGNMENT, simple_commands

_LAUNCHER = re.compile(
    r"python[\d.]*|pypy[\d.]*|py|coverage|uvx?|poetry|pdm|pipenv|hatch|rye|pixi|xvfb-run|env|time|exec|[${].*"
)
_BEFORE_A_SCRIPT = re.compile(r"(ba|z)?sh|run|exec|-[a-z]+")
_DEEPEST_WRAPPER = 3
_NOT_RUNNING = {"install", "add", "sync", "pip", "show"}
_NAMES_A_PACKAGE = {"--with", "--extra", "--group", "--from", "-e"}
_TEST_NAME = re.compile(PYTEST_FILE_NAME)
_PREFIX = re.compile(r"^\$\{\w+\}(?=\w)")  # a variable that holds the program's folder
_SUBSTITUTION = re.compile(r"[${}`]")

_PYTEST_SWITCHES = {
    *("--doctest-modules", "--doctest-ignore-import-errors", "--benchmark-disable", "--benchmark-skip"),
    *("--strict-markers", "--strict-config", "--runxfail", "--nomigrations", "--no-migrations"),
}
_PYTEST_OPTIONS = {
    *("-m", "-k", "-p", "-c", "-o", "-W", "--override-ini", "--config-file", "--rootdir", "--import-mode"),
    *("--ignore", "--ignore-glob", "--deselect", "--doctest-glob", "--ds", "--dc", "--asyncio-mode"),
}
# Dropped, and known to take no value. The word after any other dropped flag may be its value.
_PLAIN_SWITCH = re.compile(
    r"-[vqsxlbfc]+|-[rn].+|--(verbose|quiet|exitfirst|showlocals|locals|buffer|failfast|catch|lf|ff|no-.*"
    r"|cov-branch|cov-append|disable-warnings|full-trace|cache-clear|noinput|keepdb|reverse|timing)"
)
_UNITTEST_OPTIONS = {"-s", "-p", "-t", "-k", "--start-directory", "--pattern", "--top-level-directory"}
_DJANGO_OPTIONS = {
    *("--settings", "--configuration", "--pythonpath", "--testrunner", "--tag", "--exclude-tag"),
    *("-p", "-t", "-k", "--pattern", "--top-level-directory"),
}
_DJANGO_PROGRAMS = ("manage.py", "django-admin", "django-admin.py")

_PORTABLE_VARIABLES = {
    *("DJANGO_SETTINGS_MODULE", "DJANGO_CONFIGURATION", "PYTHONPATH", "PYTHONHASHSEED", "PYTHONUTF8"),
    *("TZ", "MPLBACKEND", "QT_QPA_PLATFORM"),
}
_RISKY_NAME = re.compile(
    r"^(PYTHON|PYTEST_|COV|PIP_|UV_|LD_|DYLD_|GIT_|VIRTUAL)|PATH|HOME|TMP|DIR|HOST|PORT|URL|COLOR|TOKEN"
)


class StatedCommand(Struct, frozen=True):
    """A test command that one of the project's files states."""

    runner: str
    file: str
    args: tuple[str, ...]
    variables: dict[str, str]
    is_main: bool
    folder: str = ""  # where it starts, in the repository
    script: str = ""  # the manage.py that it runs, in the repository
    paths: tuple[str, ...] | None = None  # those of pytest's that hold tests. None if it names no path


def stated_commands(root: str, tree: Tree) -> list[StatedCommand]:
    """Lists the test commands that run in the project's root.

    In each file the main one, if it has one, stands for the rest.
    """
    found = [command for script in scripts_in(root, tree) for command in _commands(script, root, tree)]
    found = found or [
        command for script in usual_wrappers(root, tree) for command in _commands(script, root, tree)
    ]
    have_main = {command.file for command in found if command.is_main}
    return [command for command in found if command.is_main or command.file not in have_main]


def agreed(commands: Sequence[StatedCommand]) -> tuple[tuple[str, ...], dict[str, str]]:
    """Returns the arguments that serve for all commands, and the variables on which none disagree."""
    args = {command.args for command in commands}
    variables = {
        name: value
        for command in commands
        for name, value in command.variables.items()
        if all(other.variables.get(name, value) == value for other in commands)
    }
    return args.pop() if len(args) == 1 else _every_path(commands), variables


def _every_path(commands: Sequence[StatedCommand]) -> tuple[str, ...]:
    """Commands that differ may still all keep pytest out of the rest of the tree."""
    if any(command.paths is None for command in commands):
        return ()
    paths = {path for command in commands for path in command.paths or ()}
    outermost = [path for path in paths if not any(is_inside(path, other) for other in paths - {path})]
    return () if "." in paths or all(path.endswith(".py") for path in outermost) else tuple(sorted(outermost))


def runner_call(words: Sequence[str]) -> tuple[str, list[str]] | None:
    """Finds the runner that a command starts, and its arguments."""
    words = words[next((at for at, word in enumerate(words) if not ASSIGNMENT.fullmatch(word)), 0) :]
    for at, word in enumerate(words):
        program, before = _PREFIX.sub("", posixpath.basename(word)), words[at - 1] if at else ""
        if program in ("pytest", "py.test") and before not in _NAMES_A_PACKAGE:
            return "pytest", list(words[at + 1 :])
        if word == "unittest" and before.startswith("-") and before.endswith("m"):
            return "unittest", list(words[at + 1 :])
        is_django = program in _DJANGO_PROGRAMS or (word, before) == ("django", "-m")
        if is_django and list(words[at + 1 : at + 2]) == ["test"]:
            return "django", list(words[at + 2 :])
        if word in _NOT_RUNNING or (at == 0 and not _LAUNCHER.fullmatch(program)):
            break
    return None


def _commands(script: Script, root: str, tree: Tree, depth: int = 0) -> Iterator[StatedCommand]:
    # A subshell starts with the folder and variables of the shell around it, and changes only its own.
    shells: dict[tuple[int, ...], tuple[str, dict[str, str]]] = {(): (script.folder, script.variables)}
    for command in simple_commands(script.text):
        words, shell = command.words, command.subshells
        folder, exported = next(shells[shell[:n]] for n in range(len(shell), -1, -1) if shell[:n] in shells)
        if words[0] == "cd" and words[1:]:
            shells[shell] = posixpath.normpath(join(folder, words[1])), exported
        elif words[0] == "export":
            shells[shell] = folder, exported | _assignments(words)
        else:
            here = replace(script, folder=folder, variables=exported)
            if depth < _DEEPEST_WRAPPER and (wrapper := _wrapper(words, here, tree)):
                yield from _commands(wrapper, root, tree, depth + 1)
            else:
                yield from _command(words, here, root, tree)


def _wrapper(words: Sequence[str], script: Script, tree: Tree) -> Script | None:
    """Finds the repository's shell script that a command starts, with the arguments filled in."""
    for at, word in enumerate(words):
        file = posixpath.normpath(join(script.folder, word))
        if text := shell_script(file, words[at + 1 :], script.folder, tree):
            variables = script.variables | _assignments(words[:at])
            if is_usual_wrapper(file):  # developers run it too, so what it sets by itself is meant for them
                return replace(script, text=text, variables=_safe_variables(variables, script), is_local=True)
            return replace(script, text=text, variables=variables)
        if not (ASSIGNMENT.fullmatch(word) or _LAUNCHER.fullmatch(word) or _BEFORE_A_SCRIPT.fullmatch(word)):
            break
    return None


def _command(words: Sequence[str], script: Script, root: str, tree: Tree) -> Iterator[StatedCommand]:
    """Reads one command. `script` has the folder and the variables that it starts with."""
    if not (call := runner_call(words)):
        return
    (runner, args), folder = call, "" if script.folder == "." else script.folder
    launch = words[: len(words) - len(args)]
    variables = _safe_variables(script.variables | _assignments(launch), script)
    command = StatedCommand(runner, script.file, (), variables, script.is_main, folder)
    if runner == "django":
        manager = posixpath.normpath(join(folder, launch[-2])) if launch[-2].endswith("manage.py") else ""
        if is_inside(manager, root) and manager in tree.paths if manager else folder == root:
            yield replace(command, args=_django_args(args, script), script=manager)
    elif folder == root and runner == "unittest":
        yield replace(command, args=_unittest_args(args))
    elif folder == root:
        kept = _pytest_args(args, root, tree)
        if paths := _split(kept, _PYTEST_OPTIONS, _PYTEST_SWITCHES)[1]:
            # A file such as a benchmark is collected only when it is named.
            usual = (p for p in paths if not p.endswith(".py") or _TEST_NAME.fullmatch(posixpath.basename(p)))
            command = replace(command, paths=tuple(usual))
        is_side_job = not (script.is_main and script.is_local) and _is_side_job(kept, root, tree)
        yield command if is_side_job else replace(command, args=kept)


def _is_side_job(args: Sequence[str], root: str, tree: Tree) -> bool:
    """Whether it runs a marked few of the tests, or single files among many, rather than the suite."""
    flags, paths = _split(args, _PYTEST_OPTIONS, _PYTEST_SWITCHES)
    if re.search(r"(^|\0)-[mk]\0?+(?!\(*not |unit)", "\0".join(flags)):
        return True
    are_files = bool(paths) and all(path.endswith(".py") for path in paths)
    tests = (
        path for path in tree.paths if is_inside(path, root) and _TEST_NAME.fullmatch(path.rpartition("/")[2])
    )
    return are_files and sum(1 for _ in tests) > 2 * len(paths)


def _assignments(words: Sequence[str]) -> dict[str, str]:
    return {match[1]: match[2] for match in map(ASSIGNMENT.fullmatch, words) if match}


def _safe_variables(variables: dict[str, str], script: Script) -> dict[str, str]:
    """CI's own variables often switch on services, and no test should be pointed at the user's."""
    kept = {}
    for name, value in variables.items():
        if name == "PYTHONPATH":
            folders = re.sub(r"\$\{?PWD\}?|\$\(pwd\)", ".", value).split(":")
            value = ":".join(each for each in folders if re.fullmatch(r"[\w.][\w./ -]*", each))
        is_plain = script.is_local and not _RISKY_NAME.search(name) and re.fullmatch(r"[\w.-]+", value)
        if value and not _SUBSTITUTION.search(name + value) and (name in _PORTABLE_VARIABLES or is_plain):
            kept[name] = value
    return kept


def _split(args: Sequence[str], options: set[str], switches: set[str]) -> tuple[list[str], list[str]]:
    """The flags to keep, with their values, and the positional arguments."""
    flags: list[str] = []
    positional = []
    rest = list(args)
    while rest:
        word = rest.pop(0)
        name = word.partition("=")[0] if word.startswith("--") else word[:2]
        if not word.startswith("-"):
            positional.append(word)
        elif word in switches:
            flags.append(word)
        elif name in options:
            given = [word, rest.pop(0)] if word == name and rest else [word]
            if given != [name] and not _SUBSTITUTION.search(given[-1]):
                flags += given
        elif word == name and not _PLAIN_SWITCH.fullmatch(word) and rest and not rest[0].startswith("-"):
            rest.pop(0)
    return flags, positional


def _pytest_args(args: Sequence[str], root: str, tree: Tree) -> tuple[str, ...]:
    flags, positional = _split(args, _PYTEST_OPTIONS, _PYTEST_SWITCHES)
    paths = [posixpath.normpath(word) for word in positional if not _is_only_a_substitution(word)]
    # Keeping only some of the paths would leave tests out.
    known = all(any(is_inside(file, join(root, path)) for file in tree.paths) for path in paths)
    return (*flags, *(paths if known else ()))


def _unittest_args(args: Sequence[str]) -> tuple[str, ...]:
    flags, positional = _split(args, _UNITTEST_OPTIONS, set())
    names = [word for word in positional if not _is_only_a_substitution(word)]
    if any(_SUBSTITUTION.search(word) or "*" in word for word in names[: 1 + ("discover" in names)]):
        return ()
    return () if (names, flags) == (["discover"], []) else (*names, *flags)


def _django_args(args: Sequence[str], script: Script) -> tuple[str, ...]:
    """A job that runs only tagged tests is not the suite, unless it is the developers' own test command."""
    is_own = script.is_main and script.is_local
    flags, positional = _split(args, _DJANGO_OPTIONS - (set() if is_own else {"--tag", "-k"}), set())
    labels = [word for word in positional if not _is_only_a_substitution(word)]
    return (*(() if any(map(_SUBSTITUTION.search, labels)) else labels), *flags)


def _is_only_a_substitution(word: str) -> bool:
    return bool(re.fullmatch(r"\$[\w@*]+|\$?\{[^/]*\}", word))
