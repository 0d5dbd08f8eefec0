""".NET: each project file makes a project, and the folder around a solution's projects runs their tests."""

import os
import posixpath
import re
import shutil
from pathlib import Path
from posixpath import basename, dirname

from provediff.model.errors import NotInstalledError, SetupError, UnavailableError
from provediff.model.project import Environment, Project
from provediff.model.tree import Tree, decode, is_inside
from provediff.toolchains.dotnet import msbuild
from provediff.toolkit.ecosystem import Ecosystem, SetupRequest
from provediff.toolkit.packages import layout
from provediff.toolkit.packages.installing import downloads, run_installer

_BUILD_FILES = (*msbuild.PROJECT_SUFFIXES, ".props", ".targets")
_LOCK_FILES = ("packages.lock.json", "global.json", "nuget.config")
_DEPENDENCY = re.compile(r"\w*Reference|PackageVersion|TargetFrameworks?")


class Dotnet(Ecosystem):
    """The ecosystem of .NET projects and solutions."""

    name = "dotnet"

    def discover(self, tree: Tree) -> list[Project]:
        solutions = {
            path: msbuild.listed_projects(tree, path)
            for path in tree.paths
            if path.endswith(msbuild.SOLUTION_SUFFIXES) and not layout.is_aside(dirname(path))
        }
        found = (path for path in tree.paths if path.endswith(msbuild.PROJECT_SUFFIXES))
        files = {path for path in found if not layout.is_aside(dirname(path))}.union(*solutions.values())
        used = {file: [f for f in msbuild.references(tree, file) if f in files] for file in sorted(files)}
        groups = ([file, *others] for file, others in (used | solutions).items() if others or file in files)
        around = {posixpath.commonpath([dirname(file) for file in group]) for group in groups}
        tops = layout.outermost(around)
        projects = {top: Project(top, self.name) for top in tops}
        for file in used:
            root = dirname(file)
            top = next(top for top in tops if is_inside(root, top))
            needs = {dirname(other) for own in used if dirname(own) == root for other in used[own]} - {root}
            name = basename(file).rpartition(".")[0]
            projects[root] = Project(root, self.name, name, None if root == top else top, (*sorted(needs),))
        return [projects[root] for root in sorted(projects)]

    def dependencies(self, path: str, content: bytes) -> str | None:
        if basename(path).lower() in _LOCK_FILES:
            return "".join(decode(content).split())
        if path.endswith(msbuild.SOLUTION_SUFFIXES):
            return ""
        if not path.endswith(_BUILD_FILES):
            return None
        found = msbuild.elements(content)
        declared = {
            msbuild.describe(e) for e in found if _DEPENDENCY.fullmatch(e.tag) and _is_item(e.tag, e.attrib)
        }
        # Versions are often kept in properties.
        declared |= {msbuild.describe(e) for e in found if any(f"$({e.tag})" in each for each in declared)}
        return "\n".join(sorted(declared))

    def attach(self, request: SetupRequest) -> Environment:
        _refuse_testing_platform(request)
        found = shutil.which("dotnet")
        if not found:
            raise UnavailableError("dotnet is not on PATH.", "Install the .NET SDK.")
        dotnet = Path(found).resolve()
        packages = Path(os.environ.get("NUGET_PACKAGES") or Path.home() / ".nuget" / "packages")
        variables = msbuild.QUIET_VARIABLES | {"DOTNET_ROOT": str(dotnet.parent)}
        if request.sandboxed and request.may_install:
            packages = downloads(request, "nuget")
        variables["NUGET_PACKAGES"] = str(packages)
        # With an empty folder as its only source, a restore takes what has been downloaded before.
        (nowhere := request.cache / "no-packages").mkdir(exist_ok=True)
        offline = {"RestoreSources": str(nowhere)}
        variables |= {} if request.may_install else offline
        readable = (dotnet.parent, packages, Path.home() / ".nuget" / "NuGet")
        writable = (request.cache, packages) if request.may_install else (request.cache,)
        for project in request.plan.options.get("projects", "").splitlines():
            if project in request.tree.paths:
                request.say(f"restoring {project}")
                argv = (str(dotnet), "restore", str(request.checkout / project))
                output = run_installer(request, argv, request.checkout, writable, readable, variables)
                if output.exit_code != 0:
                    raise _failure(request, project, decode(output.stdout + output.stderr))
        if _build_files(request.tree) == _build_files(request.other or request.tree):
            variables[msbuild.RESTORED] = "1"
        elif request.sandboxed:
            variables |= offline
        return Environment(
            "the .NET SDK, with the project's NuGet packages",
            variables,
            tools={"dotnet": str(dotnet)},
            readable=(str(dotnet.parent), str(packages)),
        )


def _refuse_testing_platform(request: SetupRequest) -> None:
    for project in request.plan.options.get("projects", "").splitlines():
        if msbuild.needs_testing_platform(request.tree, project):
            raise UnavailableError(
                f"{project} uses Microsoft.Testing.Platform, and provediff runs .NET tests only with VSTest.",
                'Set "command" to a `dotnet test` that writes JUnit XML, and "junit" to that file.',
            )


def _is_item(tag: str, attributes: dict[str, str]) -> bool:
    """PackageVersion is also the property that holds a project's own version."""
    return bool(attributes.keys() & {"Include", "Update"}) or tag.startswith("TargetFramework")


def _build_files(tree: Tree) -> dict[str, bytes | None]:
    kinds = (*_BUILD_FILES, *msbuild.SOLUTION_SUFFIXES)
    return {path: tree.read(path) for path in tree.paths if path.endswith(kinds)}


def _failure(request: SetupRequest, project: str, printed: str) -> SetupError:
    lines = [line.strip() for line in printed.splitlines() if line.strip()]
    said = next((line for line in lines if "error" in line), " ".join(lines[:3]))
    said = re.sub(r"^.*? ?: (?=error)| \[[^\[\]]+\]$", "", said)
    said = said.replace(f"{request.checkout}{os.sep}", "").replace(f"{request.cache}{os.sep}", "")[:300]
    if not request.may_install and re.search(r"NU110\d", printed):
        return NotInstalledError(
            f"{project} needs packages that are not downloaded: {said}", "Run: dotnet restore"
        )
    error = UnavailableError if "NU1301" in printed else SetupError  # a feed cannot be reached
    return error(f"{project} could not be restored: {said}", "Check that `dotnet restore` works.")


ECOSYSTEM = Dotnet()
