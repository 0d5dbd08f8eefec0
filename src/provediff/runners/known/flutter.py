"""`flutter test`, without the integration tests, which need a device."""

from provediff.runners.dart_runner import PackageTestRunner


class FlutterRunner(PackageTestRunner):
    name = "flutter"
    arguments = ("--suppress-analytics", "--no-version-check", "test", "--no-pub", "--machine")
    library = "flutter_test"


RUNNER = FlutterRunner()
