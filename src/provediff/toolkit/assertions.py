"""Recognises a failed assertion, and finds the unexpected error that it may only be passing on.

The values that an assertion compares are the code's answers, whatever they say. But a check that no error
occurs, or that another one does, fails with the error that did occur, and that error is read like any other.
"""

import re
from dataclasses import dataclass
from typing import NamedTuple

from provediff.model.diagnosis import RawFailure

_QUOTED = re.compile(r"""(?<!\\)"(?>(?:\\.|[^"\\\n])*)"|(?<![\w\\])'(?>(?:\\.|[^'\\\n])*)'""")
_STATUS = r"(?:return_?code|exit_?(?:code|status|value)|status(?:_?code)?|\bcode|\brc)(?:\(\))?"
_GOOD = r"(?:0|20\d)\b"
_ERROR = r"(?:e|ex|exc|err|error|exception)\b"
_NOTHING = r"(?:none|null|nil|undefined|falsy|not\.exist)"
# Lines of code whose strings are emptied. What such a check prints is the reason why something went wrong.
_CHECKS_FOR_SUCCESS = re.compile(
    rf"(?i){_STATUS}\s*===?\s*{_GOOD}|{_STATUS}(?:,[^()]*)?\)\.[\w.]+(?: \w+)?[( ]{_GOOD}"
    rf"|(?:equals?|same|eq!)[( ](?:[^,]*{_STATUS},\s*{_GOOD}|{_GOOD},[^,]*{_STATUS}\s*(?:[,)]|$))"
    r"|(?:\.|\.is|be_)success(?:ful)?\b|\.is_ok\(\)"
    r"""|stderr[^"']*(?:""|empty)|not [\w.]*stderr|(?:empty[( ]|"", )[$\w.]*stderr"""
    rf"|\b(?:err|error)\)?(?: is |\s*===?\s*|\.(?:to|be|\.)*){_NOTHING}|{_NOTHING}[( ]\$?{_ERROR}"
)
_FAILS_OUTRIGHT = r"\b(?:fail|flunk|fatalf?|\w*fail(?=\()|assert false\b)"
_FAILS_WITH_AN_ERROR = re.compile(rf"(?i){_FAILS_OUTRIGHT}.*(?:[{{(,+%]\s*\$?){_ERROR}")
_CHECKS_PRESENCE = re.compile(
    rf"(?i){_FAILS_OUTRIGHT}|\b(?:assert|refute)(?:[._]?(?:ok|true|(?:is)?(?:not)?(?:none|null|nil)))?"
    r"""[( ]\$?\w+(?: is not none)?, ["']"""
)
_READS_ENVIRONMENT = re.compile(r"(?i)\b(?:environ|getenv|env)\b|environmentvariable")
_COMPARES = re.compile(
    r"(?i)==|equal|same|eq\b|tobe\(|match|contain|include|(?:assert_?|\s)in\b(?!.*environ)"
)


class Unexpected(NamedTuple):
    """An error that an assertion passes on."""

    error: str
    expected: str = ""  # what the test wanted in its place


@dataclass(frozen=True)
class Assertions:
    """How one toolchain's test frameworks word a failed assertion."""

    # Matches the start of its message. Needed where the runner does not see the type of what was raised.
    form: str = ""
    # Each matches the start of a message that passes an error on. Groups: `error`, and perhaps `expected`.
    wrappers: tuple[str, ...] = ()

    def recognises(self, failure: RawFailure) -> bool:
        """Says whether the failure reads as an assertion of these frameworks."""
        return bool(self.form and re.match(self.form, failure.message))

    def claims(self, failure: RawFailure) -> bool:
        """Says the same as `recognises`, for a failure that may be of any language."""
        return self.recognises(failure)

    def unexpected(self, failure: RawFailure) -> Unexpected | None:
        """Finds the error that a failed assertion passes on, if it does."""
        for wrapper in self.wrappers:
            if found := re.match(wrapper, failure.message):
                return Unexpected(found["error"], found.groupdict().get("expected") or "")
        code = failure.code
        if _CHECKS_FOR_SUCCESS.search(without_strings(code)) or _FAILS_WITH_AN_ERROR.search(code):
            return Unexpected(failure.message)
        return None


def is_precondition(code: str) -> bool:
    """Says whether a line only demands that something is there, so that its message says what is not."""
    bare = without_strings(code)
    return bool(_CHECKS_PRESENCE.search(bare) or _READS_ENVIRONMENT.search(bare)) and not _COMPARES.search(
        bare
    )


def without_strings(code: str) -> str:
    """Gives a line of code with `"…"` for each string that is not empty, and `""` for the others."""
    return _QUOTED.sub(lambda string: '"…"' if string[0][1:-1] else '""', code)


def without_quoted_phrases(text: str) -> str:
    """Gives the text without what it quotes, but for single words, which are names or addresses."""
    return _QUOTED.sub(lambda string: '"…"' if " " in string[0] else string[0], text)
