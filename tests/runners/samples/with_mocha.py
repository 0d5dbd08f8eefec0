from tests.runners.javascript import sample_for

SAMPLE = sample_for("mocha", "41 !== 40")
