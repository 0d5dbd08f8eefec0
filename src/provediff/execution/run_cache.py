"""Keeps what one verification can tell the next: an agent's next turn asks the same of the same old code."""

import hashlib
import time
from collections.abc import Set
from pathlib import Path
from typing import Protocol, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from provediff.execution.carried_files import carried_state
from provediff.execution.sides import Sides
from provediff.host.memo import LIFETIME_SECONDS, recall, remember
from provediff.model.assignment import Assignment
from provediff.model.options import Options
from provediff.model.run import Selection
from provediff.model.scenario import Run, Scenario
from provediff.model.tool_needs import InstallLayout
from provediff.toolchains import all_conventions


class _Dated(Protocol):
    @property
    def since(self) -> float:
        """When the oldest result in it was seen, on the wall clock."""


_Kept = TypeVar("_Kept", bound=_Dated)


class _CutOff(Struct, frozen=True):
    """Tests that were still ending, one after another, when the time limit stopped them."""

    selection: Selection | None
    seconds: float


class RunCache:
    """Keeps green runs on base by their content, footprints, and which suites do not fit their time limit.

    A failure is never kept, since every one that a receipt rests on has to be seen twice.
    """

    def __init__(self, repository: Path, sides: Sides, options: Options, installs: Set[str]) -> None:
        self._repository = str(repository)
        self._sides = sides
        self._options = options
        self._installs = installs

    def recall(self, scenario: Scenario, assignment: Assignment) -> Run | None:
        """Gives an earlier run that can stand for the scenario, if there is one."""
        run = recall(self._key(scenario, assignment), Run) if self._may_reuse(scenario, assignment) else None
        return replace(run, scenario=scenario) if run else None

    def remember(self, run: Run, assignment: Assignment) -> None:
        """Keeps the run, or that it took too long, if a later verification can use that."""
        scenario = run.scenario
        if run.ending == "too-long" and scenario.purpose == "suite" and scenario.selection is None:
            remember(self._too_long_key(assignment), True, (), InstallLayout())
        if run.finished and scenario.purpose == "suite" and self.outlasts(0, scenario.selection, assignment):
            remember(self._cut_off_key(assignment), None, (), InstallLayout())
        is_green = run.finished and run.exit_code == 0 and not (run.failures or run.unloaded or run.pruned)
        if is_green and self._may_reuse(scenario, assignment):
            remember(self._key(scenario, assignment), run, self._installs, all_conventions().install_layout)

    def is_known_too_long(self, assignment: Assignment) -> bool:
        """Says whether the suite ran out of time lately, so that only a day's first verification waits."""
        return self._options.may_reuse and bool(recall(self._too_long_key(assignment), bool))

    def remember_cut_off(self, selection: Selection | None, seconds: float, assignment: Assignment) -> None:
        """Keeps that these tests had not finished after so long, until a run of them all does."""
        remember(self._cut_off_key(assignment), _CutOff(selection, seconds), (), InstallLayout())

    def outlasts(self, seconds: float, selection: Selection | None, assignment: Assignment) -> bool:
        """Says whether these tests, or a part of them, lately ran for longer than that without finishing."""
        known = recall(self._cut_off_key(assignment), _CutOff)
        if not known or known.seconds <= seconds:
            return False
        return not selection or bool(known.selection and known.selection.file_set <= selection.file_set)

    @property
    def may_reuse(self) -> bool:
        """Whether the options allow any earlier result."""
        return self._options.may_reuse

    def keep(self, assignment: Assignment, kind: type[_Kept], memory: _Kept | None) -> None:
        """Keeps a project's memory of one kind, in place of the earlier one."""
        remember(self._memory_key(assignment, kind), memory, self._installs, all_conventions().install_layout)

    def kept(self, assignment: Assignment, kind: type[_Kept]) -> _Kept | None:
        """Gives what `keep` was last given, unless it is too old or the way of testing has changed."""
        memory = recall(self._memory_key(assignment, kind), kind)
        return memory if memory and time.time() - memory.since < LIFETIME_SECONDS else None

    def _memory_key(self, assignment: Assignment, kind: type) -> object:
        invocation = assignment.invocations["head"]
        carried = carried_state(invocation.settings.carry, Path(self._repository))
        return [
            kind.__name__,
            self._repository,
            assignment.project,
            invocation,
            self._options.sandbox,
            carried,
        ]

    def _may_reuse(self, scenario: Scenario, assignment: Assignment) -> bool:
        is_plain = scenario.code == "base" and not (
            scenario.instruments or scenario.must_be_fresh or scenario.files
        )
        settings = assignment.invocations[scenario.tests].settings
        return is_plain and self._options.may_reuse and settings.is_self_contained

    def _key(self, scenario: Scenario, assignment: Assignment) -> object:
        head, overlay = self._sides.layouts["head"].tree, self._sides.crossings["base"]
        files = {file: head.read(file) for file in overlay.borrowed} | overlay.written
        digests = {file: content and hashlib.sha256(content).hexdigest() for file, content in files.items()}
        return [
            self._repository,
            self._sides.change.base,
            digests if scenario.tests == "head" else {},
            [head.read(file) for file in self._sides.analysis.dependencies],
            assignment.project,
            assignment.invocations[scenario.tests],
            self._options.sandbox,
            carried_state(assignment.invocations["head"].settings.carry, Path(self._repository)),
            scenario.selection,
        ]

    def _too_long_key(self, assignment: Assignment) -> object:
        return ["too long", self._repository, assignment.project, assignment.invocations["head"]]

    def _cut_off_key(self, assignment: Assignment) -> object:
        return ["cut off", self._repository, assignment.project, assignment.invocations["head"]]
