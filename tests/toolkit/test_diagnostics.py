import json
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from provediff.model.diagnosis import Diagnosis, RawFailure
from provediff.toolchains import diagnostics_for
from provediff.toolkit.diagnostics import Diagnostics
from tests.toolchains.failures import meaning

ANY = diagnostics_for("command")
QUICK = settings(max_examples=40, derandomize=True, deadline=None)
TROUBLE = (
    *("command not found", "connection refused", "dial tcp [::1]:6379: ECONNREFUSED", "FOO is not set"),
    *("No module named x", "Cannot find module 'x'", "cannot load such file -- x", "Could not resolve x"),
    *("cannot import name 'x'", 'Class "A\\B" not found', "SyntaxError", "timed out", "unexpected error"),
    *("No space left on device", "sh: 1: x: not found", "Os { code: 111, kind: x }", "panic: "),
)
TEXTS = st.lists(st.sampled_from(TROUBLE) | st.text(max_size=8), min_size=1, max_size=4).map(" ".join)
# A comparison in each runner: its message, and its line.
COMPARISONS = {
    "pytest": ("AssertionError: assert {0} == {1}", "assert explain(127) == {1}"),
    "unittest": ("AssertionError: {0} != {1}", "self.assertEqual(explain(127), {1})"),
    "jest": ("Error: expect(received).toBe(expected)\n\nExpected: {1}\nReceived: {0}", "expect(a).toBe({1})"),
    "bun": ("error: expect(received).toBe(expected)\n\nExpected: {1}\nReceived: {0}", "expect(a).toBe({1})"),
    "vitest": ("AssertionError: expected {0} to be {1}", "expect(a).toBe({1})"),
    "node-test": ("AssertionError: {0} == {1}", "assert.equal(a, {1})"),
    "go": ("got {0}, want {1}", 't.Errorf("got %q, want %q", a, {1})'),
    "cargo": ("assertion `left == right` failed: left {0}, right {1}", "assert_eq!(a, {1});"),
    "maven": ("org.opentest4j.AssertionFailedError: expected: <{1}> but was: <{0}>", "assertEquals({1}, a);"),
    "dotnet": ("Expected: {1}\n  But was:  {0}", "Assert.AreEqual({1}, a);"),
    "rspec": (
        "RSpec::Expectations::ExpectationNotMetError: expected: {1}\n got: {0}",
        "expect(a).to eq({1})",
    ),
    "minitest": ("Minitest::Assertion: Expected: {1}\n  Actual: {0}", "assert_equal {1}, a"),
    "phpunit": (
        "ExpectationFailedException: Failed asserting that {0} is {1}.",
        "self::assertSame({1}, $a);",
    ),
    "dart": ("Expected: {1}\n  Actual: {0}", "expect(a, {1});"),
    "swift": ("XCTAssertEqual failed: ({0}) is not equal to ({1})", "XCTAssertEqual(a, {1})"),
    "command": ("AssertionError: {0} != {1}", ""),
}


@pytest.mark.parametrize("runner", COMPARISONS)
@QUICK
@given(TEXTS, TEXTS)
def test_any_text_that_an_assertion_compares_leaves_it_an_assertion(runner, got, wanted):
    message, code = (form.format(json.dumps(got), json.dumps(wanted)) for form in COMPARISONS[runner])

    assert meaning(runner, message, code) == "assertion"


@pytest.mark.parametrize("runner", COMPARISONS)
@QUICK
@given(TEXTS, st.text(), st.sampled_from([None, "assertion", "exception", "compile"]))
def test_any_failure_gets_a_diagnosis_in_which_only_the_machine_lacks_something(runner, message, code, kind):
    found = diagnostics_for(runner).diagnose(RawFailure(message, code, kind))

    assert found.kind == "timeout" or (found.kind == "machine") == bool(found.lacks)


@pytest.mark.parametrize("runner", COMPARISONS)
def test_a_huge_message_is_read_quickly(runner):
    start = COMPARISONS[runner][0].partition("{")[0]
    started = time.process_time()
    for filler in ("a", "A", " ", "\n", '"', '\\"', "' ", "want ", "Expected: \n", "(", "connect "):
        diagnostics_for(runner).diagnose(RawFailure(start + filler * 200_000, filler * 200_000))

    assert time.process_time() - started < 2


def test_a_toolchain_without_diagnostics_gets_the_systems_wording_alone():
    assert Diagnostics().diagnose(RawFailure("x: command not found")) == Diagnosis("machine", lacks="program")
    assert Diagnostics().diagnose(RawFailure("x: command not found", kind="assertion")).kind == "assertion"
    assert Diagnostics().diagnose(RawFailure("No module named x")).kind == "exception"


def test_a_timeout_that_names_a_refused_connection_lacks_a_service():
    failure = RawFailure("Error: timed out: connect ECONNREFUSED 127.0.0.1:6379")

    assert ANY.diagnose(failure) == Diagnosis("timeout", lacks="service")


def test_a_compile_error_for_a_package_is_not_a_missing_name():
    assert meaning("go", "a.go:3: no required module provides package x.test/y", kind="compile") == "package"
    assert meaning("go", "a.go:3: undefined: y", kind="compile") == "name"


@QUICK
@given(st.text())
def test_any_message_is_cut_to_a_few_short_lines(message):
    short = ANY.for_receipt(message * 50, "/co", "/tmp")

    assert len(short) <= 400
    assert short.count("\n") < 6


def test_a_receipt_gets_nothing_that_differs_between_runs():
    message = "<Kiln at 0x7f00aa12> in file:///co/a.js, /t/pytest-of-me/pytest-3/x"

    assert ANY.for_receipt(message, "/co", "/t") == "<Kiln at 0x…> in a.js, <tmp>/pytest/x"


def test_a_folder_that_is_named_like_the_temporary_one_keeps_its_name():
    assert ANY.for_receipt("app/tmp/a, ./tmp/b, /tmp/c", "/co", "/tmp") == "app/tmp/a, ./tmp/b, <tmp>/c"


def test_last_words_leave_out_the_stack():
    assert (
        ANY.last_words('starting\n  File "error.py", line 1\n    at failed (a.js:1:1)\nOSError: no\n')
        == "OSError: no"
    )


@pytest.mark.parametrize(
    ("output", "name"),
    [
        ("Error: connect ECONNREFUSED 127.0.0.1:6379", "Redis"),
        ("Error: connect ECONNREFUSED ::1:5432", "PostgreSQL"),
        ("Error 111 connecting to localhost:6379. Connection refused.", "Redis"),
        ("connected to localhost:6379", ""),
        ("connect ECONNREFUSED 127.0.0.1:40123", ""),
    ],
)
def test_a_refused_connection_to_a_well_known_port_names_the_server(output, name):
    said = ANY.refused_service(output)
    assert name in said and bool(said) == bool(name)


@pytest.mark.parametrize(
    ("cause", "is_the_machine"),
    [
        ("Failed to fetch: error sending request for url", True),
        ("`go mod download` failed: dial tcp: lookup mirror.test: no such host", True),
        ("HTTP status server error (503 Service Unavailable)", True),
        ("bundle install failed: Could not reach host gems.test", True),
        ("write failed: No space left on device", True),
        (
            "Because slate==9.9 was not found in the package registry, the requirements are unsatisfiable",
            False,
        ),
        ("Because pytest-timeout==99 was not found, the requirements are unsatisfiable", False),
        ("npm could not install the packages: No matching version found for p-timeout@99", False),
    ],
)
def test_an_install_that_fails_for_the_network_or_the_disk_is_not_the_changes_fault(cause, is_the_machine):
    assert ANY.is_passing_trouble(cause) == is_the_machine


@pytest.mark.parametrize(
    ("runner", "code", "means"),
    [
        ("unittest", "self.assertTrue(hasattr(lending, 'deposit'))", "name"),
        ("unittest", "self.assertIn('deposit', dir(lending))", "name"),
        ("unittest", "self.assertTrue(hasattr(lending, 'fine'))", "assertion"),
        ("pytest", "assert 'deposit' in dir(lending)", "name"),
        ("pytest", "assert 'deposit' in lending.report()", "assertion"),
        ("minitest", "assert_respond_to Lending, :deposit", "name"),
        ("rspec", "expect(Lending).to respond_to(:deposit)", "name"),
        ("phpunit", "self::assertTrue(method_exists(Desk::class, 'deposit'));", "name"),
    ],
)
def test_a_check_that_a_new_name_exists_fails_only_for_that_name(runner, code, means):
    assert meaning(runner, COMPARISONS[runner][0].format(0, 1), code) == means
