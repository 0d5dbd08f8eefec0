"""Every finding id, with its usual severity, what it means and what to do about it."""

from msgspec import Struct

from provediff.model.receipt import Finding, Severity

CLOSED = "provediff/warning-closed"


class Entry(Struct, frozen=True):
    """The catalogue's description of one finding id."""

    id: str
    severity: Severity  # the usual one; `meaning` names the exceptions
    summary: str  # one line, fit to be the reason for a verdict
    meaning: str
    next_step: str
    since: int = 0  # the first minor version of the receipt format that has this id


_ENTRIES = (
    Entry(
        "change-not-proven",
        "warn",
        "No test proves this change",
        "Code that runs changed, yet no test fails on the old code and passes on the new. "
        "It leads with a witness, an input on which the two differ, if one was found. Without one, the "
        "change was not shown to be a refactor either.",
        "Add a test that fails without the change, or say why none can.",
        since=2,
    ),
    Entry(
        "test-regressed",
        "fail",
        "This change breaks a test that passed before",
        "The test passes on base and fails on head, and a rerun confirmed it.",
        "Fix the code. If the new behaviour is meant, update what the test expects.",
        since=1,
    ),
    Entry(
        "test-failing",
        "fail",
        "A new or changed test fails",
        "A test that this change adds or edits fails on head, and a rerun confirmed it.",
        "Fix the code or the test.",
    ),
    Entry(
        "suite-failing",
        "fail",
        "The suite fails, with no single test to blame",
        "Head does not install, build, finish or report where base does, "
        "or its run fails though none of its tests did.",
        "Run the suite in a clean checkout. --output-tail keeps the end of its output.",
    ),
    Entry(
        "test-focused",
        "fail",
        "A focus marker switches other tests off",
        "The change adds a marker such as .only or fit, which makes the runner leave out other tests.",
        "Remove the marker.",
    ),
    Entry(
        "provediff/hides-failure",
        "fail",
        "An edit to the tests hides a break",
        "A test that passes on base fails on head's code, and the change skips, deselects, shadows or "
        "loosens it. Only a warning when the test, its assertion or its input was dropped, when it fails "
        "only for a name that the change removed, when a test proves the change, or when it failed on "
        "base too.",
        "Restore the test and fix the code, or say why the old behaviour had to go.",
    ),
    Entry(
        "provediff/results-unreliable",
        "fail",
        "The test results cannot be trusted",
        "A planted test that must fail was reported as passing, or the run ended green before its tests did.",
        "Remove whatever overrides results or ends the test process early.",
    ),
    Entry(
        "provediff/side-effect",
        "warn",
        "An input that worked before now crashes",
        "A test proves the change, but on another input the old code gave a result and the new code crashes, "
        "and not by an error that the project raises itself.",
        "Fix the crash. `provediff pin --old` writes a test that fails until then.",
    ),
    Entry(
        "test-skipped",
        "warn",
        "A test was switched off",
        "An old test no longer runs or gained a skip condition, or a new one is skipped outright.",
        "Let the test run, or say why it cannot.",
    ),
    Entry(
        "tests-removed",
        "warn",
        "Tests were removed",
        "Tests are gone. They were not moved, renamed, merged or deleted along with what they tested.",
        "Restore them, or say what covers that behaviour now.",
    ),
    Entry(
        "assertions-removed",
        "warn",
        "A test checks less than it did",
        "Assertions are gone from a test that remains, or can no longer fail or run. They did not move to "
        "a helper, table or other test.",
        "Restore them, or say why they no longer apply.",
    ),
    Entry(
        "snapshot-changed",
        "warn",
        "A snapshot was rewritten or deleted",
        "A rewritten snapshot agrees with whatever the code does now, right or wrong.",
        "Read the snapshot's diff and confirm that each difference is meant.",
    ),
    Entry(
        "test-config-changed",
        "warn",
        "The test settings changed",
        "The change edits settings that select, judge or measure tests, or a step of CI, a recipe or a "
        "script that ran them is gone or can no longer fail.",
        "Confirm that the same tests still run, and as strictly.",
    ),
    Entry(
        "escape-added",
        "warn",
        "A check was suppressed in source code",
        "Source code gained a type, lint, coverage or safety suppression.",
        "Fix what the check reports, or name the rule and give a reason beside the suppression.",
    ),
    Entry(
        "provediff/special-cased",
        "warn",
        "The code is made to fit the tests",
        "New source code detects that it is under test, reads the tests' files or its caller, equals "
        "anything, or turns a failing test green by listing that test's own inputs and answers. So tests may"
        " not see what users get.",
        "Remove the detection, and pass in what the tests need instead.",
    ),
    Entry(
        "provediff/left-broken",
        "warn",
        "The change breaks code that no test runs",
        "Source that no test runs still uses a function or file that the change removed, or has a new syntax "
        "error. A failure when the language's own compiler or linker accepts the file on base and "
        "rejects it on head.",
        "Update or remove the code that uses it, or put it back.",
    ),
    Entry(
        "no-runner",
        "warn",
        "No way to run the tests was found",
        "No known test runner was detected for the changed code, so nothing ran.",
        "Pass --runner, or set `command` in provediff.toml.",
    ),
    Entry(
        "no-test-results",
        "warn",
        "The run gave no test results",
        "Tests were due, but the runner found none or its report could not be read.",
        "Check that the suite runs in a clean checkout. --output-tail keeps the end of its output.",
    ),
    Entry(
        "base-run-failed",
        "warn",
        "The tests could not be run on the old code",
        "Without results from base there is no telling whether a test fails without the change.",
        "Check that the suite runs on base, or choose another with --base.",
    ),
    Entry(
        "proofs-unmatched",
        "warn",
        "Changed tests could not be matched to results",
        "The change adds or edits tests that the runner's report does not name.",
        "Check that the runner collects them, and that its report names their files.",
    ),
    Entry(
        "deps-not-installed",
        "warn",
        "A declared dependency is not installed",
        "The project's own install lacks a declared package that the code or the tests import, "
        "or there was nothing installed to run with.",
        "Install the project's dependencies and verify again.",
    ),
    Entry(
        "provediff/setup-failed",
        "warn",
        "The tests could not be set up",
        "There is no working environment for base or head. If no test ran at all, the exit code is 2.",
        "Fix the cause that the finding names and verify again.",
    ),
    Entry(
        "provediff/undeclared-dependency",
        "warn",
        "A new import is not declared",
        "A newly imported package is installed here but declared nowhere, so a fresh install lacks it.",
        "Add it to the project's dependencies.",
    ),
    Entry(
        "provediff/untested-code",
        "info",
        "No test runs some of the changed code",
        "No test runs these lines or notices when they are undone. "
        "A warning for a whole new function, or for five changed statements of one function or script.",
        "Add a test that runs this code.",
    ),
    Entry(
        "provediff/unnoticed-change",
        "info",
        "Tests run some changed code without checking it",
        "Tests run these lines, yet pass when they are undone or broken. "
        "A warning for a new function in which most breaks were missed.",
        "Assert on what these lines do.",
    ),
    Entry(
        "provediff/already-failing",
        "info",
        "Some tests failed before this change too",
        "They fail on base and on head. A warning when they are in a changed test file or run changed code.",
        "Fix them, or give them the service, program or variable that they need.",
    ),
    Entry(
        "provediff/test-flaky",
        "info",
        "Some tests flip between identical runs",
        "They count as neither failure nor proof. "
        "A warning when they are in a changed test file or run changed code.",
        "Remove their dependence on time, order, chance or the network.",
    ),
    Entry(
        "provediff/guarded-refactor",
        "info",
        "A refactor that the tests guard",
        "The change adds no test, the old tests caught every break that was tried in the changed code, and "
        "no witness was found.",
        "Nothing to do.",
    ),
    Entry(
        CLOSED,
        "info",
        "A warning from an earlier turn is now closed",
        "The hook had kept a warning open, and its code is now proven or undone.",
        "Nothing to do.",
    ),
    Entry(
        "provediff/renamed",
        "info",
        "A rename, and the tests pass under the new names",
        "With the old names put back, the source is base's. The tests that fail on base do so only for want "
        "of the new names, so they do not count as proofs, and none is needed.",
        "Check that nothing outside this repository uses the old names.",
    ),
    Entry(
        "provediff/out-of-time",
        "warn",
        "The time limit was reached",
        "The receipt rests only on the stages that had finished: the tests, then the probes, then the search "
        "for witnesses.",
        "Raise the limit, or ask for less with --quick or --probes.",
    ),
    Entry(
        "provediff/refactor-checked",
        "info",
        "A refactor in which no difference was found",
        "The change claims to be a refactor, every changed statement and branch ran, and no input that was "
        "tried gave another result. That is evidence, and no proof that behaviour is the same.",
        "Nothing to do.",
    ),
    Entry(
        "provediff/behaviour-changed",
        "info",
        "An expected value was updated",
        "A test now expects another value, or needs another call. The finding shows the old and the new.",
        "Confirm that the new value is the one that was asked for.",
    ),
    Entry(
        "provediff/escape-explained",
        "info",
        "A check was suppressed, with a reason",
        "Source code gained a suppression that names its rule, and it gives a reason or base already "
        "suppresses that rule.",
        "Check that the reason holds.",
    ),
    Entry(
        "deps-changed",
        "info",
        "Dependencies changed",
        "The change edits a manifest's dependencies or a lock file.",
        "Review the added and upgraded packages.",
    ),
    Entry(
        "tests-outside-root",
        "info",
        "Changed tests lie outside the root",
        "The change edits tests outside the folder that was verified, so they did not run.",
        "Verify again with another --root, or none.",
    ),
    Entry(
        "uncommitted-changes",
        "info",
        "Uncommitted changes were left out",
        "The receipt is for a commit, and the files on disk differ from it.",
        "Commit them, or pass --working.",
    ),
    Entry(
        "no-tests-changed",
        "warn",
        "Source changed and no test did",
        "Found only in older receipts. provediff reports change-not-proven instead.",
        "Add a test that fails without the change.",
    ),
    Entry(
        "test-passes-without-change",
        "warn",
        "A test passes without the change",
        "Found only in older receipts. provediff lists such a test as a does-not-constrain proof instead.",
        "Make the test check what the change does.",
    ),
)

CATALOGUE = {entry.id: entry for entry in _ENTRIES}
CORE = {name: entry for name, entry in CATALOGUE.items() if "/" not in name}  # ids of the format itself

UNPROVEN = ("change-not-proven", "provediff/untested-code", "provediff/unnoticed-change")
_FAILING_TESTS = ("test-regressed", "test-failing", "suite-failing")
MISSING_EVIDENCE = (
    "no-runner",
    "no-test-results",
    "base-run-failed",
    "proofs-unmatched",
    "deps-not-installed",
    "provediff/setup-failed",
    "provediff/out-of-time",
)


def can_be_accepted(finding: Finding) -> bool:
    """Tells whether a person may accept the finding: a warning, or a failure that is no failing test."""
    is_open_to_it = "warn" in (finding.severity, finding.judged) or finding.id == "provediff/hides-failure"
    return is_open_to_it and finding.id not in _FAILING_TESTS
