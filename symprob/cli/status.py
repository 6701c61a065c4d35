"""A line on a terminal that says how far long work has come."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic
from typing import TextIO

from symprob.progress import reporting_to

_PATIENCE = 0.7


@contextmanager
def showing_progress(stream: TextIO) -> Iterator[None]:
    """The line is wiped when the block ends. Quick work shows nothing, and nor does a file or a pipe."""
    start, shown = monotonic(), ""

    def show(task: str, done: float) -> None:
        nonlocal shown
        if monotonic() - start >= _PATIENCE and (text := f"{task}: {done:4.0%}") != shown and stream.isatty():
            print(f"\r{text.ljust(len(shown))}", end="", file=stream, flush=True)
            shown = text

    try:
        with reporting_to(show):
            yield
    finally:
        if shown:
            print(f"\r{' ' * len(shown)}\r", end="", file=stream, flush=True)
