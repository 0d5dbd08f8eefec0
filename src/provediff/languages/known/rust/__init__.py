"""Rust, whose tests may share a file with the code."""

import re

from provediff.formats.rust_source import TEST_ATTRIBUTE
from provediff.languages.known.rust.mutations import RustMutations
from provediff.languages.known.rust.outline import outline
from provediff.languages.known.rust.source import RustRules
from provediff.languages.parsed import ParsedLanguage
from provediff.model.outline import Outline
from provediff.model.tree import Tree, read_text

_OTHER_SIGNS = re.compile(r"#\[cfg\(test\)\]\s*mod \w+\s*\{|//[/!]\s*(```|~~~)")


class Rust(ParsedLanguage):
    name = "rust"
    suffixes = (".rs",)
    test_paths = re.compile(r"(^|/)tests/[^/]+\.rs$")
    rules = RustRules()

    def has_inline_tests(self, path: str, tree: Tree) -> bool:
        text = read_text(tree, path)
        return bool(TEST_ATTRIBUTE.search(text) or _OTHER_SIGNS.search(text))

    def outline(self, path: str, content: bytes) -> Outline:
        return outline(path, content)

    def mutations(self) -> RustMutations:
        return RustMutations()


LANGUAGE = Rust()
