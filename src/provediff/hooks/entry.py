"""`provediff hook AGENT`: reads one event and prints one answer. It exits 0 whatever happens."""

from __future__ import annotations

import _thread
import os
import time

from provediff.hooks import light_json
from provediff.hooks.agents import NAMES, load_agent
from provediff.hooks.agents.base import END_SECONDS, START_SECONDS, Agent, Answer, Call
from provediff.hooks.turn import answer

MAX_EVENT_BYTES = 64 << 20
_MARGIN_SECONDS = 5  # by which we answer before the agent gives up on us
_USAGE = f"The usage is `provediff hook {'|'.join(NAMES)} [--agent-timeout SECONDS]`."


class _Line:
    """To the agent. It carries one answer, from whichever thread has one first."""

    def __init__(self) -> None:
        self.agent = Agent()
        self.kind = "end"
        self.deadline = time.monotonic() + START_SECONDS - _MARGIN_SECONDS
        self._unused = _thread.allocate_lock()

    def say(self, result: Answer) -> bool:
        if not self._unused.acquire(blocking=False):
            return False
        if result.to_agent:
            _write(1, self.agent.send_back(result.to_agent))
        elif result.to_user and self.kind == "end":
            _write(1, self.agent.tell_user(result.to_user))
        else:
            _write(1, self.agent.quiet(self.kind))
        if result.to_user:
            _write(2, result.to_user)
        return True

    def watch(self) -> None:
        """For a git, a lock or an input that never ends. Verification has its own, shorter limit."""
        while (left := self.deadline - time.monotonic()) > 0:
            time.sleep(min(left, 1))
        if self.say(Answer("provediff could not verify: the hook ran out of time.")):
            os._exit(0)


def serve(arguments: list[str]) -> None:
    line = _Line()
    try:
        _thread.start_new_thread(line.watch, ())
        result = _respond(arguments, line)
    except BaseException as error:  # an interruption too: to some agents, any other exit is a refusal
        result = Answer(_excuse(error))
    line.say(result)


def _respond(arguments: list[str], line: _Line) -> Answer:
    name, *flags = arguments
    if name in NAMES:
        line.agent = load_agent(name)
    has_limit = len(flags) == 2 and flags[0] == "--agent-timeout" and flags[1].isdecimal()
    if name not in NAMES or (flags and not has_limit):
        return Answer(f"provediff could not verify: the hook's command is wrong. {_USAGE}")
    call = Call(name, (int(flags[1]) if flags else END_SECONDS) - _MARGIN_SECONDS)
    ends = time.monotonic() + call.seconds
    skips = (os.environ.get(variable, "").lower() for variable in ("PROVEDIFF_SKIP", "TRUSTBUT_SKIP"))
    is_skipped = any(value not in ("", "0", "false") for value in skips)
    try:
        payload = _read_event()
        if not isinstance(payload, dict):
            raise ValueError("it is not an object")
        line.agent = line.agent.caller(payload)
        event = line.agent.read(payload)
    except ValueError as error:
        problem = f"provediff could not verify: the input is not an event from {line.agent.title} ({error})."
        return Answer("" if is_skipped else problem)
    line.kind = event.kind
    if event.kind == "end":
        line.deadline = ends
    return Answer() if is_skipped else answer(event, call)


def _read_event() -> object:
    """Reads up to the end of the event, since an agent may leave its end of the pipe open."""
    content = bytearray()
    while not os.isatty(0) and (chunk := os.read(0, 1 << 20)):
        content += chunk
        if len(content) > MAX_EVENT_BYTES:
            raise ValueError(f"it is over {MAX_EVENT_BYTES >> 20} MB")
        if chunk.rstrip().endswith(b"}"):
            try:
                return light_json.loads(bytes(content))
            except ValueError:
                continue
    return light_json.loads(bytes(content))


def _excuse(error: BaseException) -> str:
    try:
        from provediff.hooks.messages import could_not_verify, reason_of

        return could_not_verify(reason_of(error))
    except Exception:  # the install itself is broken
        return f"provediff could not verify: {error!a:.300}"


def _write(descriptor: int, text: str) -> None:
    try:
        with open(descriptor, "wb", closefd=False) as stream:
            stream.write(text.encode(errors="backslashreplace") + b"\n")
    except OSError:
        return  # the agent has gone
