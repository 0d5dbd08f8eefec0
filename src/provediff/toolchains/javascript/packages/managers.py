"""Finds or fetches a package manager, and knows how to ask each for an install."""

import hashlib
import os
import re
import shutil
import tarfile
from collections.abc import Sequence, Set
from pathlib import Path
from typing import Literal

from msgspec import Struct

from provediff.formats.documents import table
from provediff.model.errors import RefusedError, UnavailableError
from provediff.model.run import Output
from provediff.model.tree import join
from provediff.toolchains.javascript.packages import manifests
from provediff.toolchains.javascript.packages.failures import diagnose
from provediff.toolchains.javascript.packages.locks import Manager
from provediff.toolchains.javascript.packages.retries import RetryWatch, has_retry_settings
from provediff.toolchains.javascript.packages.runtime import Runtime
from provediff.toolchains.javascript.packages.versions import allows
from provediff.toolkit.ecosystem import SetupRequest
from provediff.toolkit.packages.canonical import digest
from provediff.toolkit.packages.installing import cached_install, downloads, run_installer

Concession = Literal["lock", "script", "peers", "engine", "gone"]

_VARIABLES = {
    "CI": "true",
    "NO_COLOR": "1",
    "NODE_ENV": "development",
    "CYPRESS_INSTALL_BINARY": "0",
    "HUSKY": "0",
    "HUSKY_SKIP_INSTALL": "1",
    "SKIP_INSTALL_SIMPLE_GIT_HOOKS": "1",
    "LEFTHOOK": "0",
    "COREPACK_ENABLE_AUTO_PIN": "0",
    "COREPACK_ENABLE_DOWNLOAD_PROMPT": "0",
    "npm_config_update_notifier": "false",
}
_SHOW_RETRIES = "--loglevel=http"
# For each manager: the command that follows the lock file, the one that need not, and the other concessions.
_COMMANDS: dict[str, tuple[str, str, dict[Concession, str]]] = {
    "npm": (
        f"ci --no-audit --no-fund --include=dev {_SHOW_RETRIES}",
        f"install --no-audit --no-fund --include=dev {_SHOW_RETRIES}",
        {"script": "--ignore-scripts", "peers": "--legacy-peer-deps", "engine": "--engine-strict=false"},
    ),
    "pnpm": (
        "install --frozen-lockfile --reporter=append-only",
        "install --no-frozen-lockfile --reporter=append-only",
        {
            "script": "--ignore-scripts",
            "peers": "--config.strict-peer-dependencies=false",
            "engine": "--config.engine-strict=false",
            "gone": "--config.allow-unused-patches=true --config.allow-non-applied-patches=true",
        },
    ),
    "yarn": (
        "install --frozen-lockfile --non-interactive --production=false",
        "install --non-interactive --production=false",
        {"script": "--ignore-scripts", "engine": "--ignore-engines"},
    ),
    "berry": ("install --immutable", "install --no-immutable", {"script": "--mode=skip-build"}),
    "bun": ("install --frozen-lockfile", "install", {"script": "--ignore-scripts"}),
}


class Tool(Struct, frozen=True):
    """A package manager that is ready to run on this machine."""

    name: str
    version: str
    argv: tuple[str, ...]
    readable: tuple[Path, ...] = ()

    @property
    def kind(self) -> str:
        return "berry" if Manager(self.name, self.version, "").is_berry else self.name

    def can(self, concession: str) -> bool:
        return concession in ("lock", "gone") or concession in _COMMANDS[self.kind][2]

    def install(self, concessions: Set[str]) -> list[str]:
        frozen, free, flags = _COMMANDS[self.kind]
        words = (free if "lock" in concessions else frozen).split()
        words += [word for each, flag in flags.items() if each in concessions for word in flag.split()]
        if self.kind == "berry" and self.version.startswith("2."):
            words = [word.replace("--mode=skip-build", "--skip-builds") for word in words]
        return [*self.argv, *words]


class Workshop:
    """Runs package managers with the chosen Node."""

    def __init__(self, request: SetupRequest, runtime: Runtime) -> None:
        self.request = request
        self.runtime = runtime

    def run(self, argv: Sequence[str], cwd: Path, entry: Path, tool: Tool | None = None) -> Output:
        variables, writable = dict(_VARIABLES), [entry]
        kind = tool.kind if tool else "npm"
        if kind == "berry":
            variables |= {"YARN_NODE_LINKER": "node-modules", "YARN_ENABLE_TELEMETRY": "0"}
        if self.request.sandboxed:
            writable.append(store := downloads(self.request, "node"))
            own = {"yarn": "YARN_CACHE_FOLDER", "berry": "YARN_GLOBAL_FOLDER", "bun": "BUN_INSTALL_CACHE_DIR"}
            variables |= {own[kind]: str(store / kind)} if kind in own else {}
            variables |= {"npm_config_cache": str(store / "npm"), "COREPACK_HOME": str(store / "corepack")}
            variables |= {"XDG_DATA_HOME": str(store / "data"), "XDG_CACHE_HOME": str(store / "cache")}
            if kind == "pnpm" and "install" in argv:
                argv = [*argv, f"--store-dir={store / 'pnpm'}"]
        readable = [Path(self.runtime.home), *(tool.readable if tool else ())]
        path = [self.runtime.folder, *(str(each / "node_modules" / ".bin") for each in readable[1:])]
        watch = None if has_retry_settings(cwd) else RetryWatch()
        return run_installer(self.request, argv, cwd, writable, readable, variables, path, watch)

    def tool(self, manager: Manager, cwd: Path, entry: Path) -> Tool | None:
        """Returns the wanted package manager: the machine's if it fits, else a fetched one.

        None if it cannot run on this Node.
        """
        if program := self.which(manager.name):
            output = self.run([program, "--version"], cwd, entry)
            version = _version_in(output)
            if version and allows(manager.version, version):
                return Tool(manager.name, version, (program,))
            if not version and (failure := diagnose(output))[0] == "refused":
                raise refusal(manager.name, failure[1])
        package = "@yarnpkg/cli-dist" if manager.is_berry else manager.name
        # What one project's registry serves must not become another's package manager.
        settings = _registry_file(self.request, self.request.project.top, ".npmrc") or b""
        registry = [each.hex() for each in re.findall(rb"(?m)^.*registry.*", settings)]
        key = digest([package, manager.version, manager.checksum, *registry])[:16]
        held = cached_install(
            self.request, "node-tools", key, lambda to: self._fetch(package, manager, to)
        ).path
        folder = held / "node_modules" / package
        manifest = manifests.parse((folder / "package.json").read_bytes())
        if not allows(str(table(manifest, "engines").get("node", "")), self.runtime.version):
            return None
        program = shutil.which(manager.name, path=held / "node_modules" / ".bin") or manager.name
        return Tool(manager.name, str(manifest.get("version")), (program,), (held,))

    def which(self, name: str) -> str | None:
        """Finds a program beside the chosen Node, or on PATH."""
        return shutil.which(name, path=os.pathsep.join([self.runtime.folder, *os.get_exec_path()]))

    def _fetch(self, package: str, manager: Manager, folder: Path) -> str:
        npm = self.which("npm")
        if not npm:
            raise UnavailableError(f"Neither {manager.name} nor npm is on PATH.", f"Install {manager.name}.")
        (folder / "package.json").write_text("{}")
        write_registry_files(self.request, self.request.project.top, folder, (".npmrc",))
        wanted = f"{package}@{manager.version or 'latest'}"

        mirror = os.environ.get("COREPACK_NPM_REGISTRY")

        def ask(*words: str) -> None:
            words += (f"--registry={mirror}",) if mirror else ()
            if (output := self.run([npm, *words, _SHOW_RETRIES], folder, folder)).exit_code != 0:
                kind, said = diagnose(output)
                if kind == "refused":
                    raise refusal("npm", said)
                raise UnavailableError(f"{wanted} could not be fetched: {said}", f"Install {manager.name}.")

        if manager.checksum:
            ask("pack", wanted)
            archive = next(folder.glob("*.tgz"))
            _check(archive, manager)
            wanted = f"./{archive.name}"
        ask("install", "--no-audit", "--no-fund", "--engine-strict=false", wanted)
        # Bun's package puts its program in place with a script, which npm no longer runs from version 12 on.
        if (script := folder / "node_modules" / package / "install.js").is_file() and package == "bun":
            self.run([self.runtime.program, str(script)], script.parent, folder)
            if not _version_in(
                self.run([str(folder / "node_modules/.bin/bun"), "--version"], folder, folder)
            ):
                raise UnavailableError(f"{wanted} was fetched, but does not start.", "Install bun.")
        (folder / ".npmrc").unlink(missing_ok=True)
        return f"{manager.name} {manager.version}"


def write_registry_files(request: SetupRequest, top: str, folder: Path, names: Sequence[str]) -> None:
    for name in names:
        if (content := _registry_file(request, top, name)) is not None:
            (folder / name).write_bytes(content)


def _registry_file(request: SetupRequest, top: str, name: str) -> bytes | None:
    """The project's, or else the one that the user keeps out of git."""
    path, own = join(top, name), request.repository / top / name
    if path in request.tree.paths or (request.other and path in request.other.paths):
        return request.tree.read(path)
    return own.read_bytes() if own.is_file() and not own.is_symlink() else None


def refusal(name: str, said: str) -> RefusedError:
    return RefusedError(
        f"{name} refused the install: {said}",
        "Find out why the check fails: provediff leaves it on. It uses your own install if you have one.",
    )


def _version_in(output: Output) -> str:
    found = re.search(rb"^(\d+\.\d+\.\d+\S*)\s*$", output.stdout, re.M)
    return found[1].decode() if found and output.exit_code == 0 else ""


def _check(archive: Path, manager: Manager) -> None:
    """As Corepack does: Berry's checksum is of its program, the others' of the archive."""
    algorithm, _, expected = manager.checksum.partition(".")
    content = archive.read_bytes()
    if manager.is_berry:
        with tarfile.open(archive) as opened:
            program = next((opened.extractfile(m) for m in opened if m.name == "package/bin/yarn.js"), None)
            content = program.read() if program else b""
    if (
        not re.fullmatch(r"sha(1|224|256|384|512)", algorithm)
        or hashlib.new(algorithm, content).hexdigest() != expected
    ):
        raise refusal(
            "provediff", f"{manager.name} {manager.version} does not match the checksum in package.json."
        )
