"""Dart, as package:test and flutter_test test it."""

import re

from provediff.languages.base import Language
from provediff.languages.known.dart.outline import outline
from provediff.languages.known.dart.source import DartRules

LANGUAGE = Language(
    name="dart",
    suffixes=(".dart",),
    test_paths=re.compile(r"_test\.dart$"),
    read_outline=outline,
    rules=DartRules(),
)
