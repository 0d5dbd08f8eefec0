"""Import readers: which files of the repository a file loads, found without a syntax tree."""

from functools import cache

from provediff.languages.imports.base import ImportReader
from provediff.model.registry import load_all


@cache
def reader_types() -> tuple[type[ImportReader], ...]:
    return tuple(load_all("provediff.languages.imports.known", "READER"))
