"""Says whether one assertion about a whole value makes another, about a part of it, needless."""

import re
from collections.abc import Sequence

from provediff.analysis.written import Written, words
from provediff.model.outline import LITERAL_MARK, Assertion, Claim

_ASSIGNMENT = re.compile(r"(?m)^\s*(?:\w+ )*(\$?\w+)(?:: [^=\n]+?)?\s*:?=(?!=)(.+)$")
_LAYOUT = re.compile(rf"""[\s;"'`{LITERAL_MARK}]""")
_MEASURED = re.compile(r"(?:len|count|type)\((.*)\)|(.*)\.(?:length|size)(?:\(\))?|typeof(.*)")
_STEP = re.compile(r"(?:\.get\(|\[:?)([\w -]+)[)\]]|(?:\??\.|->)(\w+)")
_LOOKING_FOR = frozenset({"in", "contain", "contains", "include", "includes", "match", "any"})
_NEGATING = frozenset({"not", "no", "refute", "!=", "!=="})


def covers(test: Written, whole: Assertion, old: Written, part: Assertion) -> bool:
    """Says whether `whole` spells out the value of which `part` checked a piece, the size or the type."""
    claim, before = whole.claim, part.claim
    if whole.idle or claim.strictness != "exact" or whole.conditions > part.conditions:
        return False
    return _holds_text(test, claim, old, before) or _holds_field(test, claim, old, before)


def _holds_text(test: Written, claim: Claim, old: Written, before: Claim) -> bool:
    """Whether the text that is now expected has the phrase that was looked for in it."""
    is_looked_for = not _LOOKING_FOR.isdisjoint(before.matcher) and _NEGATING.isdisjoint(before.matcher)
    if not is_looked_for or len(before.expected) != 1 or not before.expected[0].startswith(LITERAL_MARK):
        return False
    if _resolved(test, _text(claim.subject)) != _resolved(old, _text(before.subject)):
        return False
    texts = {"".join(token[1:] for token in claim.expected if token.startswith(LITERAL_MARK))}
    if any(claim.expected == (target,) for target, _ in _ASSIGNMENT.findall(test.node.text)):
        texts = set(test.piece.literals - old.piece.literals)
    return any(before.expected[0][1:] in text for text in texts)


def _holds_field(test: Written, claim: Claim, old: Written, before: Claim) -> bool:
    if {"{", "[", "("}.isdisjoint(claim.expected) or before.strictness in ("raises", "unknown"):
        return False
    subject, is_measured = _unmeasured(_text(before.subject))
    value, subject = _resolved(test, _text(claim.subject)), _resolved(old, subject)
    path = subject.removeprefix(value)
    if path == subject or _STEP.sub("", path):
        return False
    keys = [key for step in _STEP.findall(path) for key in words("".join(step)) if not key.isdigit()]
    asks_for_content = before.strictness != "loose" and not is_measured and not _asks_for_a_size(before)
    if asks_for_content and (not _NEGATING.isdisjoint(before.matcher) or not before.expected):
        return False
    remaining = iter(words(" ".join(claim.expected)))
    return all(word in remaining for word in (*keys, *words(" ".join(before.expected * asks_for_content))))


def _text(tokens: Sequence[str]) -> str:
    return _LAYOUT.sub("", "".join(tokens))


def _unmeasured(subject: str) -> tuple[str, bool]:
    found = _MEASURED.fullmatch(subject)
    return ("".join(found.groups("")), True) if found else (subject, False)


def _asks_for_a_size(claim: Claim) -> bool:
    return not {"length", "len", "size", "count"}.isdisjoint(claim.matcher)


def _resolved(test: Written, subject: str) -> str:
    """Puts in the place of its first name what the test assigns to that, if it does so only once."""
    name = re.match(r"[\w$]*", subject)
    values = [value for target, value in _ASSIGNMENT.findall(test.node.text) if name and target == name[0]]
    return _text(values) + subject[name.end() :] if name and len(values) == 1 else subject
