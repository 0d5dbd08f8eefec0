"""Reads what came of verifying one change: whether a test ran, and if not, why."""

import msgspec
from msgspec import Struct

from provediff.model.receipt import Finding, Receipt
from provediff.model.run import Output
from provediff.study.records import RunStatus

_LONGEST_CAUSE = 1000
_CUT_SHORT = ("suite-failing", "provediff/results-unreliable", "no-test-results", "provediff/out-of-time")
_ABOUT_THE_RUN = ("provediff/setup-failed", "deps-not-installed", *_CUT_SHORT, "no-runner")


class Verification(Struct, frozen=True):
    """What came of verifying one change."""

    status: RunStatus
    cause: str = ""
    receipt: str | None = None  # as verify printed it
    diff: str | None = None
    seconds: float = 0


def read_verification(output: Output) -> Verification:
    """Reads the result from what `verify --json` printed."""
    if output.exit_code is None:
        return Verification("timeout", "It was stopped at the study's time limit.")
    try:
        receipt = msgspec.json.decode(output.stdout, type=Receipt)
    except msgspec.DecodeError:
        return Verification("error", _complaint(output))
    return Verification(*classify(receipt), output.stdout.decode())


def classify(receipt: Receipt) -> tuple[RunStatus, str]:
    """A change ran if its suite finished with a result, or if a test reached the change."""
    tests = receipt.tests
    reasons = [found for name in _ABOUT_THE_RUN for found in receipt.findings if found.id == name]
    if tests and tests.passed + tests.failed:
        reasons = [found for found in reasons if found.id in _CUT_SHORT]
        if (tests.scope == "full" and not reasons) or _has_reached_the_change(receipt):
            return "ran", ""
        if not reasons:
            return "timeout", "Only some tests ran, and none is known to reach the change."
    for reason in reasons:
        if reason.cause == "timed-out":
            return "timeout", _told(reason)
        if reason.id != "no-runner" and reason.cause != "nothing-to-run":
            return "setup-failed", _told(reason)
    if receipt.setup_failed or (tests and tests.errored):
        return "setup-failed", "Every test failed to load or to set up."
    if reasons:
        return "no-runner", _told(reasons[0])
    return "no-runner", "No project with tests is affected by the change."


def _has_reached_the_change(receipt: Receipt) -> bool:
    is_run = (region.status not in ("unexecuted", "unknown") for region in receipt.regions)
    return any(is_run) or any(proof.verdict == "proves-change" for proof in receipt.proofs)


def _told(finding: Finding) -> str:
    return "\n".join(filter(None, (finding.title, finding.detail)))[:_LONGEST_CAUSE]


def _complaint(output: Output) -> str:
    """The last thing that verify said. What comes before is its progress."""
    said = f"\n{output.stderr.decode(errors='replace')}".rpartition("\nprovediff: ")[2].strip()
    if output.exit_code != 2:
        said = f"verify ended with {output.exit_code} and no receipt, after: {said}"
    return said[:_LONGEST_CAUSE]
