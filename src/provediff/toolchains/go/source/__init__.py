"""Go, as `go test` tests it."""

import re

from provediff.toolchains.go import TOOLCHAIN
from provediff.toolchains.go.source.mutations import GoMutations
from provediff.toolchains.go.source.outline import outline
from provediff.toolchains.go.source.source import GoRules
from provediff.toolkit.insertion import Insertion
from provediff.toolkit.language import Language

_FOR_BOTH = b'; import provediffOS "os"; import provediffSync "sync"'

LANGUAGES = (
    Language(
        name="go",
        suffixes=(".go",),
        read_outline=outline,
        rules=GoRules(),
        mutations=GoMutations(),
        line_reporting=Insertion(
            b'reportPROVEDIFF_HELPER(PROVEDIFF_NUMBER, "PROVEDIFF_NUMBER");',
            TOOLCHAIN.injected("report_line.go"),
            _FOR_BOTH + b'; import provediffRuntime "runtime"; import provediffStrings "strings"'
            b'; import provediffAtomic "sync/atomic"',
            noticed_by=re.compile(r"^--?race\b|AllocsPerRun|MemStats|testing\.Benchmark\("),
        ),
        break_switch=Insertion(
            b'isOnPROVEDIFF_HELPER(PROVEDIFF_NUMBER, "PROVEDIFF_NUMBER")',
            TOOLCHAIN.injected("break_switch.go"),
            _FOR_BOTH,
        ),
    ),
)
