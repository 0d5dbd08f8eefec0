"""The Action's first step: finds the base and plans the run.

It has the token, and runs none of the change's code.
"""

import os
from collections.abc import Callable
from pathlib import Path

from provediff.change.repository import locate
from provediff.formats.trailers import read_trailers
from provediff.github import inputs, workflow
from provediff.github.base import find_base
from provediff.github.clone import WorkflowClone
from provediff.github.event import read_event
from provediff.github.handover import Plan
from provediff.github.isolation import names_holding
from provediff.model.options import Options

_STORED_TOKEN = (
    "The checkout step stored its token in the clone, where tests can read it. "
    "Give actions/checkout `persist-credentials: false`."
)


def prepare(say: Callable[[str], None]) -> Plan:
    event = read_event()
    strict, sandbox, token = inputs.switch("strict"), inputs.switch("sandbox"), inputs.text("github-token")
    refactor = inputs.switch("refactor")
    inputs.switch("comment")  # a mistake should show before the tests run
    start = Path(inputs.text("working-directory")).resolve()
    repository = locate(start)
    clone = WorkflowClone(repository, os.environ.get("GITHUB_SERVER_URL", "https://github.com"), token)
    if clone.stores_credentials and not sandbox:
        say(workflow.command("warning", _STORED_TOKEN))
    root = inputs.text("root")
    text = event.pull_request.body if event.pull_request else ""
    options = Options(
        base=find_base(clone, event, inputs.text("base")),
        head="HEAD",  # or the files that earlier steps made could pass for the change
        root=str(repository.top / root) if root else None,
        config=inputs.text("config") or None,
        sandbox=sandbox,
        refactor=refactor,
        accepted=tuple(read_trailers(text or "", "in the pull request's text")),
    )
    return Plan(str(start), options, strict, names_holding(token))
