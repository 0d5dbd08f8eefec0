"""Starts the `setup` command, waits until it is ready, and runs a test command beside it.

One process does both so that they share a sandbox. Whoever started it ends the whole tree afterwards.
With no test command, it says that `setup` is ready, and waits to be ended.
"""

import json
import re
import shutil
import subprocess
import sys
import time

SETUP_FAILED = 125
LEAST_WAIT_FOR_PATTERN = 60.0


def printed(log: str) -> str:
    with open(log, encoding="utf-8", errors="replace") as file:
        return file.read()


def wait_until_ready(setup: "subprocess.Popen[bytes]", log: str, pattern: str, seconds: float) -> str:
    """Waits for the `setup` command to get ready. Gives the reason if it does not, and else nothing."""
    deadline = time.monotonic() + (max(seconds, LEAST_WAIT_FOR_PATTERN) if pattern else seconds)
    while time.monotonic() < deadline:
        code = setup.poll()
        if code:
            return f"exited with {code}"
        # A command that exits with 0 may have left a server behind, which has yet to print the pattern.
        if re.search(pattern, printed(log), re.MULTILINE) if pattern else code == 0:
            return ""
        time.sleep(0.02)
    return f"never printed {pattern!r}" if pattern else ""


def main() -> int:
    job = json.loads(sys.argv[1])
    with open(job["log"], "wb") as log:
        setup = subprocess.Popen(job["setup"], shell=True, cwd=job["cwd"], stdout=log, stderr=log)
    if trouble := wait_until_ready(setup, job["log"], job["pattern"], job["seconds"]):
        sys.stderr.write(f"{printed(job['log'])[-2000:]}\nerror: the setup command {trouble}\n")
        return SETUP_FAILED
    if not job["argv"]:
        print("ready", flush=True)
        return len(sys.stdin.read())
    program, *words = job["argv"]
    if job["shell"]:
        return subprocess.call(program, shell=True)
    return subprocess.call([shutil.which(program) or program, *words])  # Windows finds no mvn.cmd by itself


if __name__ == "__main__":
    sys.exit(main())
