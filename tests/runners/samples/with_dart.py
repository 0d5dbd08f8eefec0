from tests.runners.dart import sample

SAMPLE = sample("dart", "test", "any")
