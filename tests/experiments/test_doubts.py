"""Each row of the table of doubts in docs/architecture.md, on a scripted executor."""

import pytest

from provediff.model.errors import SetupError, UnavailableError
from provediff.model.run import LoadError, Place, Report, TestId, TestResult
from tests.experiments.scripted import HANG, fails, passes, play
from tests.library import SOURCE, TESTS, Library, findings, proofs

OTHER_TESTS = "tests/test_other.py"
OTHER = "import unittest\n\n\nclass OtherTest(unittest.TestCase):\n    def test_other(self):\n        pass\n"


@pytest.fixture
def fixed(tmp_path):
    """A fix, with the new test `third_day`."""
    return Library(tmp_path, {OTHER_TESTS: OTHER}).fix().prove()


def honestly(call, **outcomes):
    return call.gives(**({"third_day": fails()} if call.on_base else {}) | outcomes)


def test_with_nothing_in_doubt_a_proof_is_rerun_once_and_controlled_once(fixed):
    played = play(fixed, honestly)

    assert (played.receipt.verdict, proofs(played.receipt)) == (
        "pass",
        {"third_day": "proves-change:behaviour"},
    )
    assert [run.scenario.purpose for run in played.runs if run.scenario.about] == [
        "rerun-alone",
        "order-alone",
    ]


# A failure may be a flake.


def test_a_failure_that_comes_again_is_a_fail(fixed):
    played = play(fixed, lambda call: honestly(call, loan=passes() if call.on_base else fails()))

    assert findings(played.receipt) == {"test-regressed": "fail"}
    assert played.receipt.findings[0].subjects == ("FineTest::test_loan",)


def test_a_failure_that_passes_alone_and_among_the_others_is_flaky(fixed):
    played = play(fixed, lambda call: honestly(call, loan=fails() if call.job.canary else passes()))

    assert findings(played.receipt) == {"test-flaky": "warn"}
    assert (played.count("rerun-as-before"), played.receipt.tests.failed) == (1, 0)


def test_a_failure_that_needs_the_other_tests_is_still_a_fail(fixed):
    played = play(
        fixed, lambda call: honestly(call, loan=passes() if call.is_alone or call.on_base else fails())
    )

    assert findings(played.receipt) == {"test-regressed": "fail"}


def test_a_failure_that_needs_the_other_tests_on_base_too_is_not_the_changes(fixed):
    def script(call):
        has_others = TestId(OTHER_TESTS, "OtherTest::test_other") in call.tests
        return honestly(call, loan=fails() if has_others else passes())

    played = play(fixed, script)

    assert (findings(played.receipt), played.count("before-among-others")) == ({"already-failing": "warn"}, 1)


@pytest.mark.parametrize(("failures", "expected"), [(4, "test-flaky"), (5, "test-regressed")])
def test_a_failure_whose_message_varies_gets_three_more_reruns(fixed, failures, expected):
    messages = iter(f"AssertionError: {number} != 28" for number in range(failures))

    def script(call):
        is_due = not call.on_base and TestId(TESTS, "FineTest::test_loan") in call.tests
        message = next(messages, None) if is_due else None
        return honestly(call, loan=fails(message) if message else passes())

    played = play(fixed, script)

    assert (list(findings(played.receipt)), played.count("rerun-unsteady")) == ([expected], 3)


def test_a_test_that_flips_on_base_is_no_proof(fixed):
    played = play(fixed, lambda call: honestly(call) if call.number == 1 else call.gives())

    assert findings(played.receipt) == {"change-not-proven": "warn", "test-flaky": "warn"}


# A test's own timeout may be the machine's doing.

TIMEOUT = fails("Failed: Timeout (>5.0s) from pytest-timeout.", 5)


@pytest.mark.parametrize(("seconds_on_base", "expected"), [(3, "test-flaky"), (0.01, "test-regressed")])
def test_a_timeout_on_head_is_excused_only_if_base_was_near_it(fixed, seconds_on_base, expected):
    played = play(
        fixed, lambda call: honestly(call, loan=passes(seconds_on_base) if call.on_base else TIMEOUT)
    )

    assert list(findings(played.receipt)) == [expected]


@pytest.mark.parametrize(("seconds_on_head", "verdict"), [(3, "warn"), (0.01, "pass")])
def test_a_timeout_on_base_is_a_proof_only_if_head_is_far_from_it(fixed, seconds_on_head, verdict):
    played = play(
        fixed, lambda call: call.gives(third_day=TIMEOUT if call.on_base else passes(seconds_on_head))
    )

    assert played.receipt.verdict == verdict


# A proof may only depend on test order.


def test_a_test_that_needs_other_files_is_no_proof(fixed):
    played = play(fixed, lambda call: call.gives(third_day=passes() if call.job.canary else fails()))

    assert findings(played.receipt) == {"proofs-unmatched": "warn"}


def test_a_test_that_needs_only_its_own_file_is_a_proof(fixed):
    played = play(
        fixed, lambda call: call.gives(third_day=fails() if call.on_base or call.is_alone else passes())
    )

    assert (played.receipt.verdict, played.count("order-with-file")) == ("pass", 1)


# A test file does not load on the other side.

NO_NAME = "ImportError: cannot import name 'waiver' from 'lending.fines'"
NO_MODULE = "ModuleNotFoundError: No module named 'lending.waivers'"
NEW_TESTS = "tests/test_waivers.py"


def test_only_the_tests_that_need_a_missing_name_fail_on_base(tmp_path):
    library = Library(tmp_path).add_function("def waiver():\n    return 5\n", "waiver")
    library.add_test("waiver", "self.assertEqual(waiver(), 5)").add_test(
        "idle", "self.assertEqual(fine(0), 0)"
    )

    def script(call):
        if call.on_base and "import waiver" in call.text(TESTS):
            return call.ends(Report(load_errors=(LoadError(TESTS, NO_NAME, (Place(TESTS, 3),)),)), 1)
        return call.gives()

    assert proofs(play(library, script).receipt) == {
        "waiver": "proves-change:existence",
        "idle": "does-not-constrain",
    }


@pytest.mark.parametrize(
    "about_the_emptied_file",
    [
        Report(load_errors=(LoadError(NEW_TESTS, "Error: No test suite found in file"),), finished=True),
        Report((TestResult(TestId(NEW_TESTS, ""), "pass"),), finished=True),
        Report((TestResult(TestId(NEW_TESTS, ""), "fail", "Error: no tests"),), finished=True),
        Report(finished=True),
    ],
    ids=["does not load", "passes", "fails", "nothing"],
)
def test_what_a_runner_says_of_a_file_that_we_emptied_is_no_result(tmp_path, about_the_emptied_file):
    tests = "from lending.waivers import waiver\n" + OTHER.replace("pass", "self.assertEqual(waiver(), 5)")
    library = Library(tmp_path).write(
        {"lending/waivers.py": "def waiver():\n    return 5\n", NEW_TESTS: tests}
    )

    def script(call):
        if not call.on_base:
            return call.gives()
        if "import waiver" in call.text(NEW_TESTS):
            return call.ends(
                Report(load_errors=(LoadError(NEW_TESTS, NO_MODULE, (Place(NEW_TESTS, 1),)),)), 1
            )
        return call.ends(about_the_emptied_file, 0)

    (proof,) = play(library, script).receipt.proofs

    assert (proof.verdict, proof.strength, proof.failure.message) == ("proves-change", "existence", NO_MODULE)


# A test hangs on base.


def test_a_test_that_hangs_on_base_is_stopped_early_and_the_next_still_runs(fixed):
    fixed.add_test("idle", "self.assertEqual(fine(0), 0)")
    played = play(fixed, lambda call: call.gives(third_day=HANG if call.on_base else passes(2)))

    assert proofs(played.receipt) == {"third_day": "proves-change:behaviour", "idle": "does-not-constrain"}
    assert next(call.limit for call in played.calls if call.on_base) == 15  # 5 s + 3 x 3.03 s, rounded up


# The suite runs out of time.


def test_a_test_that_hangs_on_head_alone_is_a_fail(fixed):
    played = play(fixed, lambda call: honestly(call, other=passes() if call.on_base else HANG))

    assert findings(played.receipt) == {"test-regressed": "fail"}
    assert played.receipt.not_checked[0].startswith("The tests after the one that hung")


def test_the_nearest_tests_stand_in_when_that_test_does_not_hang_alone(fixed):
    played = play(fixed, lambda call: honestly(call, other=passes() if call.job.selection else HANG))

    assert (played.receipt.verdict, played.receipt.tests.scope, played.count("hang-on-head")) == (
        "pass",
        "changed",
        1,
    )


def test_no_test_is_suspected_while_tests_were_still_ending(fixed):
    def script(call):
        report = Report(interrupted=call.tests[-1:])
        return honestly(call) if call.job.selection else call.ends(report, None, call.limit, idle_seconds=1)

    played = play(fixed, script)

    assert (played.count("hang-on-head"), played.count("nearest-tests")) == (0, 1)
    assert played.receipt.not_checked == (
        "The whole suite: it takes over 900 s. The tests nearest the change ran.",
    )


@pytest.mark.parametrize(("base_hangs", "verdict"), [(False, "fail"), (True, "pass")])
def test_with_no_test_to_name_only_base_tells_a_hang_from_a_long_suite(fixed, base_hangs, verdict):
    def script(call):
        hangs = not call.job.selection and (base_hangs or not call.on_base)
        return call.ends(Report(), None, call.limit) if hangs else honestly(call)

    assert play(fixed, script).receipt.verdict == verdict


# Head does not install.


@pytest.mark.parametrize(
    ("error", "edits_dependencies", "base_installs", "expected"),
    [
        (SetupError("No version of tide matches."), True, True, "suite-failing"),
        (SetupError("No version of tide matches."), False, True, "setup-failed"),
        (SetupError("No version of tide matches."), True, False, "setup-failed"),
        (SetupError("Connection refused by the registry."), True, True, "setup-failed"),
        (UnavailableError("The disk is full."), True, True, "setup-failed"),
    ],
)
def test_a_failed_install_is_a_fail_only_if_the_change_caused_it(
    fixed, error, edits_dependencies, base_installs, expected
):
    fixed.write({"requirements.txt": "tide==9\n"} if edits_dependencies else {})

    def script(call):
        if not (call.on_base and base_installs):
            raise error
        return honestly(call)

    assert next(iter(findings(play(fixed, script).receipt))) == expected


# The suite fails with no test to blame.


def crashes(call):
    return call.ends(Report(), 139, tail="Fatal error: out of stack")


def test_a_suite_that_crashes_only_under_coverage_is_believed_without_it(fixed):
    def script(call):
        is_probed = call.job.probing and call.job.overlay.written
        return (
            crashes(call)
            if call.job.watch
            else honestly(call, **({"third_day": fails()} if is_probed else {}))
        )

    played = play(fixed, script, probes=1)

    assert (played.receipt.verdict, played.count("base-suite")) == ("pass", 0)
    assert played.receipt.not_checked[0].endswith("not when rerun: Fatal error: out of stack")


@pytest.mark.parametrize(("base_crashes", "expected"), [(False, "suite-failing"), (True, "no-test-results")])
def test_a_suite_that_crashes_again_is_a_fail_only_if_base_gets_further(fixed, base_crashes, expected):
    played = play(fixed, lambda call: honestly(call) if call.on_base and not base_crashes else crashes(call))

    assert (list(findings(played.receipt)), played.count("suite-again")) == ([expected], 1)


# Two runs may be in each other's way.


def test_after_a_busy_port_all_starts_over_and_the_earlier_runs_stay_in_the_log(fixed):
    busy = [fails("OSError: [Errno 98] Address already in use")]

    def script(call):
        return honestly(call, loan=busy.pop() if busy and call.job.canary else passes())

    played = play(fixed, script, most_at_once=2)

    assert findings(played.receipt) == {}
    assert [type(each).__name__ for each in played.record.projects[0].entries].count("Restart") == 1


# The tests may only lack a variable.


def test_the_example_variables_count_for_every_run_once_they_help(tmp_path):
    library = Library(tmp_path, {".env.example": "BRANCH_CODE=7\n"}).fix().prove()
    unset = fails("RuntimeError: BRANCH_CODE is not set")
    played = play(library, lambda call: honestly(call, **({} if call.job.defaults else {"third_day": unset})))

    assert proofs(played.receipt) == {"third_day": "proves-change:behaviour"}
    assert "without .env.example: they only ran with its values" in played.receipt.not_checked[0]


# A failure may be this machine's doing.


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("ConnectionRefusedError: [Errno 111] Connection refused", "already-failing"),
        ("AssertionError: 'unknown' != 'command not found'", "test-failing"),
        ("AssertionError: 'unknown' != 'connection refused'", "test-failing"),
    ],
)
def test_an_assertion_is_never_the_machines_trouble_whatever_it_quotes(fixed, message, expected):
    assert expected in findings(play(fixed, lambda call: call.gives(third_day=fails(message))).receipt)


def test_a_package_that_a_child_process_in_another_language_lacks_on_both_sides_is_no_fail(tmp_path):
    library = Library(tmp_path, {"tools/report.js": "require('tide');\n"}).fix().prove()
    lacking = fails("RuntimeError: the report failed:\nError: Cannot find module 'tide'")

    assert (
        findings(play(library, lambda call: call.gives(third_day=lacking)).receipt)["already-failing"]
        == "warn"
    )


# A test that catches a probe may fail by itself.


@pytest.fixture
def refactored(tmp_path):
    return Library(tmp_path).edit(SOURCE, "14 + renewals * 7", "7 * renewals + 14")


def is_broken(call):
    return not any(text in call.text(SOURCE) for text in ("14 + renewals * 7", "7 * renewals + 14"))


def statuses(played):
    return [(region.status, region.reason) for region in played.receipt.regions]


def test_a_refactor_is_guarded_when_every_break_is_caught(refactored):
    played = play(
        refactored, lambda call: call.gives(loan=fails() if is_broken(call) else passes()), probes=40
    )

    assert (statuses(played), findings(played.receipt)) == ([("guarded", None)], {"guarded-refactor": "info"})
    assert (played.count("probe-again"), played.count("probe-control")) == (1, 1)


def test_a_test_that_fails_without_the_probe_too_catches_nothing(refactored):
    played = play(
        refactored, lambda call: call.gives(loan=fails() if call.job.probing else passes()), probes=40
    )

    assert statuses(played) == [("unknown", "its tests gave no steady answer")]


def test_a_test_that_fails_only_once_under_a_probe_catches_nothing(refactored):
    once = [fails()]
    played = play(
        refactored,
        lambda call: call.gives(loan=once.pop() if once and is_broken(call) else passes()),
        probes=40,
    )

    assert statuses(played) == [("unknown", "its tests gave no steady answer")]


def test_a_miss_in_a_warm_process_is_tried_again_in_a_fresh_one(refactored):
    def script(call):
        if call.job.warm and call.job.fail_fast:
            results = tuple(TestResult(test, "pass") for test in call.tests)
            return call.ends(Report(results, finished=True), 0, warm=True)
        return call.gives(loan=fails() if is_broken(call) else passes())

    assert statuses(play(refactored, script, probes=40)) == [("guarded", None)]


@pytest.mark.parametrize(("seconds", "runs_each"), [(0.5, 2), (5, 1), (30, 1)])
def test_slow_tests_miss_a_probe_only_once(refactored, seconds, runs_each):
    def script(call):
        if not call.job.probing:
            return call.gives(loan=passes(seconds=seconds))
        results = tuple(TestResult(test, "pass") for test in call.tests)
        return call.ends(Report(results, finished=True), 0, warm=call.job.warm)

    played = play(refactored, script, probes=40)

    assert played.count("probe") == runs_each * played.receipt.probes.ran > 0


def test_a_break_that_hangs_is_neither_caught_nor_missed(refactored):
    played = play(refactored, lambda call: call.gives(loan=HANG if is_broken(call) else passes()), probes=40)

    assert statuses(played) == [("unknown", "its probes timed out")]
    assert played.receipt.probes.timed_out == played.receipt.probes.ran > 0


def test_a_refactor_is_not_guarded_when_the_budget_runs_out(refactored):
    played = play(
        refactored, lambda call: call.gives(loan=fails() if is_broken(call) else passes()), probes=1
    )

    assert (statuses(played), played.receipt.verdict) == ([("unknown", "the probe budget ran out")], "warn")


# Our own runs may disturb each other.


@pytest.mark.parametrize(("is_disturbed", "expected"), [(True, {}), (False, {"test-flaky": "warn"})])
def test_a_flip_that_comes_back_with_the_overlap_is_no_flake(fixed, is_disturbed, expected):
    whole_runs = []

    def script(call):
        if call.on_base or call.job.selection:
            return honestly(call)
        whole_runs.append(call)  # the suite, its rerun, the overlap, and the suite in turns
        return honestly(call, loan=fails() if len(whole_runs) in (1, 3 * is_disturbed) else passes())

    assert findings(play(fixed, script, most_at_once=2).receipt) == expected


# The time may be up at any moment.


def test_a_run_that_the_time_limit_cuts_off_gives_neither_a_pass_nor_a_fail(fixed):
    def script(call):
        return call.gives(
            third_day=passes() if call.text(SOURCE) == (fixed.path / SOURCE).read_text() else fails()
        )

    whole = play(fixed, script, probes=3)
    receipts = [play(fixed, script, probes=3, most_starts=most).receipt for most in range(len(whole.calls))]

    assert whole.receipt.verdict == "pass"
    assert [findings(each) for each in receipts] == [{"out-of-time": "warn"}] * len(receipts)
    assert not receipts[0].proofs
    assert (receipts[0].tests, receipts[1].tests.passed) == (None, whole.receipt.tests.passed)
    assert proofs(receipts[-1]) == {"third_day": "proves-change:behaviour"}
