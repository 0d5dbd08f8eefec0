"""Java, as JUnit and TestNG test it."""

from functools import partial

from provediff.toolchains.jvm import TOOLCHAIN
from provediff.toolchains.jvm.source.java.grammar import JavaGrammar
from provediff.toolchains.jvm.source.java.mutations import JavaMutations
from provediff.toolchains.jvm.source.java.source import JavaRules
from provediff.toolchains.jvm.source.jvm_outline import outline
from provediff.toolkit.insertion import Insertion
from provediff.toolkit.language import Language

LANGUAGE = Language(
    name="java",
    suffixes=(".java",),
    read_outline=partial(outline, JavaGrammar()),
    rules=JavaRules(),
    mutations=JavaMutations(),
    line_reporting=Insertion(
        b"PROVEDIFF_HELPER.report(PROVEDIFF_NUMBER);", TOOLCHAIN.injected("LineReport.java")
    ),
    break_switch=Insertion(
        b"(PROVEDIFF_HELPER.isOn(PROVEDIFF_NUMBER))", TOOLCHAIN.injected("BreakSwitch.java")
    ),
)
