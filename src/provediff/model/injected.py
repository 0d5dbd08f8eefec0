"""Our files that run inside the user's tools."""

from importlib.resources import files


def injected(name: str) -> bytes:
    return files("provediff").joinpath("injected", *name.split("/")).read_bytes()
