"""The screen of a person at a terminal."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from threading import Lock, Timer
from typing import TYPE_CHECKING

from symprob.errors import InputError
from symprob.repl.entries import Entry
from symprob.repl.screen import Screen

if TYPE_CHECKING:
    from rich.status import Status

_PATIENCE = 0.7


class _Spinner:
    """Shows that work is going on, once it has gone on for a while."""

    def __init__(self) -> None:
        self._lock = Lock()
        self._status: Status | None = None
        self._timer = Timer(_PATIENCE, self._show)
        self._timer.daemon = True
        self._timer.start()

    def _show(self) -> None:
        from rich.status import Status

        with self._lock:
            if not self._timer.finished.is_set():
                self._status = Status("working; Ctrl-C stops it", spinner="line")
                self._status.start()

    def stop(self) -> None:
        with self._lock:
            self._timer.cancel()
            if self._status:
                self._status.stop()


class Console(Screen):
    _spinner: _Spinner | None = None

    @contextmanager
    def working(self) -> Iterator[None]:
        self._spinner = _Spinner()
        try:
            yield
        finally:
            self._spinner.stop()
            self._spinner = None

    @contextmanager
    def _paused(self) -> Iterator[None]:
        if self._spinner:
            self._spinner.stop()
        yield
        self._spinner = self._spinner and _Spinner()

    def write(self, text: str) -> None:
        with self._paused():
            super().write(text)

    def added(self, entries: Sequence[Entry]) -> None:
        first, last = entries[0].number, entries[-1].numbers[-1]
        self.say(f"fact {first}" if first == last else f"facts {first} to {last}", "reason", "  ")

    def error(self, error: InputError, advice: str = "") -> None:
        self.lines(self.error_lines(error, advice))

    def confirm(self, question: str) -> bool:
        from prompt_toolkit import prompt

        with self._paused(), suppress(EOFError):
            return prompt(f"{question} [y/N] ").strip().lower() in ("y", "yes")
        return False
