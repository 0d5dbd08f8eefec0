"""Python, as pytest and unittest test it."""

import re

from provediff.languages.base import Language
from provediff.languages.known.python.outline import outline
from provediff.model.analysis import SourceDiff
from provediff.model.outline import Outline

_TEST_PATH = re.compile(r"(^|/)(test_[^/]*|[^/]*_test|tests)\.py$")


class Python(Language):
    name = "python"
    suffixes = (".py", ".pyi")

    def is_test_path(self, path: str) -> bool:
        return bool(_TEST_PATH.search(path))

    def outline(self, path: str, content: bytes) -> Outline:
        return outline(path, content)

    def compare(self, path: str, before: bytes, after: bytes) -> SourceDiff:
        raise NotImplementedError


LANGUAGE = Python()
