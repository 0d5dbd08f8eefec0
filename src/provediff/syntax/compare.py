"""Compares the two sides of a source file."""

from provediff.model.analysis import SourceDiff
from provediff.syntax.changes import statement_changes
from provediff.syntax.listed_answers import new_listed_answers
from provediff.syntax.loose_functions import loose_functions
from provediff.syntax.rules import SourceRules
from provediff.syntax.statements import Reading, read_source
from provediff.syntax.suppressions import changed_suppressions
from provediff.syntax.tree import Source
from provediff.syntax.tricks import detections, equal_to_anything, new_paths


def compare(rules: SourceRules, path: str, before: bytes, after: bytes) -> SourceDiff:
    """Says what changed in a source file. Raises UnreadableError."""
    old, new = (read_source(rules, path, content) for content in (before, after))
    lines = {line for change in statement_changes(old, new) for line in change.lines}
    unparsed = _unparsed(old.source, new.source, lines)
    added, removed = _new_names(new, old), _new_names(old, new)
    gone, gained = changed_suppressions(rules, old.source, new.source)
    return SourceDiff(
        file=path,
        behaviour=tuple(sorted(lines | unparsed)),
        added_names=added - removed,
        # What the grammar could not read is not known to be gone.
        removed_names=frozenset(name for name in removed - added if not _may_remain(name, new.source)),
        added_imports=_imported(new) - _imported(old),
        removed_imports=_imported(old) - _imported(new),
        suppressions=gained,
        lost_suppressions=gone,
        detects_tests=() if not (found := detections(new)) or detections(old) else found,
        unparsed=tuple(sorted(unparsed)),
        lost_handlers=frozenset() if after.strip() else _handlers(old),
        has_errors=bool(new.source.errors),
        lost_effects=frozenset() if after.strip() else _effects(old),
        tricks=equal_to_anything(old, new),
        new_paths=new_paths(old, new),
        listed_answers=new_listed_answers(old, new) if lines else (),
        keeps_names=_offered(old) <= _offered(new),
        gained_functions=loose_functions(new, old),
        lost_functions=loose_functions(old, new),
    )


def _imported(reading: Reading) -> frozenset[str]:
    return frozenset(link.name.partition(".")[0] for link in reading.links if link.binds and link.name)


def _handlers(reading: Reading) -> frozenset[str]:
    """A default export has no name either, but only runs for a file that imports it."""
    top = (each for (owner, _), each in reading.definitions.items() if not owner)
    return frozenset(each.name for each in top if each.implicit and each.name != "default")


def _offered(reading: Reading) -> set[tuple[str, ...]]:
    """Its names, with the first words of their statements, which say whether they are exported."""
    outer = (each for each in reading.statements if not each.is_local)
    openings = {(each.inner_owner, *(text for text, _ in each.words[:2])) for each in outer}
    return {*reading.names, *openings, *((link.name, str(link.exports)) for link in reading.links)}


def _effects(reading: Reading) -> frozenset[str]:
    """What a file does to its own definitions goes with them."""
    acting = ((each, reading.rules.acts_on_load(each.node)) for each in reading.statements if not each.parent)
    return frozenset(
        "".join(each.node.text.split())
        for each, name in acting
        if name and (("", name.text) not in reading.definitions or name.field == "function")
    )


def _new_names(side: Reading, other: Reading) -> frozenset[str]:
    """A name known elsewhere in the file is still new when an existing class or function gains it."""
    known = {name for _, name in other.names}
    return frozenset(
        name for owner, name in side.names - other.names if name not in known or owner in other.owners
    )


def _may_remain(name: str, source: Source) -> bool:
    return bool(source.errors) and name.encode(errors="replace") in source.content


def _unparsed(old: Source, new: Source, changed: set[int]) -> set[int]:
    """Tokens near an error cannot be trusted, so there a line that base lacks counts as well."""
    if not new.errors:
        return set()
    unreadable: set[int] = set()
    reached = 0
    for error in sorted(new.errors, key=lambda span: span.line):
        unreadable.update(range(max(error.line, reached), min(error.end_line, new.line_count) + 1))
        reached = max(reached, error.end_line)
    code = _code_lines(new)
    known = set(_code_lines(old))
    return {
        line for line in unreadable if line in changed or (code[line - 1] and code[line - 1] not in known)
    }


def _code_lines(source: Source) -> list[bytes]:
    content = bytearray(source.content)
    for comment in source.comments:
        lines = content[comment.start : comment.end].split(b"\n")
        content[comment.start : comment.end] = b"\n".join(b" " * len(line) for line in lines)
    return [line.rstrip() for line in bytes(content).removeprefix(b"\xef\xbb\xbf").split(b"\n")]
