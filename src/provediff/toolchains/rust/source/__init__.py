"""Rust, whose tests may share a file with the code."""

import re

from provediff.toolchains.rust import TOOLCHAIN
from provediff.toolchains.rust.rust_source import TEST_ATTRIBUTE
from provediff.toolchains.rust.source.mutations import RustMutations
from provediff.toolchains.rust.source.outline import outline
from provediff.toolchains.rust.source.source import RustRules
from provediff.toolkit.insertion import Insertion
from provediff.toolkit.language import Language

_OTHER_SIGNS = r"#\[cfg\(test\)\]\s*mod \w+\s*\{|//[/!]\s*(```|~~~)"
_CONSTANT_FUNCTION = re.compile(rb"\bconst\b[^(<]*\bfn\b")

LANGUAGES = (
    Language(
        name="rust",
        suffixes=(".rs",),
        read_outline=outline,
        rules=RustRules(),
        mutations=RustMutations(),
        line_reporting=Insertion(TOOLCHAIN.injected("report_line.rs"), unfit_function=_CONSTANT_FUNCTION),
        break_switch=Insertion(TOOLCHAIN.injected("break_switch.rs"), unfit_function=_CONSTANT_FUNCTION),
        inline_test_signs=re.compile(f"{TEST_ATTRIBUTE.pattern}|{_OTHER_SIGNS}"),
    ),
)
