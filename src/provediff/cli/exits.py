"""Exit codes, and the one place where errors and signals become them."""

import contextlib
import signal
import sys
import tempfile
import traceback
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

import click

from provediff import __version__
from provediff.cli.streams import complain
from provediff.model.errors import ProvediffError

if TYPE_CHECKING:
    from provediff.model.receipt import Receipt

OK = 0
FAILED = 1
UNUSABLE = 2  # bad usage, nothing to verify, no environment, or a bug of ours
_SIGNALLED = 128  # plus the signal's number, as shells report it


def for_receipt(receipt: "Receipt", strict: bool) -> int:
    if receipt.setup_failed:
        return UNUSABLE
    return FAILED if receipt.verdict == "fail" or (strict and receipt.verdict == "warn") else OK


def guarded(action: Callable[[], int]) -> int:
    with _signals_as_interrupts() as received:
        try:
            return action()
        except click.ClickException as error:
            error.show()
        except (KeyboardInterrupt, click.Abort):
            complain("Interrupted.")
            return _SIGNALLED + (received[0] if received else signal.SIGINT)
        except ProvediffError as error:
            complain(error.cause, error.fix)
        except Exception as error:
            _report_crash(error)
    return UNUSABLE


@contextlib.contextmanager
def _signals_as_interrupts() -> Iterator[list[int]]:
    """Each way of being told to stop unwinds as Ctrl-C does, so that tests end and checkouts go."""
    received: list[int] = []

    def interrupt(number: int, frame: object) -> None:
        received.append(number)
        # Wrappers often send the signal twice, and the second must not cut the clean-up short.
        if len(received) != 2:
            raise KeyboardInterrupt

    numbers = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]
    previous = {
        number: signal.signal(number, interrupt)
        for number in numbers
        if signal.getsignal(number) != signal.SIG_IGN  # nohup
    }
    try:
        yield received
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)


def _report_crash(error: Exception) -> None:
    summary = f"{type(error).__name__}: {error}".splitlines()[0][:300]
    try:
        with tempfile.NamedTemporaryFile(
            "w", encoding="utf-8", errors="replace", prefix="provediff-crash-", suffix=".log", delete=False
        ) as log:
            log.write(f"provediff {__version__}, Python {sys.version}, {sys.platform}\n{sys.argv}\n\n")
            traceback.print_exception(error, file=log)
        details = f"The details are in {log.name}"
    except OSError as log_error:
        details = f"No log could be written: {log_error.strerror}."
    if isinstance(error, OSError):
        complain(f"Stopped by a system error. {summary}", details)
    else:
        complain(f"Stopped by a bug in provediff. {summary}", f"Please report it. {details}")
