import pytest

from provediff.judge import suite
from provediff.model.analysis import Analysis
from provediff.model.change import Change
from provediff.model.evidence import Evidence, ProjectEvidence, Suite
from provediff.model.project import Project
from provediff.model.receipt import Finding, Producer, Receipt, Region, Subject, TestCounts
from provediff.model.run import Output
from provediff.study.running.verification import classify, read_verification


@pytest.mark.parametrize(
    ("counts", "found", "status"),
    [
        ((0, 1, 0, 0), {"provediff/setup-failed": "No test could run in web"}, "ran"),
        ((0, 0, 3, 0), {}, "setup-failed"),
        (None, {"no-runner": "No tests", "suite-failing": "Head does not install"}, "setup-failed"),
        (None, {}, "no-runner"),
    ],
)
def test_a_change_ran_only_if_a_test_passed_or_failed(counts, found, status):
    findings = tuple(Finding(id, "warn", title) for id, title in found.items())
    tests = counts and TestCounts(*counts, "full")
    classed, cause = classify(Receipt("1.2", Producer("p", "1"), Subject("a", "b"), "warn", findings, tests))
    assert (classed, bool(cause)) == (status, status != "ran")


@pytest.mark.parametrize(
    ("scope", "found", "region", "status"),
    [
        ("full", "no-test-results", "unknown", "setup-failed"),
        ("full", "no-test-results", "executed", "ran"),
        ("changed", "change-not-proven", "unexecuted", "timeout"),
        ("changed", "change-not-proven", "guarded", "ran"),
    ],
)
def test_a_suite_that_did_not_finish_ran_only_if_it_reached_the_change(scope, found, region, status):
    findings, tests = (Finding(found, "warn", "A title"),), TestCounts(50, 0, 0, 0, scope)
    regions = (Region("shop.py", 1, 2, region),)
    receipt = Receipt("1.2", Producer("p", "1"), Subject("a", "b"), "warn", findings, tests, regions=regions)
    assert classify(receipt)[0] == status


@pytest.mark.parametrize(
    ("ending", "skipped", "status"),
    [
        ("finished", 3, "no-runner"),
        ("finished", 0, "no-runner"),
        ("timed-out", 0, "timeout"),
        ("crashed", 0, "setup-failed"),
    ],
)
def test_the_judge_says_why_a_suite_gave_no_result(ending, skipped, status):
    ran = Suite(ending, TestCounts(0, 0, 0, skipped, "full"))
    project = ProjectEvidence(Project("", "python"), "pytest", suite=ran)
    findings = tuple(suite.findings(Evidence(Change("a", "b", None, ()), Analysis(()), (project,), ())))
    receipt = Receipt("1.2", Producer("p", "1"), Subject("a", "b"), "warn", findings, ran.counts)
    assert classify(receipt)[0] == status


def test_a_verify_that_is_killed_is_an_error_that_names_its_last_step():
    verification = read_verification(Output(137, b"", b"provediff: reading\nprovediff: installing\n"))
    assert (verification.status, verification.cause) == (
        "error",
        "verify ended with 137 and no receipt, after: installing",
    )
