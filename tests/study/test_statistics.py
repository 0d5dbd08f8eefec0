import pytest

from provediff.study.statistics import newcombe, percent, pooled, pooled_difference, wilson


@pytest.mark.parametrize(
    ("count", "of", "shown"), [(275, 283, "97%"), (294, 333, "88%"), (5, 71, "7%"), (62, 71, "87%")]
)
def test_the_pilots_counts_give_its_figures(count, of, shown):
    assert percent(wilson(count, of).value) == shown
    assert percent(pooled({"a": (count - 1, of - 10), "b": (1, 10)}, seed=1).value) == shown


# Newcombe 1998, Statistics in Medicine 17:857-872, method 3.
@pytest.mark.parametrize(
    ("count", "of", "ends"),
    [
        (81, 263, (0.2553, 0.3662)),
        (15, 148, (0.0624, 0.1605)),
        (0, 20, (0, 0.1611)),
        (1, 29, (0.0061, 0.1718)),
    ],
)
def test_a_shares_interval_is_the_published_one(count, of, ends):
    rate = wilson(count, of)
    assert (rate.low, rate.high) == pytest.approx(ends, abs=5.1e-5)
    assert rate.small == (of < 30)


# Newcombe 1998, Statistics in Medicine 17:873-890, method 10.
@pytest.mark.parametrize(
    ("first", "second", "ends"),
    [
        ((56, 70), (48, 80), (0.0524, 0.3339)),
        ((9, 10), (3, 10), (0.1705, 0.8090)),
        ((6, 7), (2, 7), (0.0582, 0.8062)),
        ((5, 56), (0, 29), (-0.0381, 0.1926)),
        ((0, 10), (0, 20), (-0.1611, 0.2775)),
        ((0, 10), (0, 10), (-0.2775, 0.2775)),
        ((10, 10), (0, 20), (0.6791, 1)),
    ],
)
def test_a_differences_interval_is_the_published_one(first, second, ends):
    difference = newcombe(wilson(*first), wilson(*second))
    assert (difference.low, difference.high) == pytest.approx(ends, abs=5.1e-5)


def test_nothing_to_count_gives_no_figure():
    estimates = [
        wilson(0, 0),
        pooled({}, 1),
        newcombe(wilson(0, 0), wilson(1, 2)),
        pooled_difference({"a": (1, 2)}, {}, 1),
    ]
    assert {(each.value, each.low, each.high) for each in estimates} == {(None, None, None)}


def test_many_tests_in_few_repositories_do_not_narrow_the_interval():
    clusters = {f"repo{n}": (100 * (n % 2), 100) for n in range(10)}
    rate = pooled(clusters, seed=1)
    assert (rate.value, rate.low, rate.high) == (0.5, 0.2, 0.8)  # as for ten tosses of a coin
    assert pooled({"only": (50, 100)}, seed=1).low is None
    assert pooled({"a": (0, 50), "b": (0, 50)}, seed=1).high is None


def test_the_bootstrap_depends_on_the_seed_and_not_on_order():
    clusters = {f"repo{n}": (n * n % 7, 7 + n) for n in range(12)}
    assert pooled(clusters, 1) == pooled(dict(reversed(clusters.items())), 1) != pooled(clusters, 2)


def test_a_difference_keeps_each_repositorys_groups_together():
    agents, people = ({f"repo{n}": (n + lead * (n % 2), 20) for n in range(12)} for lead in (2, 0))
    difference = pooled_difference(agents, people, seed=1)
    assert 0 < difference.low < difference.value == 0.05 < difference.high < 0.1


def test_rounding_never_claims_all_or_none():
    assert [percent(share) for share in (0, 0.004, 0.996, 1)] == ["0%", "<1%", ">99%", "100%"]
