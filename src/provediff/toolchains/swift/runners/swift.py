"""The runner for `swift test`.

It never runs with --parallel: SwiftPM then hides XCTest's output, which alone tells a skip from a pass.
"""

import posixpath
import re
from collections.abc import Iterator, Sequence

from provediff.formats.junit import Case, read_junit
from provediff.formats.locations import places_in, repository_path, strip_escapes
from provediff.model.project import Plan, Project, TestSetting
from provediff.model.run import (
    Command,
    LoadError,
    Output,
    Place,
    Report,
    RunRequest,
    Selection,
    TestId,
    TestResult,
)
from provediff.model.settings import Settings
from provediff.model.tree import Tree, decode, is_inside, join, read_text
from provediff.toolchains.swift.swift_package import calls
from provediff.toolchains.swift.xctest import read_xctest
from provediff.toolkit.runner import USUAL_CAPABILITIES, Runner
from provediff.toolkit.runners import sorting
from provediff.toolkit.runners.declared_types import DeclaredTypes, code_of

_LONGEST_FILTER = 6000
_HOLDS_TESTS = re.compile(r"@Test\b|\bfunc\s+test\w*\s*\(\s*\)")
_FUNCTION = re.compile(r"\bfunc\s+(\w+|`[^`]+`)")
_ERROR = re.compile(r"^(.+\.swift):(\d+):\d+: (error: .*)", re.MULTILINE)
# An error in #expect is placed in the macro's expansion, and a note gives the line that was written.
_MACRO_ERROR = re.compile(
    r"^macro expansion \S+ (error: .*)\n(?:.*\n){0,12}?"
    r"[`\- ]*(.+\.swift):(\d+):\d+: note: (?:expanded code|in exp)",
    re.MULTILINE,
)
_ISSUE = re.compile(r"recorded an issue.* at ([^\s/]+\.swift):(\d+):\d+: ")
_CANARIES = {
    "XCTest": "class ProvediffCanary: XCTestCase {{ func testCanary_{0}() {{ XCTAssertEqual(1, 2) }} }}",
    "Testing": "struct ProvediffCanary {{ @Test func canary_{0}() {{ #expect(Int(1) == 2) }} }}",
}


class SwiftRunner(Runner):
    """Runs a Swift package's XCTest and Swift Testing tests."""

    name = "swift"
    ecosystem = "swift"
    capabilities = USUAL_CAPABILITIES - {"load-isolation", "rows"}

    def plan(self, project: Project, tree: Tree, settings: Settings) -> Plan:
        files = _test_side(tree, project.root)
        helpers = tuple(file for file in files if not _HOLDS_TESTS.search(code_of(tree, file)))
        return Plan(self.name, 2 if files else 0, "the test targets of Package.swift", setup_files=helpers)

    def settings(self, project: Project, tree: Tree) -> list[TestSetting]:
        file = join(project.root, "Package.swift")
        return [
            TestSetting(file, f"{target.get('name')}.{key}", target[key])
            for target in calls(read_text(tree, file), "testTarget")
            for key in ("exclude", "sources")
            if key in target
        ]

    def commands(self, request: RunRequest) -> list[Command]:
        types = _types(request)
        argv = [request.environment.tools.get("swift", "swift"), "test"]
        argv += ["--xunit-output", f"{request.scratch}/results.xml"]
        argv += [arg for arg in request.plan.args if arg != "--parallel"]
        canary = _canary(request, types)
        # A second filter would widen the user's own.
        if request.selection and not any(arg.startswith("--filter") for arg in argv):
            names = {*_filter_names(request.selection, types), *([r"\.ProvediffCanary"] if canary else [])}
            if names and len(pattern := "|".join(sorted(names))) < _LONGEST_FILTER:
                argv += ["--filter", f"(?:{pattern})(?:[/(]|$)"]
        return [Command(tuple(argv), request.folder, files=canary, reports=(f"{request.scratch}/*.xml",))]

    def read(self, request: RunRequest, outputs: Sequence[Output]) -> Report:
        if not outputs:
            return Report(problem="swift test did not run")
        output, types = outputs[0], _types(request)
        printed = strip_escapes(decode(output.stdout) + "\n" + decode(output.stderr))
        console = read_xctest(printed)
        if output.exit_code and not console.started and not output.reports:
            errors = tuple(dict.fromkeys(_compile_errors(printed, request)))
            return Report(load_errors=errors, built=not errors)
        results: list[TestResult] = []
        stuck: list[TestId] = []
        for case in console.cases:
            test, place = types.locate(case.type.split("."), case.method)
            if case.outcome == "running":
                stuck.append(test)
            else:
                frames = places_in(case.place, request.checkout, request.project.root, request.tree.paths)
                results.append(TestResult(test, case.outcome, case.message, frames, place, "", case.seconds))
        reports = [read_junit(content) for content in output.reports.values()]
        issues = [(name, int(line)) for name, line in _ISSUE.findall(printed)]
        known = {result.id for result in results}
        recorded = (_recorded(each, types, issues) for report in reports for each in report.cases)
        results += [result for result in recorded if result.id not in known]
        problem = next((report.problem for report in reports if report.problem), "")
        has_ended = bool(console.ended or reports or "No matching test cases" in printed)
        finished = output.exit_code is not None and has_ended and console.started == console.ended
        finished = finished and not problem and not stuck
        return Report(
            sorting.wanted_results(results, request),
            finished=finished,
            interrupted=tuple(stuck),
            canary=sorting.canary_of(results, request),
            problem=problem,
            only_canary_failed=finished and sorting.only_canary_failed(results, request),
        )


def _test_side(tree: Tree, root: str) -> list[str]:
    targets = calls(read_text(tree, join(root, "Package.swift")), "testTarget")
    paths = [target.get("path") or f"Tests/{target.get('name')}" for target in targets]
    folders = [posixpath.normpath(join(root, path)) for path in (*paths, *(["Tests"] if paths else []))]
    files = (path for path in tree.paths if path.endswith(".swift"))
    return sorted(file for file in files if any(is_inside(file, folder) for folder in folders))


def _types(request: RunRequest) -> DeclaredTypes:
    return DeclaredTypes(request.tree, _test_side(request.tree, request.project.root))


def _filter_names(selection: Selection, types: DeclaredTypes) -> Iterator[str]:
    """SwiftPM names a test `Module.Type/method`, or `Module.function`. Many types share a method's name."""

    def spelled(name: str) -> str:
        return f"`?{re.escape(name.strip('`'))}`?"

    for test in (test for test in selection.tests if test.name):
        *owners, method = test.name.partition("(")[0].split(".")
        yield f"[./]{spelled(owners[-1])}/{spelled(method)}" if owners else rf"\.{spelled(method)}"
    for file in sorting.whole_files(selection):
        yield from (f"[./]{spelled(name)}" for name in types.types_in(file))
        yield from (rf"\.{spelled(name)}" for name in _FUNCTION.findall(types.code.get(file, "")))


def _canary(request: RunRequest, types: DeclaredTypes) -> dict[str, bytes]:
    for module, code in _CANARIES.items() if request.canary else ():
        for file, text in types.code.items():
            path = join(posixpath.dirname(file), "ProvediffCanary.swift")
            is_fit = re.search(rf"\bimport {module}\b", text) and _HOLDS_TESTS.search(text)
            if is_fit and path not in types.code:
                return {
                    f"{request.checkout}/{path}": f"import {module}\n{code.format(request.canary)}\n".encode()
                }
    return {}


def _recorded(case: Case, types: DeclaredTypes, issues: list[tuple[str, int]]) -> TestResult:
    """Swift Testing's XML has no places, so take the first issue that it printed for the test's lines."""
    method, opening, labels = case.name.removesuffix("()").partition("(")
    test, place = types.locate(case.classname.split("."), method.strip("`"), opening + labels)
    frames: tuple[Place, ...] = ()
    if place and case.outcome in ("fail", "error"):
        below = types.code[place.file].split("\n")[place.line :]
        end = place.line + next((at for at, text in enumerate(below) if "@Test" in text), len(below))
        lines = (n for name, n in issues if name == posixpath.basename(place.file) and place.line <= n <= end)
        frames = tuple(Place(place.file, line) for line in lines)[:1]
    return TestResult(test, case.outcome, case.message, frames, place, seconds=case.seconds)


def _compile_errors(printed: str, request: RunRequest) -> Iterator[LoadError]:
    in_macros = ((path, line, message) for message, path, line in _MACRO_ERROR.findall(printed))
    for path, line, message in (*_ERROR.findall(printed), *in_macros):
        file = repository_path(path, request.checkout, request.project.root)
        if file and file in request.tree.paths:
            yield LoadError(file, message, (Place(file, int(line)),), exact=True)


RUNNER = SwiftRunner()
