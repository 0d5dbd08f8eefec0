import pytest

from provediff.study.labelling.labels import settle
from tests.study.results import NOT_PROVEN, Results


@pytest.mark.parametrize(
    ("given", "stands"),
    [
        ("", None),
        ("unclear", "unclear"),
        ("unclear unclear real", "real"),
        ("real real wrong", "real"),
        ("real harmless", "harmless"),
        ("real harmless wrong", "wrong"),
    ],
)
def test_the_most_given_label_stands_and_a_tie_goes_against_the_tool(given, stands):
    assert settle(given.split()) == stands


def test_agreement_is_shown_for_each_pair_by_their_last_labels(tmp_path, capsys):
    study = Results(tmp_path)
    keys = [study.add(NOT_PROVEN)[0] for _ in range(10)]
    study.label("first", keys, ["unclear"] * 10)
    study.label("first", keys, ["real"] * 5 + ["wrong"] * 5)
    study.label("second", keys, ["real"] * 4 + ["wrong"] + ["real"] * 2 + ["wrong"] * 3)
    study.label("drafter", keys[:2], ["real"] * 2, "model")

    assert study.command("label", "--agreement") == 0

    said = capsys.readouterr().out
    assert "first (person) and second (person) agree on 7 of 10 (70%), Cohen's kappa 0.40" in said
    assert "drafter (model) and first (person) agree on 2 of 2 (100%), Cohen's kappa undefined" in said
    assert "drafter (model): 2 of 10 labelled" in said


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ([], "Give --labeller NAME"),
        (["--labeller", " "], "no usable name"),
        (["--labeller", "Drafter"], "Add --model"),
        (["--import", "absent.csv"], "Cannot read absent.csv"),
        (["--agreement", "--export", "x.csv"], "only one of"),
    ],
)
def test_bad_usage_is_explained(tmp_path, capsys, arguments, complaint):
    study = Results(tmp_path)
    study.label("drafter", study.add(NOT_PROVEN), ["real"], "model")
    assert study.command("label", *arguments) == 2
    assert complaint in capsys.readouterr().err
