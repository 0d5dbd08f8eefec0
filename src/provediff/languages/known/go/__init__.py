"""Go, as `go test` tests it."""

import re

from provediff.languages.base import Language
from provediff.languages.known.go.mutations import GoMutations
from provediff.languages.known.go.outline import outline
from provediff.languages.known.go.source import GoRules

LANGUAGE = Language(
    name="go",
    suffixes=(".go",),
    test_paths=re.compile(r"_test\.go$"),
    read_outline=outline,
    rules=GoRules(),
    mutations=GoMutations(),
)
