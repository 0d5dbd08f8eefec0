"""Scripts that help to build or release a project, and are no part of what it does."""

import re
from functools import cache
from posixpath import basename, dirname, join

from provediff.analysis import file_names as names
from provediff.analysis.layout import Layout
from provediff.model.tree import is_inside, read_text
from provediff.toolchains import ecosystems_reading
from provediff.toolkit.imports import folders_above

_FOLDERS = frozenset({"scripts", "script", "hack", "tools"})


class Tooling:
    """Recognises the folders of scripts that only a project's developers run."""

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._is_tooling = cache(self._decide)

    def holds(self, path: str) -> bool:
        """Tells whether the file is in such a folder."""
        return any(basename(up) in _FOLDERS and self._is_tooling(up) for up in folders_above(path))

    def _decide(self, folder: str) -> bool:
        """It lies beside a manifest and other source, and no manifest, source or test refers to it."""
        layout, root = self._layout, dirname(folder)
        tree = layout.tree
        manifests = [path for name in names.MANIFESTS if (path := join(root, name)) in tree.paths]
        inside = {path for path in tree.paths if is_inside(path, folder)}
        if not manifests or any(layout.role(path) == "test" for path in inside):
            return False
        name = basename(folder)
        mention = re.compile(rf"""(?<![\w.]){name}[/\\]|["'/]{name}["'/]|\./{name}\b|["']{name}\.\w""")
        if any(mention.search(self._published_by(manifest)) for manifest in manifests):
            return False
        code = [path for path in tree.paths if is_inside(path, root) and path not in inside]
        code = [path for path in code if names.is_code(path)]
        tree.preload(code)
        users = layout.importers(inside) - inside | {p for p in code if mention.search(read_text(tree, p))}
        is_used = any(layout.role(path) != "inert" for path in users)
        return not is_used and any(layout.role(path) == "source" for path in code)

    def _published_by(self, manifest: str) -> str:
        """Its text, without the commands that only developers run."""
        text = read_text(self._layout.tree, manifest)
        for ecosystem in ecosystems_reading(manifest):
            text = ecosystem.published_part(manifest, text)
        return text
