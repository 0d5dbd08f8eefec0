"""The settings that each side runs with, and the folder that is checked."""

import posixpath
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from provediff.analysis.absent_files import absent_code
from provediff.change import Snapshot
from provediff.change.store import missing_content
from provediff.host.named_files import read_start
from provediff.model.analysis import SettingEdit
from provediff.model.change import Side
from provediff.model.errors import ProvediffError
from provediff.model.options import Options
from provediff.model.project import TestSetting
from provediff.model.settings import Settings
from provediff.model.tree import MemoryTree, Tree, is_inside, join
from provediff.pipeline.settings import (
    FILE_NAMES,
    MAX_BYTES,
    SHARED_FILE,
    check_runner,
    load_earlier_version,
    load_settings,
    load_settings_file,
)


class Policy(Struct, frozen=True):
    """The settings of both sides, and the folders that a verification covers."""

    settings: dict[Side, Settings]  # each `root` is a repository path
    roots: tuple[str, ...]  # head's, and base's too if the change moved it: it cannot loosen its own check
    edit: SettingEdit | None


def read_policy(snapshot: Snapshot, start: Path, options: Options) -> Policy:
    """Reads both sides' settings and applies the options to them. Raises ProvediffError."""
    if options.runner:
        check_runner(options.runner)
    if needed := absent_code(snapshot.change):
        raise missing_content(needed)
    head_tree = snapshot.tree("head")
    root = _root_named(options.root, snapshot.repository, start) if options.root else None
    folder = root if root is not None else _inside(snapshot.repository, start, ".")
    found = _settings_of_both_sides(snapshot, folder, start / options.config if options.config else None)
    settings = {side: _resolved(own, file, root, options.runner) for side, (own, file) in found.items()}
    head_root, base_root = settings["head"].root or "", settings["base"].root or ""
    if not _has_folder(head_tree, head_root):
        raise ProvediffError(
            f'The root "{head_root}" has no files in head.', "Check --root and the root setting."
        )
    if settings["head"].runner == "command" and not settings["head"].command:
        raise ProvediffError(
            'The runner "command" has no command to run.', 'Set "command" in provediff.toml.'
        )
    roots = (head_root, base_root) if _has_folder(head_tree, base_root) else (head_root,)
    outermost = (each for each in roots if not any(o != each and is_inside(each, o) for o in roots))
    old, new = (_as_setting(*found[side]) for side in ("base", "head"))
    is_edited = found["base"][0] != found["head"][0]
    return Policy(settings, tuple(dict.fromkeys(outermost)), SettingEdit(old, new) if is_edited else None)


def _settings_of_both_sides(
    snapshot: Snapshot, folder: str, config: Path | None
) -> dict[Side, tuple[Settings, str | None]]:
    if config:
        chosen = load_settings_file(config)
        return {"base": (_with_rulings_of_base(chosen, config, snapshot), None), "head": (chosen, None)}
    head = load_settings(snapshot.tree("head"), folder)
    try:
        base = load_settings(snapshot.tree("base"), folder)
    except ProvediffError:
        base = (Settings(), None)  # the change may be what mends them
    if not head[1] and not base[1]:
        head = base = load_settings(settings_on_disk(snapshot.repository, folder), folder)
    return {"base": base, "head": head}


def _with_rulings_of_base(chosen: Settings, config: Path, snapshot: Snapshot) -> Settings:
    """A workflow may name a file that the change edits, which must not let it lower its own findings."""
    edited = (path for file in snapshot.change.files for path in file.paths)
    named = config.resolve()
    if not (path := next((each for each in edited if snapshot.repository / each == named), None)):
        return chosen
    old = load_earlier_version(snapshot.tree("base"), path)
    return replace(chosen, no_proof=old.no_proof, severity=old.severity, trailers=old.trailers)


def settings_on_disk(repository: Path, folder: str) -> Tree:
    """Reads the settings files on disk: ignored or uncommitted ones belong to neither side."""
    parts = folder.split("/") if folder else []
    paths = (join("/".join(parts[:depth]), name) for depth in range(len(parts) + 1) for name in FILE_NAMES)
    files = (path for path in paths if (repository / path).is_file())
    return MemoryTree({path: read_start(repository / path, MAX_BYTES + 1) for path in files})


def _resolved(settings: Settings, file: str | None, root: str | None, runner: str | None) -> Settings:
    if root is None:
        written = (settings.root or ".").replace("\\", "/")
        root = posixpath.normpath(posixpath.join(posixpath.dirname(file or ""), written))
        if root == ".." or root.startswith(("../", "/")):
            raise ProvediffError(
                f'{file or "The settings"}: the root "{settings.root}" is outside the repository.',
                "Name a folder inside it.",
            )
    return replace(settings, root="" if root == "." else root, runner=runner or settings.runner)


def _inside(repository: Path, path: Path, typed: str) -> str:
    if not path.resolve().is_relative_to(repository.resolve()):
        if typed == ".":
            return ""  # started elsewhere, with GIT_WORK_TREE naming the repository
        raise ProvediffError(
            f'The root "{typed}" is outside the repository.', "Give --root a folder inside it."
        )
    folder = path.resolve().relative_to(repository.resolve()).as_posix()
    return "" if folder == "." else folder


def _has_folder(tree: Tree, folder: str) -> bool:
    return not folder or any(path.startswith(folder + "/") for path in tree.paths)


def _as_setting(settings: Settings, file: str | None) -> TestSetting | None:
    section = "tool.provediff" if file and file.endswith(SHARED_FILE) else ""
    return TestSetting(file, section, msgspec.json.encode(settings).decode()) if file else None


def _root_named(name: str, top: Path, start: Path) -> str:
    """From the current folder, or else from the top of the repository, where trustbut takes it from."""
    is_from_top = not (start / name).exists() and (top / name).is_dir()
    return _inside(top, (top if is_from_top else start) / name, name)
