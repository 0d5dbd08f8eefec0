"""Java, as JUnit and TestNG test it."""

import re

from provediff.languages.jvm_outline import outline
from provediff.languages.known.java.grammar import JavaGrammar
from provediff.languages.known.java.mutations import JavaMutations
from provediff.languages.known.java.source import JavaRules
from provediff.languages.parsed import ParsedLanguage
from provediff.model.outline import Outline
from provediff.syntax.mutations import Mutations


class Java(ParsedLanguage):
    name = "java"
    suffixes = (".java",)
    test_paths = re.compile(r"(Tests?|TestCase|IT)\.java$|(^|/)Test[A-Z]\w*\.java$")
    rules = JavaRules()

    def outline(self, path: str, content: bytes) -> Outline:
        return outline(JavaGrammar(), path, content)

    def mutations(self) -> Mutations:
        return JavaMutations()


LANGUAGE = Java()
