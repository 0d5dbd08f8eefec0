"""Kotlin, as JUnit, TestNG and kotlin.test test it."""

import re

from provediff.languages.jvm_outline import outline
from provediff.languages.known.kotlin.grammar import KotlinGrammar
from provediff.languages.known.kotlin.mutations import KotlinMutations
from provediff.languages.known.kotlin.source import KotlinRules
from provediff.languages.parsed import ParsedLanguage
from provediff.model.outline import Outline
from provediff.syntax.mutations import Mutations


class Kotlin(ParsedLanguage):
    name = "kotlin"
    suffixes = (".kt",)
    test_paths = re.compile(r"(Tests?|TestCase|IT|Spec)\.kt$|(^|/)Test[A-Z]\w*\.kt$")
    rules = KotlinRules()

    def outline(self, path: str, content: bytes) -> Outline:
        return outline(KotlinGrammar(), path, content)

    def mutations(self) -> Mutations:
        return KotlinMutations()


LANGUAGE = Kotlin()
