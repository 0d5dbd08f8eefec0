"""Reads manifests and settings of any shape. What does not parse, or has another type, is empty."""

import configparser
import contextlib
import json
import tomllib
from typing import Any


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
