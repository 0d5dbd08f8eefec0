"""Reads the INI and TOML files of Python's tools. What does not parse is empty."""

import configparser
import tomllib
from typing import Any


def ini_sections(text: str) -> dict[str, dict[str, str]]:
    parser = configparser.ConfigParser(interpolation=None, strict=False, default_section="\0")
    try:
        parser.read_string(text)
    except (configparser.Error, AttributeError):  # the latter for an indented line after a bad one
        return {}
    return {name: dict(parser[name]) for name in parser.sections()}


def toml_document(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError):
        return {}


def table(value: object, *keys: str) -> dict[str, Any]:
    """The mapping found by following `keys`."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}
