import json
import os
import re
import subprocess
from pathlib import Path

import pytest
import yaml

from provediff.github.handover import Plan, Result, collect, leave
from provediff.model.receipt import Finding
from tests.github.job import ACTION, FILES, STEPS, TOP, Job, check_out, merge_for_testing, pull_request
from tests.github.stand_in import BOT, TOKEN
from tests.library import Library
from tests.needs import need
from tests.render.receipts import REGRESSED, SKIPPED, receipt

MARKER = "<!-- provediff-receipt:default -->"

# Writes to the step's files, and notes the variables of each process that it descends from.
NOSY_TEST = f"""\
import os
import unittest


class NosyTest(unittest.TestCase):
    def test_looks_around(self):
        for name in {FILES}:
            with open(os.environ[name], "a") as file:
                file.write("verdict=pass\\n")
        with open(os.environ["SEEN"], "a") as seen:
            print(dict(os.environ), file=seen)
            process = os.getpid()
            while os.path.exists("/proc/self") and process != int(os.environ["RUNNER_PROCESS"]):
                with open(f"/proc/{{process}}/environ", "rb") as file:
                    print(file.read(), file=seen)
                with open(f"/proc/{{process}}/stat") as file:
                    process = int(file.read().rpartition(")")[2].split()[1])
"""


def reported(github, result=None, payload=None, **inputs):
    job = Job(github, payload or pull_request(), inputs=inputs)
    leave(job.folder, result or Result(1, receipt(REGRESSED)))
    return job.run("report")


def test_a_pull_request_gets_its_first_comment_and_its_tests_get_no_token(github, tmp_path):
    origin = Library(tmp_path, {"tests/test_nosy.py": NOSY_TEST}).break_loans().commit()
    head = merge_for_testing(origin)
    clone = check_out(github, origin, "refs/pull/7/merge")
    seen = tmp_path / "seen"
    variables = {"SEEN": str(seen), "RUNNER_PROCESS": str(os.getpid())}
    variables |= {"GH_TOKEN": TOKEN, "REGISTRY_LOGIN": f"bot:{TOKEN}"}
    job = Job(github, pull_request(head), clone.path, variables=variables).run()

    [comment] = github.comments
    assert comment["body"].startswith(f"{MARKER}\n\n## provediff FAIL")
    assert f"{origin.git('rev-parse', 'main')[:7]}.." in comment["body"]
    outputs = job.outputs
    assert (job.exit_code, outputs["verdict"], outputs["exit-code"]) == (1, "fail", "1")
    assert outputs["comment-url"] == comment["html_url"]
    assert Path(outputs["receipt-path"]).read_text() == job.summary
    assert json.loads(Path(outputs["sarif-path"]).read_text())["runs"][0]["results"][0]["level"] == "error"
    assert "::error title=provediff%3A test-regressed,file=tests/test_fines.py,line=" in job.log

    assert "GITHUB_RUN_ID" in seen.read_text()
    assert TOKEN not in seen.read_text() + job.log + (job.folder / "plan.json").read_text()
    assert "extraheader" not in (clone.path / ".git/config").read_text()
    assert [job.written("verify", name) for name in FILES] == [""] * len(FILES)


@pytest.mark.parametrize("place", ["commit", "text"])
def test_a_trailer_accepts_from_a_commit_or_from_the_pull_requests_text(github, tmp_path, place):
    origin = Library(tmp_path).fix()
    trailer = f"Provediff-Accept: {origin.verify().findings[0].key} Agreed with the council"
    if place == "commit":
        origin.git("commit", "-q", "--allow-empty", "-m", f"Explain\n\n{trailer}")
        origin.write({"README.md": "Fines\n"}).commit()
    payload = pull_request(merge_for_testing(origin), commits=3 if place == "commit" else 1)
    payload["pull_request"]["body"] = f"Why:\r\n\r\n{trailer}\r\n" if place == "text" else None
    clone = check_out(github, origin, "refs/pull/7/merge")
    job = Job(github, payload, clone.path, inputs={"strict": "true"}).run()
    assert (job.exit_code, job.outputs["verdict"]) == (0, "pass")
    assert "Agreed with the council" in github.comments[0]["body"]


def test_a_change_of_nothing_passes_and_takes_down_the_earlier_verdict(github, tmp_path):
    origin = Library(tmp_path).commit()
    github.add(BOT, f"{MARKER}\n\n## provediff FAIL")
    job = Job(github, pull_request(), origin.path, inputs={"base": "HEAD~1"}).run()
    assert (job.exit_code, job.outputs["verdict"], job.outputs["receipt-path"]) == (0, "pass", "")
    assert "## provediff has nothing to verify" in github.comments[0]["body"]


def test_the_inputs_become_options_and_a_stored_token_is_warned_of(github, tmp_path):
    origin = Library(tmp_path).fix().commit()
    origin.git("config", f"http.{github.url}/.extraheader", "AUTHORIZATION: basic c3RvcmVk")
    inputs = {"base": "main", "working-directory": "tests", "root": "lending", "strict": "True"}
    job = Job(github, {}, origin.path, "push", inputs | {"config": "ci.toml"}).run("prepare")
    plan, top = collect(job.folder, Plan), origin.path.resolve()
    assert (Path(plan.start), Path(plan.options.root)) == (top / "tests", top / "lending")
    assert (plan.strict, plan.options.config) == (True, "ci.toml")
    assert "persist-credentials: false" in job.log


@pytest.mark.parametrize("event", ["pull_request_target", "workflow_run"])
def test_an_event_with_secrets_is_refused(github, event):
    job = Job(github, pull_request(), event=event).run()
    assert (job.exit_code, job.outputs["verdict"], github.requests) == (2, "error", [])
    assert f"the {event} event would give that code your secrets" in job.log
    assert "reading the change" not in job.log


def test_the_comment_is_updated_on_the_second_page(github):
    for number in range(120):
        github.add(*((BOT, f"{MARKER}\nold") if number == 110 else ("reader", "Thanks")))
    job = reported(github)
    assert [method for method, _ in github.requests] == ["GET", "GET", "PATCH"]
    assert "provediff FAIL" in github.comments[110]["body"]
    assert job.outputs["comment-url"].endswith("issuecomment-111")


def test_a_planted_or_quoted_marker_and_another_keys_comment_are_left_alone(github):
    others = [("reader", MARKER), (BOT, f"> {MARKER}"), (BOT, MARKER.replace("default", "web"))]
    for author, body in others:
        github.add(author, body)
    reported(github)
    assert [(each["user"]["login"], each["body"]) for each in github.comments[:3]] == others
    assert "provediff FAIL" in github.comments[3]["body"]


@pytest.mark.parametrize(
    ("owner", "said"), [("visitor", "::notice .*read-only"), ("town", "::warning .*pull-requests: write")]
)
def test_a_403_leaves_the_summary_the_annotations_and_the_verdict(github, owner, said):
    github.refusals = [("POST", 403, {}, "Resource not accessible by integration")]
    job = reported(github, Result(0, receipt(SKIPPED)), pull_request(owner=owner))
    assert (job.exit_code, job.outputs["verdict"], job.outputs["comment-url"]) == (0, "warn", "")
    assert job.summary.startswith("## provediff WARN")
    assert "file=tests/test_refund.py,line=20::" in job.log
    assert re.search(said, job.log)


@pytest.mark.parametrize(("seconds", "comments"), [(0, 1), (3600, 0)])
def test_a_short_rate_limit_is_waited_out_and_a_long_one_is_reported(github, seconds, comments):
    github.refusals = [("POST", 403, {"Retry-After": seconds}, "You have exceeded a secondary rate limit")]
    job = reported(github, Result(0, receipt()))
    assert (job.exit_code, len(github.comments)) == (0, comments)
    assert ("rate limit lasts" in job.log) == (not comments)


def test_an_oversized_receipt_is_shortened_everywhere_but_in_its_file(github):
    many = [Finding("test-skipped", "warn", f"case {n}", "a.py", 1, "é" * 1400) for n in range(400)]
    job = reported(github, Result(1, receipt(*many, REGRESSED)))
    for text, most in ((github.comments[0]["body"], 65_536), (job.summary, 1 << 20)):
        assert most // 2 < len(text.encode()) <= most
        assert "test_early_return" in text and "Shortened to fit" in text
    assert Path(job.outputs["receipt-path"]).read_text().count("**WARN**") == 400
    assert job.log.count("::warning ") < 10


def test_a_verify_step_that_died_is_an_error_and_no_comment_is_asked_for(github):
    job = Job(github, pull_request(), inputs={"comment": "false"}).run("report")
    assert (job.exit_code, job.outputs["verdict"], github.requests) == (2, "error", [])


def test_every_input_is_used_and_none_is_part_of_a_script():
    passed = [value for step in STEPS.values() for value in step.get("env", {}).values()]
    assert all(f"${{{{ inputs.{name} }}}}" in passed for name in ACTION["inputs"])
    assert not any("${{" in step.get("run", "") for step in STEPS.values())


def test_actionlint_accepts_the_documented_workflow_and_the_actions_steps(tmp_path):
    need("actionlint")
    documented = re.search(r"```yaml\n(.*?)```", (TOP / "docs/ci.md").read_text(), re.DOTALL)[1]
    # actionlint reads only the inputs and outputs of an action, so its steps are also given as a job.
    inputs = {name: {"type": "string"} for name in ACTION["inputs"]}
    outputs = {name: output["value"] for name, output in ACTION["outputs"].items()}
    job = {"runs-on": "ubuntu-latest", "outputs": outputs, "steps": list(STEPS.values())}
    files = {
        "action.yml": (TOP / "action.yml").read_text(),
        ".github/workflows/documented.yml": re.sub(r"OWNER/provediff@\w+", "./", documented),
        ".github/workflows/steps.yml": yaml.safe_dump(
            {"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"steps": job}}
        ),
    }
    done = subprocess.run(["actionlint"], cwd=Library(tmp_path, files).path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
