"""Each agent's documented events and answers, and a way to put them to the hook."""

import json
import os
import tempfile

from provediff.hooks.entry import serve

AGENTS = ["claude", "codex", "gemini", "opencode", "cursor", "copilot"]


def event(agent, kind, folder, prompt="Change it.", session="one", reply="Done."):
    is_start, folder = kind == "start", str(folder)
    if agent == "cursor":
        common = {"conversation_id": session, "generation_id": "g", "cursor_version": "3.7.21"}
        own = {"prompt": prompt} if is_start else {"status": "completed", "loop_count": 0}
        name = "beforeSubmitPrompt" if is_start else "stop"
        return common | own | {"hook_event_name": name, "workspace_roots": [folder]}
    if agent == "copilot":
        stop = {"transcriptPath": "t", "stopReason": "end_turn", "stop_hook_active": False}
        return {"sessionId": session, "timestamp": 1, "cwd": folder} | (
            {"prompt": prompt} if is_start else stop
        )
    names = ("BeforeAgent", "AfterAgent") if agent == "gemini" else ("UserPromptSubmit", "Stop")
    common = {"hook_event_name": names[not is_start], "session_id": session, "cwd": folder}
    stop = {
        "claude": {"transcript_path": "t", "stop_hook_active": False, "last_assistant_message": reply},
        "codex": {
            "transcript_path": None,
            "turn_id": "t",
            "stop_hook_active": False,
            "model": "m",
            "last_assistant_message": reply,
        },
        "gemini": {"timestamp": "t", "prompt": prompt, "prompt_response": reply, "stop_hook_active": False},
        "opencode": {"last_assistant_message": reply},
    }
    return common | ({"prompt": prompt} if is_start else stop[agent])


def sent_back(agent, text):
    return [{"followup_message": text} if agent == "cursor" else {"decision": "block", "reason": text}]


def told(agent, line):
    if agent == "copilot":
        return [{"type": "progress", "message": line}, {}]
    return [{} if agent == "cursor" else {"systemMessage": line}]


class Conversation:
    """Runs the hook in this process, through its real descriptors. An answer is a list of JSON lines."""

    def __init__(self, agent, folder, capfd):
        self.agent, self.folder, self._capfd = agent, folder, capfd

    def start(self, **more):
        answer = self.feed(event(self.agent, "start", self.folder, **more))
        assert answer == [{"continue": True} if self.agent == "cursor" else {}]
        return self

    def stop(self, **more):
        return self.feed(event(self.agent, "end", self.folder, **more))

    def feed(self, payload, *arguments):
        usual = os.dup(0)
        with tempfile.TemporaryFile() as stdin:
            stdin.write(payload if isinstance(payload, bytes) else json.dumps(payload).encode())
            stdin.seek(0)
            os.dup2(stdin.fileno(), 0)
            try:
                serve(list(arguments) or [self.agent])
            finally:
                os.dup2(usual, 0)
                os.close(usual)
        output, self.stderr = self._capfd.readouterr()
        return [json.loads(line) for line in output.splitlines()]
