import pytest

from provediff.study.trial.records import ARMS, Attempt, Design, Pairs
from provediff.study.trial.result import paired_newcombe, summarise


@pytest.mark.parametrize(
    ("cells", "interval"),
    [
        ((36, 12, 2, 0), (0.0569, 0.3404)),
        ((20, 12, 2, 16), (0.0562, 0.3292)),
        ((18, 12, 2, 18), (0.0562, 0.3290)),
        ((54, 0, 0, 0), (-0.0664, 0.0664)),
    ],
)
def test_the_paired_interval_matches_newcombes_examples(cells, interval):
    found = paired_newcombe(Pairs(**dict(zip(Pairs.__struct_fields__, cells, strict=True))))
    assert (found.low, found.high) == pytest.approx(interval, abs=6e-5)


def difference(repeats):
    """The hook wins three tasks of ten, in every repeat."""
    same = {"problems": (), "exit_code": 0, "started": "", "seconds": 1, "hook_fired": True, "retries": 0}
    attempts = [
        Attempt(task=str(task), repeat=repeat, arm=arm, passed=task < (7 if arm == ARMS[0] else 4), **same)
        for task in range(10)
        for repeat in range(repeats)
        for arm in ARMS
    ]
    design = Design(
        agent="", hook="claude", tasks={}, repeats=repeats, timeout_sec=1, seed=1, tool_version=""
    )
    result = summarise(design, attempts)
    assert (result.pairs.only_with_hook, result.pairs.only_without_hook) == (3 * repeats, 0)
    return result.difference


def test_repeats_that_agree_do_not_narrow_the_interval():
    few, many = difference(2), difference(20)
    assert few.low < few.value == 0.3 < few.high
    assert (few.low, few.high) == (many.low, many.high)
