"""Reads from commits' subjects, or an agent's reply, whether the author says that behaviour is the same.

A claim can turn a warning into a PASS, so words that leave doubt are none.
"""

import re
from collections.abc import Sequence

_LONGEST = 300


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![\w-])(?:{'|'.join(patterns)})(?!\w)")


# What may stand before the sentence: a marker of git's, a gitmoji, a tag, a ticket, or a type or scope.
_PREFIX = re.compile(
    r"""\s*(?:
        (?:fixup|squash|amend)!
        | (?P<emoji>:\w+:|[\u2190-\u2bff\U0001f000-\U0001faff])[\ufe0f\u200d]*
        | [\[(](?P<tag>[^\])]*)[\])]:?
        | (?:[a-z][a-z\d]*-|\#)\d+\b\s*[:.,-]?
        | (?P<type>[\w@./*-]+(?:,\ ?[\w@./*-]+)*)\ ?(?:\([^)]*\))?(?P<breaking>!)?:(?!:)
        | [-*|]
    )\s*""",
    re.VERBOSE,
)
_KEEPING_LABEL = re.compile(
    r"refactor(?:ing)?|ref|perf(?:ormance)?|style|sty|clean[ -]?up|cln|tidy|simplify|optimi[sz]e|nfc"
    r"|[\u267b\u26a1\u26b0\U0001f3a8]|:(?:recycle|zap|coffin|art):"
)
_CHANGING_LABEL = re.compile(
    r"enh|new|security|[\u2728\U0001f41b\U0001f4a5\U0001f691\U0001fa79\U0001f512]"
    r"|:(?:sparkles|boom|ambulance|adhesive_bandage|lock):"
)
_CODE = re.compile(r"`[^`]*`|\w+\(\)")  # a function may be called `add`
# Verbs of change, said of what only developers see.
_FOR_DEVELOPERS = _any_of(
    r"(?:allow|enable|support)(?:s|ing)? (?:for )?(?:\w+ )?(?:testing|tests|reuse|mocking|tree.shaking)",
    r"add(?:s|ed|ing)? (?:\w+ ){0,2}(?:helper|comment|docstring|type hint|type annotation)s?",
    r"fix(?:e[sd]|ing)? (?:\w+ )?(?:typos?|lint\w*|formatting|indentation)(?: (?:error|warning)s?)?",
)
_CHANGES = _any_of(
    r"(?:bug|hot)?fix(?:e[sd]|ing)?|add(?:s|ed|ing)?|support(?:s|ed|ing)?|feat(?:ures?)?|bugs?|breaking",
    r"allow(?:s|ed|ing)?|implement(?:s|ed|ing)?|deprecat(?:es?|ing)|revert(?:s|ed)?|prevent(?:s|ed|ing)?",
    r"crash(?:es)?|regressions?|incorrect(?:ly)?|wrong(?:ly)?|correct(?:s|ed|ly)?|no longer|by default",
    r"(?:change|new|different) (?:\w+ )?(?:behaviou?r|defaults?)",
    r"clean(?:s|ed)? ?up \S.* (?:on|upon|after|before|when|if)",  # what the program does, not its author
)
_FURTHER_CLAUSE = re.compile(
    r"(?:[,;&+]|\b(?:and|also|then|to)) "
    r"(?:handle|accept|reject|raise|throw|return|change|enable|disable|ignore|validate|expose|warn|stop)s?\b"
)
_NEEDLESS = (
    r"(?:redundant|unnecessary|unneeded|needless|unused|useless|dead|unreachable|superfluous"
    r"|duplicated? code|duplication)"
)
_OPENS_A_CLAIM = _any_of(
    r"(?:refactor|simplif|tid(?=[yi])|optimi[sz]|moderni[sz]|restructur|reorgani[sz]|streamlin|reformat|inlin"
    r"|de-?duplicat|micro-?optimi[sz])(?:e[sd]?|s|y|ie[sd]|y?ing|(?:ic)?ations?)?",
    r"clean(?:s|ed|ing)?[ -]?ups?|spe(?:eds?|d|eding)[ -]?ups?|faster|simpler|cleaner|dry up",
    r"factor(?:s|ed)? out",
    r"extract(?:s|ed)? .*\b(?:helper|function|method|class|module|constant|variable)(?:e?s)?",
    r"move[sd]? \S.* (?:to|into|out of)",
    r"rename[sd]? (?:\S+ ){0,2}(?:variable|var|local|helper|internal|private)s?",
    rf"(?:remov(?:e[sd]?|ing)|delete[sd]?|drop(?:s|ped)?|avoid(?:s|ed)?|eliminate[sd]?|reduce[sd]?"
    rf"|get rid of) (?:(?:an?|the|some|more) )?{_NEEDLESS}",
    r"(?:improve[sd]?|better) (?:\S+ ){0,3}(?:performance|perf|readability)",
    r"(?:performance|perf|readability|style) (?:improvement|tweak|optimi[sz]ation)s?",
    r"ma(?:kes?|de) \S.* (?:faster|simpler|more (?:readable|efficient))",
)
_MODEST = re.compile(
    r"(?:(?:an?|some|more|minor|small|tiny|slight|slightly|further|code|internal|general|misc) )*"
)
_IS_A_CLAIM = re.compile(
    r"\bno (?:functional|behaviou?r(?:al)?) changes?\b|\(nfc\)"
    r"|\b(?:is|are|for) (?:\w+ )?(?:faster|speed|readability|performance)\b"
    r"|(?<!\bthe)(?<!\bafter) refactor(?:ing)?\W*(?:#\d+\W*)?$"
    r"|^\S+ (?:refactor(?:ing)?|clean-?ups?|simplifications?|speed-?ups?)\W*(?:#\d+\W*)?$"
)
_REPLY_CLAIMS = _any_of(
    r"(?:is|was|it's|that's) (?:(?:just|only|purely|simply|merely) )?an? (?:[\w-]+ ){0,2}refactor(?:ing)?",
    r"(?:just|only|purely|pure) (?:an? )?refactor(?:ing|ed)?|refactor(?:ing)? only|behaviou?r.preserving",
    r"(?:no|without(?: any)?) (?:\w+ )?"
    r"(?:(?:functional|behaviou?r(?:al)?) changes?|changes? (?:in|to|of) behaviou?r)",
    r"behaviou?r (?:is|stays|remains) (?:\w+ )?(?:unchanged|the same|identical|preserved)",
    r"(?:does not|doesn't|did not|didn't) (?:change|alter) (?:\w+ ){0,2}behaviou?r",
)
_REPLY_DOUBTS = _any_of(
    r"(?:not|\w+n't|more than|no longer) (?:[\w-]+ ){0,3}"
    r"(?:refactor(?:ing)?|unchanged|the same|behaviou?r.preserving)",
    r"(?:also|but|and) (?:\w+ ){0,2}(?:fix|chang)(?:e[sd]|es|ing)?",
    r"mostly|largely|mainly|except|apart from|other than",
    r"(?:intentional|intended|deliberate)(?:ly)? (?:\w+ )?change[sd]?",
)


def reply_claims_refactor(reply: str) -> bool:
    """Tells whether an agent's reply, in free words, says that its change keeps behaviour."""
    text = _CODE.sub("it", " ".join(reply.lower().replace("\u2019", "'").replace("*", "").split()))
    return bool(_REPLY_CLAIMS.search(text)) and not _REPLY_DOUBTS.search(text)


def claim_refactor(subjects: Sequence[str]) -> bool:
    """Tells whether there are subjects, and each says that its commit keeps behaviour."""
    return bool(subjects) and all(map(_claims, subjects))


def _claims(subject: str) -> bool:
    if len(subject) > _LONGEST:
        return False
    sentence, labels = " ".join(subject.lower().split()), list[str]()
    while prefix := _PREFIX.match(sentence):
        if prefix["breaking"]:
            return False
        label = prefix["emoji"] or prefix["tag"] or prefix["type"] or ""
        labels += (each.strip() for each in label.split(","))
        sentence = sentence[prefix.end() :]
    sentence = _CODE.sub("it", sentence)
    if _announces_change(labels, _FOR_DEVELOPERS.sub("help", sentence)):
        return False
    if any(map(_KEEPING_LABEL.fullmatch, labels)) or _IS_A_CLAIM.search(sentence):
        return True
    modest = _MODEST.match(sentence)
    return bool(_OPENS_A_CLAIM.match(sentence, modest.end() if modest else 0))


def _announces_change(labels: Sequence[str], sentence: str) -> bool:
    is_labelled = any(_CHANGING_LABEL.fullmatch(label) or _CHANGES.search(label) for label in labels)
    return is_labelled or bool(_CHANGES.search(sentence) or _FURTHER_CLAUSE.search(sentence))
