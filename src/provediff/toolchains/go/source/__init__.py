"""Go, as `go test` tests it."""

import re

from provediff.toolchains.go import TOOLCHAIN
from provediff.toolchains.go.source.mutations import GoMutations
from provediff.toolchains.go.source.outline import outline
from provediff.toolchains.go.source.source import GoRules
from provediff.toolkit.insertion import Insertion
from provediff.toolkit.language import Language

_PACKAGE_CLAUSE = re.compile(rb"(?s)(?>[\s\xef\xbb\xbf]|//[^\n]*|/\*.*?\*/)*package\s+[^\s;/]+")
_FOR_A_SWITCH = b'; import provediffOS "os"; import provediffSync "sync"'
_FOR_A_REPORT = (
    _FOR_A_SWITCH + b'; import provediffRuntime "runtime"; import provediffStrings "strings"'
    b'; import provediffAtomic "sync/atomic"'
)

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
            (_PACKAGE_CLAUSE, _FOR_A_REPORT),
            unfit_flags=frozenset({"-race", "--race"}),  # its locks would hide a race
        ),
        break_switch=Insertion(
            b'isOnPROVEDIFF_HELPER(PROVEDIFF_NUMBER, "PROVEDIFF_NUMBER")',
            TOOLCHAIN.injected("break_switch.go"),
            (_PACKAGE_CLAUSE, _FOR_A_SWITCH),
        ),
    ),
)
