"""Gives our scripts as they are written into a project's test process."""

from provediff.toolchains.javascript import TOOLCHAIN


def injected_script(name: str) -> bytes:
    """Reads one of `injected`, marked so that a loader such as ts-node does not check its types."""
    return b"// @ts-nocheck\n" + TOOLCHAIN.injected(name)
