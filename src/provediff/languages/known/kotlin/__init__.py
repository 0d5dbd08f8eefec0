"""Kotlin, as JUnit, TestNG and kotlin.test test it."""

import re
from functools import partial

from provediff.languages.base import Language
from provediff.languages.jvm_outline import outline
from provediff.languages.known.kotlin.grammar import KotlinGrammar
from provediff.languages.known.kotlin.mutations import KotlinMutations
from provediff.languages.known.kotlin.source import KotlinRules

LANGUAGE = Language(
    name="kotlin",
    suffixes=(".kt",),
    test_paths=re.compile(r"(Tests?|TestCase|IT|Spec)\.kt$|(^|/)Test[A-Z]\w*\.kt$"),
    read_outline=partial(outline, KotlinGrammar()),
    rules=KotlinRules(),
    mutations=KotlinMutations(),
)
