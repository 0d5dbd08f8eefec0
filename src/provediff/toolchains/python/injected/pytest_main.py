"""Starts pytest with our plug-in."""

from __future__ import annotations

import os
import sys

import pytest

from . import pytest_leniency
from .describe import failure
from .events import emit
from .request import REQUEST

NO_TESTS = 5


def main() -> int:
    sys.argv[:] = [os.path.join(os.path.dirname(pytest.__file__), "__main__.py"), *REQUEST.args]
    pytest_leniency.install()
    try:
        # By name, because that is how xdist's workers come to load it too.
        code = int(pytest.main(["-p", f"{__package__}.pytest_plugin", *REQUEST.args]))
    except Exception as error:
        emit("problem", **failure(error))
        raise
    return 0 if code == NO_TESTS and REQUEST.is_partial else code
