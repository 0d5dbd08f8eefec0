"""Python, as pytest and unittest test it."""

import re

from provediff.languages.base import Language
from provediff.languages.known.python.mutations import PythonMutations
from provediff.languages.known.python.outline import outline
from provediff.languages.known.python.source import PythonRules

LANGUAGE = Language(
    name="python",
    suffixes=(".py", ".pyi"),
    test_paths=re.compile(r"(^|/)(test_[^/]*|[^/]*_test|tests)\.py$"),
    read_outline=outline,
    rules=PythonRules(),
    mutations=PythonMutations(),
)
