"""The user's untracked `.env` files: their copies in a checkout, and the values to keep out of receipts."""

import io
import re
from collections.abc import Container, Iterable, Iterator, Mapping
from pathlib import Path
from urllib.parse import unquote

from provediff.execution.example_variables import variables_in
from provediff.host.named_files import read_start
from provediff.model.errors import SetupError
from provediff.model.tree import join
from provediff.toolkit.packages.links import stays_inside

_NAMES = (".env.test.local", ".env.test", ".env.local", ".env")
_LARGEST = 1 << 20
_SHORTEST_SECRET = 6  # a shorter value, such as "true" or a port, is in too many honest messages
_PLAIN = re.compile(r"[a-z]+|[\d.]+")  # as are "localhost" and "development"
_SECRET_NAME = re.compile(r"(?i)key|secret|token|pass|pwd|credential|auth|salt|\bpin")
_PASSWORD_IN_URL = re.compile(r"://[^:@/\s]*:([^/\s]+)@")


def usual_places(root: str) -> list[str]:
    """Lists where a project's files of variables may be. An earlier one overrules a later."""
    return [join(folder, name) for folder in dict.fromkeys((root, "")) for name in _NAMES]


def users_files(repository: Path, root: str, tracked: Container[str]) -> tuple[str, ...]:
    """Lists those that the user has and git does not. A password manager's pipe is none."""
    return tuple(path for path in usual_places(root) if path not in tracked and (repository / path).is_file())


def read_users_file(repository: Path, path: str) -> str:
    """Gives the text of one. Raises SetupError."""
    try:
        return read_start(repository / path, _LARGEST).decode("utf-8-sig", errors="replace")
    except OSError as error:
        raise SetupError(f"{path} cannot be read: {error.strerror}.", "Make it readable.") from error


def copy_with(addresses: Mapping[str, str], paths: Iterable[str], repository: Path, checkout: Path) -> None:
    """Copies the files into a checkout, with the private servers' addresses in place of the user's."""
    from dotenv.parser import parse_stream  # slow to import

    for path in paths:
        target = checkout / path
        if not target.parent.is_dir() or not stays_inside(target.parent, checkout):
            continue
        entries = parse_stream(io.StringIO(read_users_file(repository, path), newline=None))
        lines = (
            f"\n{each.key}={addresses[each.key]}\n"
            if each.key and each.key in addresses
            else each.original.string
            for each in entries
        )
        target.unlink(missing_ok=True)
        target.touch(0o600)
        target.write_text("".join(lines), "utf-8")


def secrets_in(repository: Path, paths: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Gives each value that is long enough to be a secret, with its variable's name."""
    for path in paths:
        for name, value in variables_in(read_users_file(repository, path)).items():
            passwords = _PASSWORD_IN_URL.findall(value)
            for each in (value, *value.splitlines(), *passwords, *map(unquote, passwords)):
                is_common = _PLAIN.fullmatch(each) and not _SECRET_NAME.search(name)
                if each in passwords or (len(each) >= _SHORTEST_SECRET and not is_common):
                    yield each, name
