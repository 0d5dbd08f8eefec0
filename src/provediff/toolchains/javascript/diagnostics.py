"""How Node.js, Bun, TypeScript and their test frameworks word their errors."""

from provediff.toolkit.assertions import Assertions
from provediff.toolkit.diagnostics import Diagnostics
from provediff.toolkit.error_wording import NAME, Wording

_MATCHER = r"[Ee]rror: (?:.*\n+)?expect\((?:received|function|promise)\)"
_RAISED = r"(?:AssertionError(?: \[ERR_ASSERTION\])?|Error|testCodeFailure): "
_ASSERTIONS = Assertions(
    form=r"AssertionError\b|(?:[Ee]rror: )?(?:expect\(|expect\.|assert[.(]|Snapshot `|promise re\w+ \")"
    r"|testCodeFailure: (?:Expected values to be|The input did not match|The expression evaluated)"  # in XML
    r"|error: .*\n\nExpected\b",  # Bun puts a custom message in the place of the matcher
    wrappers=(
        # Jest and Bun
        rf"{_MATCHER}\.resolves.*\n\nReceived promise rejected.*\nRejected to value: (?P<error>[\s\S]*)",
        rf"{_MATCHER}\S*\.toThrow.*\n\n(?P<expected>Expected .*\n)?(?:.*\n){{0,4}}?"
        r"(?:Received message|Error message|Thrown value): +(?P<error>.*)",
        # Chai and Vitest
        rf"{_RAISED}.{{0,300}}? to (?:not )?throw (?P<expected>.{{0,500}}?) but (?:got )?(?P<error>.*)",
        rf"{_RAISED}(?:promise rejected |expected promise to be fulfilled.{{0,99}} rejected with )"
        r"(?P<error>.*)",
        # node:assert, and Jest's rewording of it
        rf"{_RAISED}(?:(?:ifError g|G)ot unwanted|The error is expected to be an instance of \S+"
        r"|assert\.(?:doesNot|ifError)\w*\()(?P<error>[\s\S]*)",
        rf"{_RAISED}The input did not match the regular expression (?P<expected>.*)\n\n"
        r"['\"`](?P<error>\w*Error\b[\s\S]*)",
        rf"{_RAISED}.*\n.*\n\n  Comparison \{{\n(?>(?:  .*\n)*)"
        r"(?P<error>(?>(?:\+.*\n)+))(?P<expected>[\s\S]*)",
    ),
)

DIAGNOSTICS = Diagnostics(
    Wording(
        assertions=_ASSERTIONS,
        missing_module=rf"(?:Cannot find (?:module|package)|Failed to (?:resolve import|load url)) {NAME}",
        syntax_error=r"SyntaxError|error TS\d+|\bTS\d{4}\b|Transform failed|Parse error",
        missing_program=r"spawn(?:Sync)? \S{1,300} ENOENT|Executable not found in \$PATH",
        compile_error=r"^(?:TSError: )?\S+ - error TS2\d{3}: ",
        missing_import=r"does not provide an export named|Named export .{1,300} not found"
        r"|has no exported member|is not exported|is not defined by \"exports\""
        r"|ReferenceError: exports is not defined",
        undefined_name=r"ReferenceError: .{1,300} is not defined",
        maybe_missing=r"is not a (?:function|constructor)",
        read_of_nothing=r"Cannot (?:read|destructure) propert|is not (?:iterable|callable|an object)"
        r"|'TypeError: [^']*…'",  # Chai cuts a long error short
        time_limit=r"^Error: Timed out \d+ms waiting for expect\(",  # Playwright's matchers
        stack_line=r"^Node\.js v",
    )
)
