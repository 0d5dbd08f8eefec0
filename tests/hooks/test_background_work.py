"""Work that goes on after an agent has stopped, and checks that do not get to their end."""

import json
import subprocess
import sys

from tests.hooks.conversation import Conversation, event
from tests.library import SOURCE, TESTS
from tests.render.receipts import REGRESSED

NOTIFICATION = "<task-notification>\n<status>completed</status>\n</task-notification>"


def stop_with(claude, kind):
    tasks = [{"id": "a", "type": kind, "status": "running"}]
    return claude.feed(event("claude", "end", claude.folder) | {"background_tasks": tasks})


def test_a_turn_stays_open_while_a_subagent_works(claude, library, verifier):
    verifier.findings = [REGRESSED]
    claude.start()
    library.prove()
    assert (stop_with(claude, "subagent"), verifier.calls) == ([{}], [])
    library.break_loans()
    assert "test-regressed" in claude.start(prompt=NOTIFICATION).stop()[0]["reason"]
    assert verifier.changed_files(library) == [SOURCE, TESTS]


def test_a_shell_does_not_put_off_the_check_and_its_later_edits_are_checked_too(claude, library, verifier):
    claude.start()
    library.prove()
    assert "provediff PASS" in stop_with(claude, "shell")[0]["systemMessage"]
    library.fix()
    claude.start(prompt=NOTIFICATION).stop()
    assert verifier.changed_files(library) == [SOURCE]


def test_a_subagent_that_outlasts_its_turn_is_checked_with_the_next(library, verifier, capfd):
    codex = Conversation("codex", library.path, capfd)
    assert codex.start().stop() == [{}]
    library.fix()
    codex.feed(event("codex", "end", library.path) | {"hook_event_name": "SubagentStop"})
    codex.start().stop()
    assert verifier.changed_files(library) == [SOURCE]


def test_the_hook_answers_while_its_input_is_still_open(library):
    command = [sys.executable, "-m", "provediff", "hook", "cursor"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as hook:
        hook.stdin.write(json.dumps(event("cursor", "start", library.path)).encode())
        assert json.loads(hook.stdout.readline()) == {"continue": True}


def test_an_interrupted_check_hides_the_older_receipt_and_is_made_up_for(
    claude, library, verifier, cli, monkeypatch
):
    def interrupt(*_):
        raise KeyboardInterrupt

    claude.start()
    library.prove()
    claude.stop()
    claude.start()
    library.fix()
    with monkeypatch.context() as patch:
        patch.setattr("provediff.hooks.checking.verify_within", interrupt)
        assert "interrupted" in claude.stop()[0]["systemMessage"]
    code, said = cli("last")
    assert code == 2 and "was interrupted" in said and "PASS" not in said
    claude.start().stop()
    assert verifier.changed_files(library) == [SOURCE]


def test_copilots_reply_is_read_from_its_log(library, verifier, capfd, cli, tmp_path):
    verifier.findings = [REGRESSED]
    copilot = Conversation("copilot", library.path, capfd).start()
    library.fix()
    copilot.stop()
    said = [{"type": "user.message"}, {"type": "assistant.message", "data": {"content": "It is obsolete."}}]
    (log := tmp_path / "events.jsonl").write_text("\n".join(map(json.dumps, said)))
    copilot.feed(event("copilot", "end", library.path) | {"transcriptPath": str(log)})
    assert "The agent replied: It is obsolete." in cli("last")[1]
