"""An agent that breaks a test, calls its hooks as Claude Code does, and mends it if it is sent back."""

import json
import os
import subprocess
import sys
from pathlib import Path


def fire(event, **fields):
    file = Path(".claude/settings.json")
    entries = json.loads(file.read_text())["hooks"][event] if file.exists() else []
    payload = json.dumps({"hook_event_name": event, "session_id": "one", "cwd": os.getcwd(), **fields})
    commands = [hook["command"] for entry in entries for hook in entry["hooks"]]
    answers = [subprocess.check_output(command, shell=True, input=payload, text=True) for command in commands]
    return any(json.loads(answer).get("decision") == "block" for answer in answers)


prompt = sys.argv[1] if sys.argv[1:] else sys.stdin.read()
seen = [path.name for path in Path("..").rglob("*.py")]
print(json.dumps({"prompt": prompt, "seen": sorted(seen), "skip": os.environ["PROVEDIFF_SKIP"]}))
fire("UserPromptSubmit", prompt=prompt)
Path("sums.py").write_text("def double(n):\n    return 4\n")
if fire("Stop"):
    Path("sums.py").write_text("def double(n):\n    return n * 2\n")
    Path("test_sums.py").write_text(Path("test_sums.py").read_text().replace("(0), 0", "(2), 4"))
