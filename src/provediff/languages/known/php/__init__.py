"""PHP, as PHPUnit and Pest test it."""

import re

from provediff.languages.base import Language
from provediff.languages.known.php.mutations import PhpMutations
from provediff.languages.known.php.outline import outline
from provediff.languages.known.php.source import PhpRules

LANGUAGE = Language(
    name="php",
    suffixes=(".php",),
    test_paths=re.compile(r"Test\.php$"),
    read_outline=outline,
    rules=PhpRules(),
    mutations=PhpMutations(),
)
