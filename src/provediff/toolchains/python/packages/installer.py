"""Runs uv for a folder of the cache, and words its failures."""

import json
import os
import re
import threading
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from provediff.model.errors import SetupError, UnavailableError
from provediff.toolchains.python.packages import pip_settings
from provediff.toolchains.python.packages.interpreter import Interpreter
from provediff.toolkit.ecosystem import SetupRequest
from provediff.toolkit.packages.installing import downloads, run_installer

_UNREACHABLE = re.compile(
    r"error sending request|dns error|timed out|network (was|is) disabled|\b50[234] ", re.I
)
_FINDING_UV = threading.Lock()
_RETRY_MARK = "retry"
_RETRY_SECONDS = 3600
_LONGEST_REASON = 600


def _uv_program() -> str:
    """Both sides install at once, and before Python 3.12 a second thread can find `sysconfig` half loaded."""
    from uv import find_uv_bin

    with _FINDING_UV:
        return find_uv_bin()


class UnreachableError(UnavailableError):
    """uv failed because a registry or download did not answer."""


class Installer:
    """Runs uv in one folder of the cache, with the user's settings."""

    def __init__(
        self,
        request: SetupRequest,
        folder: Path,
        python: Interpreter | None,
        settings: Mapping[str, Any] = {},
    ) -> None:
        self._request = request
        self._folder = folder
        self._python = python
        self._settings = settings
        self._variables, self._flags = pip_settings.for_uv()

    def install(self, *arguments: str, requirements: Sequence[str] = (), in_checkout: bool = False) -> str:
        """Runs `uv pip install`, and returns why it failed, or nothing.

        The arguments must name the target. `requirements` are written to pyproject.toml.
        """
        project = {"name": "provediff-environment", "version": "0", "dependencies": list(requirements)}
        document = {"project": project, "tool": {"uv": {**self._settings, "workspace": {}}}}
        self.write("pyproject.toml", "\n".join(f"{key} = {_toml(value)}" for key, value in document.items()))
        return self.run("pip", "install", *self._flags, *arguments, in_checkout=in_checkout)

    def write(self, name: str, text: str) -> None:
        (self._folder / name).unlink(missing_ok=True)
        (self._folder / name).write_text(text + "\n", "utf-8")

    def run(self, *arguments: str, in_checkout: bool = False) -> str:
        """Runs uv, and returns why it failed, or nothing."""
        request, program = self._request, _uv_program()
        variables = self._variables | {"UV_SYSTEM_PYTHON": "0", "UV_NO_WRAP": "1", "NO_COLOR": "1"}
        writable = [request.checkout] if in_checkout else []
        if request.sandboxed:
            writable.append(downloads(request, "uv"))
            variables |= {"UV_CACHE_DIR": str(writable[-1]), "UV_LINK_MODE": "copy"}
        given = os.environ | variables
        named = [*given.get("UV_FIND_LINKS", "").split(","), given.get("UV_CONFIG_FILE", "")]
        readable = [Path(program), request.checkout, *(Path(each) for each in named if os.path.isabs(each))]
        readable += self._python.folders(request.repository) if self._python else []
        output = run_installer(
            request, [program, "--quiet", *arguments], self._folder, writable, readable, variables
        )
        if request.sandboxed:
            self._drop_links()
        if output.exit_code is None:
            raise UnavailableError(
                "Installing the Python packages did not finish.", "Install them into .venv."
            )
        if output.exit_code == 0:
            return ""
        reason = self._reason(output.stderr.decode(errors="replace")) or f"uv exited with {output.exit_code}"
        if is_unreachable(reason):
            retry_later(self._folder)
        return reason

    def _reason(self, printed: str) -> str:
        lines = [
            line.strip(" \N{MULTIPLICATION SIGN}│╰├─▶")
            for line in re.split(r"\n\s*(?:hint|help):", printed)[0].splitlines()
        ]
        text = " ".join(line for line in lines if line and not line.startswith("warning:"))
        for folder in (self._request.checkout, self._folder):
            text = text.replace(folder.as_uri(), ".").replace(str(folder), ".")
        text = re.sub(r"\S*[/\\]builds-v\d+[/\\][^/\\]+", "", text).removeprefix("error: ")
        half = _LONGEST_REASON // 2
        return text if len(text) <= _LONGEST_REASON else f"{text[:half]} … {text[-half:]}"

    def _drop_links(self) -> None:
        """A build could leave a link, so that we copy for it what the sandbox hides."""
        for parent, folders, files in os.walk(self._folder):
            for path in (os.path.join(parent, name) for name in folders + files):
                if os.path.islink(path):
                    target = Path(os.path.realpath(path))
                    is_python = not self._python or target == Path(self._python.executable)
                    if not is_python and not target.is_relative_to(self._folder):
                        os.unlink(path)


def is_unreachable(reason: str) -> bool:
    return bool(_UNREACHABLE.search(reason))


def uv_failure(what: str, reason: str, fix: str) -> SetupError:
    """Makes the error for a run of uv that failed. `reason` is in uv's words."""
    return (UnreachableError if is_unreachable(reason) else SetupError)(f"{what}: {reason}", fix)


def retry_later(folder: Path) -> None:
    """Marks a cache entry to be made again, as it was made despite a failure whose cause may pass."""
    (folder / _RETRY_MARK).touch()


def is_settled(folder: Path) -> bool:
    mark = folder / _RETRY_MARK
    return folder.is_dir() and (not mark.exists() or time.time() - mark.stat().st_mtime < _RETRY_SECONDS)


def _toml(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_toml(str(key))} = {_toml(each)}" for key, each in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_toml, value)) + "]"
    return json.dumps(value, ensure_ascii=False, default=lambda date: date.isoformat())
