"""A stand-in model on loopback that follows a script, in the four wire formats that the agents use."""

import itertools
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

_SHELLS = ("Bash", "bash", "exec_command", "shell_command", "run_shell_command")
_BRIEF = "Make the edit in the background."


class Model(ThreadingHTTPServer):
    """Each step is ("run", a shell command), ("say", words) or ("delegate", a subagent's steps).

    `heard` has the request before each of the main agent's.
    """

    def __init__(self, steps):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.steps, self.heard = list(steps), []
        self.delegated, self.calls = [], itertools.count()
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def reply(self, request):
        """Words, or a tool's name and arguments."""
        shell = next((name for name in _names(request.get("tools")) if name in _SHELLS), None)
        if shell is None:  # a title or a summary, not the conversation
            return "ok", None
        is_subagent = _BRIEF in json.dumps(request.get("messages", [])[:1])
        if not is_subagent:
            self.heard.append(json.dumps(request))
        steps = self.delegated if is_subagent else self.steps
        kind, text = steps.pop(0) if steps else ("say", "I have nothing to add.")
        if kind == "delegate":
            self.delegated = text
            return "Agent", {"description": "Edit", "prompt": _BRIEF, "run_in_background": True}
        if kind == "say":
            return text, None
        return shell, {"cmd": text} if shell == "exec_command" else {"command": text, "description": "Edit"}


def _names(tools):
    if isinstance(tools, dict):
        yield tools.get("name")
        tools = [tools.get(key) for key in ("function", "functionDeclarations", "tools")]
    for tool in tools or ():
        yield from _names(tool)


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        path = self.path.partition("?")[0]
        wire = next((wire for ending, wire in _WIRES.items() if path.endswith(ending)), None)
        if wire is None:
            self.send_error(404)
            return
        events = wire(*self.server.reply(request), f"call_{next(self.server.calls)}")
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in events:
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {event if event == '[DONE]' else json.dumps(event)}\n\n".encode())


def _messages(text, arguments, call):
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {
        "id": f"msg_{call}",
        "type": "message",
        "role": "assistant",
        "model": "stand-in",
        "content": [],
    }
    block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": text}
    if arguments:
        block = {"type": "tool_use", "id": call, "name": text, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(arguments)}
    ending = {"stop_reason": "tool_use" if arguments else "end_turn"}
    return [
        {"type": "message_start", "message": message | {"usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": ending, "usage": usage},
        {"type": "message_stop"},
    ]


def _responses(text, arguments, call):
    item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": text}]}
    if arguments:
        item = {"type": "function_call", "call_id": call, "name": text, "arguments": json.dumps(arguments)}
    return [
        {"type": "response.created", "response": {"id": call}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": call}},
    ]


def _chat(text, arguments, call):
    delta = {"role": "assistant", "content": text}
    if arguments:
        function = {"name": text, "arguments": json.dumps(arguments)}
        tool = {"index": 0, "id": call, "type": "function", "function": function}
        delta = {"role": "assistant", "tool_calls": [tool]}
    chunk = {"id": call, "object": "chat.completion.chunk", "created": 1, "model": "stand-in"}
    ending = "tool_calls" if arguments else "stop"
    return [
        chunk | {"choices": [{"index": 0, "delta": delta, "finish_reason": None}]},
        chunk | {"choices": [{"index": 0, "delta": {}, "finish_reason": ending}]},
        "[DONE]",
    ]


def _gemini(text, arguments, call):
    part = {"functionCall": {"name": text, "args": arguments}} if arguments else {"text": text}
    return [{"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}]


_WIRES = {
    "/messages": _messages,
    "/responses": _responses,
    "/chat/completions": _chat,
    ":streamGenerateContent": _gemini,
}
