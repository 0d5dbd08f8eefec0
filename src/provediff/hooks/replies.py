"""Keeps what an agent replies beside the findings that it was sent back for."""

import contextlib
import json
import os

from msgspec.structs import replace

from provediff.hooks.agents.base import Event
from provediff.hooks.state import Session
from provediff.model.receipt import Receipt
from provediff.pipeline.refactor_claim import reply_claims_refactor

_LONGEST = 2000
_LOG_TAIL_BYTES = 1 << 20


def take_reply(session: Session, event: Event) -> None:
    """Notes the agent's last message as its reply to whatever we were waiting for."""
    latest = event.words.removeprefix(f"{session.said}\n")  # Gemini CLI gives all that it said in the turn
    session.said = event.words
    if session.awaited and (words := (latest or _last_message_in(event.log)).strip()):
        text = words.encode(errors="replace").decode()
        session.replies |= dict.fromkeys(
            session.awaited, text if len(text) <= _LONGEST else f"{text[:_LONGEST]}..."
        )
    session.awaited = []


def claims_refactor(session: Session) -> bool:
    """Tells whether the agent, asked for a proof in this turn, said that behaviour is the same."""
    return reply_claims_refactor(session.replies.get("change-not-proven", ""))


def with_replies(receipt: Receipt, session: Session) -> Receipt:
    """Puts each reply beside its findings, or beside what a checked claim has left in their place."""
    replies = session.replies | {"provediff/refactor-checked": session.replies.get("change-not-proven", "")}
    findings = (replace(each, answer=replies.get(each.id) or each.answer) for each in receipt.findings)
    return replace(receipt, findings=tuple(findings))


def _last_message_in(log: str) -> str:
    """Reads Copilot's log of events, which has one JSON object on each line."""
    if not os.path.isfile(log):
        return ""
    with contextlib.suppress(OSError), open(log, "rb") as file:
        file.seek(max(os.path.getsize(log) - _LOG_TAIL_BYTES, 0))
        for line in reversed(file.read().splitlines()):
            with contextlib.suppress(ValueError, LookupError, TypeError):
                event = json.loads(line)
                if event["type"] == "user.message":
                    break
                if event["type"] == "assistant.message" and event["data"]["content"]:
                    return str(event["data"]["content"])
    return ""
