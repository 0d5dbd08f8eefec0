"""Package ecosystems: one module or package each in `known`, which sets `ECOSYSTEM`."""

from functools import cache

from provediff.ecosystems.base import Ecosystem
from provediff.model.registry import load_all


@cache
def all_ecosystems() -> dict[str, Ecosystem]:
    return {each.name: each for each in load_all("provediff.ecosystems.known", "ECOSYSTEM")}
