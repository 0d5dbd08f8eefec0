"""JavaScript and TypeScript."""

import re

from provediff.languages.known.javascript.mutations import JavaScriptMutations
from provediff.languages.known.javascript.outline import outline
from provediff.languages.known.javascript.source import JavaScriptRules
from provediff.languages.parsed import ParsedLanguage
from provediff.model.outline import Outline


class JavaScript(ParsedLanguage):
    name = "javascript"
    suffixes = (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts")
    test_paths = re.compile(r"(^|/)__tests__/|([./_-]test|\.spec|\.test-d|^test)\.[cm]?[jt]sx?$")
    rules = JavaScriptRules()

    def outline(self, path: str, content: bytes) -> Outline:
        return outline(path, content)

    def mutations(self) -> JavaScriptMutations:
        return JavaScriptMutations()


LANGUAGE = JavaScript()
