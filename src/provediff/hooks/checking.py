"""Verifies a turn that may have changed something, and says what came of it."""

import contextlib
import signal
import time
from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from provediff.change import open_snapshot
from provediff.change.repository import locate
from provediff.hooks import delivering, messages, replies
from provediff.hooks.agents.base import Answer, Call, Event
from provediff.hooks.history import arrived_at
from provediff.hooks.last import LastRun, load_diffs, load_last, save_diffs, save_last
from provediff.hooks.open_warnings import Memory, OpenWarning, editing_memory
from provediff.hooks.points import Point, inside, load_point, take_point
from provediff.hooks.standing import acceptances_at, standing, with_closed
from provediff.hooks.state import Session, State
from provediff.hooks.worker import Checked, verify_within
from provediff.model.acceptance import Acceptance
from provediff.model.errors import ProvediffError
from provediff.model.options import Options, SavedTree
from provediff.model.receipt import Receipt
from provediff.model.settings import Settings
from provediff.pipeline.rulings import with_acceptances
from provediff.pipeline.settings import load_settings
from provediff.toolchains import all_conventions

_TIDYING_SECONDS = 10
_REPORTING_SECONDS = 15  # to stop the runs and write a receipt, before the check is cut off


def check(state: State, session: Session, call: Call, event: Event) -> Answer:
    start = load_point(state, session.start)
    if start:
        settings = Settings(hook=start.settings, trailers=start.takes_trailers)
    else:
        settings = _settings_of_base(state, session.folder)
    if not settings.hook.enabled:
        session.phase = "ended"
        return Answer()
    turn = _Turn(state, session, call, start, settings)
    try:
        return turn.check(event)
    except Exception as error:
        session.phase, session.line = "ended", messages.could_not_verify(messages.reason_of(error))
        session.resumes = session.start
        turn.save(None, session.line)
        return Answer(session.line)


class _Turn:
    def __init__(
        self, state: State, session: Session, call: Call, start: Point | None, settings: Settings
    ) -> None:
        self._state, self._session, self._call, self._start = state, session, call, start
        self._settings, self._takes_trailers = settings.hook, settings.trailers
        is_quick = settings.hook.mode == "quick"
        self._options = Options(base=settings.hook.base, working=True, quick=is_quick, accepts=False)
        self._tree = ""

    def check(self, event: Event) -> Answer:
        state, session, start = self._state, self._session, self._start
        seen, had_claimed = load_point(state, session.seen), replies.claims_refactor(session)
        replies.take_reply(session, event)
        session.accepted_ns = state.accepted_ns()
        self._repository = locate(Path(state.top))
        now = take_point(state, session.folder)
        session.seen, self._tree = now.id, now.tree
        self._acceptances = acceptances_at(self._repository, now.head, self._takes_trailers)
        self._options = replace(self._since_start(now), refactor=replies.claims_refactor(session))
        if seen and seen.tree == now.tree and had_claimed >= self._options.refactor:
            return self._with_the_same_files(now)
        session.resumes = ""
        broke_settings = start and now.settings_error and not start.settings_error
        if broke_settings and delivering.may_retry(session, now, self._settings):
            session.retries += 1
            session.line = messages.could_not_verify(now.settings_error)
            self.save(None, session.line)
            return delivering.send_back(session, now, messages.broken_settings(now.settings_error))
        self.save(None, messages.UNFINISHED)  # or an older receipt would pass for this turn's
        checked = None if start and start.tree == now.tree else self._verify(self._options)
        if checked is None:
            return self._undone()
        save_diffs(state, now.tree, checked.diffs)
        if checked.receipt.changed_since:
            session.resumes = now.id
        return self._deliver(now, checked)

    def save(self, receipt: Receipt | None, line: str = "") -> None:
        """Makes this the repository's latest result."""
        folder, options = self._session.folder, self._options
        save_last(
            self._state,
            LastRun(time.time(), folder, options, receipt, line, self._tree, self._takes_trailers),
        )

    def _since_start(self, now: Point) -> Options:
        if not (start := self._start):
            return self._options
        if start.head != now.head and (
            arrived := arrived_at(self._repository, start.head, now.moves - start.moves)
        ):
            return replace(self._options, base=arrived)
        return replace(self._options, base=None, since=start.saved)

    def _with_the_same_files(self, now: Point) -> Answer:
        """A reply or an acceptance may still be new."""
        session, last = self._session, load_last(self._state)
        is_untold = session.phase == "sent" or (session.phase == "open" and session.failing)
        if is_untold and last and last.receipt and last.tree == now.tree:
            return self._deliver(now, Checked(last.receipt, load_diffs(self._state, last)))
        return Answer(messages.with_news(session.end_unchanged(), self._accepted_in_this_turn()))

    def _undone(self) -> Answer:
        session = self._session
        was_objected_to = session.phase == "sent" or session.failing
        session.phase, session.failing, session.line = "ended", [], messages.UNDONE if was_objected_to else ""
        self.save(None, messages.UNDONE)
        if since := self._options.since:
            with editing_memory(self._state, self._repository) as memory:
                memory.take_back(since.commit)
        return Answer(messages.with_news(session.line, self._accepted_in_this_turn()))

    def _deliver(self, now: Point, checked: Checked) -> Answer:
        session, settings = self._session, self._settings
        before = self._options.since or SavedTree(checked.receipt.subject.base)
        origins = {path: before for diff in checked.diffs for path in diff.file.paths}
        started_on = self._start.head if self._start else None
        with editing_memory(self._state, self._repository, started_on) as memory:
            receipt = memory.note(replies.with_replies(checked.receipt, session), origins)
            self.save(receipt)
            ruled = with_acceptances(receipt, self._acceptances)
            objections = delivering.objections(session, now, settings, ruled, memory.asked)
            memory.asked += [each.key for each in objections if each.key and each.severity == "warn"]
        warnings = memory.warnings if objections else self._settle(memory, receipt)
        if (closing := with_closed(receipt, memory.warnings, warnings)) != receipt:
            self.save(receipt := closing)
        session.line = messages.for_user(standing(receipt, warnings, self._acceptances))
        if objections:
            return delivering.send_findings(session, now, settings, ruled, objections)
        session.phase = "ended"
        if not session.failing:
            session.retries = 0  # for an agent that never tells us of the next turn's start
        return Answer(messages.with_news(session.line, self._accepted_in_this_turn()))

    def _settle(self, memory: Memory, receipt: Receipt) -> list[OpenWarning]:
        """Closes the earlier warnings that this turn, or the person before it, has mended."""
        if not memory.warnings or self._session.failing:
            return memory.warnings
        from provediff.hooks.settling import Settler  # slow to import

        may_have_tests = receipt.proofs or (self._start and self._start.tree != memory.tree)
        shown = standing(receipt, memory.warnings, self._acceptances).findings if may_have_tests else ()
        unheld = [each.key for each in shown if each.is_earlier and not each.accepted]
        left = Settler(self._repository.top).settle(memory.warnings, unheld, self._receipt_for)
        with editing_memory(self._state, self._repository) as later:
            later.warnings = [*left, *(each for each in later.warnings if each not in memory.warnings)]
            later.tree = self._tree
        return later.warnings

    def _accepted_in_this_turn(self) -> list[Acceptance]:
        """The agent can accept too, so the person has to hear of each."""
        start = self._start
        found = [each for each in self._acceptances if each.made_ns > self._session.started_ns]
        if start and (trailers := [each for each in self._acceptances if not each.made_ns]):
            known = {
                each.key for each in acceptances_at(self._repository, start.head, True) if not each.made_ns
            }
            found += [each for each in trailers if each.key not in known]
        return found

    def _receipt_for(self, options: Options) -> Receipt | None:
        checked = self._verify(options)
        return checked.receipt if checked else None

    def _verify(self, options: Options) -> Checked | None:
        limit = max(min(self._settings.timeout_sec, self._call.seconds - _TIDYING_SECONDS), 0)
        left = limit - (time.time_ns() - self._call.started_ns) / 1e9
        folder = self._session.folder if Path(self._session.folder).is_dir() else self._state.top
        if left > 2 * _REPORTING_SECONDS:
            options = replace(options, time_limit=left - _REPORTING_SECONDS)
        try:
            with _ending_as_interrupt():
                return verify_within(left, folder, options)
        except TimeoutError:
            fix = "Raise hook.timeoutSec and run `provediff init` again, or run `provediff last --recheck`."
            raise ProvediffError(f"It took over {limit:g} s.", fix) from None


def _settings_of_base(state: State, folder: str) -> Settings:
    """With no starting point, the files on disk are the change, and have no say."""
    for base in (None, "HEAD"):
        options = Options(base=base, head="HEAD")
        with (
            contextlib.suppress(ProvediffError),
            open_snapshot(
                Path(state.top), options, all_conventions().install_layout, may_be_empty=True
            ) as snapshot,
        ):
            return load_settings(snapshot.tree("base"), inside(state, folder))[0]
    return Settings()


@contextlib.contextmanager
def _ending_as_interrupt() -> Iterator[None]:
    """So that the tests end with us."""
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, previous)
