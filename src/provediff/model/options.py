"""What the caller of `verify` asks for."""

from collections.abc import Callable

from msgspec import Struct

Progress = Callable[[str], None]  # told each step as it starts, from any thread


class Options(Struct, frozen=True, kw_only=True):
    base: str | None = None
    head: str | None = None
    working: bool = False
    quick: bool = False
    runner: str | None = None
    root: str | None = None  # as typed: relative to the folder that verify starts in
    config: str | None = None  # likewise
    output_tail: bool = False
    install: bool = True
    sandbox: bool = False
