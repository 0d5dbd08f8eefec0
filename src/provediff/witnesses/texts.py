"""Changes a text a little, in the ways in which real texts differ from a test's."""

import re
import string
from collections.abc import Callable, Iterator

from provediff.witnesses.numbers import other_number
from provediff.witnesses.supply import Supply, tokens

_SIGNS = "..,,--__::;//\\+=*'\"%@#&?!()[]{}<>|~^$"
_BLANKS = (" ", " ", "  ", "\t", "\t", "\n", "\n", "\r\n", "\n\n", "    ")
# Among them are letters that change under case folding, and digits that are not ASCII.
_FOREIGN = "éßıİſK\N{ARABIC-INDIC DIGIT THREE}²中\N{NO-BREAK SPACE}\N{GRINNING FACE}"  # noqa: RUF001
# What a pattern takes for the same, unless it is limited to ASCII.
_TWINS = {
    **dict.fromkeys("sS", "\N{LATIN SMALL LETTER LONG S}"),
    **dict.fromkeys("kK", "\N{KELVIN SIGN}"),
    **dict.fromkeys("iI", "\N{LATIN SMALL LETTER DOTLESS I}"),
    **{str(digit): chr(ord("\N{ARABIC-INDIC DIGIT ZERO}") + digit) for digit in range(10)},
}
_LONGEST_WORD = 300
_LONG_DIGITS = ("9223372036854775807", "9223372036854775808", "18446744073709551615", "1234567890" * 3)
_SPELLINGS = (
    "0x{}",
    "0x{}F",
    "01{}",
    "0b1",
    "+{}",
    "-{}",
    "{}.0",
    "{}.",
    ".{}",
    "{}e2",
    "{}E-2",
    "1_00{}",
    "1,00{}",
)
_PREFIX = re.compile(r"\A[A-Za-z]+:[^\w\s]*(?=\w)")  # such as a scheme or a drive, which is often optional
_INDENTATION = re.compile(r"^ {2,4}", re.MULTILINE)
_LAST_WORD = re.compile(r"\b[A-Za-z\d]+\Z")
_HASH = "31415926535897932384626c0ffee"
_PAIRS = {"(": ")", "[": "]", "{": "}", "<": ">", '"': '"', "'": "'"}

# Takes the text's tokens and the index of one, and changes the list in place.
_Edit = Callable[[list[str], int, Supply], None]


def first_texts(text: str, supply: Supply) -> Iterator[str]:
    """Yields the texts to try first in place of this one."""
    yield from ("", text.lower(), text.upper(), f" {text} ")
    parts = tokens(text)
    for start in [at for at, part in enumerate(parts) if part in "([{"][:3]:
        _hollow(emptied := list(parts), start, supply)
        yield "".join(emptied)
    for word in supply.hints.texts[0][:6]:
        yield from (word, text + word, word + text)


def spellings(text: str) -> list[str]:
    """Lists the text in the other letter case, with tabs for its indentation, and without its prefix."""
    recased = text.lower() if text != text.lower() else text.upper()
    return [each for each in (recased, _INDENTATION.sub("\t", text), _PREFIX.sub("", text)) if each != text]


def with_long_ending(text: str) -> list[str]:
    """Lists the text with a hash for its last word. Patterns often limit runs that real names exceed."""
    start, found = _LAST_WORD.subn("", text)
    return [start + _HASH] if found and start else []


def other_text(text: str, slot_name: str, supply: Supply) -> str:
    """Draws a changed text."""
    chance, roll = supply.chance, supply.chance.random()
    if roll < 0.1 and (matching := supply.matching()):
        return _with_a_twin(matching, supply) if roll < 0.02 else matching
    if roll < 0.14:
        return supply.word()
    if "\n" in text.strip() and chance.random() < 0.25:
        return _other_lines(text.splitlines(keepends=True), supply)
    parts = tokens(text) or [""]
    # Ends are where most special cases are.
    at = chance.choice((0, len(parts) - 1)) if chance.random() < 0.25 else chance.randrange(len(parts))
    if roll < 0.26 and (other := supply.like(slot_name, "text")) and other.kind == "text":
        return _crossed(parts, at, tokens(other.text) or [""], supply)
    chance.choices(list(_EDITS), list(_EDITS.values()))[0](parts, at, supply)
    return "".join(parts)


def _with_a_twin(text: str, supply: Supply) -> str:
    """Letters go first, since a text's digits are many and alike."""
    places = [at for at, each in enumerate(text) if each in _TWINS]
    if not places:
        return text
    (at,) = supply.chance.choices(places, [5 if text[at].isalpha() else 1 for at in places])
    return text[:at] + _TWINS[text[at]] + text[at + 1 :]


def _other_lines(lines: list[str], supply: Supply) -> str:
    chance = supply.chance
    line = lines[at := chance.randrange(len(lines))]
    indented = chance.choice((" ", "  ", "    ", "\t", "\t")) + chance.choice((line, line.lstrip(" \t")))
    other = chance.choice(lines)
    ways = ("", line * 2, indented, indented, line + indented, line.lstrip(" \t"), "\n" + line, other + line)
    return "".join([*lines[:at], chance.choice(ways), *lines[at + 1 :]])


def _crossed(parts: list[str], at: int, others: list[str], supply: Supply) -> str:
    chance = supply.chance
    cut = chance.randrange(len(others))
    # Cutting both at the same sign keeps more texts well formed.
    if alike := [place for place, each in enumerate(others) if each == parts[at]]:
        cut = chance.choice(alike)
    piece = others[cut : cut + chance.randint(1, 4)]
    joint = chance.choice(("", " ", "\n"))
    ways = (parts[:at] + others[cut:], parts[:at] + piece + parts[at:], [*parts, joint, *others])
    signs = [place for place, each in enumerate(others) if not each.isalnum()]
    with_its_ending = parts + others[chance.choice(signs or [0]) :]
    return "".join(chance.choices((*ways, with_its_ending), (3, 2, 1, 2))[0])


def _nearest(parts: list[str], at: int, test: Callable[[str], bool]) -> int:
    fitting = [place for place, each in enumerate(parts) if test(each)]
    return min(fitting, key=lambda place: abs(place - at), default=at)


def _replace_word(parts: list[str], at: int, supply: Supply) -> None:
    word = supply.word()
    parts[_nearest(parts, at, lambda each: each.isalnum() == word.isalnum())] = word


def _insert_word(parts: list[str], at: int, supply: Supply) -> None:
    joints = [each for each in parts if each and not each.isalnum()]
    joint = supply.chance.choice([*joints[:20], "", " ", "."])
    at = _nearest(parts, at, str.isalnum)
    word = supply.word()
    parts[at] = supply.chance.choice((parts[at] + joint + word, word + joint + parts[at]))


def _delete(parts: list[str], at: int, supply: Supply) -> None:
    start, end = supply.chance.choice(((at, at + 1), (at, at + 2), (at, at + 2), (at, len(parts)), (0, at)))
    del parts[start:end]


def _repeat(parts: list[str], at: int, supply: Supply) -> None:
    at = max(at - supply.chance.randint(0, 1), 0)
    parts[at:at] = parts[at : at + supply.chance.choice((1, 2, 2, 3))] * supply.chance.choice((1, 1, 2))


def _swap(parts: list[str], at: int, supply: Supply) -> None:
    other = min(at + 2, len(parts) - 1)
    parts[at], parts[other] = parts[other], parts[at]


def _recase(parts: list[str], at: int, supply: Supply) -> None:
    change = supply.chance.choice((str.swapcase, str.swapcase, str.lower, str.upper, str.title))
    for place in range(len(parts)) if supply.chance.random() < 0.3 else [_nearest(parts, at, str.isalpha)]:
        parts[place] = change(parts[place])


def _renumber(parts: list[str], at: int, supply: Supply) -> None:
    chance, at = supply.chance, _nearest(parts, at, str.isdecimal)
    digits = parts[at] if parts[at].isdecimal() and len(parts[at]) < 30 else "1"
    other = str(other_number(int(digits), chance.random() < 0.85, supply))
    parts[at] = chance.choices(("0", "0" + digits, other, chance.choice(_LONG_DIGITS)), (1, 2, 4, 2))[0]


def _respell(parts: list[str], at: int, supply: Supply) -> None:
    """Writes a number in a way that only some readers of numbers know."""
    at = _nearest(parts, at, str.isdecimal)
    if parts[at].isdecimal():
        parts[at] = supply.chance.choice(_SPELLINGS).format(parts[at])


def _lengthen(parts: list[str], at: int, supply: Supply) -> None:
    """Makes a word or a number as long as a number of the code says, or one longer."""
    at, limit = _nearest(parts, at, str.isalnum), supply.near(supply.hints.numbers) or ""
    if limit.isdecimal() and len(limit) < 4 and parts[at]:
        length = min(int(limit), _LONGEST_WORD) + supply.chance.randint(0, 1)
        parts[at] = (parts[at] * length)[:length]


def _hollow(parts: list[str], at: int, supply: Supply) -> None:
    """Empties a pair of brackets or quotes."""
    start = _nearest(parts, at, _PAIRS.__contains__)
    opening, depth = parts[start], 1
    for end in range(start + 1, len(parts)) if opening in _PAIRS else ():
        depth += -1 if parts[end] == _PAIRS[opening] else parts[end] == opening
        if not depth:
            del parts[start + 1 : end]
            return


def _redraw(parts: list[str], at: int, supply: Supply) -> None:
    """Keeps the form of a code or a number, which may have a check digit."""
    chance, share = supply.chance, supply.chance.choice((0.15, 0.4, 1.0))
    parts[:] = (
        chance.choice(string.digits) if each.isdecimal() and chance.random() < share else each
        for each in "".join(parts)
    )


def _disguise(parts: list[str], at: int, supply: Supply) -> None:
    parts[:] = _with_a_twin("".join(parts), supply)


def _sign_from(signs: "str | tuple[str, ...]") -> _Edit:
    def edit(parts: list[str], at: int, supply: Supply) -> None:
        chance, sign, token = supply.chance, supply.chance.choice(signs), parts[at]
        cut, roll = chance.randint(0, max(len(token) - 1, 0)), chance.random()
        if roll < 0.25:
            parts[
                _nearest(parts, at, lambda each: each.isspace() == sign.isspace() and not each.isalnum())
            ] = sign
        elif roll < 0.5:
            parts[at] = token[:cut] + sign + token[cut + chance.randint(0, 1) :]
        else:
            parts[at] = chance.choice((sign + token, token + sign))

    return edit


_EDITS: dict[_Edit, int] = {
    _replace_word: 5,
    _insert_word: 5,
    _delete: 4,
    _repeat: 2,
    _swap: 1,
    _recase: 2,
    _renumber: 3,
    _respell: 1,
    _lengthen: 2,
    _hollow: 2,
    _redraw: 1,
    _disguise: 1,
    _sign_from(_SIGNS): 3,
    _sign_from(_BLANKS): 2,
    _sign_from(_FOREIGN): 2,
    _sign_from(string.ascii_letters + string.digits): 1,
}
_FEATURES = {
    "lower case": r"[a-z]",
    "upper case": r"[A-Z]",
    "digit": r"[0-9]",
    "leading zero": r"(?<![0-9])0[0-9]",
    "long number": r"[0-9]{16}",
    "not ASCII": r"[^\0-\x7f]",
    "blank at an end": r"\A\s|\s\Z",
    "sign at an end": r"\A[^\w\s]|[^\w\s]\Z",
    "empty": r"\A\Z",
}


def features(text: str) -> set[str]:
    """Names what a text holds, as far as code tends to care: its classes of letters, and each sign."""
    signs = {each for each in text if each.isascii() and not each.isalnum()}
    return signs.union(name for name, pattern in _FEATURES.items() if re.search(pattern, text))
