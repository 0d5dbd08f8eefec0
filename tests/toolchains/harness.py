"""Runs a real runner on a sample project, as the pipeline would."""

import shutil
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from msgspec.structs import replace

from provediff.host.commands import execute, variables_for
from provediff.host.warm import WarmProcess
from provediff.model.project import Environment, Project
from provediff.model.run import (
    Command,
    Output,
    Place,
    Report,
    RunRequest,
    Selection,
    TestId,
    TestResult,
    Tracing,
)
from provediff.model.settings import Settings
from provediff.model.tree import MemoryTree
from provediff.toolchains import all_runners

TIME_LIMIT = 180


@dataclass(frozen=True)
class Sample:
    """A small project for one runner. Each toolchain's `samples.py` lists them as `SAMPLES`.

    `files` holds two test files. The green one has `passing`, `skipped` and `rows` (which pass), and the
    other has `failing` alone.
    """

    runner: str
    ecosystem: str
    files: Mapping[str, str]
    # Given the checkout with the files in it. It calls `need`, and may link packages into the checkout.
    environment: Callable[[Path], Environment]
    passing: TestId
    skipped: TestId
    rows: tuple[TestId, ...]
    failing: TestId
    failure_text: str  # part of the failure's message
    failure_line: str  # text that finds the line in `failing.file` on which it fails
    passing_lines: tuple[str, ...]  # text that finds each line that `passing` may be defined at
    unloadable: Mapping[str, str]  # added to `files`: one test file that does not import or compile
    early_exit: Mapping[str, str]  # laid over `files`: the process exits with 0 before its tests end
    without_tests: Mapping[str, str]  # a whole project that has no test
    settings: Settings = field(default_factory=Settings)
    # The rest is needed where the runner declares the capability.
    # Coverage: a source file, and text that finds a line that `passing` runs, then one that no test runs.
    covered: tuple[str, str, str] | None = None
    # A warm process: laid over `files`, it makes `passing` fail and changes no file's size.
    same_size_break: Mapping[str, str] | None = None


@dataclass(frozen=True)
class Ran:
    request: RunRequest
    report: Report
    outputs: list[Output]

    @property
    def outcomes(self) -> dict[TestId, str]:
        return {result.id: result.outcome for result in self.report.results}

    @property
    def by_name(self) -> dict[str, TestResult]:
        return {result.id.name: result for result in self.report.results}

    @property
    def exit_code(self) -> int | None:
        """The first that is not 0."""
        if self.report.only_canary_failed:
            return 0
        return next((output.exit_code for output in self.outputs if output.exit_code != 0), 0)

    @property
    def printed(self) -> str:
        return "\n".join((output.stdout + output.stderr).decode(errors="replace") for output in self.outputs)


def place_of(files: Mapping[str, str], file: str, text: str) -> Place:
    """The first line of a file that holds the text."""
    return Place(file, files[file][: files[file].index(text)].count("\n") + 1)


@contextmanager
def warm_slot() -> Iterator[list[WarmProcess]]:
    """For `run_project`, which starts a warm process in it and uses that for each run."""
    slot: list[WarmProcess] = []
    try:
        yield slot
    finally:
        for process in slot:
            process.close()


def run_project(
    runner_name: str,
    folder: Path,
    files: Mapping[str, str],
    environment: Environment | Callable[[Path], Environment],
    *,
    project: Project | None = None,
    settings: Settings | None = None,
    selection: Selection | None = None,
    canary: str | None = None,
    watch: Mapping[str, tuple[tuple[int, int], ...]] | None = None,
    fail_fast: bool = False,
    tracing: Tracing | None = None,
    warm: list[WarmProcess] | None = None,
) -> Ran:
    """Plan and run `files` in a fresh checkout below `folder`. Runs in one folder share their cache."""
    checkout, scratch, cache = (folder.resolve() / name for name in ("checkout", "scratch", "cache"))
    for fresh in (checkout, scratch):
        shutil.rmtree(fresh, ignore_errors=True)
        fresh.mkdir(parents=True)
    cache.mkdir(exist_ok=True)
    for name, content in files.items():
        (checkout / name).parent.mkdir(parents=True, exist_ok=True)
        (checkout / name).write_text(content, encoding="utf-8")

    attached = environment(checkout) if callable(environment) else environment
    runner, tree, settings = all_runners()[runner_name], MemoryTree(files), settings or Settings()
    project = project or Project("", runner.ecosystem or "")
    plan = runner.plan(project, tree, settings)
    plan = replace(plan, args=plan.args + settings.args, variables=plan.variables | settings.env)
    folders = (checkout.as_posix(), scratch.as_posix(), cache.as_posix())
    request = RunRequest(project, plan, attached, tree, *folders, selection=selection, canary=canary)
    request = replace(request, watch=dict(watch or {}), fail_fast=fail_fast, tracing=tracing)
    variables = variables_for(attached, plan.variables)
    if warm == []:
        warm.append(WarmProcess(runner.warm(request), variables, None))

    def start(command: Command) -> Output:
        deadline = time.monotonic() + TIME_LIMIT
        if warm:
            return warm[0].execute(command, lambda: time.monotonic() > deadline)
        return execute(command, variables, lambda _: time.monotonic() > deadline)

    outputs = []
    for command in runner.steps(request, outputs):
        outputs.append(start(command))
    return Ran(request, runner.read(request, outputs), outputs)
