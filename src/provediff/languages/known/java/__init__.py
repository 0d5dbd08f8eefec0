"""Java, as JUnit and TestNG test it."""

import re
from functools import partial

from provediff.languages.base import Language
from provediff.languages.jvm_outline import outline
from provediff.languages.known.java.grammar import JavaGrammar
from provediff.languages.known.java.mutations import JavaMutations
from provediff.languages.known.java.source import JavaRules

LANGUAGE = Language(
    name="java",
    suffixes=(".java",),
    test_paths=re.compile(r"(Tests?|TestCase|IT)\.java$|(^|/)Test[A-Z]\w*\.java$"),
    read_outline=partial(outline, JavaGrammar()),
    rules=JavaRules(),
    mutations=JavaMutations(),
)
