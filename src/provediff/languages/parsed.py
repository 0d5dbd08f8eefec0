"""A language whose source files are compared by the shared code in `syntax`."""

import re

from provediff.languages.base import Language
from provediff.model.analysis import SourceDiff
from provediff.syntax.changes import StatementChange
from provediff.syntax.compare import changed_statements, compare
from provediff.syntax.rules import SourceRules


class ParsedLanguage(Language):
    rules: SourceRules
    test_paths: re.Pattern[str]

    def is_test_path(self, path: str) -> bool:
        return bool(self.test_paths.search(path))

    def compare(self, path: str, before: bytes, after: bytes) -> SourceDiff:
        return compare(self.rules, path, before, after)

    def changed_statements(self, path: str, before: bytes, after: bytes) -> list[StatementChange]:
        return changed_statements(self.rules, path, before, after)
