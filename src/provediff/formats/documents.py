"""Reads manifests and settings of any shape. What does not parse, or has another type, is empty."""

import configparser
import contextlib
import json
import tomllib
from typing import Any

_SHORT_YAML = 10_000
_MOST_YAML_VALUES = 50_000


def json_table(text: str) -> dict[str, Any]:
    try:
        return table(json.loads(text))
    except (ValueError, RecursionError):
        return {}


def toml_table(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError):
        return {}


def yaml_table(text: str, typed: bool = False) -> dict[str, Any]:
    """Keys are strings, and so are all single values unless `typed`."""
    if not text:
        return {}
    import yaml

    # The fast loader recurses in C, where Python does not stop it before the stack ends.
    untyped = getattr(yaml, "CBaseLoader", yaml.BaseLoader) if len(text) < _SHORT_YAML else yaml.BaseLoader
    left = _MOST_YAML_VALUES  # a few aliases can stand for billions, or for themselves

    def plain(value: Any) -> Any:
        nonlocal left
        if (left := left - 1) < 0:
            raise ValueError
        if isinstance(value, dict):
            return {str(key): plain(each) for key, each in value.items()}
        return [plain(each) for each in value] if isinstance(value, list | tuple) else value

    try:
        return table(plain(yaml.load(text, yaml.SafeLoader if typed else untyped)))
    except (yaml.YAMLError, ValueError, LookupError, AttributeError, RecursionError):  # tags raise the others
        return {}


def ini_sections(text: str) -> dict[str, dict[str, str]]:
    """Without the lines that do not parse."""
    parser = configparser.ConfigParser(interpolation=None, strict=False, default_section="\0")
    with contextlib.suppress(configparser.Error, AttributeError):  # for an indented line after a bad one
        parser.read_string(text)
    return {name: {key: str(value) for key, value in parser[name].items()} for name in parser.sections()}


def table(data: Any, *keys: str) -> dict[str, Any]:
    """The mapping at these keys of a manifest: empty if anything else is there."""
    for key in keys:
        data = data.get(key) if isinstance(data, dict) else None
    return data if isinstance(data, dict) else {}


def items(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else []


def strings(value: Any) -> list[str]:
    return [each for each in items(value) if isinstance(each, str)]
