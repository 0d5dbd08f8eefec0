import pytest

from provediff.experiments.trial import Trial
from provediff.model.run import TestId, TestResult

TEST = TestId("test_a.py", "test_slow")


@pytest.mark.parametrize(
    ("message", "seconds_when_passing", "is_excused"),
    [
        ("Failed: Timeout (>5.0s)", 3, True),
        ("Failed: Timeout (>5.0s)", 0.01, False),
        ("assert 1 == 2", 3, False),
    ],
)
def test_only_a_test_that_was_near_its_time_limit_is_excused(message, seconds_when_passing, is_excused):
    trial = Trial(None, None, None, frozenset(), results={TEST: TestResult(TEST, "fail", message, seconds=5)})

    assert trial.just_timed_out(TEST, TestResult(TEST, "pass", seconds=seconds_when_passing)) == is_excused
