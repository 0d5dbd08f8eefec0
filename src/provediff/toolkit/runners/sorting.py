"""Sorts what a runner reported into the canary and the results that were asked for."""

from collections.abc import Iterable
from typing import Literal

from provediff.model.run import RunRequest, Selection, TestId, TestResult

_WORST_LAST = ("skip", "pass", "error", "fail")


def whole_files(selection: Selection) -> set[str]:
    """Returns the selected files of which every test is wanted."""
    return {test.file for test in selection.tests if not test.name} if selection.tests else {*selection.files}


def is_wanted(test: TestId, selection: Selection | None) -> bool:
    if not selection:
        return True
    return (
        test in selection.test_set
        or TestId(test.file, "") in selection.test_set
        or (not selection.tests and test.file in selection.file_set)
    )


def is_canary(name: str, request: RunRequest) -> bool:
    return bool(request.canary and request.canary in name)


def keep_worse(results: dict[TestId, TestResult], result: TestResult) -> None:
    """Adds the result, but a second one of the same name never hides the first one's failure."""
    both = (results.get(result.id, result), result)
    results[result.id] = max(both, key=lambda each: _WORST_LAST.index(each.outcome))


def wanted_results(results: Iterable[TestResult], request: RunRequest) -> tuple[TestResult, ...]:
    """Keeps one result for each test that was asked for.

    Where it ran twice, as on two platforms, the worse result counts.
    """
    kept: dict[TestId, TestResult] = {}
    for result in results:
        if not is_canary(result.id.name, request) and is_wanted(result.id, request.selection):
            keep_worse(kept, result)
    return tuple(kept.values())


def canary_of(results: Iterable[TestResult], request: RunRequest) -> Literal["failed", "passed", "absent"]:
    outcomes = {result.outcome for result in results if is_canary(result.id.name, request)}
    return "passed" if "pass" in outcomes else "failed" if outcomes - {"skip"} else "absent"


def only_canary_failed(results: Iterable[TestResult], request: RunRequest) -> bool:
    failed = [result for result in results if result.has_failed]
    return bool(failed) and all(is_canary(result.id.name, request) for result in failed)
