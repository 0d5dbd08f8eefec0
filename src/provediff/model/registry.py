"""Finds plug-ins by listing a package, so that adding one takes one module."""

from importlib import import_module
from pkgutil import iter_modules
from typing import Any


def load_all(package: str, attribute: str) -> list[Any]:
    """`attribute` of each module of `package`, in the order of their names."""
    names = sorted(module.name for module in iter_modules(import_module(package).__path__))
    return [getattr(import_module(f"{package}.{name}"), attribute) for name in names]
