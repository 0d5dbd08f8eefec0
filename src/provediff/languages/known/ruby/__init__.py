"""Ruby, as RSpec and Minitest test it."""

import re

from provediff.languages.known.ruby.mutations import RubyMutations
from provediff.languages.known.ruby.outline import outline
from provediff.languages.known.ruby.source import RubyRules
from provediff.languages.parsed import ParsedLanguage
from provediff.model.outline import Outline


class Ruby(ParsedLanguage):
    name = "ruby"
    suffixes = (".rb", ".rake")
    test_paths = re.compile(r"_(spec|test)\.rb$|(^|/)test/(.*/)?test_(?!helper)[^/]*\.rb$")
    rules = RubyRules()

    def outline(self, path: str, content: bytes) -> Outline:
        return outline(path, content)

    def mutations(self) -> RubyMutations:
        return RubyMutations()


LANGUAGE = Ruby()
