"""Reads .NET project and solution files as they are written, without evaluating them."""

import posixpath
import re
from collections.abc import Iterator
from typing import Any

from provediff.formats.documents import xml_root
from provediff.model.tree import Tree, decode, is_inside, join, read_text

PROJECT_SUFFIXES = (".csproj", ".fsproj", ".vbproj")
SOLUTION_SUFFIXES = (".sln", ".slnx")
# No telemetry, no server that outlives the command, and messages that we can read.
QUIET_VARIABLES = {
    "DOTNET_CLI_TELEMETRY_OPTOUT": "1",
    "TESTINGPLATFORM_TELEMETRY_OPTOUT": "1",
    "DOTNET_NOLOGO": "1",
    "DOTNET_GENERATE_ASPNET_CERTIFICATE": "false",
    "DOTNET_ADD_GLOBAL_TOOLS_TO_PATH": "false",
    "DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE": "1",
    "DOTNET_CLI_UI_LANGUAGE": "en",
    "DOTNET_CLI_USE_MSBUILD_SERVER": "0",
    "MSBUILDDISABLENODEREUSE": "1",
    "MSBUILDTERMINALLOGGER": "off",
    "UseSharedCompilation": "false",
    "UseRazorBuildServer": "false",
    "NuGetAudit": "false",
}
# Set by `attach` when no arrangement of the checkout can need another restore.
RESTORED = "PROVEDIFF_DOTNET_RESTORED"

_TEST_PACKAGE = re.compile(
    r"Microsoft\.NET\.Test\.Sdk|MSTest(?:\.TestAdapter)?|NUnit3TestAdapter|xunit\.runner\.visualstudio"
    r"|xunit\.v3(?:\.mtp-\w+)?|TUnit",
    re.IGNORECASE,
)
_VSTEST_PACKAGE = re.compile(r"(?i)Microsoft\.NET\.Test\.Sdk|xunit\.runner\.visualstudio")
_PLATFORM_PACKAGE = re.compile(r"(?i)xunit\.v3(?:\.mtp-\w+)?|TUnit")
_PLATFORM_RUNNER = re.compile(r'(?i)"runner"\s*:\s*"Microsoft\.Testing\.Platform"')
_LISTED = re.compile(r'"([^"\n]+\.(?:cs|fs|vb)proj)"')


def elements(content: bytes) -> list[Any]:
    """Gives every element, with no namespace in its tag. A file that is not XML has none."""
    root = xml_root(decode(content))
    return [] if root is None else list(root.iter())


def describe(element: Any) -> str:
    """Describes an element in one form, whether its details are attributes or children."""
    details = {**element.attrib, **{child.tag: (child.text or "").strip() for child in element}}
    pairs = (f"{key}={value}" for key, value in sorted(details.items()))
    return " ".join([element.tag, *pairs, *(element.text or "").split()])


def references(tree: Tree, project: str) -> list[str]:
    """Gives the project files that a project refers to.

    A path that starts with a property is found by its ending.
    """
    found = []
    for element in _with_imports(tree, project):
        for written in element.get("Include", "").split(";") if element.tag == "ProjectReference" else ():
            if "$(" in written:
                ending = re.sub(r"^(?:\.*/)+", "", written.rpartition(")")[2].replace("\\", "/"))
                found += [path for path in tree.paths if f"/{path}".endswith(f"/{ending}")]
            else:
                found.append(_beside(project, written))
    return sorted({path for path in found if path in tree.paths and path != project})


def listed_projects(tree: Tree, solution: str) -> list[str]:
    paths = (_beside(solution, written) for written in _LISTED.findall(read_text(tree, solution)))
    return sorted({path for path in paths if path in tree.paths})


def is_test_project(tree: Tree, project: str) -> bool:
    own = elements(tree.read(project) or b"")
    if stated := [(e.text or "").strip().lower() for e in own if e.tag == "IsTestProject"]:
        return stated[-1] == "true"
    if any(map(_is_for_tests, own)):
        return True
    # Shared settings tend to pick out test projects by a condition on their name or folder.
    is_named = re.search(r"(?i:(?:^|/)tests?/)|(?:Tests?|Specs?)\.\w+proj$", project)
    return bool(is_named) and any(map(_is_for_tests, _with_imports(tree, project)))


def needs_testing_platform(tree: Tree, project: str) -> bool:
    """Says whether a test project runs only on Microsoft.Testing.Platform, and not with VSTest."""
    settings = (path for path in tree.paths if posixpath.basename(path) == "global.json")
    above = (path for path in settings if is_inside(project, posixpath.dirname(path)))
    if any(_PLATFORM_RUNNER.search(read_text(tree, path)) for path in above):
        return True
    packages = [e.get("Include", "") for e in _with_imports(tree, project) if e.tag == "PackageReference"]
    return any(map(_PLATFORM_PACKAGE.fullmatch, packages)) and not any(
        map(_VSTEST_PACKAGE.fullmatch, packages)
    )


def _is_for_tests(element: Any) -> bool:
    if element.tag == "IsTestProject":
        return bool((element.text or "").strip().lower() == "true")
    if element.tag == "PackageReference":
        return bool(_TEST_PACKAGE.fullmatch(element.get("Include", "")))
    return bool(element.get("Sdk", "").startswith("MSTest.Sdk"))


def _with_imports(tree: Tree, project: str) -> Iterator[Any]:
    files, folder = [project], project
    while folder:
        folder = posixpath.dirname(folder)
        files += [join(folder, "Directory.Build.props"), join(folder, "Directory.Build.targets")]
    for file in files:
        for element in elements(content) if (content := tree.read(file)) else ():
            yield element
            written = re.sub(r"^\$\(MSBuildThisFileDirectory\)[\\/]?", "", element.get("Project", ""))
            if element.tag == "Import" and (imported := _beside(file, written)) not in files:
                files.append(imported)


def _beside(file: str, written: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(file), written.strip().replace("\\", "/")))
