import json

from provediff.cli.app import run
from provediff.model.receipt import Finding
from tests.render.receipts import DEPENDENCIES, REGRESSED, receipt


def test_the_flag_writes_each_finding_with_its_rule_level_and_place(monkeypatch, tmp_path):
    given = receipt(DEPENDENCIES, Finding("no-runner", "warn", "No runner was found"), REGRESSED, REGRESSED)
    monkeypatch.setattr("provediff.pipeline.verify.verify_change", lambda *arguments: given)
    assert run(["verify", "--receipt-sarif", str(tmp_path / "out/r.sarif")]) == 1
    document = json.loads((tmp_path / "out/r.sarif").read_text())
    [only] = document["runs"]
    rules, results = only["tool"]["driver"]["rules"], only["results"]
    assert (document["version"], len(rules)) == ("2.1.0", 3)
    assert all(rule[key]["text"] for rule in rules for key in ("shortDescription", "fullDescription", "help"))
    assert all(rules[result["ruleIndex"]]["id"] == result["ruleId"] for result in results)
    assert [result["level"] for result in results] == ["error", "error", "warning", "note"]
    places = [result["locations"][0]["physicalLocation"] for result in results[1:]]
    assert [(place["artifactLocation"]["uri"], place["region"]["startLine"]) for place in places] == [
        ("tests/test_fines.py", 8),
        ("tests/test_fines.py", 1),
        ("pyproject.toml", 1),
    ]
    assert "assert -50 == 0\nNext: " in results[0]["message"]["text"]
