"""Go, as `go test` tests it."""

import re

from provediff.languages.known.go.mutations import GoMutations
from provediff.languages.known.go.outline import outline
from provediff.languages.known.go.source import GoRules
from provediff.languages.parsed import ParsedLanguage
from provediff.model.outline import Outline


class Go(ParsedLanguage):
    name = "go"
    suffixes = (".go",)
    test_paths = re.compile(r"_test\.go$")
    rules = GoRules()

    def outline(self, path: str, content: bytes) -> Outline:
        return outline(path, content)

    def mutations(self) -> GoMutations:
        return GoMutations()


LANGUAGE = Go()
