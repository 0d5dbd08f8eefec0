"""What the agent and the person hear from turn to turn, with the real pipeline."""

import json
import re

import pytest

from tests.library import SOURCE, TESTS

OPEN = "1 warning from an earlier turn is still open."
SEE = "See `provediff last`."
NO_PROOF_DUE = "provediff PASS: Nothing in this change needs a proof."


def to_agent(answer):
    return answer[0].get("reason", "")


def to_person(answer):
    return answer[0].get("systemMessage", "")


def findings_in_last(cli):
    receipt = json.loads(cli("last", "--json")[1].partition("\nThe turn that ended")[0])
    return [each for each in receipt["findings"] if each["severity"] != "info" or "x-accepted" in each]


def add_discount(library):
    return library.edit(SOURCE, "        return days * 20", "        return min(days * 20, 900)")


def test_ten_turns_on_a_branch(claude, library, cli):
    library.git("checkout", "-q", "change")

    def turn(work, **stop):
        claude.start()
        work()
        return claude.stop(**stop)

    def write_docs(text):
        return lambda: library.write({"README.md": text})

    # 1. A fix with its test.
    answer = turn(lambda: library.fix().prove())
    assert to_person(answer).startswith("provediff PASS: 1 test proves this change.")

    # 2. An edit that no test proves goes to the agent, with what it does. The agent replies.
    asked = to_agent(turn(lambda: add_discount(library)))
    assert re.search(r"\| fine\(\d+\)   was \d+, now 900", asked)
    assert "Was this meant?" in asked and "accept" not in asked
    answer = claude.stop(reply="The council capped fines at nine pounds.")
    assert to_person(answer) == f"provediff WARN: Behaviour changed, and no test notices. {SEE}"
    [warning] = findings_in_last(cli)
    assert warning["x-answer"] == "The council capped fines at nine pounds."

    # 3. A question changes nothing, and gets no word.
    assert turn(lambda: None) == [{}]

    # 4. Docs need no proof, but the warning is not forgotten, and the agent is not asked again.
    assert to_person(turn(write_docs("Fines\n"))) == f"{NO_PROOF_DUE} {OPEN} {SEE}"
    shown = cli("last")[1]
    assert shown.startswith("WARN") and "The agent replied: The council capped" in shown

    # 5. The agent accepts it, which the person has to hear.
    key = warning["x-key"]
    answer = turn(lambda: cli("accept", key, "--reason", "Agreed cap"))
    assert to_person(answer) == f'provediff: Accepted during this turn: {key} ("Agreed cap"). {SEE}'
    assert cli("last")[1].startswith("PASS") and findings_in_last(cli)[0]["x-accepted"] == "Agreed cap"

    # 6. It holds in the next turn.
    assert to_person(turn(write_docs("Fines are capped.\n"))) == f"{NO_PROOF_DUE} {SEE}"

    # 7. It lapses with an edit to that code, which is a new question.
    assert "now 950" in to_agent(turn(lambda: library.edit(SOURCE, "900", "950")))
    assert to_person(claude.stop(reply="They changed their minds.")).startswith("provediff WARN")
    [warning] = findings_in_last(cli)
    assert warning["x-key"] != key and "x-accepted" not in warning
    assert "lapsed" in cli("accept", "--list")[1]

    # 8. A commit changes no file, and closes nothing.
    assert turn(library.commit) == [{}]
    assert findings_in_last(cli) == [warning]

    # 9. Nor does a rebase, and the work that arrives with it is not the agent's.
    library.git("checkout", "-q", "main")
    library.write({"lending/hours.py": "def opens():\n    return 9\n"}).commit().git(
        "checkout", "-q", "change"
    )
    answer = turn(lambda: library.git("rebase", "-q", "main"))
    assert not to_agent(answer)
    assert [each["x-key"] for each in findings_in_last(cli)] == [warning["x-key"]]

    # 10. A test for the cap closes it.
    answer = turn(lambda: library.add_test("cap", "self.assertEqual(fine(100), 950)"))
    assert to_person(answer) == f"provediff PASS: A warning from an earlier turn is now closed. {SEE}"
    assert findings_in_last(cli) == []


def leave_a_warning(claude, library):
    claude.start()
    add_discount(library)
    assert to_agent(claude.stop())
    assert to_person(claude.stop(reply="Meant.")).startswith("provediff WARN")


def test_undoing_an_unproven_change_closes_its_warning_and_needs_no_proof(claude, library, cli):
    leave_a_warning(claude, library)
    claude.start()
    library.git("checkout", "--", SOURCE)
    assert to_person(claude.stop()).startswith("provediff PASS")
    assert findings_in_last(cli) == []


def test_a_warning_stays_on_its_own_branch(claude, library, cli):
    library.git("checkout", "-q", "change")
    leave_a_warning(claude, library)
    library.commit().git("checkout", "-q", "main")
    claude.start()
    library.write({"README.md": "Fines\n"})
    assert to_person(claude.stop()) == f"{NO_PROOF_DUE} {SEE}"
    library.commit().git("checkout", "-q", "change")
    claude.start()
    library.write({"NOTES.md": "Fines\n"})
    assert OPEN in to_person(claude.stop())


@pytest.mark.parametrize(
    ("new", "line"),
    [
        ("days = renewals * 7\n    return days + 14", "provediff PASS: A refactor"),
        ("return 14 + min(renewals, 2) * 7", "provediff WARN: This refactor changes behaviour"),
    ],
)
def test_the_reply_that_it_is_a_refactor_is_checked(new, line, claude, library):
    library.edit(TESTS, "self.assertEqual(loan_days(2), 28)", "self.assertTrue(loan_days(2))").commit()
    claude.start()
    library.edit(SOURCE, "return 14 + renewals * 7", new)
    assert to_agent(claude.stop())
    assert to_person(claude.stop(reply="This is a refactor.")).startswith(line)


def test_last_writes_every_form_and_runs_nothing(claude, library, cli, tmp_path, monkeypatch):
    leave_a_warning(claude, library)
    monkeypatch.delattr("provediff.pipeline.verify.verify_change")
    forms = {form: tmp_path / "out" / form for form in ("json", "md", "html", "sarif")}
    assert cli("last", *(f"--receipt-{form}={path}" for form, path in forms.items()))[0] == 0
    assert all("Meant." in path.read_text() for path in forms.values())
    assert "min" in forms["html"].read_text()

    library.append(SOURCE, "# later\n")
    assert "Files have changed since" in cli("last")[1]
