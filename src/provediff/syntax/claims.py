"""Reads what an assertion claims: its subject, its inputs, its expected value and how strict it is.

Test frameworks name their matchers with the same few English words, so `assertNotEqual`, `not.toEqual` and
`refute_equal` read alike once they are split into words.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from provediff.model.outline import LITERAL_MARK, Claim, Strictness
from provediff.syntax.grammar import Grammar, kinds
from provediff.syntax.tree import Node

_Tokens = tuple[str, ...]
_Items = list[_Tokens]  # each is one token, or a pair of brackets with all between them

_OPENING, _CLOSING = kinds("( [ {"), kinds(") ] }")
_PUNCTUATION = _OPENING | _CLOSING | kinds(", ; :")
_BEFORE_A_MEMBER = kinds(". ?. &. -> ::")
_YES_OR_NO = kinds("true false none null nil undefined")
_COMPARISONS = kinds("== === != !== < <= > >= is in instanceof =~")

_CHECKING = kinds("assert assertions expect should must wont refute require verify")
_FOLLOWING_THE_SUBJECT = kinds("should must wont called awaited")
_AMONG_CALLS = kinds("assert_any_call assert_any_await")  # of a mock, which is their subject
_TAKING_THE_SUBJECT = kinds("expect that")
_CALLING = kinds("verify that")  # these run a function that they are given
_NEGATING = kinds("not no never refute wont ne != !==")
_RAISING = kinds("raises raise throws throw thrown rejects rejected panics panic warns")
_PARTIAL = kinds("""almost approx approximately close isclose allclose delta epsilon within near greater less
    above below least most between gt gte lt lte positive negative contain contains containing include
    includes in match matches matching regex regexp starts ends startswith endswith prefix suffix subset
    superset any anything property length len size count members like satisfy < <= > >= =~""")
_WILDCARDS = kinds("approx ANY any anything objectContaining arrayContaining stringContaining stringMatching")
_LOOSE = kinds("defined instance instanceof isinstance type typeof kind exist exists present")
_NOTHING = kinds("null none nil undefined empty zero")
_TRUTH = kinds("true truthy ok false falsy falsey")
_FALSE = kinds("false falsy falsey")
_EQUAL = kinds("equal equals eq eql ne same with times once == === != !==")
_RAN = kinds("called awaited")
_EXPECTED_NAME = re.compile(r"(?i)expect|^want")


class _Parts(NamedTuple):
    words: _Tokens
    subject: _Tokens
    expected: _Tokens = ()
    tolerance: _Tokens = ()
    may_be_reversed: bool = False
    is_always_true: bool = False


def read_claim(grammar: Grammar, nodes: Sequence[Node]) -> tuple[Claim, bool]:
    """Gives the claim of the assertion that these nodes make up, and whether it holds whatever code does."""
    items = _items(tuple(_lexemes(grammar, nodes)))
    if items[:1] == [("if",)]:  # its body reports the failure
        *before, condition = _split(items[1:-1], {";"})
        parts = _condition(condition, is_negated=True)
        parts = parts._replace(subject=(*_flat(item for each in before for item in each), *parts.subject))
    elif items[:1] == [("assert",)] and nodes[0].type == "assert_statement":
        parts = _condition(_split(items[1:], {",", ":", ";"})[0])
    elif nodes[0].type in grammar.leading:  # an attribute, which is about the whole test
        inside = _flat(items)
        parts = _Parts(_words([(token,) for token in inside]), (), tuple(filter(_is_value, inside)))
    else:
        parts = _call(items, grammar.expected_comes_first)
        if nodes[0].parent.type == "expression_statement" and _lacks_its_matcher(items, grammar):
            parts = parts._replace(is_always_true=True)
    strictness = _strictness(parts)
    is_yes_or_no = (len(parts.expected) == 1 and parts.expected[0].lower() in _YES_OR_NO) or (
        not (_RAISING if parts.expected else _RAISING | _NOTHING | _TRUTH | _RAN).isdisjoint(parts.words)
    )
    claim = Claim(
        strictness,
        parts.words,
        parts.subject,
        tuple(_inputs(parts.subject)),
        parts.expected,
        parts.tolerance,
        is_yes_or_no,
        parts.may_be_reversed,
    )
    return claim, parts.is_always_true or _is_vacuous(claim)


def _lexemes(grammar: Grammar, nodes: Sequence[Node]) -> Iterator[str]:
    """Tokens with their punctuation. Arguments that are written without brackets get them."""
    stack: list[Node | str] = list(reversed(nodes))
    while stack:
        node = stack.pop()
        if isinstance(node, str):
            yield node
        elif node.type in _PUNCTUATION:
            yield node.type
        elif grammar.is_noise(node):
            continue
        elif literal := grammar.literal(node):
            yield LITERAL_MARK + literal[1]
        elif node.type == "argument_list" and node.children and node.children[0].type != "(":
            stack += [")", *reversed(node.children), "("]
        elif node.children:
            stack += reversed(node.children)
        else:
            yield node.text


def _items(tokens: _Tokens) -> _Items:
    items, start, depth = [], 0, 0
    for end, token in enumerate(tokens, 1):
        depth += (token in _OPENING) - (token in _CLOSING)
        if depth <= 0 or end == len(tokens):
            items.append(tokens[start:end])
            start, depth = end, 0
    return items


def _flat(items: Iterable[_Tokens]) -> _Tokens:
    return tuple(token for item in items for token in item)


def _split(items: _Items, separators: set[str]) -> list[_Items]:
    parts: list[_Items] = [[]]
    for item in items:
        if item[0] in separators:
            parts.append([])
        else:
            parts[-1].append(item)
    return parts


def _arguments(items: _Items) -> list[_Items]:
    groups = (_items(item[1:-1]) for item in items if item[0] in _OPENING)
    return [argument for group in groups for argument in _split(group, {","}) if argument]


@lru_cache(maxsize=4096)
def _words_of(name: str) -> _Tokens:
    if name in _COMPARISONS:
        return (name,)
    return tuple(word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name))


def _words(items: _Items) -> _Tokens:
    names = (item[0] for item in items if not item[0].startswith(LITERAL_MARK))
    return tuple(word for name in names for word in _words_of(name))


def _call(items: _Items, expected_comes_first: bool) -> _Parts:
    """Reads `assertEqual(a, b)`, `expect(a).toBe(b)`, `assertThat(a, is(b))` and `a.should.equal(b)`."""
    items = items[1:] if items[:1] == [("with",)] else items
    header, *block = _split(items, {":"})
    start = next((at for at, item in enumerate(header) if _CHECKING.intersection(_words([item]))), 0)
    owner, rest = header[:start], header[start:]
    words = _words(rest)
    if not _RAISING.isdisjoint(words) and _TAKING_THE_SUBJECT.isdisjoint(words):
        given = _arguments(rest)
        errors = [each for each in given if block or _is_error(each)]
        code = [each for each in given if each not in errors] + block
        return _Parts(words, _flat(map(_flat, code)), _flat(map(_flat, errors)))
    if owner and (not _FOLLOWING_THE_SUBJECT.isdisjoint(_words(rest[:1])) or rest[0][0] in _AMONG_CALLS):
        return _with_matcher(words, _flat(owner[:-1]), _arguments(rest))
    first = next((at for at, item in enumerate(rest) if item[0] in _OPENING), len(rest))
    given = _arguments(rest[: first + 1])
    if len(given) > 1 and given[0] == [("t",)]:  # the test's own handle
        given = given[1:]
    if not given:
        return _Parts(words, ())
    if _words(rest[first + 1 :]) and not _TAKING_THE_SUBJECT.isdisjoint(_words(rest[:first])):
        return _with_matcher(words, _flat(given[0]), _arguments(rest[first + 1 :]))
    if not _TAKING_THE_SUBJECT.isdisjoint(words) and len(given) > 1 and not _operator(given[0]):
        return _with_matcher(words, _flat(given[0]), given[1:2])
    if _TRUTH.intersection(words) or (words and set(words) <= _CHECKING | {"xct", "that", "debug"}):
        given = given[1:] if len(given) > 1 and _is_text(given[0]) else given
        if _is_a_function(given[0]) and not _CALLING.isdisjoint(words):
            return _Parts(words, _flat(given[0]))
        return _condition(given[0], not {"false", "falsy", "not", "refute"}.isdisjoint(words))
    return _operands(words, given, expected_comes_first)


def _lacks_its_matcher(items: _Items, grammar: Grammar) -> bool:
    """`expect(a)` and `expect(a).toBeTruthy` check nothing."""
    if not grammar.uncalled_matcher or items[:1] != [("expect",)]:
        return False
    is_bare = len(items) == 2 and len(_arguments(items)) == 1
    return is_bare or bool(re.fullmatch(grammar.uncalled_matcher, items[-1][0]))


def _with_matcher(words: _Tokens, subject: _Tokens, given: list[_Items]) -> _Parts:
    """Reads what follows the subject, where the matcher may be an argument itself."""
    if len(given) == 1 and _strictness(_Parts(words, subject)) == "unknown":
        inner = _words(given[0])
        if _strictness(_Parts(inner, subject)) == "unknown":
            words += ("equal",) if _is_constant(_flat(given[0])) else ()
        else:
            words += inner
            given = _arguments(given[0]) or [[item] for item in given[0] if item[0].startswith(LITERAL_MARK)]
    answer = _TRUTH.intersection(
        _flat(map(_flat, given)) if len(given) == len(_flat(map(_flat, given))) == 1 else words
    )
    if answer and _NEGATING.isdisjoint(words):  # `expect(a > b).toBe(true)`
        condition = _condition(_items(subject), is_negated=answer <= _FALSE)
        if condition.expected:
            return condition
    if "close" in words:
        return _Parts(words, subject, _flat(map(_flat, given[:1])), _flat(map(_flat, given[1:])))
    return _Parts(words, subject, _flat(map(_flat, given)))


def _operands(words: _Tokens, given: list[_Items], expected_comes_first: bool) -> _Parts:
    takes_one = not _NOTHING.isdisjoint(words) and _EQUAL.isdisjoint(words)
    if expected_comes_first and len(given) > 2 and _is_text(given[0]) and not _is_constant(_flat(given[2])):
        given = given[1:]  # the message comes first
    if takes_one or len(given) == 1:
        return _Parts(words, _flat(given[0]))
    subject, expected = _flat(given[0]), _flat(given[1])
    lead = _likeness_to_a_result(subject) - _likeness_to_a_result(expected)
    if lead < 0 or (not lead and expected_comes_first):
        subject, expected = expected, subject
    numbers = (each for each in given[2:] if _is_number(each[-1][0]) and not _is_text(each[:1]))
    return _Parts(words, subject, expected, _flat(map(_flat, numbers)), may_be_reversed=not lead)


def _condition(items: _Items, is_negated: bool = False) -> _Parts:
    """Reads an expression that must be true, or false if it `is_negated`."""
    while items and (items[0] in (("not",), ("!",)) or (len(items) == 1 and items[0][0] == "(")):
        is_negated ^= items[0][0] != "("
        items = _items(items[0][1:-1]) if items[0][0] == "(" else items[1:]
    sign = ("not",) if is_negated else ()
    choices = _split(items, {"and", "&&"} if is_negated else {"or", "||"})
    decisive = "false" if is_negated else "true"
    is_decided = any(len(each) == 1 and each[0][0].lower() == decisive for each in choices)
    if is_decided or (not is_negated and _is_something(items)):
        return _Parts((*sign, "true"), _flat(items), is_always_true=True)
    if len(choices) > 1:
        return _Parts((*sign, "any"), _flat(items))
    if guarded := _behind_a_guard(items, is_negated):
        return guarded
    if at := _operator(items):
        left, right, words = items[:at], items[at + 1 :], (*sign, items[at][0])
        if left[-1] == ("not",) or right[:1] == [("not",)]:
            left, right = (left[:-1], right) if left[-1] == ("not",) else (left, right[1:])
            words = ("not", *words)
        return _operands(words, [left, right], expected_comes_first=False)
    named = [item for item, after in pairwise(items) if after[0] == "("]
    telling = tuple(word for word in _words(named[-1:]) if word in _PARTIAL | _EQUAL | _LOOSE)
    if not telling or items[-1][0] != "(":
        return _Parts((*sign, "true"), _flat(items))
    given = _arguments(items[-1:])
    given = given if len(given) > 1 else [items[:-3], *given]  # a method compares its owner
    return _operands((*sign, *telling), given, expected_comes_first=False)


def _behind_a_guard(items: _Items, is_negated: bool) -> _Parts | None:
    """Reads `a is not None and a.size == 2` by its last part, since the others only make that safe."""
    parts = _split(items, {"or", "||"} if is_negated else {"and", "&&"})
    if len(parts) == 1 or not all(parts):
        return None
    *guards, last = (_condition(each, is_negated) for each in parts)
    are_guards = all(_strictness(each) == "loose" and {*each.subject} <= {*last.subject} for each in guards)
    return last if are_guards and _strictness(last) in ("exact", "partial") else None


def _is_something(items: _Items) -> bool:
    """Whether it is a function, a generator, a tuple or a written-out list, and so true in any case."""
    comma = items.index((",",)) if (",",) in items else 0
    is_tuple = comma and (("<",) not in items[:comma] or (">",) not in items[comma:])  # not `f<A, B>()`
    is_generator = any(
        item == ("for",) and before[0] not in _BEFORE_A_MEMBER for before, item in pairwise(items)
    )
    if is_tuple or _is_a_function(items) or is_generator:
        return True
    inside = _items(items[0][1:-1]) if len(items) == 1 and items[0][0] == "[" else []
    return bool(inside) and {("for",), ("*",)}.isdisjoint(inside)


def _is_a_function(items: _Items) -> bool:
    return items[:1] == [("lambda",)] or (items[1:2] == [("=>",)] and items[0][0] == "(")


def _operator(items: _Items) -> int:
    """The place of the comparison among the items, or 0."""
    return next((at for at, item in enumerate(items) if item[0] in _COMPARISONS), 0)


def _strictness(parts: _Parts) -> Strictness:
    words = set(parts.words)
    is_negated = sum(word in _NEGATING for word in parts.words) % 2
    if words & _RAISING:
        return "loose" if is_negated else "raises"
    if "snapshot" in words:
        return "exact"
    if words & _LOOSE or parts.subject[:1] in (("typeof",), ("type",)):
        return "loose"
    if words & _PARTIAL:
        return "partial"
    if (
        words & (_EQUAL | _NOTHING)
        or parts.words[-1:] in (("is",), ("be",))
        or parts.words[-2:] == ("is", "not")
    ):
        is_blurred = parts.tolerance or not _WILDCARDS.isdisjoint(parts.expected)
        return "loose" if is_negated else "partial" if is_blurred else "exact"
    if words & (_TRUTH | _RAN):  # there are few ways to be false, and many to be true
        return "exact" if is_negated != bool(words & _FALSE) else "loose"
    return "unknown"


def _is_vacuous(claim: Claim) -> bool:
    """A constant that is claimed to be true must be so, since `assert False` marks a wrong path."""
    if not claim.subject or claim.strictness in ("unknown", "raises"):
        return False
    is_negated = sum(word in _NEGATING | _FALSE for word in claim.matcher) % 2
    if claim.expected and claim.subject == claim.expected:
        return claim.strictness == "exact"
    if claim.expected == (LITERAL_MARK + "0",) and _is_a_size(claim.subject):
        return _is_at_least(claim.matcher)
    if claim.expected or _TRUTH.isdisjoint(claim.matcher) or len(claim.subject) > 1:
        return False
    return claim.subject[0].lower() in (("false",) if is_negated else ("true", LITERAL_MARK + "1"))


def _is_a_size(subject: _Tokens) -> bool:
    items = _items(subject)
    return subject[-2:] == (".", "length") or (len(items) == 2 and items[0] == ("len",))


def _is_at_least(matcher: _Tokens) -> bool:
    words = set(matcher)
    if words & _NEGATING:
        return matcher == ("not", "<")
    return ">=" in words or {"greater", "equal"} <= words


def _inputs(subject: _Tokens) -> Iterator[str]:
    """The values inside round brackets, less the keys of mappings."""
    depth = 0
    for token, after in pairwise(subject):
        depth += (token == "(") - (token == ")")
        if depth and after not in (":", "=>") and _is_value(token):
            yield token


def _likeness_to_a_result(tokens: _Tokens) -> int:
    if _is_constant(tokens) or (len(tokens) <= 3 and any(map(_EXPECTED_NAME.search, tokens))):
        return 0
    calls_a_function = any(name[:1].islower() and after == "(" for name, after in pairwise(tokens))
    is_built = tokens[0] in _OPENING or tokens[0] == "new" or (tokens[0][:1].isupper() and "(" not in tokens)
    return 1 if (is_built and not calls_a_function) or not _WILDCARDS.isdisjoint(tokens) else 2


def _is_value(token: str) -> bool:
    return token.startswith(LITERAL_MARK) or token.lower() in _YES_OR_NO


def _is_constant(tokens: _Tokens) -> bool:
    return all(_is_value(token) or not re.search(r"\w", token) for token in tokens)


def _is_number(token: str) -> bool:
    return token.startswith(LITERAL_MARK) and bool(re.fullmatch(r"-?\d[\d.e+-]*[fd]?", token[1:]))


def _is_text(items: _Items) -> bool:
    return len(items) == 1 and items[0][0].startswith(LITERAL_MARK) and not _is_number(items[0][0])


def _is_error(argument: _Items) -> bool:
    """Whether it describes the error that is expected, and is not the code that raises it."""
    names = [item[0] for item in argument if item[0] not in (".", "::", "class")] or ["("]
    return names[0] in ("/", "match") or _is_text(argument) or ("(" not in names and names[-1][:1].isupper())
