import json
import shlex
import sys
from pathlib import Path

import pytest
from msgspec.structs import replace

from provediff.cli.app import run
from provediff.model.errors import ProvediffError
from provediff.study.folder import StudyFolder, read_record
from provediff.study.trial.conduct import TrialOptions, in_order, run_trial
from provediff.study.trial.records import Design, Result

AGENT = shlex.join([sys.executable, str(Path(__file__).with_name("scripted_agent.py"))])
PROMPT = 'Fix "double". $(echo no) `echo no`; {prompt} é'
TEST = (
    "import unittest, sums\nclass T(unittest.TestCase):\n def test(self): self.assertEqual(sums.double{})\n"
)
TASK = f"""prompt = '''{PROMPT}'''
files."sums.py" = "def double(n): return n"
files."test_sums.py" = '''{TEST.format("(0), 0")}'''
hidden."test_hidden.py" = '''{TEST.format("(5), 10")}'''
reference."sums.py" = "def double(n): return n + n"
"""


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "study.toml").touch()
    (tmp_path / "tasks").mkdir()
    (tmp_path / "tasks" / "double.toml").write_text(TASK, encoding="utf-8")
    return StudyFolder(tmp_path)


def trial(folder, agent, hook="codex", repeats=1, timeout=300):
    return run_trial(folder, TrialOptions(agent, hook, repeats, timeout, folder.path / "tasks"), print)


def log(folder, arm):
    return json.loads((folder.path / "trial" / "attempts" / f"double.1.{arm}.log").read_text())


def test_only_the_arm_with_the_hook_is_sent_back(folder, capsys, monkeypatch):
    monkeypatch.setenv("PROVEDIFF_SKIP", "1")
    words = ["--agent", f"{AGENT} {{prompt}}", "--hook", "claude", "--tasks", str(folder.path / "tasks")]
    assert run(["study", "trial", str(folder.path), *words]) == 0
    result = read_record(folder.path / "trial" / "result.json", Result)
    assert [(arm.passed.count, arm.retries, arm.hook_fired) for arm in result.arms.values()] == [
        (1, 1, 1),
        (0, 0, 0),
    ]
    assert result.exploratory and not result.warnings
    assert log(folder, "without-hook") == {"prompt": PROMPT, "seen": ["sums.py", "test_sums.py"], "skip": "1"}
    said = capsys.readouterr().out
    assert "1/1 passed" in said and "1 retry" in said and "+100 points" in said


def test_a_trial_resumes_and_warns_of_a_hook_that_the_agent_never_calls(folder):
    assert trial(folder, AGENT).warnings[0].startswith("The hook never fired")
    assert log(folder, "with-hook")["prompt"] == PROMPT
    attempts = folder.path / "trial" / "attempts"
    (attempts / "double.1.with-hook.json").unlink()
    kept = (attempts / "double.1.without-hook.json").stat()
    assert trial(folder, AGENT, repeats=2).difference.method == "bootstrap"
    assert (attempts / "double.1.without-hook.json").stat().st_mtime_ns == kept.st_mtime_ns
    assert len(list(attempts.glob("*.json"))) == 4
    assert trial(folder, AGENT).design.repeats == 2
    with pytest.raises(ProvediffError, match="in: hook"):
        trial(folder, AGENT, hook="cursor")


def test_an_agent_that_never_ends_is_stopped_and_graded(folder):
    result = trial(folder, shlex.join([sys.executable, "-c", "import time; time.sleep(999)"]), timeout=1)
    assert [(arm.timed_out, arm.passed.count) for arm in result.arms.values()] == [(1, 0), (1, 0)]


@pytest.mark.parametrize(
    ("agent", "complaint"),
    [
        ("", "no program"),
        ("absent-agent", "no program"),
        ("git 'a", "quotation"),
        ("git 'a {prompt}'", "shell"),
    ],
)
def test_a_command_that_cannot_be_run_as_it_is_meant_is_refused(folder, agent, complaint):
    with pytest.raises(ProvediffError, match=complaint):
        trial(folder, agent)
    assert not (folder.path / "trial").exists()


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ('files."sums.py"', 'files."a/../../sums.py"', "not a plain path"),
        ('files."sums.py"', 'files.".git/config"', "not a plain path"),
        ("reference.", "solution.", "unknown field"),
        ("'''Fix", "'''-Fix", "dash"),
        ('return n"', 'return 10"', "from the start"),
        ("n + n", "n * n", "does not pass"),
        ("test_hidden", "checks", "0 of 0 tests ran"),
    ],
)
def test_an_unsound_task_is_refused_before_any_agent_starts(folder, old, new, complaint):
    (folder.path / "tasks" / "double.toml").write_text(TASK.replace(old, new), encoding="utf-8")
    with pytest.raises(ProvediffError, match=complaint):
        trial(folder, AGENT)


def test_the_order_follows_the_seed_and_mixes_the_arms():
    tasks = dict.fromkeys("abcdefgh", "")
    design = Design(agent="", hook="", tasks=tasks, repeats=1, timeout_sec=1, seed=1, tool_version="")
    order = list(in_order(design))
    assert len(set(order)) == 16 and order != list(in_order(replace(design, seed=2)))
    assert list(in_order(replace(design, repeats=3)))[:16] == order
    assert len({next(arm for name, _, arm in order if name == task) for task in tasks}) == 2
