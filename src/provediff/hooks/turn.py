"""Follows a conversation from turn to turn, and answers whatever needs no verification."""

from __future__ import annotations

import os
import time

from provediff.hooks.agents.base import FEEDBACK_MARK, Answer, Call, Event
from provediff.hooks.stamp import find_top
from provediff.hooks.state import Session, State

_SAME_STOP_NS = 600 * 10**9  # other hooks may run between our two
_ABANDONED_NS = 6 * 3600 * 10**9


def answer(event: Event, call: Call) -> Answer:
    place = _place(event) if event.kind != "other" else None
    if place is None:
        return Answer()
    state, folder = place
    lock = state.lock(event.session)
    try:
        session = state.session(event.session) or Session(folder)
        result = Answer()
        if event.kind == "start":
            session = _start(state, session, folder, event)
        elif event.kind != "end":
            session.resumes = session.resumes or (session.seen if session.phase == "ended" else "")
        elif not _is_second_firing(session, call):
            result = _end(state, session, call, event)
            session.route, session.answered_ns = call.route, time.time_ns()
        state.save_session(event.session, session)
        return result
    finally:
        os.close(lock)


def _place(event: Event) -> tuple[State, str] | None:
    """An agent that has wandered out of its project is still answerable for it."""
    places = [(State(top), os.path.realpath(each)) for each in event.folders if (top := find_top(each))]
    if event.kind != "start" and len({state.top for state, _ in places}) > 1:
        known = (place for place in places if place[0].session(event.session) or _is_worktree(place[0].top))
        return next(known, places[0])
    return places[0] if places else None


def _is_worktree(top: str) -> bool:
    try:
        with open(os.path.join(top, ".git"), "rb") as link:
            return b"/worktrees/" in link.read()
    except OSError:
        return False


def _start(state: State, session: Session, folder: str, event: Event) -> Session:
    if session.phase and FEEDBACK_MARK in event.words[:200]:  # our own words, given to the agent as a prompt
        session.phase = "sent"
        return session
    is_recent = time.time_ns() - session.started_ns < _ABANDONED_NS
    if session.phase in ("open", "sent") and (is_recent or not event.is_by_person):
        if event.is_by_person:
            session.awaited = []  # its next words answer the person
        return session  # interrupted, steered or paused: the work so far is still unchecked

    fresh = Session(folder)
    fresh.phase, fresh.accepted_ns = "open", state.accepted_ns()
    point = state.point_if_unchanged(folder)
    if point is None:
        from provediff.hooks.points import note_start

        point = note_start(state, folder)
    fresh.start = fresh.seen = point
    if session.failing and (point == session.seen or _is_uncommitted(state, session.seen, point)):
        # From a new starting point, the failure would pass for one that was always there.
        fresh.start, fresh.seen, fresh.line = session.start, session.seen, session.line
        fresh.failing = fresh.given_up = session.failing
        fresh.sent_trees, fresh.asked, fresh.replies = session.sent_trees, session.asked, session.replies
        fresh.accepted_ns = session.accepted_ns
    elif (unchecked := session.resumes or ("" if event.is_by_person else session.seen)) and (
        point == session.seen or not event.is_by_person or _is_uncommitted(state, session.seen, point)
    ):
        fresh.start, fresh.seen, fresh.resumes = unchecked, session.seen, session.resumes
    return fresh


def _is_uncommitted(state: State, earlier: str, later: str) -> bool:
    from provediff.hooks.points import load_point

    old, new = load_point(state, earlier), load_point(state, later)
    return bool(old and new and old.head == new.head)


def _is_second_firing(session: Session, call: Call) -> bool:
    """Of one stop: it began before the first had answered, or comes from another agent's settings."""
    now = time.time_ns()
    if call.started_ns < session.answered_ns <= now:
        return True
    is_recent = now - session.answered_ns < _SAME_STOP_NS
    return session.phase == "sent" and session.route != call.route and is_recent


def _end(state: State, session: Session, call: Call, event: Event) -> Answer:
    is_routine = session.seen and not session.awaited and session.accepted_ns == state.accepted_ns()
    if is_routine and state.point_if_unchanged(session.folder) == session.seen:
        return Answer(session.end_unchanged())
    from provediff.hooks.checking import check

    return check(state, session, call, event)
