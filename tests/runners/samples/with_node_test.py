from tests.runners.javascript import sample_for

SAMPLE = sample_for("node-test", "41 !== 40")
