import pytest

from provediff.judge.suite import _ENDINGS
from provediff.model.receipt import Finding, Producer, Receipt, Subject, TestCounts
from provediff.model.run import Output
from provediff.study.running.outcome import classify, read_outcome


@pytest.mark.parametrize(
    ("counts", "found", "status"),
    [
        ((0, 1, 0, 0), {"provediff/setup-failed": "No test could run in web"}, "ran"),
        ((0, 0, 3, 0), {}, "setup-failed"),
        ((0, 0, 0, 3), {"no-test-results": "Every test was skipped"}, "no-runner"),
        ((0, 0, 0, 0), {"no-test-results": "pytest found no tests"}, "no-runner"),
        ((0, 0, 0, 0), {"no-test-results": f"The suite {_ENDINGS['timed-out']}"}, "timeout"),
        ((0, 0, 0, 0), {"no-test-results": f"The suite {_ENDINGS['crashed']}"}, "setup-failed"),
        (None, {"no-runner": "No tests", "suite-failing": "Head does not install"}, "setup-failed"),
        (None, {}, "no-runner"),
    ],
)
def test_a_change_ran_only_if_a_test_passed_or_failed(counts, found, status):
    findings = tuple(Finding(id, "warn", title) for id, title in found.items())
    tests = counts and TestCounts(*counts, "full")
    classed, cause = classify(Receipt("1.2", Producer("p", "1"), Subject("a", "b"), "warn", findings, tests))
    assert (classed, bool(cause)) == (status, status != "ran")


def test_a_verify_that_is_killed_is_an_error_that_names_its_last_step():
    outcome = read_outcome(Output(137, b"", b"provediff: reading\nprovediff: installing\n"))
    assert (outcome.status, outcome.cause) == (
        "error",
        "verify ended with 137 and no receipt, after: installing",
    )
