"""Decides whether a receipt goes back to the agent."""

from collections.abc import Collection

from provediff.hooks import messages
from provediff.hooks.agents.base import Answer
from provediff.hooks.points import Point
from provediff.hooks.state import Session
from provediff.model.catalogue import UNPROVEN
from provediff.model.receipt import Finding, Receipt
from provediff.model.settings import HookSettings

_QUESTIONED = (*UNPROVEN, "provediff/side-effect", "provediff/hides-failure", "provediff/left-broken")
_MOST_TREES = 50


def objections(
    session: Session, now: Point, settings: HookSettings, receipt: Receipt, asked: Collection[str]
) -> list[Finding]:
    """Gives the findings to send the agent back for, if any. `asked` are the keys that it has heard of."""
    failures = [finding for finding in receipt.findings if finding.severity == "fail"]
    questions = [
        each
        for each in receipt.findings
        if settings.ask_for_tests and each.severity == "warn" and each.id in _QUESTIONED
        if each.id not in session.asked and each.key not in asked
    ]
    session.failing = [each for finding in failures for each in _identities(finding)]
    if failures:
        is_news = not set(session.failing) <= set(session.given_up)
        return failures + questions if is_news and may_retry(session, now, settings) else []
    may_ask = settings.max_retries and now.tree not in session.sent_trees and not receipt.setup_failed
    return questions if may_ask else []


def send_findings(
    session: Session, now: Point, settings: HookSettings, receipt: Receipt, findings: list[Finding]
) -> Answer:
    """Sends the agent back for these findings. Lesser misses go along, but are worth no trip of their own."""
    session.retries += bool(session.failing)
    if not session.failing:  # else the fix may leave a new question of the same kind
        session.asked = session.asked + [each.id for each in findings]
    session.awaited = [each.id for each in findings]
    misses = [each for each in receipt.findings if each.id in UNPROVEN[1:] and each.severity == "info"]
    lesser = [each for each in misses if not each.judged and not session.failing]
    is_last = session.retries >= settings.max_retries
    return send_back(session, now, messages.for_agent(findings + lesser, is_last, receipt.witnesses))


def may_retry(session: Session, now: Point, settings: HookSettings) -> bool:
    return session.retries < settings.max_retries and now.tree not in session.sent_trees


def send_back(session: Session, now: Point, text: str) -> Answer:
    session.phase = "sent"
    session.sent_trees = [*session.sent_trees, now.tree][-_MOST_TREES:]
    return Answer(to_agent=text)


def _identities(finding: Finding) -> list[str]:
    """What tells this failure from others in later turns: each test that it lists, or else its title."""
    return [f"{finding.id} {finding.file} {name[:200]}" for name in finding.subjects or (finding.title,)]
