"""Copies the ignored files that the `carry` setting names into a checkout."""

import shutil
from collections.abc import Container, Iterable, Iterator
from pathlib import Path

from provediff.model.errors import SetupError


def carry(patterns: Iterable[str], source: Path, checkout: Path, tracked: Container[str]) -> None:
    """Copies the files that match globs from the repository's top, except those that either side tracks."""
    for pattern in patterns:
        for file in _files(source, pattern):
            name = file.relative_to(source).as_posix()
            target = checkout / name
            if name in tracked or ".git" in name.split("/") or not target.resolve().is_relative_to(checkout):
                continue
            try:
                target.parent.mkdir(parents=True, exist_ok=True)
                target.unlink(missing_ok=True)
                shutil.copy(file, target)
            except OSError as error:
                cause = f"{name} could not be carried into the checkout: {error.strerror}."
                raise SetupError(cause, 'Check the "carry" setting.') from error


def carried_state(patterns: Iterable[str], source: Path) -> list[tuple[str, int, int]]:
    """Describes the files that the globs match, so that a kept result ends with any change to them."""
    found = ((file, file.stat()) for pattern in patterns for file in _files(source, pattern))
    return sorted((ascii(str(file)), status.st_mtime_ns, status.st_size) for file, status in found)


def is_carried(path: str, patterns: Iterable[str], source: Path) -> bool:
    """Says whether one of the globs matches the file, or a folder above it."""
    return any((source / path).is_relative_to(match) for each in patterns for match in source.glob(each))


def _files(source: Path, pattern: str) -> Iterator[Path]:
    for match in source.glob(pattern):
        found = match.rglob("*") if match.is_dir() else (match,)
        # A link in the repository must not fetch a file from elsewhere on this machine.
        yield from (
            file for file in found if file.is_file() and file.resolve().is_relative_to(source.resolve())
        )
