"""Places in the user's text, and the errors that point at them."""

from __future__ import annotations

import re
import unicodedata
from bisect import bisect_right
from typing import NamedTuple

from symprob.caching import cached_property

_EXCERPT_WIDTH = 100


class Source:
    """One piece of text. `offset` is how many lines its model had read before it."""

    def __init__(self, text: str, name: str = "<text>", offset: int = 0, loaded_by: Span | None = None) -> None:
        self.text = text.removeprefix("\ufeff")
        for line_end in ("\r\n", "\r", "\x85", "\u2028", "\u2029"):
            self.text = self.text.replace(line_end, "\n")
        self.name = name
        self.offset = offset
        # The line of the user's own text that brought this file in, and the files that are open on the way.
        self.cited: Span | None = loaded_by and (loaded_by.source.cited or loaded_by)
        self.loading: tuple[str, ...] = (*(loaded_by.source.loading if loaded_by else ()), name)

    @cached_property
    def starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer("\n", self.text))]

    @cached_property
    def lines(self) -> list[str]:
        return self.text.removesuffix("\n").split("\n") if self.text else []


class Span(NamedTuple):
    source: Source
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.source.text[self.start : self.end]

    @property
    def line(self) -> int:
        return bisect_right(self.source.starts, self.start)

    @property
    def column(self) -> int:
        return self.start - self.source.starts[self.line - 1] + 1

    @property
    def number(self) -> int:
        """The line as derivations cite it: counted through all that the model has read."""
        return self.source.offset + self.line

    def to(self, other: Span) -> Span:
        return Span(self.source, self.start, other.end)


def excerpt(*spans: Span) -> tuple[str, str]:
    """The line that these spans start on, and a row of carets under them."""
    first = spans[0]
    begin = first.start - first.column + 1
    line = first.source.text[begin:].partition("\n")[0].rstrip()
    marked = {i - begin for span in spans for i in range(span.start, min(span.end, begin + len(line)))}
    marked = marked or {min(first.column - 1, len(line))}
    left = max(0, min(marked) - _EXCERPT_WIDTH // 2) if len(line) > _EXCERPT_WIDTH else 0
    shown = [c if c.isprintable() else " " for c in (line + " ")[left : left + _EXCERPT_WIDTH + 1]]
    carets = "".join(("^" if i in marked else " ") * _width(c) for i, c in enumerate(shown, left))
    return "".join(shown).rstrip(), carets.rstrip()


def _width(character: str) -> int:
    if unicodedata.combining(character):
        return 0
    return 2 if unicodedata.east_asian_width(character) in "WF" else 1


class SymprobError(Exception):
    """The root of every error that symprob raises."""


class InputError(SymprobError):
    """Text that cannot be read, with its place and what was probably meant."""

    def __init__(self, message: str, span: Span | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.span = span

    def __str__(self) -> str:
        if self.span is None:
            return self.message
        line, carets = excerpt(self.span)
        return f"{self.span.source.name}:{self.span.line}:{self.span.column}: {self.message}\n  {line}\n  {carets}"


class UnfinishedError(InputError):
    """The text ends inside a bracket or a table, so more lines could still complete it."""


class LimitError(SymprobError):
    """The work would pass a limit on time or size. A question that meets one is `unknown`."""


class InternalError(SymprobError):
    """A line or a witness failed the gate. That is a fault in symprob, and never an answer."""

    status = 70  # for the exit status
