from tests.runners.dart import sample

SAMPLE = sample("flutter", "flutter_test", "{sdk: flutter}")
