from tests.runners.jvm import sample_for

SAMPLE = sample_for("gradle")
