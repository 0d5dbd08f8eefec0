"""How PHP and PHPUnit word their errors."""

from provediff.toolkit.assertions import Assertions
from provediff.toolkit.diagnostics import Diagnostics
from provediff.toolkit.error_wording import NAME, Wording

_FAILED = r"(?:PHPUnit\\Framework\\)?(?:ExpectationFailedException|AssertionFailedError)\b"
_ABOUT_AN_EXCEPTION = rf"{_FAILED}: Failed asserting that exception "
_CLASS = r"""(?:Class|Interface|Trait)(?: or interface)? ["']"""
_IS_MISSING = r"""["'] (?:not found|does not exist)"""
_ASSERTIONS = Assertions(
    form=_FAILED,
    wrappers=(
        rf"{_ABOUT_AN_EXCEPTION}of type \S+ matches expected exception \S+ Message was: (?P<error>[\s\S]*)",
        rf"{_ABOUT_AN_EXCEPTION}message '(?P<error>[\s\S]*?)' (?:contains|matches|is) (?P<expected>[\s\S]*)",
    ),
)

DIAGNOSTICS = Diagnostics(
    Wording(
        assertions=_ASSERTIONS,
        missing_module=rf"Failed opening required {NAME}"
        r"|(?:require|include)(?:_once)?\((.{1,500}?)\): [Ff]ailed to open stream",
        syntax_error=r"Parse error|ParseError: ",
        missing_class=rf"{_CLASS}(\w*\\[\w\\]+){_IS_MISSING}",
        missing_member=r"(?:Call to undefined (?:function|method) |Undefined constant \"?"
        r"|(?:Undefined|undeclared static) property:? |Unknown named parameter |Trying to configure method \""
        rf"|{_CLASS}(?=\w+{_IS_MISSING}))([\w\\:$]+)",
        wrong_arguments=r"^ArgumentCountError: Too few arguments to function",
        declaration=r"^\s*(?:\w+ )*function &?\w+\(",
        asks_for_a_name=r"""True\((?:method|function)_exists\((?:[^,()]+, )?["'](\w+)""",
        maybe_missing=r"[Uu]nknown named parameter",
        read_of_nothing=r"is not (?:iterable|callable|an object)",
    )
)
