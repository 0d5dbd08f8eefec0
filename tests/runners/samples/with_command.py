import shlex
from dataclasses import replace

from provediff.model.settings import Settings
from tests.runners.python import PYTHON
from tests.runners.samples import with_pytest

PYTEST = f"{shlex.quote(PYTHON.tools['python'])} -m pytest --continue-on-collection-errors"

SAMPLE = replace(
    with_pytest.SAMPLE,
    runner="command",
    settings=Settings(command=PYTEST + " --junitxml=out/report.xml {files}", junit="out/*.xml"),
    lacks=frozenset({"canary", "defined-at", "select-tests"}),
    covered=None,
    fails_fast=False,
    same_size_break=None,
)
