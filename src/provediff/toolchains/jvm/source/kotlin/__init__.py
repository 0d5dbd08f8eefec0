"""Kotlin, as JUnit, TestNG and kotlin.test test it."""

from functools import partial

from provediff.toolchains.jvm import TOOLCHAIN
from provediff.toolchains.jvm.source.jvm_outline import outline
from provediff.toolchains.jvm.source.kotlin.grammar import KotlinGrammar
from provediff.toolchains.jvm.source.kotlin.mutations import KotlinMutations
from provediff.toolchains.jvm.source.kotlin.source import KotlinRules
from provediff.toolkit.language import Language
from provediff.toolkit.line_reporting import LineReporting

LANGUAGE = Language(
    name="kotlin",
    suffixes=(".kt",),
    read_outline=partial(outline, KotlinGrammar()),
    rules=KotlinRules(),
    mutations=KotlinMutations(),
    line_reporting=LineReporting(
        b"PROVEDIFF_HELPER.report(PROVEDIFF_NUMBER);", TOOLCHAIN.injected("LineReport.kt")
    ),
)
