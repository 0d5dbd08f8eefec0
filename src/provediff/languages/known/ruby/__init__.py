"""Ruby, as RSpec and Minitest test it."""

import re

from provediff.languages.base import Language
from provediff.languages.known.ruby.mutations import RubyMutations
from provediff.languages.known.ruby.outline import outline
from provediff.languages.known.ruby.source import RubyRules

LANGUAGE = Language(
    name="ruby",
    suffixes=(".rb", ".rake"),
    test_paths=re.compile(r"_(spec|test)\.rb$|(^|/)test/(.*/)?test_(?!helper)[^/]*\.rb$"),
    read_outline=outline,
    rules=RubyRules(),
    mutations=RubyMutations(),
)
