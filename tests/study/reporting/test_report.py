import json

import pytest
from msgspec.structs import replace

from provediff.judge import failing
from provediff.model.analysis import Analysis
from provediff.model.change import Change
from provediff.model.evidence import UNKNOWN, Evidence, HeadTest, Observation, ProjectEvidence, Suite
from provediff.model.project import Project
from provediff.model.receipt import Finding, TestCounts
from provediff.model.run import TestId
from provediff.study.freezing import amend_study, freeze_study
from provediff.study.reporting.report import build_report
from provediff.study.reporting.shape import Failures, Proofs
from provediff.study.reporting.wording import summary_lines
from tests.study.browser import browser, page  # noqa: F401
from tests.study.results import HOSTILE, IDLE, NOT_PROVEN, PROVES, Results


@pytest.fixture
def study(tmp_path):
    return Results(tmp_path)


def groups(study):
    return {group.id: group for group in build_report(study.folder).groups}


def counts(*rates):
    return [(rate.count, rate.of) for rate in rates]


def test_each_share_has_its_own_denominator(study):
    uncompared = [replace(IDLE, before="missing"), replace(IDLE, after="skip", verdict="skipped")]
    study.add(
        proofs=[PROVES, replace(PROVES, strength="existence"), PROVES, IDLE, *uncompared], agent="codex"
    )
    study.add(
        NOT_PROVEN, proofs=[replace(PROVES, hollow="it reads the source")], agent="devin", repo="acme/other"
    )
    study.add(
        Finding("provediff/setup-failed", "warn", "No test could run"), status="setup-failed", agent="codex"
    )
    study.add(status=None, agent="codex")
    study.add(Finding("deps-changed", "info", "Dependencies changed"), proofs=[PROVES])
    study.add(status="missing", group="unknown")

    found = groups(study)

    agents = found["agents"]
    assert list(found) == ["all", "agents", "people", "unattributed", "agent:codex", "agent:devin"]
    assert counts(found["all"].ran, agents.ran, found["agent:codex"].ran) == [(3, 5), (2, 3), (1, 2)]
    assert {status: n for status, n in agents.statuses.items() if n} == {
        "ran": 2,
        "setup-failed": 1,
        "not-run": 1,
    }
    assert agents.proofs == Proofs(compared=5, proving=3, only_by_name=1, hollow=1, not_compared=2)
    assert (agents.proof_rate_pooled.value, agents.proof_rate_per_change.value) == (0.6, 0.375)
    assert counts(agents.any_proof, agents.not_proven, agents.any_finding) == [(1, 2)] * 3
    assert counts(found["people"].any_finding) == [(0, 1)]
    assert agents.small and agents.findings.count == 2
    differences = build_report(study.folder).agents_minus_people
    assert (differences["notProven"].value, differences["proofRatePooled"].value) == (0.5, -0.4)


def test_a_witness_counts_only_where_it_explains_an_unproven_change(study):
    study.add(replace(NOT_PROVEN, witnesses=("a1b2",)))
    study.add(NOT_PROVEN)
    study.add(Finding("provediff/side-effect", "warn", "It crashes", witnesses=("c3d4",)), proofs=[PROVES])

    assert counts(groups(study)["all"].witnessed) == [(1, 2)]


def test_failing_tests_are_counted_from_what_the_judge_writes(study):
    passed, failed = Observation("pass"), Observation("fail", "no")
    kinds = [("old", passed)] + [("new", passed)] * 2 + [("old", failed)] * 3 + [("old", UNKNOWN)] * 12
    tests = [
        HeadTest(TestId("test_a.py", f"test_{n}"), novelty, failed, base, base)
        for n, (novelty, base) in enumerate(kinds)
    ]
    suite = Suite("finished", TestCounts(1, len(tests), 0, 0, "full"))
    project = ProjectEvidence(Project("", "python"), "pytest", suite=suite, tests=tuple(tests))
    findings = failing.findings(Evidence(Change("a", "b", None, ()), Analysis(()), (project,), ()))
    study.add(*findings, Finding("base-run-failed", "warn", "The tests gave no result on base"))
    study.add()

    everyone = groups(study)["all"]

    assert everyone.failures == Failures(regressed=1, new_or_changed=2, fail_on_base_too=3, no_base_result=12)
    assert counts(everyone.regressions, everyone.no_base_result) == [(1, 2), (12, 18)]


def test_failing_tests_are_counted_in_a_receipt_stored_by_an_older_release(study):
    study.add(
        Finding("test-regressed", "fail", "A test passed before and now fails"),
        Finding("test-failing", "fail", "12 new or changed tests fail"),
    )

    assert groups(study)["all"].failures == Failures(regressed=1, new_or_changed=12)


def test_the_pilots_labels_give_its_figures_and_a_models_drafts_stay_apart(study):
    keys = study.add(*(replace(NOT_PROVEN, line=line) for line in range(1, 75)))
    study.label("me", keys[:73], ["real"] * 5 + ["harmless"] * 57 + ["wrong"] * 9 + ["unclear"] * 2)
    study.label("you", keys[-4:-3], ["real"])
    study.label("drafter", keys, ["real"] * 74, "model")

    report = build_report(study.folder)

    labels = report.groups[0].findings_by_id["change-not-proven"].labels
    confirmed, drafts = labels["confirmed"], labels["modelLabelled"]
    assert counts(confirmed.true, confirmed.worth_acting_on, drafts.true) == [(62, 71), (5, 71), (74, 74)]
    assert (confirmed.unclear, confirmed.unlabelled, confirmed.disputed, drafts.disputed) == (2, 1, 1, 0)
    said = "\n".join(summary_lines(report))
    assert "True, confirmed by people: missed so far, 87.3% (62/71" in said
    assert "Worth acting on, model-labelled: met, 100.0% (74/74" in said


def test_a_models_labels_alone_confirm_nothing(study):
    study.label("drafter", study.add(NOT_PROVEN), ["real"], "model")
    report = build_report(study.folder)
    assert [bar.met for bar in report.bars if bar.basis == "confirmed"] == [None, None]
    said = "\n".join(summary_lines(report))
    assert "Every label is model-labelled" in said and "confirmed by people" not in said


def test_runs_outside_the_frozen_plan_and_a_moved_bar_are_called_out(study, capsys):
    study.add(id="early")
    freeze, _ = freeze_study(study.folder)
    study.add(id="first", status="timeout", record={"frozen": freeze.digest})
    plan = study.folder.registration_file
    plan.write_text(plan.read_text().replace("ran = 0.9", "ran = 0.5"))
    assert study.command("report") == 2
    assert "changed since it was frozen" in capsys.readouterr().err
    digest = amend_study(study.folder, "Too <b>hard</b>").digest
    study.add(id="older", record={"frozen": digest, "tool_version": "0.0.1", "sandbox": False})
    study.add(id="lost", record={"frozen": "another"})
    study.folder.receipt_file("lost").unlink()
    study.add(id="waiting", status=None)
    study.label("me", ["fgone"], ["real"])

    assert study.command("report") == 0

    report = json.loads((study.path / "report.json").read_text())
    assert {caution["id"]: caution["changes"] for caution in report["cautions"]} == {
        "not-run": ["waiting"],
        "no-receipt": ["lost"],
        "other-registration": ["lost"],
        "collected-before-freeze": [],
        "results-before-freeze": [],
        "before-freeze": ["early"],
        "before-amendment": ["first"],
        "other-tool-version": ["older"],
        "no-sandbox": ["older"],
        "stale-labels": [],
    }
    html = (study.path / "report.html").read_text(encoding="utf-8")
    for text in ("FROZEN", freeze.digest, "Too &lt;b&gt;hard", "met so far", "moved from 90%: missed"):
        assert text in html


@pytest.mark.parametrize(
    ("changes", "told"), [(0, "No change has been collected"), (2, "2 changes not yet run")]
)
def test_a_study_with_no_results_says_so(study, capsys, changes, told):
    for _ in range(changes):
        study.add(status=None)
    assert study.command("report") == 0
    html = (study.path / "report.html").read_text(encoding="utf-8")
    assert told in html and told in capsys.readouterr().out
    assert "EXPLORATORY" in html and "not measured" in html and "<svg" not in html


def test_the_page_stands_alone_searches_links_receipts_and_keeps_text_as_text(study, page, capsys):  # noqa: F811
    keys = study.add(replace(NOT_PROVEN, title=HOSTILE), title=HOSTILE, agent="$\\x$<b>代理", repo=HOSTILE)
    study.add(title="Round the totals", id="rounding")
    study.add(status="error", record={"cause": HOSTILE})
    study.label("<img src=x>", keys, ["real"], "model")
    study.label("second", keys, ["wrong"], "model")
    files = [study.path / "report.html", study.path / "report.json"]
    written = set()
    for _ in range(2):
        assert study.command("report") == 0
        written.add(tuple(file.read_bytes() for file in files))
    assert len(written) == 1 and "\x1b" not in capsys.readouterr().out
    requests = []
    page.on("request", lambda request: requests.append(request.url))

    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(files[0].as_uri())

    assert requests == [files[0].as_uri()]
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert page.locator("img, b").count() == 0 and page.evaluate("window.hit") is None
    assert page.locator("#changes").inner_text().count("<script>window.hit=1</script>") == 4
    assert "$\\x$<b>代理" in page.locator("figure svg").first.text_content()
    assert "agree on 0 of 1" in page.inner_text("#agreement")
    assert page.locator("#modelLabelled").count() == 1 and page.locator("#confirmed").count() == 0
    links = page.locator("#changes a").evaluate_all("links => links.map(link => link.getAttribute('href'))")
    assert {study.path / link for link in links} == set(study.path.glob("runs/*.receipt.json"))
    page.fill("#search", "TOTALS person")
    assert page.locator("#changes tbody tr:visible").count() == 1
    assert page.locator("#changes a:visible").get_attribute("href") == "runs/rounding.receipt.json"
