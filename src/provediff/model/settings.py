"""The user's settings, in the one model behind provediff.toml, [tool.provediff] and .trustbut.json."""

from typing import Literal

from msgspec import Struct

from provediff.model.receipt import Severity
from provediff.model.services import ServiceKind


class HookSettings(Struct, frozen=True, rename="camel", forbid_unknown_fields=True):
    """The settings under `hook`, which say how an agent's turn is verified."""

    enabled: bool = True
    mode: Literal["quick", "full"] = "quick"
    max_retries: int = 3
    timeout_sec: float = 540
    base: str | None = None
    ask_for_tests: bool = True


class Settings(Struct, frozen=True, rename="camel", forbid_unknown_fields=True):
    """A repository's settings. `docs/settings.md` describes each."""

    version: Literal[1] = 1
    root: str | None = None
    runner: str | None = None
    args: tuple[str, ...] = ()
    env: dict[str, str] = {}
    command: str | None = None
    junit: str | None = None
    setup: str | None = None
    setup_ready_pattern: str | None = None
    setup_wait_sec: float = 5
    services: tuple[ServiceKind, ...] | None = None  # None: as the project's packages show
    migrate: str | None = None  # None: as its files show
    serial: bool = False
    timeout_sec: float = 900
    carry: tuple[str, ...] = ()
    hook: HookSettings = HookSettings()
    # Only base's count.
    no_proof: tuple[str, ...] = ()
    severity: dict[str, Severity] = {}
    trailers: bool = True

    @property
    def is_self_contained(self) -> bool:
        """Whether the tree, its packages and the carried files decide the results. If not, none is reused."""
        return not (self.setup or self.command)
