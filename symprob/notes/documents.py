"""A source with symprob blocks: its pieces, its problems, and the place in it of each error."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

from symprob.api import Model
from symprob.caching import cached_property
from symprob.errors import InputError, Source, Span
from symprob.language.parser import Node
from symprob.language.sets import Problem, is_a_set, may_vary, outline
from symprob.language.variation import Values, spelt
from symprob.notes.options import Options
from symprob.notes.pieces import FINDERS, HEADINGS, Piece, line_starts
from symprob.render.describe import FAILURES
from symprob.render.formats import ENDINGS, PANDOC_ENDINGS
from symprob.terms.outcomes import say
from symprob.terms.results import Result

KINDS = {ending: kind for ending, kind in ENDINGS.items() if kind in FINDERS} | dict.fromkeys(
    PANDOC_ENDINGS, "markdown"
)
_UNPAIRED = "each `symprob solution` needs one `symprob end` after it"


@dataclass
class Document:
    """`kind` is "markdown", "latex" or "typst"; or "prob", which is one block."""

    text: str
    path: Path
    kind: str

    @cached_property
    def starts(self) -> list[int]:
        return line_starts(self.text)

    def line(self, place: int) -> int:
        return bisect_right(self.starts, place)

    @cached_property
    def pieces(self) -> list[Piece]:
        if self.kind == "prob":
            return [Piece("block", 0, len(self.text), self.text)]
        found: list[Piece] = []
        solution: Piece | None = None
        for piece in FINDERS[self.kind](self.text):
            if piece.kind == "unclosed":
                raise self.error("this is never closed", piece)
            found.append(replace(piece, in_solution=solution is not None))
            if piece.kind in ("solution", "end"):
                if (piece.kind == "end") == (solution is None):
                    raise self.error(_UNPAIRED, solution or piece)
                solution = piece if solution is None else None
        if solution:
            raise self.error(_UNPAIRED, solution)
        return found

    @cached_property
    def blocks(self) -> dict[int, Piece]:
        """By the number of lines above their code, which is the offset of their source."""
        return {self.line(piece.code_start) - 1: piece for piece in self.pieces if piece.kind == "block"}

    @cached_property
    def problems(self) -> list[Problem]:
        sources = [Source(piece.code, str(self.path), offset) for offset, piece in self.blocks.items()]
        if not any(is_a_set(source.text) or may_vary(source.text) for source in sources):
            return [Problem(parts=[Span(source, 0, len(source.text)) for source in sources], has_statements=True)]
        with self.locating():
            return outline(sources)

    @cached_property
    def extents(self) -> dict[str, range]:
        """The text of each problem. The wording may stand above the block that opens it, under a heading."""
        starts = [0, *(self._start(above, problem) for above, problem in pairwise(self.problems))]
        return {
            problem.number: range(start, max(start, end))
            for problem, start, end in zip(self.problems, starts, [*starts[1:], len(self.text)], strict=True)
        }

    def _start(self, above: Problem, problem: Problem) -> int:
        block = self.blocks[problem.parts[0].source.offset]
        if problem.parts[0].start or self.kind == "prob":
            return block.end
        ends = (piece.end for piece in self.pieces if piece.kind in ("block", "end") and piece.end <= block.start)
        start = min(max(ends, default=0), block.start)
        headings = list(HEADINGS[self.kind].finditer(self.text, start, block.start))
        naming = rf"(?i)problem|question|exercise|\b{re.escape(problem.number)}\b"
        if named := [found for found in headings if re.search(naming, found[0])][-1:] or headings[-1:]:
            return named[0].start()
        numbered = rf"(?m)^[ \t]*(?:{re.escape(problem.number)}[.)] |\\item\b)"
        if items := list(re.compile(numbered).finditer(self.text, start, block.start)):
            return items[-1].start()
        values = (p for p in self.pieces if p.kind == "inline" and start <= p.start < block.start and not p.in_solution)
        if (above.number or above.has_statements) and (value := next(values, None)):
            advice = "start that problem's wording with a heading, or put its block first"
            raise self.error(
                f"this value could belong to the problem above or to problem {problem.number}; {advice}", value
            )
        return block.start if block.in_solution else start

    @cached_property
    def in_reading_order(self) -> list[Piece]:
        """A value in the wording above the block that opens a problem waits for that block."""
        openings = [
            (self.extents[problem.number].start, self.blocks[problem.parts[0].source.offset].start)
            for problem in self.problems[1:]
        ]

        def turn(piece: Piece) -> tuple[int, int]:
            start, block = openings[i - 1] if (i := bisect_right(openings, (piece.start, len(self.text)))) else (0, 0)
            return (block, 1) if start <= piece.start < block else (piece.start, 0)

        return sorted(self.pieces, key=turn)

    def statements(self, model: Model, piece: Piece, code: str | None = None) -> Iterator[Node]:
        """They are numbered by their lines in the document."""
        model.lines = self.line(piece.code_start) - 1
        return model.statements(piece.code if code is None else code, str(self.path))

    @contextmanager
    def locating(self, piece: Piece | None = None) -> Iterator[None]:
        """Errors in the code of this piece, or else of any block, get their places in the document."""
        try:
            yield
        except InputError as error:
            span = error.span
            if self.kind == "prob" or (span and isinstance(span.source, _Excerpt)):
                raise
            is_own = span is not None and span.source.name == str(self.path)
            if span and is_own and (home := piece or self.blocks.get(span.source.offset)):
                is_inside = self.line(home.code_start) - 1 == span.source.offset
                home = home if is_inside else self.blocks.get(span.source.offset, home)
                raise self.error(error.message, home, span) from None
            if piece is None:
                raise
            if span:
                raise InputError(f"{self.path}:{self.line(piece.start)}: in what this block reads:\n{error}") from None
            raise self.error(error.message, piece) from None

    def failure(self, piece: Piece, options: Options, result: Result, values: Values) -> str | None:
        """What is wrong, if a question of the piece has no answer to hand out."""
        if not result.fault and (result.status not in FAILURES or "may-fail" in options.words):
            return None
        advice = "; if that is meant, give the block the option `may-fail`" * (not values and self.kind != "prob")
        what = say(result.outcome.why) if result.fault else f"this is {result.status}{advice}"
        return str(self.error(f"with {spelt(values)}, {what}" if values else what, piece, result.span))

    def error(self, message: str, piece: Piece, span: Span | None = None) -> InputError:
        """At a span of the piece's code, or else at the piece."""
        if span and self.kind == "prob":
            return InputError(message, span)
        line = self.line(piece.code_start) + span.line - 1 if span else self.line(piece.start)
        begin = self.starts[min(line, len(self.starts)) - 1]
        text = re.split("[\r\n]", self.text[begin : begin + 10_000])[0]
        column = piece.start - begin
        if span:
            own = span.source.text[span.start - span.column + 1 :].partition("\n")[0]
            typed = Source(piece.code).lines[span.line - 1 : span.line]
            if typed and own.strip() not in typed[0]:  # A variant's values have moved the columns.
                text = text[: max(text.rfind(typed[0]), 0)] + own
            shift = piece.code_start - begin if span.line == 1 and not piece.margin else max(text.rfind(own), 0)
            column = shift + span.column - 1
        source = _Excerpt("\n" * (line - 1) + text, str(self.path))
        start = line - 1 + min(column, len(text))
        return InputError(message, Span(source, start, start + (span.end - span.start if span else 1)))


class _Excerpt(Source):
    """One line of a document, where an error has been placed already."""
