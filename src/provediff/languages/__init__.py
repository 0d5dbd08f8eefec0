"""Languages: one module or package each in `known`, which sets `LANGUAGE`."""

from functools import cache

from provediff.languages.base import Language
from provediff.model.registry import load_all
from provediff.model.tree import suffix_of


@cache
def _by_suffix() -> dict[str, Language]:
    languages = load_all("provediff.languages.known", "LANGUAGE")
    return {suffix: language for language in languages for suffix in language.suffixes}


def language_of(path: str) -> Language | None:
    return _by_suffix().get(suffix_of(path))
