"""What changed in one source or data file: by its syntax where that can be read, else by its lines."""

import posixpath

from msgspec.structs import replace

from provediff.analysis.file_names import FOLDER_MODULES, INDENTED_SUFFIXES
from provediff.model.analysis import SourceDiff
from provediff.model.change import FileChange
from provediff.model.tree import Tree, read_bytes
from provediff.toolchains import language_of


def source_diff(file: FileChange, base: Tree, head: Tree) -> SourceDiff:
    """Says which lines of a source or data file changed in behaviour, and which names came or went."""
    before, after = read_bytes(base, file.old_path), read_bytes(head, file.new_path)
    language = language_of(file.path)
    diff = language.compare(file.path, before, after) if language and not file.binary else None
    if not diff:
        # White space may be all that differs in code that we cannot read, and still matter.
        differs = before != after if language or file.binary else _differs_as_text(file.path, before, after)
        lines = [hunk.new_start + offset for hunk in file.hunks for offset in range(hunk.new_count or 1)]
        behaviour = tuple(lines or [1]) if file.new_path and differs else ()
        diff = SourceDiff(
            file.path, behaviour, unparsed=behaviour if language else (), is_unreadable=bool(language)
        )
    diff = replace(
        diff,
        added_imports=_qualified(diff.added_imports, file.new_path),
        removed_imports=_qualified(diff.removed_imports, file.old_path),
    )
    if file.old_path == file.new_path:
        return diff
    return replace(
        diff,
        added_names=diff.added_names | _module_names(file.new_path),
        removed_names=diff.removed_names | _module_names(file.old_path),
    )


def _differs_as_text(path: str, before: bytes, after: bytes) -> bool:
    if before.split() != after.split():
        return True
    return path.endswith(INDENTED_SUFFIXES) and _levels(before) != _levels(after)


def _levels(content: bytes) -> list[int]:
    """How deeply each line is nested, whatever the width of an indent."""
    levels: list[int] = []
    indents: list[int] = []
    for line in content.splitlines():
        if (text := line.lstrip()) and not text.startswith(b"#"):
            indent = len(line) - len(text)
            while indents and indents[-1] >= indent:
                indents.pop()
            indents.append(indent)
            levels.append(len(indents))
    return levels


def _qualified(names: frozenset[str], path: str | None) -> frozenset[str]:
    return frozenset(f"{module}.{name}" for module in _module_names(path) for name in names)


def _module_names(path: str | None) -> frozenset[str]:
    if not path:
        return frozenset()
    stem = posixpath.splitext(posixpath.basename(path))[0]
    is_package = stem in FOLDER_MODULES
    return frozenset({posixpath.basename(posixpath.dirname(path)) if is_package else stem})
