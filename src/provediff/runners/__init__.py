"""Test runners: one module each in `known`, which sets `RUNNER`."""

from functools import cache

from provediff.model.registry import load_all
from provediff.runners.base import Runner


@cache
def all_runners() -> dict[str, Runner]:
    return {runner.name: runner for runner in load_all("provediff.runners.known", "RUNNER")}
