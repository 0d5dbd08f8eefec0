"""What is compared with what, and when the agent hears of it."""

import os
import shutil
from pathlib import Path

import pytest

from provediff.model.receipt import Finding
from tests.library import SOURCE, TESTS
from tests.render.receipts import NOT_PROVEN, REGRESSED, SKIPPED, resting_on, witness


def heard(answer):
    [only] = answer
    return "agent" if "reason" in only else only.get("systemMessage", "").partition(":")[0]


def test_commits_on_main_are_checked_and_the_users_edits_are_not(claude, library, verifier):
    library.break_loans().write({"notes.py": "mine = 1\n"})
    claude.start()
    library.prove().commit()
    claude.stop()
    assert verifier.changed_files(library) == [TESTS]
    assert verifier.calls[0][1].quick


@pytest.mark.parametrize("name", ["change-not-proven", "provediff/side-effect", None])
def test_a_witness_goes_to_the_agent_only_if_a_warning_rests_on_it(name, claude, library, verifier):
    verifier.witnesses = (witness(),)
    verifier.findings = [resting_on(witness(), name=name)] if name else []
    claude.start()
    library.fix()
    answer = claude.stop()
    assert heard(answer) == ("agent" if name else "provediff PASS")
    assert ("| fine(3)   was 0, now 60" in str(answer)) == bool(name)


def test_an_interrupted_turn_keeps_its_starting_point(claude, library, verifier):
    claude.start()
    library.fix()
    claude.start()
    library.prove()
    claude.stop()
    assert verifier.changed_files(library) == [SOURCE, TESTS]


def test_committing_the_users_edits_is_no_change(claude, library, verifier):
    library.fix()
    claude.start()
    library.commit()
    assert (claude.stop(), verifier.calls) == ([{}], [])


@pytest.mark.parametrize(
    "arrival", [["checkout", "-q", "change"], ["pull", "-q", "--ff-only", ".", "change"]]
)
def test_commits_that_only_arrived_are_not_blamed_on_the_agent(arrival, claude, library, verifier):
    library.git("checkout", "-q", "change")
    library.fix().commit().git("checkout", "-q", "main")
    claude.start()
    library.git(*arrival)
    library.prove().commit()
    claude.stop()
    assert verifier.changed_files(library) == [TESTS]


def test_the_agents_own_branch_is_checked_after_it_leaves_and_returns(claude, library, verifier):
    claude.start()
    library.git("checkout", "-qb", "own")
    library.fix().commit().git("checkout", "-qb", "other")
    claude.stop()
    assert verifier.changed_files(library) == [SOURCE]


def test_with_no_starting_point_the_bases_settings_decide(claude, library, verifier):
    library.git("tag", "release")
    library.write({"provediff.toml": '[hook]\nbase = "release"\nmode = "full"\n'}).commit()
    library.write({"provediff.toml": "hook.enabled = false\n"})
    assert heard(claude.stop()) == "provediff PASS"
    assert (verifier.calls[0][1].base, verifier.calls[0][1].quick) == ("release", False)


def test_the_change_cannot_switch_the_hook_off_but_the_user_can(claude, library, verifier):
    verifier.findings = [REGRESSED]
    claude.start()
    library.write({"provediff.toml": "hook.enabled = false\n"})
    assert heard(claude.stop()) == "agent"
    claude.start(session="two")
    library.fix()
    assert (claude.stop(session="two"), len(verifier.calls)) == ([{}], 1)


def test_settings_that_the_change_broke_go_back(claude, library):
    claude.start()
    library.write({"provediff.toml": "nonsense = 1\n"})
    assert 'unknown key "nonsense"' in claude.stop()[0]["reason"]


def test_an_agent_that_left_the_folder_is_still_checked(claude, library, verifier, tmp_path, monkeypatch):
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(library.path))
    claude.start().folder = tmp_path
    library.fix()
    assert heard(claude.stop()) == "provediff PASS"


def test_outside_a_repository_nothing_is_said(claude, tmp_path):
    claude.folder = tmp_path
    assert claude.start().stop() == [{}]
    assert not (tmp_path / "state").exists()


@pytest.mark.parametrize("variable", ["PROVEDIFF_SKIP", "TRUSTBUT_SKIP"])
def test_a_variable_switches_the_hook_off(variable, claude, library, verifier, monkeypatch):
    monkeypatch.setenv(variable, "1")
    library.fix()
    assert (claude.stop(), verifier.calls) == ([{}], [])


def test_the_same_files_never_go_back_twice(claude, library, verifier):
    verifier.findings = [REGRESSED]
    claude.start()
    library.break_loans()
    assert [heard(claude.stop()) for _ in range(3)] == ["agent", "provediff FAIL", ""]
    library.write({"try.py": ""})
    assert heard(claude.stop()) == "agent"
    library.write({"try.py": None})
    assert heard(claude.stop()) == "provediff FAIL"


def test_a_failure_stays_visible_in_later_turns_until_it_is_committed(claude, library, verifier):
    verifier.findings = [REGRESSED]
    claude.start()
    library.break_loans()
    assert [heard(claude.stop()) for _ in range(2)] == ["agent", "provediff FAIL"]
    assert heard(claude.start().stop()) == "provediff FAIL"
    claude.start()
    library.prove()
    assert heard(claude.stop()) == "provediff FAIL"
    assert verifier.changed_files(library) == [SOURCE, TESTS]
    library.commit()
    assert claude.start().stop() == [{}]


def test_a_new_failure_goes_back_though_an_old_one_was_given_up(claude, library, verifier):
    for name in ("test_a", "test_b"):
        verifier.findings = [Finding("test-regressed", "fail", "A test fails", TESTS, subjects=(name,))]
        claude.start()
        library.append(SOURCE, "# edit\n")
        assert [heard(claude.stop()) for _ in range(2)] == ["agent", "provediff FAIL"]


@pytest.mark.parametrize("finding", [NOT_PROVEN, Finding("provediff/hides-failure", "warn", "Deleted")])
def test_a_missing_proof_goes_back_once(finding, claude, library, verifier):
    verifier.findings = [finding]
    claude.start()
    library.fix()
    assert "or say in your reply why it is not needed" in claude.stop()[0]["reason"]
    library.append(SOURCE, "# no test can\n")
    assert heard(claude.stop()) == "provediff WARN"


@pytest.mark.parametrize(("setting", "finding"), [("hook.askForTests = false", NOT_PROVEN), ("", SKIPPED)])
def test_other_warnings_go_to_the_user(setting, finding, claude, library, verifier):
    verifier.findings = [finding]
    library.write({"provediff.toml": setting})
    claude.start()
    library.fix()
    assert heard(claude.stop()) == "provediff WARN"


def test_the_time_limit_stays_below_the_agents(claude, library, verifier):
    library.write({"provediff.toml": "hook.timeoutSec = 5000"})
    claude.start()
    library.fix()
    claude.stop()
    assert verifier.calls[0][0] <= 585


@pytest.mark.parametrize("damage", [b"", b"{", b'{"phase": 3}', b"[1, 2, 3]\n"])
def test_damaged_state_counts_as_none(damage, claude, library, verifier, state):
    claude.start()
    for file in filter(Path.is_file, Path(state.folder).rglob("*")):
        file.write_bytes(damage)
    library.fix()
    assert heard(claude.stop()) == "provediff PASS"


def test_old_state_is_pruned_and_what_a_session_needs_is_kept(claude, library, state):
    claude.start(session="gone").start()
    needed, folder = state.session("one").start, Path(state.folder)
    other = shutil.copytree(folder, folder.parents[1] / "hooks-0" / "other")
    for number in range(15):
        (folder / "points" / f"unused{number}").mkdir()
    for path in (other / "sessions", folder / "points" / needed, *folder.glob("sessions/gone*")):
        os.utime(path, (0, 0))
    library.fix()
    claude.start(session="two")
    assert not other.exists() and state.session("gone") is None
    assert len(list(folder.glob("points/*"))) == 11 and (folder / "points" / needed).exists()
