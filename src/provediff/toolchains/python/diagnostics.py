"""How Python, pytest, unittest, Django and uv word their errors."""

from provediff.toolkit.assertions import Assertions
from provediff.toolkit.diagnostics import Diagnostics
from provediff.toolkit.error_wording import NAME, Wording

_ASSERTIONS = Assertions(
    form=r"(?:AssertionError|Failed)(?::|$)|assert ",
    wrappers=(
        # pytest.raises(match=...) and assertRaisesRegex
        r"AssertionError: Regex pattern did not match\.\n +(?:Expected r|R)egex: (?P<expected>.*)\n"
        r" +(?:Actual message|Input): (?P<error>.*)",
        r'AssertionError: "(?P<expected>.*?)" does not match "(?P<error>[\s\S]*)',
        # A check of a process's exit code, where the line that raised shows only part of it.
        r"(?=[\s\S]*?\bassert -?\d+ == 0\n \+  where -?\d+ = (?:CompletedProcess|<Result))(?P<error>[\s\S]*)",
    ),
)

DIAGNOSTICS = Diagnostics(
    Wording(
        assertions=_ASSERTIONS,
        missing_module=rf"No module named {NAME}",
        syntax_error=r"SyntaxError|IndentationError|TabError",
        missing_service=r"ConnectionRefusedError|NameResolutionError|Connect call failed"
        r"|(?i:all connection attempts failed)",
        missing_variable=r"not found\. Declare it as envvar|The SECRET_KEY setting must not be empty",
        missing_import=r"cannot import name",
        undefined_name=r"\bNameError: ",
        maybe_missing=r"has no attribute|does not have the attribute|unexpected keyword argument"
        r"|Cannot resolve keyword|has no field named",
        missing_in_module=r"(?:module '|'module' object at )(?:\w+\.)*(\w+)\b.*?"
        r" (?:has no|does not have the) attribute '(\w+)'",
        read_of_nothing=r"is not (?:iterable|callable)",
        wrong_arguments=r"^TypeError: [\w.<>]+\(\) "
        r"(?:takes (?:no|from \d+ to \d+|\d+) (?:positional )?argument"
        r"|missing \d+ required \S+ argument|got multiple values for argument)",
        asks_for_a_name=r"""(?:assert |True\()(?:hasattr\([\w.]+, ["'](\w+)|["'](\w+)["'] in dir\()"""
        r"""|assertIn\(["'](\w+)["'], dir\(""",
        time_limit=r"^Failed: Timeout \(?>",  # pytest-timeout
        failed_variable_lookup=r"\AKeyError.*\n.*environ",
        failed_program_start=r"\AFileNotFoundError: .*: '[\w.-]+'\n.*(?:subprocess|Popen|check_)",
        passing_trouble=r"(?i)network (?:was|is) disabled",
        stack_line=r'^File "',
        volatile=(
            (r"pytest-of-[^/\\]+[/\\]pytest-\d+", "pytest"),
            (
                r"\n \+ +(?:where|and) +<(?:function|module|class|bound method|built-in) .*",
                "",
            ),  # says nothing
            (r"<function (\w+) at 0x[\da-f…]+>(?=\()", r"\1"),
        ),
    )
)
