"""Recognises a change that only gives things other names."""

import re
from collections.abc import Iterator, Mapping, Sequence
from difflib import SequenceMatcher

from provediff.model.analysis import SourceDiff
from provediff.model.change import FileChange
from provediff.model.tree import Tree, read_bytes
from provediff.toolchains import language_of

_WORD = re.compile(rb"[\w$]+")
# A name inside a string may be a key or a message that users see, so a string is taken as a whole.
_STRING_OR_WORD = re.compile(rb"""(?<!\w)(["'`])(?:\\.|(?!\1)[^\\\n])*\1|[\w$]+""")
_MOST_WORDS = 1000  # of a file


def find_renames(
    files: Sequence[FileChange], sources: Sequence[SourceDiff], base: Tree, head: Tree
) -> tuple[tuple[str, str], ...]:
    """Gives each old name and its new one, if putting the old ones back undoes all changed behaviour."""
    added = {name.encode() for source in sources for name in source.added_names}
    removed = {name.encode() for source in sources for name in source.removed_names}
    changed = {source.file for source in sources if source.behaviour}
    if not added - removed or not removed - added:
        return ()
    texts = {
        file: (read_bytes(base, file.old_path), read_bytes(head, file.new_path))
        for file in files
        if file.path in changed
    }
    old_names = {
        new: old
        for before, after in texts.values()
        for old, new in _replaced_words(before, after)
        if old in removed - added and new in added - removed
    }
    if all(_is_undone(file.path, *pair, old_names) for file, pair in texts.items()):
        return tuple((old.decode(), new.decode()) for new, old in old_names.items())
    return ()


def _replaced_words(before: bytes, after: bytes) -> Iterator[tuple[bytes, bytes]]:
    """Pairs the words of the lines that only one side has."""
    old_lines, new_lines = dict.fromkeys(before.splitlines()), dict.fromkeys(after.splitlines())
    old = _WORD.findall(b" ".join(line for line in old_lines if line not in new_lines))[:_MOST_WORDS]
    new = _WORD.findall(b" ".join(line for line in new_lines if line not in old_lines))[:_MOST_WORDS]
    for kind, old_start, old_end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
        if kind == "replace":
            yield from zip(old[old_start:old_end], new[new_start:new_end], strict=False)


def _is_undone(path: str, before: bytes, after: bytes, old_names: Mapping[bytes, bytes]) -> bool:
    language = language_of(path)
    undone = _STRING_OR_WORD.sub(lambda found: old_names.get(found[0], found[0]), after)
    diff = language.compare(path, before, undone) if language and old_names else None
    return diff is not None and not diff.behaviour
