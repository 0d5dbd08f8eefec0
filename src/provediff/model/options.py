"""What the caller of `verify` asks for."""

from collections.abc import Callable

from msgspec import Struct

from provediff.model.acceptance import Acceptance

DEFAULT_PROBES = 40

Progress = Callable[[str], None]  # told each step as it starts, from any thread


class SavedTree(Struct, frozen=True):
    """The files on disk at an earlier moment, as a commit that the user's repository may not have."""

    commit: str
    object_folders: tuple[str, ...] = ()  # absolute: where git finds what the repository lacks


class Options(Struct, frozen=True, kw_only=True):
    """The flags of one verification."""

    base: str | None = None
    head: str | None = None
    since: SavedTree | None = None  # in place of `base`, with `working`
    working: bool = False
    quick: bool = False
    runner: str | None = None
    root: str | None = None  # as typed: relative to the folder that verify starts in
    config: str | None = None  # likewise
    output_tail: bool = False
    install: bool = True
    sandbox: bool = False
    probes: int = DEFAULT_PROBES
    cache: bool = True
    refactor: bool = False
    time_limit: float | None = None  # seconds for all runs and installs together
    timings: bool = False
    accepted: tuple[Acceptance, ...] = ()  # trailers from outside the commits
    accepts: bool = True  # False leaves all acceptances to the caller
    # With `working`, in place of `base`: base is head with just these files taken from earlier trees.
    reverted: dict[str, SavedTree] = {}

    @property
    def may_reuse(self) -> bool:
        """Whether an earlier result may be reused.

        It may have come from an install of ours, which --no-install rules out.
        """
        return self.cache and self.install
