"""PHP, as PHPUnit and Pest test it."""

import re

from provediff.languages.known.php.mutations import PhpMutations
from provediff.languages.known.php.outline import outline
from provediff.languages.known.php.source import PhpRules
from provediff.languages.parsed import ParsedLanguage
from provediff.model.outline import Outline


class Php(ParsedLanguage):
    name = "php"
    suffixes = (".php",)
    test_paths = re.compile(r"Test\.php$")
    rules = PhpRules()

    def outline(self, path: str, content: bytes) -> Outline:
        return outline(path, content)

    def mutations(self) -> PhpMutations:
        return PhpMutations()


LANGUAGE = Php()
