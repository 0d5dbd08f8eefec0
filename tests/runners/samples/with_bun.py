from dataclasses import replace

from provediff.model.project import Environment
from tests.runners.javascript import sample_for
from tests.toolchains import need


def environment(checkout):
    need("bun")
    return Environment("Bun")


SAMPLE = replace(sample_for("bun", "Received: 41"), environment=environment)
