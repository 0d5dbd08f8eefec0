"""Gives the last turn's receipt to a person, as it was or from a new run."""

import contextlib
import time
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from provediff.change.repository import locate
from provediff.change.saving import read_disk_state
from provediff.hooks.last import load_diffs, load_last
from provediff.hooks.open_warnings import Memory, OpenWarning, editing_memory
from provediff.hooks.standing import acceptances_at, open_now, standing, with_closed
from provediff.hooks.state import State
from provediff.model.change import FileDiff
from provediff.model.errors import NoChangeError, ProvediffError
from provediff.model.options import Options, Progress
from provediff.model.receipt import Receipt
from provediff.pipeline.rulings import accepted
from provediff.render.summary import place, still_open
from provediff.toolchains import all_conventions


class LastTurn:
    """The hook's latest check in the repository that holds a folder."""

    def __init__(self, folder: Path) -> None:
        self._repository = locate(folder)
        self._state = State(str(self._repository.top))
        if (last := load_last(self._state)) is None:
            raise ProvediffError(
                "No agent's hook has verified a change in this repository in the last week.",
                "Set one up with `provediff init`, or run `provediff verify --working`.",
            )
        self._last = last
        self._acceptances = acceptances_at(self._repository, "HEAD", last.takes_trailers)
        self._name = f"The turn that ended at {time.strftime('%Y-%m-%d %H:%M', time.localtime(last.moment))}"

    def caption(self) -> str:
        """Names the turn, and says whether the files are still those that it left."""
        installs = all_conventions().install_layout
        with contextlib.suppress(ProvediffError), read_disk_state(self._repository, installs) as disk:
            if self._last.tree not in ("", disk.digest):
                return f"{self._name}. Files have changed since, which --recheck verifies"
        return self._name

    def recall(self) -> tuple[Receipt, Sequence[FileDiff]]:
        """Gives the receipt and its change. Raises ProvediffError if the turn has none."""
        warnings = open_now(self._repository)
        if (receipt := self._last.receipt) is None:
            raise ProvediffError(
                f"{self._name} has no receipt.", "\n".join([self._last.line, *self._listed(warnings)])
            )
        earlier = [each for each in warnings if each.base != receipt.subject.base]
        return standing(receipt, earlier, self._acceptances), load_diffs(self._state, self._last)

    def recheck(self, progress: Progress) -> tuple[Receipt, Sequence[FileDiff]]:
        """Verifies the files on disk from the turn's starting point, and closes mended warnings."""
        from provediff.hooks.settling import Settler
        from provediff.pipeline.verify import verify_change

        top, diffs = self._repository.top, list[FileDiff]()
        folder = Path(self._last.folder) if Path(self._last.folder).is_dir() else top
        receipt = verify_change(folder, replace(self._last.options, accepts=False), progress, diffs)

        def verify(options: Options) -> Receipt | None:
            with contextlib.suppress(NoChangeError):
                return verify_change(folder, options, progress)
            return None

        known = Memory(self._state, self._repository).warnings
        earlier = [each for each in known if each.base != receipt.subject.base]
        left = Settler(top).settle(earlier, [each.finding.key for each in earlier], verify)
        # An agent may run this in a sandbox that lets it write nothing here.
        with contextlib.suppress(OSError), editing_memory(self._state, self._repository) as memory:
            memory.warnings = [*left, *(each for each in memory.warnings if each not in earlier)]
        return standing(with_closed(receipt, earlier, left), left, self._acceptances), diffs

    def _listed(self, warnings: Sequence[OpenWarning]) -> list[str]:
        findings = accepted([each.finding for each in warnings], self._acceptances)
        lines = [
            f"{each.key}  {each.title}  {place(each.file, each.line)}"
            for each in findings
            if not each.accepted
        ]
        return lines and [f"{still_open(len(lines))}:", *lines]
