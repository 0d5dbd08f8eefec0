"""Turns the attempts for a scenario into a Run that needs neither the checkout nor the files to be read."""

import re
import tempfile
from collections.abc import Sequence
from pathlib import Path
from posixpath import dirname

from msgspec.structs import replace

from provediff.execution.attempt import Attempt
from provediff.execution.missing_exports import missing_exports
from provediff.execution.recovery import Attempts
from provediff.execution.sides import Sides
from provediff.execution.time_limits import was_only_too_long
from provediff.host.folders import SHORT_LIVED
from provediff.model.assignment import Assignment
from provediff.model.diagnosis import Diagnosis, RawFailure
from provediff.model.errors import NotInstalledError, SetupError, UnavailableError
from provediff.model.evidence import Gap
from provediff.model.run import LoadError, Place, TestId, TestResult
from provediff.model.scenario import Ending, Failure, Run, Scenario, Trouble
from provediff.model.tree import Tree, read_text
from provediff.toolchains import conventions_of, runner_named
from provediff.toolkit.diagnostics import Diagnostics, service_at

_TAIL = 4000
_LONGEST_LINE = 200
# As SQLite, PostgreSQL and MySQL word them.
_SCHEMA_ERROR = re.compile(
    r"constraint failed|no such (table|column)|has no column named|columns but \d+ values"
    r"|violates [\w -]+ constraint|(column|relation) .{1,150} does not exist"
    r"|is of type .{1,40} but expression"
    r"|Unknown column|Table '.{1,150}' doesn't exist|doesn't have a default value|Duplicate entry"
)
_TEST_SIDE = ("test", "support")


class Description:
    """Has each failure diagnosed by its toolchain, and finds the lines that it points to."""

    def __init__(self, scenario: Scenario, assignment: Assignment, sides: Sides) -> None:
        self._scenario = scenario
        self._assignment = assignment
        self._sides = sides
        self._tests = sides.layouts[scenario.tests]
        self._invocation = assignment.invocations[scenario.tests]
        self._may_lack_names = scenario.code != scenario.tests or scenario.is_undoing
        self._temporary = Path(tempfile.gettempdir()).resolve().as_posix()
        self._lines: dict[tuple[Tree, str], list[str]] = {}
        self._refusals: dict[int, str] = {}

    def of_failed_setup(self, error: SetupError) -> Run:
        """Describes a scenario whose side has no environment."""
        is_local = isinstance(error, UnavailableError) or self._diagnostics.is_passing_trouble(error.cause)
        gap = Gap(error.cause, error.fix, isinstance(error, NotInstalledError), is_local)
        return Run(self._scenario, "not-started", setup_failure=gap)

    def of(self, attempts: Attempts) -> Run:
        """Describes a scenario by its attempts. How it ended is the last one's word."""
        if not attempts.made:
            return Run(self._scenario, "not-started")
        last, unloaded = attempts.made[-1], attempts.unloaded()
        report, results = last.report, [(self._as_meant(r), by) for r, by in attempts.results.values()]
        named_files = {test.file for test in attempts.results}.union(unloaded)
        return Run(
            self._scenario,
            self._ending(last),
            last.exit_code,
            last.seconds,
            finished=report.finished,
            built=last.built,
            compiled=report.built,
            results=tuple(self._cleaned(result, attempt) for result, attempt in results),
            failures=tuple(self._failure(r.id, r, by) for r, by in results if r.has_failed),
            unloaded=tuple(self._load_failure(*each) for each in unloaded.values()),
            pruned=tuple(self._load_failure(*each) for each in attempts.pruned.values()),
            interrupted=report.interrupted,
            has_problem=bool(report.problem),
            trouble=self._trouble(last),
            tail=last.tail[-_TAIL:] if self._scenario.is_suite and last.exit_code != 0 else "",
            canary=report.canary,
            forged=report.forged,
            coverage=report.coverage,
            warm=last.warm,
            rewritten=frozenset().union(*(attempt.rewritten for attempt in attempts.made)),
            absent_files=self._absent_files(last.tree),
            untracked_files=frozenset(file for file in named_files if file not in self._tests.tree.paths),
            row_separator=runner_named(self._invocation.plan.runner).row_separator,
            is_compiled_language=bool(conventions_of(self._assignment.project.ecosystem).keeps),
            environment=last.environment,
        )

    @property
    def _diagnostics(self) -> Diagnostics:
        return self._sides.diagnostics(self._invocation.plan.runner)

    def _ending(self, attempt: Attempt) -> Ending:
        if attempt.exit_code is not None:
            return "exited"
        if attempt.starved_of:
            return "starved"
        return "too-long" if was_only_too_long(attempt, self._invocation.settings.timeout_sec) else "stopped"

    def _trouble(self, attempt: Attempt) -> Trouble:
        report = attempt.report
        if attempt.exit_code is None:
            service = self._refused_service(attempt)
            diagnosis = Diagnosis("hang", lacks="service" if service else None)
            return Trouble(service or "it did not finish in time", diagnosis)
        if report.finished and report.built and not attempt.exit_code and not report.problem:
            return Trouble()
        rejected = dict.fromkeys(error.message for error in report.load_errors if not report.built)
        said = "\n".join(rejected) or report.problem or self._diagnostics.last_words(attempt.tail)
        if not (said := self._clean(said, attempt)):
            return Trouble(f"it exited with {attempt.exit_code} and gave no reason")
        diagnosis = self._diagnostics.diagnose(RawFailure(said))
        return Trouble(said, diagnosis, ignored_file=self._ignored_file(said, diagnosis, (), attempt))

    def _as_meant(self, result: TestResult) -> TestResult:
        """A test that is left out for a feature which only its own side declares lacks a name here."""
        is_crossed = self._scenario.code != self._scenario.tests
        if is_crossed and (result.outcome, result.kind) == ("skip", "missing-name"):
            return replace(result, outcome="error", message=f"{result.message}, which this side lacks")
        return result

    def _cleaned(self, result: TestResult, attempt: Attempt) -> TestResult:
        if result.has_failed:
            return replace(result, message="", frames=())  # its Failure has them
        return replace(result, message=self._clean(result.message, attempt)) if result.message else result

    def _load_failure(self, error: LoadError, attempt: Attempt) -> Failure:
        failure = self._failure(TestId(error.file, ""), error, attempt)
        return replace(failure, file_role=self._tests.role(error.file))

    def _failure(self, test: TestId, raw: TestResult | LoadError, attempt: Attempt) -> Failure:
        frames = raw.frames
        origin = frames[-1] if frames else None
        diagnosis, service = self._diagnose(raw, self._line(origin, attempt), attempt)
        on_test_side = self._on_test_side(frames, test)
        place, importer = on_test_side[-1] if on_test_side else None, origin.file if origin else test.file
        if place and diagnosis.kind == "assertion" and self._may_lack_names:
            code = "\n".join(self._line(frame, attempt) for frame in on_test_side if frame.file == place.file)
            missing = missing_exports(place.file, code, self._tests, attempt.tree)
            diagnosis = replace(diagnosis, suspects=diagnosis.suspects.union(missing))
        if place and self._uses_a_new_signature(place, raw, attempt):
            diagnosis = Diagnosis("missing-name")
        return Failure(
            test,
            self._clean(f"{service} {raw.message}" if service else raw.message, attempt),
            diagnosis,
            bool(diagnosis.subject) and self._tests.is_local_module(importer, diagnosis.subject),
            frames,
            place,
            self._line(place, attempt),
            origin is not None and self._tests.role(origin.file) == "source",
            ignored_file=self._ignored_file(raw.message, diagnosis, frames, attempt),
        )

    def _uses_a_new_signature(self, place: Place, raw: TestResult | LoadError, attempt: Attempt) -> bool:
        """A new test's own call that old code refuses lacks a parameter, which is as good as a name."""
        scenario = self._scenario
        is_old_code = scenario.is_undoing or (scenario.code, scenario.tests) == ("base", "head")
        last_line = self._line(raw.frames[-1], attempt)
        return is_old_code and self._diagnostics.refused_call(raw.message, raw.frames, last_line) == place

    def _on_test_side(self, frames: Sequence[Place], test: TestId) -> list[Place]:
        own = [frame for frame in frames if frame.file == test.file]
        return own or [frame for frame in frames if self._tests.role(frame.file) in _TEST_SIDE]

    def _diagnose(self, raw: TestResult | LoadError, code: str, attempt: Attempt) -> tuple[Diagnosis, str]:
        """Also gives a sentence that names the server which the test could not reach, if it is well known."""
        if raw.kind == "hang" or raw.kind == "crash":
            diagnosis = Diagnosis(raw.kind)
        else:
            message = raw.message.replace(attempt.checkout + "/", "./")
            diagnosis = self._diagnostics.diagnose(RawFailure(message, code, raw.kind))
        if diagnosis.kind != "assertion" and self._meets_a_shared_schema(raw.message, attempt):
            return Diagnosis("machine", lacks="store"), ""
        # Many clients retry for ever, so the test only times out, and the refusal is in the output.
        if diagnosis.kind in ("timeout", "hang") and (service := self._refused_service(attempt)):
            return replace(diagnosis, lacks="service"), service
        if diagnosis.lacks == "service":
            return diagnosis, self._diagnostics.refused_service(raw.message)
        return diagnosis, ""

    def _meets_a_shared_schema(self, message: str, attempt: Attempt) -> bool:
        """The user's database has head's tables, on which the old code fails whether or not it was right."""
        is_shared = bool(attempt.environment and attempt.environment.shared_stores)
        return is_shared and self._scenario.code == "base" and bool(_SCHEMA_ERROR.search(message))

    def _ignored_file(
        self, message: str, diagnosis: Diagnosis, frames: Sequence[Place], attempt: Attempt
    ) -> str:
        if not (ignored := self._sides.ignored) or self._scenario.is_probing or diagnosis.kind == "assertion":
            return ""
        origin = frames[-1] if frames else None
        folders = [self._assignment.project.root, *([dirname(origin.file)] if origin else []), ""]
        return ignored.wanted_by(
            message.replace(attempt.checkout + "/", "./"),
            self._line(origin, attempt),
            folders,
            (*self._assignment.invocations["head"].settings.carry, *self._assignment.variable_files),
        )

    def _refused_service(self, attempt: Attempt) -> str:
        if id(attempt) not in self._refusals:
            observed = attempt.starved_of or service_at(attempt.report.refused_ports)
            self._refusals[id(attempt)] = observed or self._diagnostics.refused_service(attempt.tail)
        return self._refusals[id(attempt)]

    def _absent_files(self, tree: Tree) -> frozenset[str]:
        changed = (path for file in self._sides.change.files for path in file.paths)
        return frozenset(
            path for path in changed if path not in tree.paths and self._tests.has_inline_tests(path)
        )

    def _line(self, place: Place | None, attempt: Attempt) -> str:
        if not place:
            return ""
        # Pruning blanks the lines that failed, so prefer the test side's own text.
        tree = self._tests.tree if self._tests.role(place.file) in _TEST_SIDE else attempt.tree
        if (lines := self._lines.get((tree, place.file))) is None:
            lines = self._lines[tree, place.file] = read_text(tree, place.file).split("\n")
        return lines[place.line - 1].strip()[:_LONGEST_LINE] if place.line <= len(lines) else ""

    def _clean(self, message: str, attempt: Attempt) -> str:
        message = SHORT_LIVED.sub(lambda _: f"{self._temporary}/provediff", message)
        return self._diagnostics.for_receipt(message, attempt.checkout, self._temporary) if message else ""
