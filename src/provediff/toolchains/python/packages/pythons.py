"""Chooses the interpreter for an environment that we make."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path

from provediff.model.errors import SetupError, UnavailableError
from provediff.model.tree import join, read_text
from provediff.toolchains.python.packages.installer import Installer, UnreachableError, is_unreachable
from provediff.toolchains.python.packages.interpreter import Interpreter, describe, python_in
from provediff.toolchains.python.packages.needs import allows
from provediff.toolchains.python.packages.selection import Declarations
from provediff.toolkit.ecosystem import SetupRequest
from provediff.toolkit.packages.canonical import digest
from provediff.toolkit.packages.installing import cached_install
from provediff.toolkit.packages.layout import upwards
from provediff.toolkit.packages.links import entries

_SUPPORTED = ">=3.9"  # by the code that we put into the test process
_MANAGERS = (
    ".pyenv/versions",
    ".local/share/uv/python",
    ".local/share/mise/installs/python",
    ".asdf/installs/python",
)


def choose_python(
    request: SetupRequest,
    sides: Sequence[Declarations],
    own: Interpreter | None,
    usual: Iterable[Interpreter],
    least: str = _SUPPORTED,
) -> Interpreter:
    """Picks an interpreter that suits both sides if possible, so that they differ only by the change.

    This side is the first of `sides`. `least` is a further requirement, such as a package's.
    """
    pinned = _pinned(request)
    known = list(usual)
    if own and allows(least, own.version) and all(side.suits(own.version) for side in sides):
        return own
    for deciding, start in ((sides, pinned), (sides, ""), (sides[:1], pinned), (sides[:1], "")):

        def suits(version: str, deciding: Sequence[Declarations] = deciding, start: str = start) -> bool:
            is_wanted = version.startswith(start) and allows(least, version)
            return is_wanted and all(side.suits(version) for side in deciding)

        # A version in the name spares starting those that cannot suit.
        named = (path for version, path in _named() if suits(version) or suits(version + ".99"))
        for python in chain(known, (describe(path, request.repository) for path in named)):
            if python and suits(python.version):
                return python
    is_pin_fit = pinned and sides[0].suits(f"{pinned}99") and allows(least, f"{pinned}99")
    return _download(request, sides[0], f"{least},=={pinned}*" if is_pin_fit else least)


def oldest_python(
    request: SetupRequest, sides: Sequence[Declarations], below: Interpreter
) -> Interpreter | None:
    """Finds the machine's oldest interpreter that suits both sides, if it is older than `below`."""
    wanted = f"{_SUPPORTED},<{below.version.rpartition('.')[0]}"
    for version, path in _named():
        python = describe(path, request.repository) if allows(wanted, version) else None
        if python and all(side.suits(python.version) for side in sides):
            return python
    return None


def _pinned(request: SetupRequest) -> str:
    """As the start of a full version. Another patch release will do."""
    for folder in upwards(request.project.root):
        text = read_text(request.tree, join(folder, ".python-version"))
        pipfile = re.search(
            r"^python_(full_)?version.*", read_text(request.tree, join(folder, "Pipfile")), re.M
        )
        if found := re.search(r"^[^#\d]*(3\.\d+)", text or (pipfile[0] if pipfile else ""), re.MULTILINE):
            return found[1] + "."
    return ""


def _named() -> Iterator[tuple[str, Path]]:
    """The machine's other interpreters. The oldest first: more packages have wheels for it."""
    homes = [Path.home() / each for each in _MANAGERS]
    homes += [Path(os.environ["PYENV_ROOT"], "versions")] if "PYENV_ROOT" in os.environ else []
    homes += [Path(os.environ["UV_PYTHON_INSTALL_DIR"])] if "UV_PYTHON_INSTALL_DIR" in os.environ else []
    found = {
        python_in(folder): version[1]
        for home in homes
        for folder in entries(home)
        if (version := re.fullmatch(r"(?:cpython-)?(3\.\d+\.\d+)(-(linux|macos|windows).*)?", folder.name))
    }
    for folder in (Path(each) for each in os.get_exec_path() if os.path.isabs(each)):
        for program in folder.glob("python3.*") if folder.name != "shims" else ():
            if version := re.fullmatch(r"python(3\.\d+)(\.exe)?", program.name):
                found[program] = version[1]
    yield from sorted(((v, path) for path, v in found.items()), key=lambda pair: int(pair[0].split(".")[1]))


def _download(request: SetupRequest, declarations: Declarations, least: str) -> Interpreter:
    stated = [each for root in declarations.tops for each in declarations.of(root).pythons[-1:]]
    wanted = ",".join([*filter(None, stated), least])
    fix = "Install such a Python, or create a .venv with the project's packages."

    def make(folder: Path) -> str:
        request.say(f"downloading Python {wanted}")
        arguments = (
            "python",
            "install",
            "--no-bin",
            "--no-registry",
            "--install-dir",
            str(folder),
            "--",
            wanted,
        )
        if reason := Installer(request, folder, None).run(*arguments):
            cause = f"This machine has no Python {wanted}, and uv could not get one: {reason}"
            raise (UnreachableError if is_unreachable(reason) else UnavailableError)(cause, fix)
        return wanted

    entry = cached_install(request, "python-interpreter", digest([wanted])[:24], make)
    for folder in entries(entry.path):
        if python := describe(python_in(folder), entry.path):
            return python
    raise SetupError(f"The Python {wanted} that uv downloaded does not start.", fix)
