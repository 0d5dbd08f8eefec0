"""Parses JSON, TOML, YAML and XML that nobody vouches for. Whatever is wrong raises ValueError."""

import json
import re
import tomllib
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

MAX_DEPTH = 200  # so that code which walks a document may recurse
MAX_YAML_VALUES = 100_000
TOO_DEEP = f"it is nested more than {MAX_DEPTH} levels deep"

# tomllib keeps every prefix of a dotted key, so 100 kB of one would take gigabytes.
_DEEP_KEY = re.compile(
    rf"""(?:\.[ \t]*+(?:[\w-]++|"(?>(?:\\.|[^"\\\n])*)"|'[^'\n]*+')[ \t]*+){{{MAX_DEPTH}}}""", re.ASCII
)
_EMPTY_DOCTYPE = re.compile(r"<!DOCTYPE[^\[<>]*+>")


def parse_json(text: str, parse_constant: Callable[[str], Any] | None = None) -> Any:
    return _within_depth(lambda: json.loads(text, parse_constant=parse_constant))


def parse_toml(text: str) -> dict[str, Any]:
    if _DEEP_KEY.search(text):
        raise ValueError(TOO_DEEP)
    values: dict[str, Any] = _within_depth(lambda: tomllib.loads(text))
    return values


def parse_yaml(text: str, typed: bool) -> Any:
    """Parses one YAML document. Single values are strings unless `typed`."""
    import yaml

    name = "SafeLoader" if typed else "BaseLoader"
    loader = getattr(yaml, f"C{name}", None) or getattr(yaml, name)
    try:
        _weigh(yaml.parse(text, loader))
        return _within_depth(lambda: yaml.load(text, loader))
    except (yaml.YAMLError, LookupError, AttributeError, OverflowError) as error:  # tags raise the others
        raise ValueError(str(error)) from None


def parse_xml(text: str) -> "Element":
    """Parses XML, dropping the namespace from every tag.

    Entities are never defined, and nothing is fetched.
    """
    from xml.etree.ElementTree import ParseError, TreeBuilder

    from defusedxml.ElementTree import DefusedXMLParser

    class Builder(TreeBuilder):
        depth = 0

        def start(self, tag: Any, attributes: Any) -> Any:
            self.depth += 1
            if self.depth > MAX_DEPTH:
                raise ValueError(TOO_DEEP)
            return super().start(tag.rpartition("}")[2], attributes)

        def end(self, tag: str) -> Any:
            self.depth -= 1
            return super().end(tag.rpartition("}")[2])

    parser: Any = DefusedXMLParser(target=Builder(), forbid_dtd=True)
    try:
        parser.feed(_EMPTY_DOCTYPE.sub("", text.lstrip(), count=1))
        root: Element = parser.close()
    except ParseError as error:
        raise ValueError(str(error)) from None
    return root


def _within_depth(parse: Callable[[], Any]) -> Any:
    try:
        level = [document := parse()]
    except RecursionError:
        raise ValueError(TOO_DEEP) from None
    for _ in range(MAX_DEPTH + 1):
        groups = [
            each.values() if type(each) is dict else each for each in level if type(each) in (dict, list)
        ]
        if not groups:
            return document
        level = [each for group in groups for each in group]
    raise ValueError(TOO_DEEP)


def _weigh(events: Iterable[Any]) -> None:
    """Before loading, which recurses in C and copies merged keys: a few aliases can stand for billions."""
    import yaml

    count = 0
    sizes: dict[str, int] = {}
    unfinished: list[tuple[str, int]] = []
    for event in events:
        if isinstance(event, yaml.CollectionStartEvent):
            unfinished.append((event.anchor or "", count))
            sizes[event.anchor or ""] = MAX_YAML_VALUES  # what holds itself has no end
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, start = unfinished.pop()
            sizes[anchor] = count - start
        elif isinstance(event, yaml.AliasEvent):
            count += sizes.get(event.anchor or "", 0)
        count += isinstance(event, yaml.NodeEvent)
        if len(unfinished) > MAX_DEPTH:
            raise ValueError(TOO_DEEP)
        if count > MAX_YAML_VALUES:
            raise ValueError(f"it has more than {MAX_YAML_VALUES:,} values")
