"""C#, as xUnit, NUnit and MSTest test it."""

import re

from provediff.languages.known.csharp.mutations import CSharpMutations
from provediff.languages.known.csharp.outline import outline
from provediff.languages.known.csharp.source import CSharpRules
from provediff.languages.parsed import ParsedLanguage
from provediff.model.outline import Outline


class CSharp(ParsedLanguage):
    name = "csharp"
    suffixes = (".cs",)
    test_paths = re.compile(r"Tests?\.cs$")
    rules = CSharpRules()

    def outline(self, path: str, content: bytes) -> Outline:
        return outline(path, content)

    def mutations(self) -> CSharpMutations:
        return CSharpMutations()


LANGUAGE = CSharp()
