"""The two sides of a change, as every project's runs see them."""

import math
import threading
import time
from collections.abc import Mapping
from functools import cache, partial
from pathlib import Path

from provediff.analysis.layout import Layout
from provediff.execution.example_variables import example_variables, variables_in
from provediff.execution.ignored_files import IgnoredFiles
from provediff.execution.overlay import Overlay, crossing
from provediff.execution.variable_files import read_users_file
from provediff.model.analysis import Analysis
from provediff.model.change import Change, Side
from provediff.model.scenario import OutOfTimeError, Run
from provediff.model.tree import is_inside
from provediff.toolchains import diagnostics_in

_RESERVED_SHARE, _MOST_RESERVED_SECONDS = 1 / 3, 120


class Sides:
    """Holds both sides' files, and what puts one side's tests on the other side's code."""

    def __init__(
        self,
        change: Change,
        analysis: Analysis,
        layouts: Mapping[Side, Layout],
        ignored: IgnoredFiles | None = None,
        deadline: float = math.inf,
        repository: Path = Path(),
    ) -> None:
        """`deadline` is on the monotonic clock."""
        self.deadline = deadline
        self.late_at = deadline - min((deadline - time.monotonic()) * _RESERVED_SHARE, _MOST_RESERVED_SECONDS)
        self.change = change
        self._repository = repository
        self.analysis = analysis
        self.layouts = layouts
        self.ignored = ignored
        self.crossings: dict[Side, Overlay] = {
            side: crossing(side, change, analysis, layouts) for side in layouts
        }
        self.diagnostics = cache(partial(diagnostics_in, layouts["head"].tree))  # by the runner's name
        self.stopping = threading.Event()  # set while every run and install is being ended

    def must_stop(self) -> bool:
        """Says whether every run and install is to end now."""
        return self.stopping.is_set() or self.is_time_up()

    def is_time_up(self) -> bool:
        """Says whether the verification's time limit has been reached."""
        return time.monotonic() > self.deadline

    def is_late(self) -> bool:
        """Says whether only the time is left that is kept for the tests nearest the change."""
        return time.monotonic() > self.late_at

    def check_the_time(self, suite: Run | None = None) -> None:
        """Raises OutOfTimeError after the deadline, since a run that it cut off looks like one that hung."""
        if self.is_time_up():
            raise OutOfTimeError(suite)

    def example_values(self, file: str) -> dict[str, str]:
        """Reads the variables in a file of head's, or else of the user's. With no file there are none."""
        if file in (tree := self.layouts["head"].tree).paths:
            return example_variables(tree, file)
        return variables_in(read_users_file(self._repository, file)) if file else {}

    def new_imports(self, root: str) -> dict[str, str]:
        """Gives the third-party modules that a project newly imports, each with a file that does."""
        base, head = self.layouts["base"], self.layouts["head"]
        added = {
            name: file.path
            for file in self.change.files
            if is_inside(file.path, root)
            for name in head.packages(file.path) - base.packages(file.old_path or "")
            if head.role(file.path) != "inert"
        }
        known = base.project_packages(root) if added else ()
        return {name: file for name, file in added.items() if name not in known}
