"""Kotlin, as JUnit, TestNG and kotlin.test test it."""

from functools import partial

from provediff.toolchains.jvm import TOOLCHAIN
from provediff.toolchains.jvm.source.jvm_outline import outline
from provediff.toolchains.jvm.source.kotlin.grammar import KotlinGrammar
from provediff.toolchains.jvm.source.kotlin.mutations import KotlinMutations
from provediff.toolchains.jvm.source.kotlin.source import KotlinRules
from provediff.toolkit.insertion import Insertion
from provediff.toolkit.language import Language

LANGUAGE = Language(
    name="kotlin",
    suffixes=(".kt",),
    read_outline=partial(outline, KotlinGrammar()),
    rules=KotlinRules(),
    mutations=KotlinMutations(),
    line_reporting=Insertion(
        b"PROVEDIFF_HELPER.report(PROVEDIFF_NUMBER);", TOOLCHAIN.injected("LineReport.kt")
    ),
)
