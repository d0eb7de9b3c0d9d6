"""Interrupt work that has failed to look at the clock.

It takes a signal, so it works only in the main thread, not on Windows, and not where the program around us
has set an alarm of its own. There, the work's own looks at the clock are all that stops it.
"""

from __future__ import annotations

import signal
from collections.abc import Iterator
from contextlib import contextmanager
from threading import current_thread, main_thread
from types import FrameType

GRACE = 2.0  # seconds, in which work that did see the clock can record what it found
_AGAIN = 0.1
_NEVER = 1e8  # a timer cannot be set much later than this


class Overdue(BaseException):
    """Not an `Exception`, so that nothing on the way out takes it for a fault and carries on."""


@contextmanager
def alarm(seconds: float) -> Iterator[None]:
    is_free = hasattr(signal, "SIGALRM") and signal.getsignal(signal.SIGALRM) == signal.SIG_DFL
    if not is_free or current_thread() is not main_thread():
        yield
        return
    signal.signal(signal.SIGALRM, _ring)
    try:
        signal.setitimer(signal.ITIMER_REAL, min(max(seconds, 0) + GRACE, _NEVER))
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, signal.SIG_DFL)


def _ring(_: int, frame: FrameType | None) -> None:
    while frame and frame.f_code.co_name != "_find_and_load":
        frame = frame.f_back
    if frame is None:
        # Given back here too, since this may cut short the very lines that would do so.
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        raise Overdue
    # A package that was half imported could spoil every later claim.
    signal.setitimer(signal.ITIMER_REAL, _AGAIN)
