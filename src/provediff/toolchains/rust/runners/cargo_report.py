"""Turns the output of one or more `cargo test` commands into a Report."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal

from msgspec.structs import replace

from provediff.formats.locations import places_in, repository_path
from provediff.model.diagnosis import FailureKind
from provediff.model.run import LoadError, Output, Place, Report, RunRequest, TestId, TestResult
from provediff.model.tree import join
from provediff.toolchains.rust.cargo_manifest import Target
from provediff.toolchains.rust.cargo_output import DOC_TESTS, Binary, read_output
from provediff.toolchains.rust.runners.cargo_crate import CANARY, Crate

_DOC_NAME = re.compile(r"(.+?) - (.*?) ?\(line (\d+)\)")
_PANIC = re.compile(r"^thread '.*'(?: \(\d+\))? panicked at (.*?):?$", re.MULTILINE)
_CHATTER = re.compile(
    r"^(note: run with `RUST_BACKTRACE|Test executable failed|std(err|out):$|error: test failed|─{3}"
    r"|Caused by:|\s+process didn't exit|error: \d+ targets? failed|\s+`--).*\n?| \(\d+\)(?= has overflowed)",
    re.MULTILINE,
)


def has_crashed(binary: Binary) -> bool:
    return binary.has_failed and not binary.has_ended


def is_canary(name: str) -> bool:
    return name.rpartition("::")[2] == CANARY


class Reading:
    """Reads the outputs of one Cargo run into a report."""

    def __init__(self, request: RunRequest, outputs: Sequence[Output]) -> None:
        self._request, self._outputs = request, outputs
        self.crate = Crate(request.tree, request.project.root)
        self._runs = [read_output(output.stdout) for output in outputs]
        self._binaries = [binary for run in self._runs for binary in run.binaries]
        self._last = {binary.source: binary for binary in self._binaries}
        self._top = request.project.top  # where rustc runs

    def report(self) -> Report:
        by_program = {(b.source, r.id): r for b in self._binaries for r in self._results(b)}
        # A module that two programs share has its tests run twice.
        ordered = sorted(by_program.values(), key=lambda result: result.outcome == "fail")
        results = {result.id: result for result in ordered}
        errors = tuple(dict.fromkeys(self._load_errors()))
        problem = "" if errors else self._problem()
        has_failure = any(result.outcome == "fail" for result in results.values())
        has_ended = all(b.has_ended or (has_crashed(b) and b.running) for b in self._last.values())
        finished = (
            bool(self._outputs)
            and all(output.exit_code is not None for output in self._outputs)
            and (has_ended or (self._request.fail_fast and has_failure))
            and not errors
            and (bool(self._binaries) or not problem)
        )
        selection, canary = self._request.selection, self._canary()
        return Report(
            tuple(
                result for test, result in results.items() if not selection or test.file in selection.file_set
            ),
            errors,
            finished,
            tuple(test for binary in self._last.values() for test in self._interrupted(binary)),
            canary if self._request.canary else "absent",
            problem=problem,
            built=not errors,
            only_canary_failed=canary == "failed" and finished and not has_failure and not problem,
        )

    def has_run(self, target: Target) -> bool:
        return any(self._root_of(binary) == target.file for binary in self._last.values())

    def _results(self, binary: Binary) -> Iterator[TestResult]:
        outcomes = dict(binary.outcomes)
        if has_crashed(binary) and binary.running:
            outcomes[binary.running] = "fail"
        for name, outcome in outcomes.items():
            if not is_canary(name) and not (outcome == "skip" and self._is_filtered_out(binary, name)):
                test, place = self._identify(binary, name)
                output = binary.output.get(name, "")[-20_000:]
                if outcome == "fail":
                    is_doc_test = binary.source == DOC_TESTS  # its lines are not those of its file
                    frames = (place,) if is_doc_test and place else self._frames(output)
                    message = _message(output) or ("The test process died" if name == binary.running else "")
                    kind: FailureKind | None = None
                    if _doc_test_error(output):  # that of a new item stands where we put it
                        kind, frames = "compile", ()
                    yield TestResult(test, outcome, message, frames, place, kind=kind)
                else:
                    yield TestResult(test, outcome, output if outcome == "skip" else "", defined_at=place)

    def _is_filtered_out(self, binary: Binary, name: str) -> bool:
        """Nextest reports those as skipped."""
        chosen = self._request.selection.test_set if self._request.selection else ()
        return bool(chosen) and self._identify(binary, name)[0] not in chosen

    def _identify(self, binary: Binary, name: str) -> tuple[TestId, Place | None]:
        doc = _DOC_NAME.fullmatch(name) if binary.source == DOC_TESTS else None
        if not doc:
            return self.crate.identify(self._root_of(binary), name)
        file, line = self._file(doc[1]) or doc[1], int(doc[3])
        for test in self.crate.doc_tests(file):
            if test.line <= line < test.line + len(test.lines):
                return TestId(file, test.name), Place(file, test.line)
        # From an included file or an indented block.
        fellows = (_DOC_NAME.fullmatch(other) for other in binary.outcomes)
        number = sum(
            1 for each in fellows if each and each.group(1, 2) == doc.group(1, 2) and int(each[3]) <= line
        )
        return TestId(file, f"{doc[2] or 'module'} (doc test, other {number})"), None

    def _root_of(self, binary: Binary) -> str:
        root = self._request.project.root
        return repository_path(binary.source, self._request.checkout, root) or join(root, binary.source)

    def _file(self, path: str) -> str | None:
        request = self._request
        files = (repository_path(path, request.checkout, top) for top in (self._top, request.project.root))
        return next((file for file in files if file in request.tree.paths), None)

    def _frames(self, output: str) -> tuple[Place, ...]:
        where = "\n".join(_PANIC.findall(output)[-1:])
        return places_in(where, self._request.checkout, self._top, self._request.tree.paths)

    def _interrupted(self, binary: Binary) -> Iterator[TestId]:
        if binary.has_ended or binary.has_failed or binary.source == DOC_TESTS:
            return
        names = [binary.running] if binary.running else []
        if not names:
            # Tests start in the order of their names, and only their ends are printed.
            due = sorted(set(self.crate.written_tests(self._root_of(binary))) - binary.outcomes.keys())
            slow = re.findall(r"^test (\S+) has been running for over", binary.text, re.MULTILINE)
            names = [name for name in slow if name not in binary.outcomes]
            names = names or [name for name in due if name < max(binary.outcomes, default="")] or due[:1]
        yield from (self._identify(binary, name)[0] for name in names if not is_canary(name))

    def _load_errors(self) -> Iterator[LoadError]:
        errors = []
        for error in (error for run in self._runs for error in run.errors):
            places = (Place(file, line) for path, line in error.places if (file := self._file(path)))
            if place := next(places, None):
                message = f"{place.file}:{place.line}: does not compile: {error.message}"
                errors.append(LoadError(place.file, message, (place,), exact=True, kind="compile"))
        yield from errors
        selection = self._request.selection
        for file in selection.files if selection and errors else ():
            if all(error.file != file for error in errors):
                yield replace(errors[0], file=file)

    def _problem(self) -> str:
        for run, output in zip(self._runs, self._outputs, strict=True):
            if output.exit_code and not any(binary.has_failed for binary in run.binaries):
                said = re.search(r"^error.*", run.preamble, re.MULTILINE | re.DOTALL)
                reasons = [error.message for error in run.errors[:1]] + [said[0] if said else run.preamble]
                return "\n".join(reasons).strip()[:2000] or f"cargo exited with {output.exit_code}"
        for binary in self._last.values():
            is_explained = binary.running or "fail" in binary.outcomes.values()
            if binary.has_failed and not is_explained:
                return f"{binary.source} fails outside its tests: {_message(binary.text[-2000:])}"
        return ""

    def _canary(self) -> Literal["failed", "passed", "absent"]:
        seen = {outcome for b in self._binaries for name, outcome in b.outcomes.items() if is_canary(name)}
        return "passed" if "pass" in seen else "failed" if "fail" in seen else "absent"


def _doc_test_error(output: str) -> str:
    """The compiler's first error, if it rejected a doc test."""
    error = "Couldn't compile the test" in output and re.search(r"^error\S*: (.*)", output, re.MULTILINE)
    return error[1] if error else ""


def _message(output: str) -> str:
    """From the panic on, without what the test printed before it."""
    if error := _doc_test_error(output):
        return f"does not compile: {error}"
    text = _CHATTER.sub("", _PANIC.split(output)[-1]).strip()
    # The two values belong on the first line, which may be all that is shown.
    return re.sub(r"\n  left: (.*)\n right: ", r": left \1, right ", text, count=1)
