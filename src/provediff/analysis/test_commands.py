"""Tells the shell commands that run tests from the others."""

import re
from functools import cache

from provediff.toolchains import all_conventions
from provediff.toolkit.conventions import any_of

_ONLY_MENTIONS = re.compile(r"(?:echo|printf|cd|rm|mkdir|cp|mv|cat|ls|which|chmod|test|export|git|uses)\b|\[")
_PREPARES = re.compile(r"\s(?:install|add|require|--version|--help)(?:\s|$)")


def runs_tests(command: str) -> bool:
    """Says whether the command starts a test runner of any toolchain."""
    is_aside = _ONLY_MENTIONS.match(command) or (_PREPARES.search(command) and "test" not in command.split())
    return not is_aside and bool(_test_command().search(command[:1000]))


@cache
def _test_command() -> re.Pattern[str]:
    commands = any_of(all_conventions().tests.commands).pattern
    return re.compile(rf"(?<![\w.=:-])(?:{commands})(?![\w./=-])", re.I)
