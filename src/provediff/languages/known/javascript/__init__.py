"""JavaScript and TypeScript."""

import re

from provediff.languages.base import Language
from provediff.languages.known.javascript.mutations import JavaScriptMutations
from provediff.languages.known.javascript.outline import outline
from provediff.languages.known.javascript.source import JavaScriptRules

LANGUAGE = Language(
    name="javascript",
    suffixes=(".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts"),
    test_paths=re.compile(r"(^|/)__tests__/|([./_-]test|\.spec|\.test-d|^test)\.[cm]?[jt]sx?$"),
    read_outline=outline,
    rules=JavaScriptRules(),
    mutations=JavaScriptMutations(),
)
