"""A time limit that holds inside library code too, so that no submission can stall a class."""

from __future__ import annotations

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from symprob.limits import TimeLimitError, time_limit

# The solver should stop by itself first. The alarm repeats, in case a library swallows the error.
_GRACE, _REPEAT = 0.5, 0.2


def _ring(*_: object) -> None:
    raise TimeLimitError


@contextmanager
def hard_limit(seconds: float) -> Iterator[None]:
    """Alarms exist only in the main thread, and not on Windows. Elsewhere this is `time_limit` alone."""
    usable = hasattr(signal, "setitimer") and threading.current_thread() is threading.main_thread()
    with time_limit(seconds):
        if not usable or signal.getitimer(signal.ITIMER_REAL)[0]:
            yield
            return
        previous = signal.signal(signal.SIGALRM, _ring)
        try:
            signal.setitimer(signal.ITIMER_REAL, min(seconds, 10**6) + _GRACE, _REPEAT)
            yield
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)
            signal.signal(signal.SIGALRM, previous)
