from tests.runners.javascript import sample_for

SAMPLE = sample_for("jest", "Received: 41")
