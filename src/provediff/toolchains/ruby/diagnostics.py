"""How Ruby, RSpec and Minitest word their errors."""

from provediff.toolkit.assertions import Assertions
from provediff.toolkit.diagnostics import Diagnostics
from provediff.toolkit.error_wording import NAME, Wording

_ASSERTIONS = Assertions(
    form=r"Minitest::Assertion\b|RSpec::\w+::\w*Expectation\w*Error\b",
    wrappers=(
        r"RSpec::\S+: expected (?P<expected>(?:no )?[A-Z].*?), got #<(?P<error>[\s\S]*?> with backtrace:)",
        r"Minitest::Assertion: (?:.*\n)??\[(?P<expected>.*)\] exception expected, not\n(?P<error>[\s\S]*)",
    ),
)

DIAGNOSTICS = Diagnostics(
    Wording(
        assertions=_ASSERTIONS,
        missing_module=rf"cannot load such file -- {NAME}",
        syntax_error=r"SyntaxError",
        missing_service=r"(?i)failed to open tcp",
        missing_member=r"(?:undefined (?:local variable or )?method [`']|uninitialized constant "
        r"|unknown keywords?: :|does not implement the \w+ method: )([\w:$]+[?!=]?|[^\w\s']+)",
        wrong_arguments=r"^ArgumentError: (?:wrong number of arguments|missing keyword)",
        declaration=r"^\s*(?:\w+ )?def ",
        undefined_name=r"\bNameError: ",
        asks_for_a_name=r"(?:assert_respond_to[( ][\w:.@]+, |\.to respond_to[( ]):(\w+[?!]?)",
        maybe_missing=r"[Uu]nknown keyword",
    )
)
