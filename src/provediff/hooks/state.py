"""What the hook remembers, outside the repository. A file that cannot be read counts as absent.

state folder/hooks-<format>/<repository>/
    stamp              the files on disk when we last read them, and the point that they made
    points/<id>/       the files on disk at one moment
    sessions/<id>      where one conversation stands; <id>.lock is held while a hook answers for it
    last.json          the latest check; last-diff.json has its change
    open.json          the warnings that are still open, and the keys that the agent was asked about
"""

from __future__ import annotations

import os
import sys
import time

from provediff.hooks import light_json
from provediff.hooks.stamp import take_stamp
from provediff.host.state_folder import acceptances_file, file_name, state_folder

FORMAT = 1


class Session:
    """Where one conversation with an agent stands.

    `phase` is "open" in a turn, "sent" after we sent the agent back, and "ended" between turns.
    """

    def __init__(self, folder: str) -> None:
        self.phase = ""
        self.folder = folder  # where the turn started
        self.start = ""  # the point that the turn started from, if known
        self.seen = ""  # the point that was last judged
        self.line = ""  # what the user is to be told of it
        self.failing: list[str] = []  # the failures found in it
        self.given_up: list[str] = []  # failures that outlasted an earlier turn
        self.sent_trees: list[str] = []
        self.asked: list[str] = []  # ids of the warnings that went back
        self.awaited: list[str] = []  # ids of the findings that the agent's next words are a reply to
        self.said = ""  # its last message when it was last checked
        self.replies: dict[str, str] = {}  # by finding id
        self.resumes = ""  # the point that the next turn is to start from, as work since then is unchecked
        self.accepted_ns = 0  # when the acceptances had last changed, as we last saw them
        self.retries = 0
        self.route = ""  # the agent whose hook answered last, and when
        self.answered_ns = 0
        self.started_ns = time.time_ns()

    def end_unchanged(self) -> str:
        """Ends a turn whose files are those that were last judged. Returns what the user has yet to hear."""
        is_untold = self.phase == "sent" or (self.phase == "open" and bool(self.failing))
        self.phase = "ended"
        return self.line if is_untold else ""


class State:
    """The hook's stored files for one repository."""

    def __init__(self, top: str) -> None:
        self.top = top
        self.folder = os.path.join(state_folder(), f"hooks-{FORMAT}", file_name(os.path.basename(top), top))

    def path(self, *names: str) -> str:
        return os.path.join(self.folder, *names)

    def read(self, *names: str) -> bytes:
        try:
            with open(self.path(*names), "rb") as file:
                return file.read()
        except OSError:
            return b""

    def write(self, content: bytes, *names: str) -> None:
        path = self.path(*names)
        self.make_folder(*names[:-1])
        with open(draft := f"{path}.{os.getpid()}.tmp", "wb") as file:
            file.write(content)
        os.replace(draft, path)

    def make_folder(self, *names: str) -> None:
        if not os.path.isdir(self.path(*names)):
            os.makedirs(self.folder, 0o700, exist_ok=True)  # it holds the user's code
            os.makedirs(self.path(*names), exist_ok=True)

    def session(self, key: str) -> Session | None:
        session = Session("")
        try:
            stored = light_json.loads(self.read("sessions", file_name(key, key)) or b"{}")
            # What an earlier release did not store keeps its default.
            kinds = ((stored.get(name, usual), usual) for name, usual in vars(session).items())
            if "phase" not in stored or any(type(value) is not type(usual) for value, usual in kinds):
                return None
        except (ValueError, AttributeError):
            return None
        vars(session).update(stored)
        return session

    def save_session(self, key: str, session: Session) -> None:
        self.write(light_json.dumps(vars(session)).encode(), "sessions", file_name(key, key))

    def lock(self, key: str = "") -> int:
        """Waits for a session's lock, or the points'. Closing the descriptor frees it, as does dying.

        host.locks would do, but for what it imports.
        """
        self.make_folder("sessions")
        path = self.path("sessions", f"{file_name(key, key)}.lock") if key else self.path("points.lock")
        descriptor = os.open(path, os.O_RDWR | os.O_CREAT | os.O_TRUNC, 0o600)  # truncating marks it as used
        if sys.platform == "win32":
            import msvcrt

            while True:
                try:
                    msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
                    break
                except PermissionError:
                    time.sleep(0.05)
        else:
            import fcntl

            fcntl.flock(descriptor, fcntl.LOCK_EX)
        return descriptor

    def point_if_unchanged(self, folder: str) -> str | None:
        """Returns the point that we last made for `folder`, if the files on disk are surely the same."""
        header, _, stamp = self.read("stamp").partition(b"\n")
        try:
            point, its_folder, watched = light_json.loads(header or b"[]")
            if its_folder == folder and take_stamp(self.top, watched) == stamp:
                os.utime(self.path("points", point))  # in use, so not to be pruned
                return str(point)
        except (ValueError, TypeError, OSError):
            pass
        return None

    def accepted_ns(self) -> int:
        """Returns when the repository's acceptances last changed."""
        try:
            return os.stat(acceptances_file(self.top)).st_mtime_ns
        except OSError:
            return 0

    def save_stamp(self, point: str, folder: str, watched: list[str], stamp: bytes) -> None:
        self.write(light_json.dumps([point, folder, watched]).encode() + b"\n" + stamp, "stamp")
