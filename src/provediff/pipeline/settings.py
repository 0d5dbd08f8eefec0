"""Reads provediff.toml, [tool.provediff] and .trustbut.json into the one `Settings` model."""

import contextlib
import difflib
import json
import posixpath
import re
from collections.abc import Collection
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from provediff.formats.parsing import parse_json, parse_toml
from provediff.host.named_files import read_start
from provediff.model.catalogue import CATALOGUE
from provediff.model.errors import ProvediffError
from provediff.model.services import TITLES
from provediff.model.settings import Settings
from provediff.model.tree import Tree, decode, join
from provediff.toolchains import all_conventions

SHARED_FILE = "pyproject.toml"  # our settings are one table in it
FILE_NAMES = ("provediff.toml", SHARED_FILE, ".trustbut.json")  # the first with settings wins
MAX_BYTES = 4 << 20
MAX_SECONDS = 2_000_000

_Model = TypeVar("_Model", bound=msgspec.Struct)
_OUR_TABLE = re.compile(r"""(?:^|[\r\n])[ \t\["']*+tool[ \t"']*+\.[ \t"']*+provediff(?![\w-])""", re.I)
_PYTHON_TYPE = re.compile(r"`(\w+)(?: \| null)?`")
_SAVE_AS_UTF8 = "Save the file as UTF-8."
_TYPE_WORDS = {
    "str": "text",
    "int": "a whole number",
    "float": "a number",
    "bool": "true or false",
    "array": "a list",
    "object": "a table",
}


class _Invalid(ProvediffError):
    """A fault in settings, told without the name of their file."""

    def found_in(self, source: str) -> ProvediffError:
        return ProvediffError(f"{source}: {self.cause}", self.fix or "Correct that setting.")


def load_settings(tree: Tree, folder: str = "") -> tuple[Settings, str | None]:
    """Loads the nearest settings at or above `folder`, and gives the repository path of their file too."""
    while True:
        for name in FILE_NAMES:
            path = join(folder, name)
            content = tree.read(path) if path in tree.paths else None
            if content is not None and (settings := _read(content, path, name)) is not None:
                return settings, path
        if not folder.strip("/"):
            return Settings(), None
        folder = posixpath.dirname(folder)


def load_settings_file(path: Path) -> Settings:
    """Reads the settings file that --config names. A file with any name will do."""
    try:
        content = read_start(path, MAX_BYTES + 1)
    except OSError as error:
        raise ProvediffError(
            f"Cannot read the settings file {path}: {error.strerror}.", "Check the path given to --config."
        ) from None
    settings = _read(content, str(path), path.name)
    if settings is None:
        raise ProvediffError(f"{path} has no [tool.provediff] table.", "Add one, or leave out --config.")
    return settings


def load_earlier_version(tree: Tree, path: str) -> Settings:
    """Reads what a tree has in place of the file that --config names. The defaults, if nothing valid."""
    with contextlib.suppress(ProvediffError):
        return _read(tree.read(path) or b"", path, posixpath.basename(path)) or Settings()
    return Settings()


def _read(content: bytes, source: str, name: str) -> Settings | None:
    """None for a pyproject.toml that says nothing to us."""
    text = decode(content[:MAX_BYTES])
    is_shared = name == SHARED_FILE
    if is_shared and b"provediff" not in content.replace(b"\0", b"").lower():
        return None
    if len(content) > MAX_BYTES:
        raise ProvediffError(f"{source} is over {MAX_BYTES >> 20} MB.", "Keep only settings in it.")
    if "\0" in text:
        raise ProvediffError(f"{source} holds NUL bytes, so it is not UTF-8 text.", _SAVE_AS_UTF8)
    is_json = name.lower().endswith(".json") or text.lstrip().startswith("{")
    try:
        values = parse_json(text.rstrip() or "{}") if is_json else parse_toml(text)
    except ValueError as error:
        if is_shared and not _OUR_TABLE.search(text):
            return None
        kind, hint = ("JSON", " JSON has no comments and no trailing commas.") if is_json else ("TOML", "")
        raise ProvediffError(
            f"{source} is not valid {kind}: {error}.", f"Correct its syntax.{hint}"
        ) from None
    if not is_json:
        tools = values.get("tool")
        if isinstance(tools, dict) and "provediff" in tools and (is_shared or len(values) == 1):
            values = tools["provediff"]
        elif is_shared:
            if misspelt := _misspelt_table(values):
                raise ProvediffError(f"{source}: [{misspelt}] is not read.", "Name it [tool.provediff].")
            return None
    try:
        return _convert(values, is_json)
    except _Invalid as error:
        raise error.found_in(source) from None


def _misspelt_table(values: dict[str, Any]) -> str | None:
    inner = (f"{key}.{name}" for key, each in values.items() if isinstance(each, dict) for name in each)
    near_misses = ("provediff", "tool.provediff", "tools.provediff")
    return next((name for name in (*values, *inner) if name.lower() in near_misses), None)


def _convert(values: object, is_json: bool) -> Settings:
    if not isinstance(values, dict):
        raise _Invalid("the settings must be a table of keys and values.", "Correct the file.")
    values = _with_known_keys({k: v for k, v in values.items() if k != "$schema"}, Settings, is_json)
    if isinstance(pattern := values.get("setupReadyPattern"), str):
        # Patterns written for trustbut are JavaScript's, whose named groups lack the P.
        values["setupReadyPattern"] = re.sub(r"(?<!\\)\(\?<(?=[A-Za-z_])", "(?P<", pattern)
    settings = _typed(values, Settings)
    _check_values(settings)
    return settings


def read_table(values: dict[str, Any], model: type[_Model], source: str) -> _Model:
    """Reads another TOML file of ours, with the same spellings of keys and the same messages."""
    try:
        return _typed(_with_known_keys(values, model, is_json=False), model)
    except _Invalid as error:
        raise error.found_in(source) from None


def _typed(values: dict[str, Any], model: type[_Model]) -> _Model:
    try:
        return msgspec.convert(values, model)
    except (msgspec.ValidationError, UnicodeError) as error:
        problem, _, place = str(error).partition(" - at `$.")
        key = place.rstrip("`").removesuffix("[...]")
        problem = _PYTHON_TYPE.sub(lambda found: _TYPE_WORDS.get(found[1], found[1]), problem)
        problem = problem.replace("Invalid enum value", "it cannot be")
        choices = {"hook.mode": 'Use "quick" or "full".', "version": "Use 1, or leave it out."}
        choices["services"] = f"List any of {', '.join(TITLES)}."
        choices["severity"] = 'Use "fail", "warn" or "info".'
        key = re.sub(r"^services\[\d+\]", "services", key)
        raise _Invalid(f'bad "{key}": {problem[:1].lower()}{problem[1:]}.', choices.get(key, "")) from None


def _with_known_keys(
    values: dict[str, Any], model: type[msgspec.Struct], is_json: bool, prefix: str = ""
) -> dict[str, Any]:
    """The same table with camelCase keys."""
    fields = {}
    for field in msgspec.structs.fields(model):
        fields[field.encode_name] = field
        if not is_json:
            fields[field.name] = fields[field.name.replace("_", "-")] = field
    renamed: dict[str, Any] = {}
    for key, value in values.items():
        if key not in fields:
            known = sorted({field.encode_name for field in fields.values()})
            raise _Invalid(f'unknown key "{prefix}{key}".', _suggestion(key, known, "keys"))
        name, kind = fields[key].encode_name, fields[key].type
        if name in renamed:
            raise _Invalid(f'"{prefix}{name}" is set twice, in two spellings.', "Keep one.")
        if isinstance(value, dict) and type(kind) is type(model):
            value = _with_known_keys(value, kind, is_json, f"{prefix}{name}.")
        renamed[name] = value
    return renamed


def _check_values(settings: Settings) -> None:
    limits = {"timeoutSec": settings.timeout_sec, "hook.timeoutSec": settings.hook.timeout_sec}
    for key, seconds in limits.items():
        if not 0 < seconds <= MAX_SECONDS:
            raise _Invalid(f'"{key}" must be above 0 and at most {MAX_SECONDS}, not {seconds:g}.')
    if not 0 <= settings.setup_wait_sec <= MAX_SECONDS:
        raise _Invalid(f'"setupWaitSec" must be from 0 to {MAX_SECONDS}, not {settings.setup_wait_sec:g}.')
    if settings.hook.max_retries < 0:
        raise _Invalid('"hook.maxRetries" must be 0 or more.')
    for pattern in settings.carry:
        parts = pattern.replace("\\", "/").split("/")
        is_glob = all("**" not in part or part == "**" for part in parts) and set(parts) - {".", ""}
        if not parts[0] or ".." in parts or ":" in parts[0] or not is_glob:
            raise _Invalid(f'"carry" has "{pattern}".', "Give paths or globs inside the repository.")
    for name in settings.severity.keys() - CATALOGUE.keys():
        raise _Invalid(f'"severity" has the unknown id "{name}".', _suggestion(name, CATALOGUE, "ids"))
    for name in settings.env:
        if not name or "=" in name:
            raise _Invalid(f'"env" has "{name}", which cannot be the name of a variable.')
    written = json.dumps(msgspec.to_builtins(settings), ensure_ascii=False)
    if re.search(r"(?<!\\)\\u0000", written):
        raise _Invalid("a value holds a NUL character, which no command can be given.")
    if re.search("[\ufffd\ud800-\udfff]", written):
        raise _Invalid("a value holds a character that is not UTF-8.", _SAVE_AS_UTF8)
    try:
        re.compile(settings.setup_ready_pattern or "")
    except (re.error, OverflowError, RecursionError) as error:
        raise _Invalid(f'"setupReadyPattern" is not a regular expression: {error}.') from None
    if settings.runner is not None:
        check_runner(settings.runner)
    if settings.runner == "command" and not settings.command:
        raise _Invalid('the runner "command" has no command to run.', 'Set "command" too.')


def check_runner(name: str) -> None:
    """Raises ProvediffError unless a runner has this name."""
    known = sorted(all_conventions().runners)
    if name not in known:
        raise _Invalid(f'unknown runner "{name}".', _suggestion(name, known, "runners"))


def _suggestion(word: str, known: Collection[str], kind: str) -> str:
    by_lower_case = {name.lower(): name for name in known}
    nearest = difflib.get_close_matches(word.lower()[:100], by_lower_case, n=1, cutoff=0.4)
    guess = f'Did you mean "{by_lower_case[nearest[0]]}"? ' if nearest else ""
    return f"{guess}The {kind} are: {', '.join(known)}."
