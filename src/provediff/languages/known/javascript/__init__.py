"""JavaScript and TypeScript."""

import re

from provediff.languages.base import Language
from provediff.languages.known.javascript.outline import outline
from provediff.model.analysis import SourceDiff
from provediff.model.outline import Outline

_TEST_PATH = re.compile(r"(^|/)__tests__/|([./_-]test|\.spec|\.test-d|^test)\.[cm]?[jt]sx?$")


class JavaScript(Language):
    name = "javascript"
    suffixes = (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts")

    def is_test_path(self, path: str) -> bool:
        return bool(_TEST_PATH.search(path))

    def outline(self, path: str, content: bytes) -> Outline:
        return outline(path, content)

    def compare(self, path: str, before: bytes, after: bytes) -> SourceDiff:
        raise NotImplementedError


LANGUAGE = JavaScript()
