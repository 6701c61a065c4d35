"""Where a session's replies go. A terminal, a pipe and a notebook each have their own."""

from __future__ import annotations

import sys
import textwrap
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from itertools import zip_longest

from symprob.errors import InputError, excerpt
from symprob.render.style import Detail
from symprob.render.text.lines import Line, TextWriter
from symprob.repl.entries import TYPED, Entry
from symprob.terms.results import Result


def relabel(lines: Iterable[Line], label: str, is_own: Callable[[int], bool]) -> list[Line]:
    """Put a label for the number of each marked line that is not one of the session's facts."""
    done = []
    for line in lines:
        margin = line[0][0] if line else ""
        word, _, number = margin.strip().removesuffix(":").partition(" ")
        if word == "fact" and number.removeprefix("-").isdigit() and is_own(int(number)):
            line = [(f"{label}: ".rjust(len(margin)), line[0][1]), *line[1:]]
        done.append(line)
    return done


def listing(entries: Sequence[Entry]) -> list[Line]:
    """Entries as they were typed, with each line of a fact numbered."""
    pad = len(str(max((entry.numbers.stop - 1 for entry in entries), default=0)))
    lines: list[Line] = []
    for entry in entries:
        for number, text in zip_longest(entry.numbers, entry.text.split("\n"), fillvalue=""):
            lines.append([(f"  {number:>{pad}}  ", "reason"), (str(text), "reason" * (entry.kind == "remark"))])
        lines[-1].append((f"  {entry.comment}", "reason"))
    return lines


def name_facts(numbers: Sequence[int]) -> str:
    """`fact 1`, `facts 1, 2` or `facts 1 to 9`."""
    run = len(numbers) > 2 and list(numbers) == list(range(numbers[0], numbers[-1] + 1))
    return f"fact{'s' * (len(numbers) > 1)} " + (
        f"{numbers[0]} to {numbers[-1]}" if run else ", ".join(map(str, numbers))
    )


class Screen:
    """Plain text on standard output, and errors on standard error."""

    def __init__(self, writer: Callable[[], TextWriter], detail: Detail = "normal") -> None:
        self._writer = writer
        self.detail = detail

    @property
    def writer(self) -> TextWriter:
        """Made afresh, since a window can change its width."""
        return replace(self._writer(), detail=self.detail, noun="fact", numbered=True)

    def working(self) -> AbstractContextManager[None]:
        """Surrounds the work on one input."""
        return nullcontext()

    def write(self, text: str) -> None:
        print(text, flush=True)

    def lines(self, lines: Iterable[Line]) -> None:
        self.write(self.writer.join(list(lines)))

    def say(self, text: str, role: str = "", indent: str = "") -> None:
        self.lines([[(line, role)] for line in self.wrap(text, indent)])

    def wrap(self, text: str, indent: str = "") -> list[str]:
        return textwrap.wrap(
            text,
            self.writer.width,
            initial_indent=indent,
            subsequent_indent=indent,
            break_long_words=False,
            break_on_hyphens=False,
        )

    def answer_lines(self, result: Result, detail: Detail) -> list[Line]:
        return relabel(replace(self.writer, detail=detail).lines(result), "asked", lambda number: number <= 0)

    def answer(self, result: Result, detail: Detail) -> None:
        self.lines([*self.answer_lines(result, detail), *([[]] if detail != "answer" else [])])

    def added(self, entries: Sequence[Entry]) -> None:
        """New facts have been accepted. Only a person needs telling."""

    def error(self, error: InputError, advice: str = "") -> None:
        print(f"{error}\n{advice}".rstrip(), file=sys.stderr, flush=True)

    def error_lines(self, error: InputError, advice: str) -> list[Line]:
        """An error for someone who has just typed the line, and needs no file name."""
        span = error.span
        place = f"{span.source.name}:{span.line}:{span.column}: " if span and span.source.name != TYPED else ""
        first, *rest = self.wrap(f"error: {place}{error.message}")
        lines: list[Line] = [[("error:", "problem"), (first.removeprefix("error:"), "")]]
        lines += ([(line, "")] for line in rest)
        if span:
            text, carets = excerpt(span)
            lines += [[("  " + text, "")], [("  " + carets, "problem")]]
        return [*lines, *([(line, "")] for line in self.wrap(advice))]

    def confirm(self, question: str) -> bool:
        return False

    def how_to_replace(self, rivals: Sequence[int]) -> str:
        if len(rivals) == 1:
            return f"`:replace {rivals[0]}` puts it in place of the old one; `:retract {rivals[0]}` only removes that."
        return "`:replace N` puts it in place of fact N; `:retract N` only removes that."
