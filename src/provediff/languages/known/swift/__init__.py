"""Swift, as XCTest and Swift Testing test it."""

import re

from provediff.languages.known.swift.outline import outline
from provediff.languages.known.swift.source import SwiftRules
from provediff.languages.parsed import ParsedLanguage
from provediff.model.outline import Outline


class Swift(ParsedLanguage):
    name = "swift"
    suffixes = (".swift",)
    test_paths = re.compile(r"Tests?\.swift$")
    rules = SwiftRules()

    def outline(self, path: str, content: bytes) -> Outline:
        return outline(path, content)


LANGUAGE = Swift()
