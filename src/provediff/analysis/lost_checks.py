"""What became of a test's assertions: kept, edited, carried on by other tests, or lost."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher

from msgspec.structs import replace

from provediff.analysis.whole_values import covers
from provediff.analysis.written import Written, words
from provediff.model.outline import LITERAL_MARK, Assertion

_CANDIDATES = 200  # looked at for each assertion, which keeps the time near linear
_STRING = re.compile(r"""(["'`])(?:\\.|(?!\1)[^\\])*\1""")
_OPERATOR = re.compile(r"[=!<>]=|(?<![=-])[<>]|\b(?:not|in|is|or)\b|\|\||!")
_GUARD = re.compile(
    r"\b(?:try|rescue|recover|if|unless|return|suppress|[gs]etattr|hasattr|\w*(?i:mock|patch|stub)\w*)\b|\?[.?]|&&"
)
_SHORTEST_PHRASE = 8


class Heirs:
    """Head's tests that could carry on a check."""

    def __init__(self, tests: Iterable[Written]) -> None:
        self._holders: dict[str, list[Written]] = defaultdict(list)
        for test in tests:
            self.add(test)

    def add(self, test: Written) -> None:
        """Counts a test among the heirs, unless it is always skipped."""
        if not test.always_skipped:
            for key in {*test.traits, test.piece.fingerprint, *(check.fingerprint for check in test.checks)}:
                self._holders[key].append(test)

    def twin(self, old: Written) -> Written | None:
        """Finds a test with the same body, table and support as the old one."""
        for test in self._holders.get(old.piece.fingerprint, [])[:_CANDIDATES]:
            if test.piece.table == old.piece.table and test.support == old.support:
                return test
        return None

    def carry(
        self, old: Written, checks: Sequence[Assertion], successor: Written | None = None
    ) -> tuple[list[Assertion], list[Written]]:
        """Gives the checks that no other test makes after the same set-up, and the tests making the rest."""
        whole: dict[Assertion, Written] = {}
        split: dict[Assertion, Written] = {}
        for check in checks:
            for test in self._candidates(old, check):
                if test is successor or not _makes(test, old, check):
                    continue
                if old.set_up <= test.traits and _repeats_calls(old, [test]):
                    whole[check] = test
                    break
                if test.set_up <= old.traits and test.calls <= old.calls:
                    split.setdefault(check, test)
        # The parts of a test that was split have all of its set-up between them.
        parts = [*whole.values(), *split.values(), *([successor] if successor else [])]
        if not old.set_up.difference(*(part.traits for part in parts)) and _repeats_calls(old, parts):
            whole = split | whole
        return [check for check in checks if check not in whole], list(dict.fromkeys(whole.values()))

    def _candidates(self, old: Written, check: Assertion) -> list[Written]:
        found: list[Written] = []
        own = old.traits_of(check)
        # The name of a field is no trait of a test that spells out the whole value.
        for traits in (own | old.set_up, own, {check.fingerprint}, (own & old.values) | old.subjects):
            holders = min((self._holders.get(trait, []) for trait in sorted(traits)), key=len, default=[])
            found += holders[:_CANDIDATES]
        return list(dict.fromkeys(found))


def compare_checks(old: Written, new: Written) -> tuple[list[Assertion], list[tuple[Assertion, Assertion]]]:
    """Gives the checks that a test no longer makes or that can no longer fail, and those that were edited."""
    idle = {(check.fingerprint, check.idle) for check in old.checks}
    working = [check for check in new.checks if not check.idle or (check.fingerprint, check.idle) in idle]
    absent, fresh = _surplus(old.checks, working), _surplus(working, old.checks)
    is_rewritten = absent and old.piece.fingerprint != new.piece.fingerprint
    folded = [check for check in new.helper_checks if is_rewritten and not check.idle]
    missing = [
        check
        for check in absent
        if not any(_generalises(new, other, old, check) for other in (*fresh, *folded))
        and not (check in old.helper_checks and any(_generalises(old, check, new, other) for other in fresh))
    ]
    # Repeats that became a loop or a table.
    if new.piece.table != old.piece.table or len(new.loops) > len(old.loops) or folded:
        kept = {check.fingerprint for check in working}
        missing = [
            check for check in missing if check.fingerprint not in kept or not old.values <= new.values
        ]
    # An assertion that now reads a table is no edit of a row that was left out of it.
    general = [other for other in fresh if any(_generalises(new, other, old, check) for check in absent)]
    columns = {word for check in general for word in words(check.text)}
    if all(columns.issuperset(words(value)) for value in new.values - old.values):
        fresh = [check for check in fresh if check not in general]
    replaced = _edited(old.checks, working, missing, fresh)
    edited = {before for before, _ in replaced}
    lost = [
        check
        for check in missing
        if check not in edited
        and not _never_checked(check)
        # Several assertions may have become one.
        and not any(old.traits_of(check) and old.traits_of(check) < new.traits_of(other) for other in fresh)
        and not any(covers(new, other, old, check) for other in fresh)
    ]
    return lost, replaced


def _never_checked(check: Assertion) -> bool:
    """In a callback or a branch, even a check that is always true may be counted by the test's plan."""
    return check.idle == "always true" and not (check.nesting or check.conditions)


def is_telling(check: Assertion) -> bool:
    """Says whether the check expects a phrase. Such a check shows what it is about, whatever its set-up."""
    return any(len(literal) > _SHORTEST_PHRASE and " " in literal for literal in check.literals)


def is_as_strict(
    old: Written, new: Written, replaced: Sequence[tuple[Assertion, Assertion]], removed: frozenset[str]
) -> bool:
    """Says whether the test only gave up `removed` names, with no guard or copy of its own in their place."""
    is_guarded = _guards(new) > _guards(old)
    has_a_copy = any(
        n.piece.kind == "definition" and removed.intersection(n.piece.defines) for n in new.closure
    )
    return not (is_guarded or has_a_copy) and all(
        before.literals == after.literals
        and _operators(before) == _operators(after)
        and before.uses - after.uses <= removed
        and len(after.uses) <= len(before.uses)
        for before, after in replaced
    )


def _guards(test: Written) -> int:
    return sum(len(_GUARD.findall(_STRING.sub("", node.text))) for node in test.closure)


def _surplus(checks: Sequence[Assertion], others: Sequence[Assertion]) -> list[Assertion]:
    """Of repeated assertions, those that have no counterpart in the same order."""
    spare = Counter(check.fingerprint for check in checks) - Counter(check.fingerprint for check in others)
    if not spare:
        return []
    surplus = []
    for start, end, _, _ in _differences(checks, others):
        for check in checks[start:end]:
            if spare[check.fingerprint] > 0:
                spare[check.fingerprint] -= 1
                surplus.append(check)
    return surplus


def _differences(before: Sequence[Assertion], after: Sequence[Assertion]) -> list[tuple[int, int, int, int]]:
    matcher = SequenceMatcher(
        None, [check.fingerprint for check in before], [check.fingerprint for check in after]
    )
    return [(a, b, c, d) for tag, a, b, c, d in matcher.get_opcodes() if tag != "equal"]


def _edited(
    old: list[Assertion], new: list[Assertion], missing: list[Assertion], fresh: list[Assertion]
) -> list[tuple[Assertion, Assertion]]:
    """Pairs that stand in the same place, then pairs that are much alike; the likest first."""
    before, after = dict.fromkeys(missing), dict.fromkeys(fresh)
    blocks = [(old[a:b], new[c:d], 0.0) for a, b, c, d in _differences(old, new)]
    pairs = []
    for olds, news, least in [*blocks, (missing, fresh, 0.5)]:
        scored = [
            (_likeness(one, other), -abs(i - j), one, other)
            for i, one in enumerate(olds)
            if one in before
            for j, other in list(enumerate(news))[max(0, i - 20) : i + 20]
            if other in after
        ]
        for score, _, one, other in sorted(scored, key=lambda entry: entry[:2], reverse=True):
            if score >= least and one in before and other in after:
                del before[one], after[other]
                pairs.append((one, other))
    return sorted(pairs, key=lambda pair: pair[0].line)


def _likeness(one: Assertion, other: Assertion) -> float:
    first, second = one.uses | one.literals, other.uses | other.literals
    return len(first & second) / (len(first | second) or 1)


def _makes(test: Written, old: Written, check: Assertion) -> bool:
    if any(test.origins.get(name, origin) != origin for name, origin in old.origins.items()):
        return False
    if any(covers(test, other, old, check) for other in test.checks):
        return True
    return old.traits_of(check) <= test.traits and any(
        other.fingerprint == check.fingerprint
        or _extends(other, check)
        or _generalises(test, other, old, check)
        for other in test.checks
        if check.idle or not other.idle
    )


def _repeats_calls(old: Written, tests: list[Written]) -> bool:
    """A test that passes values through a table or a helper is not held to the order of arguments."""
    made = {call for test in tests for call in test.calls}
    indirect = any(test.piece.table or test.loops or test.helper_checks for test in tests)
    direct = {call[0] for call in made}
    return all(call in made or indirect or call[0] not in direct for call in old.calls)


def _extends(other: Assertion, check: Assertion) -> bool:
    """The same but for case, as in header names, or a chain with more links."""
    links, wanted = _links(other), _links(check)
    remaining = iter(links)
    return _operators(other) == _operators(check) and all(link in remaining for link in wanted)


def _links(check: Assertion) -> list[str]:
    return re.sub(r"""[\s;'"`]""", "", check.text.casefold()).removesuffix(")").split(").")


def _generalises(test: Written, general: Assertion, old: Written, check: Assertion) -> bool:
    """Whether `general` is `check` with its values now coming from a table, a loop or a helper's caller."""
    indirect = general in test.helper_checks and check not in old.helper_checks
    general = _without_its_message(general) if indirect else general
    return (
        (general.literals < check.literals or (indirect and general.literals == check.literals))
        and old.traits_of(check) <= test.traits
        and _operators(general) == _operators(check)
        and test.traits_of(general) - test.values
        <= old.traits_of(check) | (test.names - old.names - _called(general))
    )


def _without_its_message(check: Assertion) -> Assertion:
    """What a helper prints when it fails is no part of what it checks."""
    claim = check.claim
    if claim.strictness != "exact":
        return check
    parts = {
        token.removeprefix(LITERAL_MARK) for token in (*claim.subject, *claim.expected, *claim.tolerance)
    }
    return replace(check, literals=check.literals & parts, uses=check.uses & parts)


def _called(check: Assertion) -> set[str]:
    return set(re.findall(r"(\w+)\s*\(", check.text))


def _operators(check: Assertion) -> set[str]:
    return set(_OPERATOR.findall(_STRING.sub("", check.text)))
