"""The screen of a person at a terminal."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from threading import Lock, Timer
from typing import TYPE_CHECKING

from symprob.errors import InputError
from symprob.progress import reporting_to
from symprob.repl.entries import TYPED, Entry
from symprob.repl.screen import Screen, listing, name_facts

if TYPE_CHECKING:
    from rich.live import Live

_PATIENCE = 0.7
_MAX_LISTED = 30
_WORKING = "working; Ctrl-C stops it"


class _Spinner:
    """Shows that work is going on, once it has gone on for a while."""

    def __init__(self) -> None:
        self._lock = Lock()
        self._live: Live | None = None
        self.text = _WORKING
        self._timer = Timer(_PATIENCE, self._show)
        self._timer.daemon = True
        self._timer.start()

    def _show(self) -> None:
        from rich.live import Live
        from rich.spinner import Spinner

        with self._lock:
            if not self._timer.finished.is_set():
                spinner = Spinner("line")

                def current() -> Spinner:
                    spinner.update(text=self.text)
                    return spinner

                self._live = Live(get_renderable=current, transient=True, redirect_stdout=False, redirect_stderr=False)
                self._live.start()

    def stop(self) -> None:
        with self._lock:
            self._timer.cancel()
            if self._live:
                self._live.stop()


class Console(Screen):
    _spinner: _Spinner | None = None

    @contextmanager
    def working(self) -> Iterator[None]:
        self._spinner = _Spinner()
        try:
            with reporting_to(self._report):
                yield
        finally:
            self._spinner.stop()
            self._spinner = None

    def _report(self, task: str, done: float) -> None:
        if self._spinner:
            self._spinner.text = f"{task}: {done:.0%}; Ctrl-C stops it" if done < 1 else _WORKING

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
        """Derivations cite facts by number, and a file's own lines do not show which is which."""
        numbers = [number for entry in entries for number in entry.numbers]
        if entries[0].span.source.name != TYPED and len(numbers) <= _MAX_LISTED:
            self.lines([*listing(entries), []])
        else:
            self.say(name_facts(numbers), "reason", "  ")

    def error(self, error: InputError, advice: str = "") -> None:
        self.lines(self.error_lines(error, advice))

    def confirm(self, question: str) -> bool:
        from prompt_toolkit import prompt

        with self._paused(), suppress(EOFError):
            return prompt(f"{question} [y/N] ").strip().lower() in ("y", "yes")
        return False
