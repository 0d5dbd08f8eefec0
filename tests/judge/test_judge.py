"""Properties of the verdict, over any evidence about a few tests."""

from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from provediff.judge import judge
from provediff.model.analysis import Analysis, SourceDiff
from provediff.model.change import Change, FileChange
from provediff.model.evidence import (
    UNKNOWN,
    ChangedCode,
    Evidence,
    HeadTest,
    Observation,
    ProjectEvidence,
    Suite,
)
from provediff.model.project import Project
from provediff.model.receipt import TestCounts
from provediff.model.run import TestId

PROJECT = Project("", "python")
SOURCE = SourceDiff("a.py", (1,))


def observations(*outcomes):
    causes = st.sampled_from(["behaviour", "name", "service"])
    return st.builds(Observation, st.sampled_from(outcomes), st.sampled_from(["one", "two"]), causes)


ON_BASE = observations("pass", "fail", "skip", "flaky", "missing", "unknown")
TESTS = st.lists(
    st.builds(
        HeadTest,
        st.builds(TestId, st.just("test_a.py"), st.sampled_from("abc")),
        st.sampled_from(["new", "changed", "support", "old"]),
        observations("pass", "fail", "skip", "flaky"),
        ON_BASE,
        ON_BASE,
    ),
    max_size=3,
    unique_by=lambda test: test.id,
)


def evidence(tests, status="finished", files=("a.py",)):
    failed = sum(test.head.failed for test in tests)
    suite = Suite(status, TestCounts(1, failed, 0, 0, "full"), canary="failed")
    return Evidence(
        Change("a", "b", None, tuple(FileChange(file, file) for file in files)),
        Analysis((SOURCE,)),
        (ProjectEvidence(PROJECT, "pytest", suite=suite, tests=tuple(tests)),),
        (ChangedCode("", (SOURCE,), (PROJECT,), frozenset()),),
    )


@settings(max_examples=300)
@given(TESTS)
def test_changed_behaviour_passes_only_with_a_proof(tests):
    assert judge(evidence(tests)).verdict != "pass" or any(test.proves for test in tests)


@settings(max_examples=300)
@given(TESTS)
def test_a_fail_needs_a_test_that_fails_on_head(tests):
    assert judge(evidence(tests)).verdict != "fail" or any(test.head.failed for test in tests)


@settings(max_examples=300)
@given(TESTS)
def test_losing_bases_results_never_turns_a_fail_into_a_pass(tests):
    blind = [
        replace(test, before=UNKNOWN, on_base=test.on_base if test.proves else UNKNOWN) for test in tests
    ]

    assert (judge(evidence(tests)).verdict, judge(evidence(blind)).verdict) != ("fail", "pass")


@given(TESTS, st.sampled_from(["crashed", "timed-out", "ended-early", "build-failed"]))
def test_a_suite_that_did_not_finish_never_passes(tests, status):
    assert judge(evidence(tests, status)).verdict != "pass"


def test_sensitive_files_are_reviewed_first():
    files = ("a.py", "README.md", "src/authors.py", "src/userAuth.ts", ".env.production", ".env.example")

    assert [(risk.file, risk.reasons) for risk in judge(evidence([], files=files)).risks] == [
        (".env.production", ("secrets",)),
        ("src/userAuth.ts", ("auth",)),
        ("a.py", ("has findings",)),
    ]


def test_an_old_test_that_flips_only_on_the_old_code_is_no_warning():
    def severity(head, on_base):
        test = HeadTest(
            TestId("test_a.py", "a"), "old", Observation(head), Observation(on_base), runs_change=True
        )
        return [each.severity for each in judge(evidence([test])).findings if each.id.endswith("test-flaky")]

    assert (severity("pass", "flaky"), severity("flaky", "pass")) == (["info"], ["warn"])


def test_a_name_that_is_a_sentence_is_set_apart_from_ours():
    passing = Observation("pass")
    test = HeadTest(TestId("test_a.py", "saves the draft"), "new", passing, passing, UNKNOWN)

    details = [finding.detail for finding in judge(evidence([test])).findings]

    assert 'The test "saves the draft" passes without the change too.' in details
