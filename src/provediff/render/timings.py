"""Writes the table of `--timings`."""

from collections.abc import Mapping


def to_table(seconds: Mapping[str, float]) -> str:
    """Gives a line for each stage, with its seconds and its share, and one for the whole."""
    whole = sum(seconds.values())
    width = max(map(len, seconds))
    rows = (*seconds.items(), ("all", whole))
    return "".join(f"{stage:<{width}}  {each:7.2f} s  {each / (whole or 1):4.0%}\n" for stage, each in rows)
