"""Confines a command with bubblewrap. It sees the system, the toolchains and what it is given."""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path

from msgspec import Struct

from provediff.host.folders import cache_folder
from provediff.model.errors import ProvediffError

_SYSTEM = (
    *("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32", "/etc", "/opt", "/sys"),
    *("/nix", "/snap", "/run/current-system", "/home/linuxbrew", "/var/lib/gems", "/var/cache/fontconfig"),
)
# Readable when we run as root.
_SYSTEM_SECRETS = (
    "/etc/shadow",
    "/etc/shadow-",
    "/etc/gshadow",
    "/etc/gshadow-",
    "/etc/ssh",
    "/etc/ssl/private",
)
# Version managers' folders in the home folder. None of them holds credentials.
_TOOLCHAINS = (
    *(".pyenv", ".nvm/versions", ".volta", ".fnm", ".rustup", ".rbenv", ".rvm", ".asdf", ".tool-versions"),
    *(".sdkman/candidates", ".local/share/uv/python", ".local/share/mise", ".local/share/fnm"),
)
_REGISTRY_SETTINGS = (
    *(
        ".npmrc",
        ".yarnrc",
        ".yarnrc.yml",
        ".bunfig.toml",
        ".config/pnpm",
        ".pip",
        ".config/pip",
        ".config/uv",
    ),
    *(".m2/settings.xml", ".cargo/config.toml", ".config/go/env", ".gemrc", ".bundle/config"),
)
_CACHES = (".cache", ".cargo", ".dotnet", ".gradle", ".m2", ".npm", ".nuget", ".pub-cache", "go/pkg")
_CACHE_VARIABLE = re.compile(
    r"TMPDIR|XDG_CACHE_HOME|GO(MOD)?CACHE|CARGO_HOME|GRADLE_USER_HOME|NUGET_PACKAGES"
)
_HARMLESS = re.compile(
    r"PATH|HOME|USER|LOGNAME|LANG|LANGUAGE|LC_\w+|TZ|TERM|CI|NO_COLOR|LD_LIBRARY_PATH|PYENV_(ROOT|VERSION)"
    r"|(JAVA|RUSTUP|MAVEN|M2|GEM|VOLTA)_HOME|RUSTUP_TOOLCHAIN|GOROOT|DOTNET_ROOT|GEM_PATH|(ASDF|NVM)_(DATA_)?DIR"
    r"|SSL_CERT_(FILE|DIR)|(REQUESTS|CURL)_CA_BUNDLE|NODE_EXTRA_CA_CERTS"
)
_FOR_REGISTRIES = re.compile(
    r"(PIP|UV|NPM_CONFIG|YARN|COREPACK|BUN_CONFIG|CARGO_(REGISTRIES|HTTP|NET))_\w+|(HTTPS?|ALL|NO)_PROXY"
    r"|GO(PROXY|PRIVATE|NOPROXY|NOSUMDB|SUMDB)|GIT_SSL_CAINFO",
    re.IGNORECASE,
)


class Sandbox(Struct, frozen=True):
    writable: tuple[str, ...]
    readable: tuple[str, ...] = ()
    network: bool = False  # for installs, which also get the user's registry settings

    def admits(self, variable: str) -> bool:
        """Whether one of the user's variables may be passed in."""
        return bool(_HARMLESS.fullmatch(variable) or (self.network and _FOR_REGISTRIES.fullmatch(variable)))

    def _may_write(self, path: str) -> bool:
        return any(Path(path).is_relative_to(folder) for folder in self.writable)

    def wrap(self, argv: Sequence[str], cwd: str, variables: Mapping[str, str]) -> list[str]:
        home = Path.home()
        words = [shutil.which("bwrap") or "bwrap", "--unshare-all", "--die-with-parent", "--cap-drop", "ALL"]
        words += ["--share-net"] if self.network else []
        words += ["--dev", "/dev", "--proc", "/proc"]
        for folder in dict.fromkeys(("/tmp", "/var/tmp", "/dev/shm", *([str(home)] if home.name else []))):
            words += ["--tmpfs", folder]
        for folder in _SYSTEM:
            is_link = os.path.islink(folder) and folder.count("/") == 1
            words += (
                ["--symlink", os.readlink(folder), folder] if is_link else ["--ro-bind-try", folder, folder]
            )
        for secret in filter(os.path.exists, _SYSTEM_SECRETS):
            words += ["--tmpfs", secret] if os.path.isdir(secret) else ["--ro-bind", os.devnull, secret]
        # A checkout's own environment is on PATH too, and must stay as writable as the folder around it.
        tools = (path for path in _toolchains(home, variables) if not self._may_write(path))
        readable = {*tools, *self.readable}
        if self.network:
            readable |= {os.path.realpath("/etc/resolv.conf"), *(str(home / n) for n in _REGISTRY_SETTINGS)}
        # Outer folders first, so that what is inside them keeps its own rights.
        mounts = dict.fromkeys(_outermost(readable), "--ro-bind-try") | dict.fromkeys(self.writable, "--bind")
        for path in sorted(mounts):
            words += [mounts[path], path, path]
        return [*words, "--remount-ro", "/", "--chdir", cwd, "--", *argv]


class WriteGuard(Sandbox, frozen=True):
    """For probes without --sandbox. Broken code sees all that the suite saw, so that it gives the same
    answers, but can write only to its own folders, temporary ones and caches. `readable` stays read-only
    even inside those.
    """

    def admits(self, variable: str) -> bool:
        return True

    def wrap(self, argv: Sequence[str], cwd: str, variables: Mapping[str, str]) -> list[str]:
        words = [
            shutil.which("bwrap") or "bwrap",
            "--unshare-pid",
            "--die-with-parent",
            "--ro-bind",
            "/",
            "/",
        ]
        words += ["--dev", "/dev", "--proc", "/proc"]
        named = (value for name, value in variables.items() if _CACHE_VARIABLE.fullmatch(name))
        open_to_all = ["/tmp", "/var/tmp", str(cache_folder()), *named]
        open_to_all += [str(Path.home() / name) for name in _CACHES]
        mounts = dict.fromkeys((os.path.realpath(path) for path in open_to_all if path), "--bind-try")
        mounts |= dict.fromkeys(self.readable, "--ro-bind") | dict.fromkeys(self.writable, "--bind")
        for path in sorted(mounts):
            words += [mounts[path], path, path]
        return [*words, "--chdir", cwd, "--", *argv]


@cache
def why_unavailable() -> str:
    """Empty where the sandbox works."""
    if sys.platform != "linux":
        return "it needs Linux"
    if not shutil.which("bwrap"):
        return "bubblewrap is not installed"
    argv = Sandbox(()).wrap(["true"], "/", os.environ)
    tried = subprocess.run(argv, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace")
    return f"bubblewrap does not start: {tried.stderr.strip()}" if tried.returncode else ""


def require_sandbox() -> None:
    if reason := why_unavailable():
        raise ProvediffError(
            f"--sandbox is not available here: {reason}.",
            "On Linux, install bubblewrap and allow user namespaces. Without --sandbox, the repository's "
            "code runs with your rights.",
        )


def _toolchains(home: Path, variables: Mapping[str, str]) -> Iterator[str]:
    yield from (str(home / name) for name in _TOOLCHAINS)
    yield sys.base_prefix
    for name, value in variables.items():
        is_toolchain = re.fullmatch(r"(JAVA|RUSTUP|MAVEN|M2|GEM)_HOME|GOROOT|DOTNET_ROOT|PYENV_ROOT", name)
        if is_toolchain or (
            re.search(r"_(CERTS?|BUNDLE|CAINFO|CERT_FILE|CAFILE)$", name) and os.path.isfile(value)
        ):
            yield value
    for folder in map(Path, filter(os.path.isabs, variables.get("PATH", "").split(os.pathsep))):
        prefix = folder.parent
        if home.is_relative_to(folder) or (folder / ".git").exists():
            continue
        yield str(folder)
        # A toolchain keeps its libraries beside its `bin`. So does the home folder, or a repository.
        is_private = home.is_relative_to(prefix) or prefix == home / ".local" or (prefix / ".git").exists()
        if folder.name == "bin" and not is_private and any((prefix / n).is_dir() for n in ("lib", "libexec")):
            yield str(prefix)


def _outermost(paths: set[str]) -> list[str]:
    """Those that exist and are not already visible inside another, with the targets of their links."""
    existing = {form for path in paths if os.path.exists(path) for form in (path, os.path.realpath(path))}
    visible = existing.union(_SYSTEM)
    return [
        path
        for path in existing
        if os.path.isabs(path) and path not in _SYSTEM and visible.isdisjoint(map(str, Path(path).parents))
    ]
