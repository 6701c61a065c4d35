"""The REPL when its input is a file or a pipe: the same lines and commands, with no prompts or colour."""

from __future__ import annotations

import io
import sys
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from symprob.errors import InputError, Source, Span
from symprob.files import read_stream
from symprob.render.style import Detail
from symprob.render.text.lines import TextWriter
from symprob.repl import chunks
from symprob.repl.interpreter import Interpreter
from symprob.repl.screen import Screen

_NAME = "<stdin>"
_WIDTH = 80


def _lines() -> Iterator[str]:
    """A file is read whole, in any encoding. A pipe is read a line at a time, as its writer may await each reply."""
    stream = sys.stdin.buffer
    if stream.seekable() and not stream.isatty():
        yield from Source(read_stream(stream, _NAME)).lines
        return
    for line in stream:
        if b"\0" in line:  # The lines of UTF-16 do not end at this byte.
            line += stream.read()
        yield from Source(read_stream(io.BytesIO(line), _NAME)).lines


class Pipe(Screen):
    def __init__(self, writer: Callable[[], TextWriter], detail: Detail) -> None:
        super().__init__(lambda: replace(writer(), colour=False, width=min(writer().width, _WIDTH)), detail)
        self._unread = enumerate(_lines(), 1)
        self._put_back: deque[tuple[int, str]] = deque()
        self._first_line = 1

    def _next(self) -> tuple[int, str] | None:
        return self._put_back.popleft() if self._put_back else next(self._unread, None)

    def inputs(self) -> Iterator[str]:
        while line := self._next():
            self._first_line = line[0]
            yield self._completed(line[1])

    def _completed(self, first: str) -> str:
        """The line, with those that close its brackets. A round one that is never closed swallows nothing."""
        bracket, more = chunks.open_bracket(first), []
        while bracket and (line := self._next()):
            if chunks.is_command(line[1]):
                self._put_back.appendleft(line)
                break
            more.append(line)
            # A line that is whole by itself closes nothing, which spares reading the text again.
            if chunks.fault(line[1]) and not chunks.open_bracket(_joined(first, more)):
                break
        if bracket not in (None, "{") and chunks.fault(_joined(first, more)):
            self._put_back.extendleft(reversed(more))
            return first
        return _joined(first, more)

    def error(self, error: InputError, advice: str = "") -> None:
        if (span := error.span) is None:
            error = InputError(f"{_NAME}:{self._first_line}:1: {error.message}")
        elif span.source.name == _NAME:
            blank = self._first_line - 1
            source = Source("\n" * blank + span.source.text, _NAME)
            error = InputError(error.message, Span(source, span.start + blank, span.end + blank))
        super().error(error, advice)

    def confirm(self, question: str) -> bool:
        """The next line is the reply if it says yes or no. Any other line is input, and the reply is no."""
        self.say(f"{question} [y/N]")
        line = self._next()
        reply = line[1].strip().lower() if line else "no"
        if line and reply not in ("y", "yes", "n", "no"):
            self._put_back.appendleft(line)
        return reply in ("y", "yes")


def _joined(first: str, more: list[tuple[int, str]]) -> str:
    return "\n".join([first, *(text for _, text in more)])


def converse(writer: Callable[[], TextWriter], file: str | None, detail: Detail, seconds: float) -> int:
    pipe = Pipe(writer, detail)
    shell = Interpreter(pipe, seconds)
    if file is not None:
        shell.load(Path(file))
    for text in pipe.inputs():
        shell.enter(text, _NAME)
        if shell.finished:
            break
    return shell.status
