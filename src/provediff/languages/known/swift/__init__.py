"""Swift, as XCTest and Swift Testing test it."""

import re

from provediff.languages.base import Language
from provediff.languages.known.swift.outline import outline
from provediff.languages.known.swift.source import SwiftRules

LANGUAGE = Language(
    name="swift",
    suffixes=(".swift",),
    test_paths=re.compile(r"Tests?\.swift$"),
    read_outline=outline,
    rules=SwiftRules(),
)
