"""Python, as pytest and unittest test it."""

import re

from provediff.languages.known.python.mutations import PythonMutations
from provediff.languages.known.python.outline import outline
from provediff.languages.known.python.source import PythonRules
from provediff.languages.parsed import ParsedLanguage
from provediff.model.outline import Outline


class Python(ParsedLanguage):
    name = "python"
    suffixes = (".py", ".pyi")
    test_paths = re.compile(r"(^|/)(test_[^/]*|[^/]*_test|tests)\.py$")
    rules = PythonRules()

    def outline(self, path: str, content: bytes) -> Outline:
        return outline(path, content)

    def mutations(self) -> PythonMutations:
        return PythonMutations()


LANGUAGE = Python()
