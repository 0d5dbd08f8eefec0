"""Rust, whose tests may share a file with the code."""

import re

from provediff.formats.rust_source import TEST_ATTRIBUTE
from provediff.languages.base import Language
from provediff.languages.known.rust.mutations import RustMutations
from provediff.languages.known.rust.outline import outline
from provediff.languages.known.rust.source import RustRules

_OTHER_SIGNS = r"#\[cfg\(test\)\]\s*mod \w+\s*\{|//[/!]\s*(```|~~~)"

LANGUAGE = Language(
    name="rust",
    suffixes=(".rs",),
    test_paths=re.compile(r"(^|/)tests/[^/]+\.rs$"),
    read_outline=outline,
    rules=RustRules(),
    mutations=RustMutations(),
    inline_test_signs=re.compile(f"{TEST_ATTRIBUTE.pattern}|{_OTHER_SIGNS}"),
)
