"""The table in which a toolchain says how its tools word errors, and that of the operating system."""

from dataclasses import dataclass, field

from provediff.toolkit.assertions import Assertions

NAME = r"""['"`]?([\w$.:/\\@-]+)"""  # captures a module's name or path, perhaps after a quote


@dataclass(frozen=True, kw_only=True)
class Wording:
    """Regular expressions for each thing that an error can mean. They are searched for, and may be empty."""

    assertions: Assertions = field(default_factory=Assertions)

    # In the whole message.
    missing_module: str = ""  # the last group that matches is the module
    syntax_error: str = ""
    missing_service: str = ""
    missing_program: str = ""
    missing_variable: str = ""
    contention: str = ""  # another run holds a port or a lock

    # In the message's first line.
    compile_error: str = ""  # a name or a signature was rejected. Needed where the reader sets no kind
    missing_import: str = ""  # can only mean that a module lacks a name
    # These three are for a missing name only if the change supplies it. A misspelling is a wrong answer.
    missing_member: str = ""  # the last group that matches is the name, perhaps with its namespace
    undefined_name: str = ""  # the name is somewhere in the message
    maybe_missing: str = ""  # a wrong value gives this error too; the name is somewhere in the line
    missing_class: str = ""  # as missing_member, for a name whose namespace may be a package's
    missing_in_module: str = ""  # two groups: the last part of a module's name, and what it may only import
    read_of_nothing: str = ""  # the name is only in the line that raised
    wrong_arguments: str = ""  # a call did not fit its function
    declaration: str = ""  # a function's first line, where that error is raised if not at the call
    time_limit: str = ""  # a framework's own, which it raises as a failed assertion

    # In the line of an assertion that failed.
    asks_for_a_name: str = ""  # it checks that a name exists, which is the last group that matches

    # In the first line, followed by a new line and the line that raised.
    failed_variable_lookup: str = ""
    failed_program_start: str = ""

    # In what a command printed.
    passing_trouble: str = ""  # an install failed for the network or the disk
    stack_line: str = ""  # in a stripped line that says nothing of the cause
    volatile: tuple[tuple[str, str], ...] = ()  # what differs between identical runs, and its stand-in


SYSTEM = Wording(
    missing_module=rf"Could not resolve {NAME}",
    missing_service=r"ECONNREFUSED|ENOTFOUND|EAI_AGAIN|ENETUNREACH"
    r"|(?i:connection refused|actively refused|could not connect to|can't reach database server"
    r"|network is unreachable|name or service not known|failure in name resolution|no such host"
    r"|cannot connect to (?:host|the \w+ daemon))",
    missing_program=r"command not found|sh: \d+: \S{1,300}: not found|executable file not found"
    r"|Executable doesn't exist|is not recognized as an internal or external",
    missing_variable=r"(?i:(?:missing|invalid|unset|required|set the|must be (?:provided|given))\b"
    r".{0,60}\b(?:environment|env) var"
    r"|(?:environment|env) var.{0,80}\b(?:not (?:set|found|defined)|missing|required|must be set))"
    r"|\b[A-Z][A-Z0-9_]{2,}\b['\"`]? (?:is not set|must be set|is unset)",
    contention=r"EADDRINUSE|(?i:address already in use|only one usage of each socket address"
    r"|database is locked)",
    maybe_missing=r"does not exist|is not defined|undefined|not found",
    passing_trouble=r"(?i)timed out|i/o timeout|error sending request|dns error|connection (?:reset|closed)"
    r"|(?:could not|couldn't|unable to) (?:resolve host|reach|access)"
    r"|\b(?:40[137]|429|50[0234])\b:? \(?(?:unauth|forbid|proxy|too many|internal|bad gate|service|gateway)"
    r"|certificate |no space left|hash mismatch|checksum mismatch",
    stack_line=r"^at ",
    volatile=((r"\b0x[0-9a-fA-F]{6,}\b", "0x…"), (r"(?<=<tmp>/tmp)[a-z0-9_]{8}", "…")),
)
