"""Dart, as package:test and flutter_test test it."""

import re

from provediff.languages.known.dart.outline import outline
from provediff.languages.known.dart.source import DartRules
from provediff.languages.parsed import ParsedLanguage
from provediff.model.outline import Outline


class Dart(ParsedLanguage):
    name = "dart"
    suffixes = (".dart",)
    test_paths = re.compile(r"_test\.dart$")
    rules = DartRules()

    def outline(self, path: str, content: bytes) -> Outline:
        return outline(path, content)


LANGUAGE = Dart()
