"""Filling a document in: one model runs through it, and all else is left as it is."""

from __future__ import annotations

import re
from dataclasses import dataclass, field, replace

from symprob.api import Model
from symprob.caching import cached_property
from symprob.errors import InputError
from symprob.notes.decks import Results, is_deck, laid_out, slot
from symprob.notes.documents import Document
from symprob.notes.encodings import in_commands
from symprob.notes.inline import inline_words, is_an_argument
from symprob.notes.options import Options, read_options
from symprob.notes.pieces import Piece, line_starts
from symprob.render.asking import exercise, for_variant
from symprob.render.blocks import Passage
from symprob.render.describe import Describer
from symprob.render.statements import Transcript
from symprob.render.style import Style
from symprob.render.typeset.documents import Output
from symprob.render.typeset.slides import SlideWriter
from symprob.render.typeset.tex import TexWriter, packages
from symprob.render.typeset.typst import TypstError, as_pdf
from symprob.render.typeset.writer import Writer

_TITLES = {
    "markdown": re.compile(r"(?s)(?:---[ \t]*\r?\n.*?\n---[ \t]*(?=\r?\n))?(?:\s*# (?!Problem)[^\r\n]*)?"),
    "latex": re.compile(r"(?ms).*?^[^%\n]*?\\begin\s*\{document\}(?:.*?^[ \t]*\\maketitle)?"),
    "typst": re.compile(r"(?ms).*?^= (?!Problem)[^\r\n]*"),
}
_TWO_COLUMNS = 20


@dataclass
class Notes:
    """`model` starts empty, and has the values of the `variant`, whose key is printed for its `student`.

    `failures` are the questions that had no answer, with their places.
    """

    source: Document
    model: Model
    style: Style
    output: Output = field(default_factory=Output)
    width: float | None = None
    hide_solutions: bool = False
    variant: str | None = None
    student: str = ""
    failures: list[str] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.text, self.path, self.kind = self.source.text, self.source.path, self.source.kind
        self._line, self._starts = self.source.line, self.source.starts
        self._transcript = Transcript()
        self._is_deck = self.kind == "latex" and is_deck(self.text)
        self._results: list[Results] = []
        self._caption = (
            [] if self.variant is None else [for_variant(self.variant, self.student, is_handout=self.hide_solutions)]
        )

    @cached_property
    def stretches(self) -> list[tuple[int, str]]:
        """The filled document in stretches, each with the place in the source that it comes from."""
        done = self._opening()
        place = done[-1][0] if done else 0
        filled = {piece: self._filled(piece) for piece in self.source.in_reading_order}
        for piece in self.source.pieces:
            if not (self.hide_solutions and piece.in_solution):
                done += [(place, self.text[place : piece.start]), (piece.start, filled[piece])]
            elif piece.kind == "end":
                done.append((piece.start, self._newline + filled[piece]))
            place = piece.end
        return [*done, (place, self.text[place:])]

    def _opening(self) -> list[tuple[int, str]]:
        """Up to the title, and the key under it. With no such place, the key comes with the first block."""
        end = next((piece.start for piece in self.source.pieces), len(self.text))
        title = _TITLES[self.kind].match(self.text, 0, end) if self._caption and not self._is_deck else None
        if title is None:
            return []
        caption, self._caption = self.output.writer(self.kind, self.style).fragment(self._caption), []
        below = "" if re.match(r"\r?\n\s*\n", self.text[title.end() :]) else "\n\n"
        caption = in_commands(caption) if self.kind == "latex" else caption
        return [
            (0, title[0]),
            (title.end(), f"{chr(10) * 2 * bool(title[0])}{caption}{below}".replace("\n", self._newline)),
        ]

    def document(self) -> str:
        text = "".join(text for _, text in self.stretches)
        if self._is_deck:
            text = laid_out(text, self._results, self._newline)
            return self._with_packages(text, text if self._results else "")
        own = "".join(filled for start, filled in self.stretches if not self.text.startswith(filled, start))
        return self._with_packages(text, own) if self.kind == "latex" else text

    def pdf(self) -> bytes:
        try:
            return as_pdf(self.document(), self.path.absolute().parent)
        except TypstError as error:
            raise InputError(f"{self.path}:{self._source_line(error.line)}: {error.message}") from None

    def _source_line(self, line: int) -> int:
        for start, text in self.stretches:
            count = len(line_starts(text)) - 1
            if line <= count + (text is self.stretches[-1][1]):
                return self._line(start) + (line - 1) * self.text.startswith(text, start)
            line -= count
        return len(self._starts)

    def _with_packages(self, text: str, results: str) -> str:
        """With the packages that the results need and the preamble lacks."""
        plain = text.replace("\r", "\n")
        begin = re.search(r"^[^%\n]*?(\\begin\s*\{document\})", plain, re.M)
        if begin is None:
            return text
        preamble = re.sub(r"(?<!\\)%.*", "", plain[: begin.start()]).replace("beamer", "amsmath xcolor")
        needed = packages(results)
        lines = "".join(rf"\usepackage{{{name}}}{self._newline}" for name in needed if name not in preamble)
        return text[: begin.start(1)] + lines + text[begin.start(1) :]

    @cached_property
    def _newline(self) -> str:
        return next((end for end in ("\r\n", "\n", "\r") if end in self.text), "\n")

    @cached_property
    def _page_width(self) -> float | None:
        found = re.search(r"^[^%\r\n]*\\documentclass\s*(\[[^\]]*\])?\s*\{(\w+)", self.text.replace("\r", "\n"), re.M)
        if self.width or self.kind != "latex" or not found:
            return self.width
        return _TWO_COLUMNS if "twocolumn" in found[0] else None

    def _filled(self, piece: Piece) -> str:
        if not piece.code_start:
            return self.text[piece.start : piece.end]
        with self.source.locating(piece):
            options = read_options(piece.options, piece.kind, self.style)
            return self._block(piece, options) if piece.kind == "block" else self._inline(piece, options)

    def _writer(self, options: Options) -> Writer:
        writer = self.output.writer(self.kind, options.style, options.width or self._page_width)
        return replace(writer, reveal="reveal" in options.words) if isinstance(writer, TexWriter) else writer

    def _block(self, piece: Piece, options: Options) -> str:
        model, is_cut = options.scope(self.model), self.hide_solutions and piece.in_solution
        self.model = self.model if "aside" in options.words else model
        is_shown = not is_cut and "hide" not in options.words
        describe = Describer(options.style, self._transcript.places)
        passages: list[Passage] = []
        for statement in self.source.statements(model, piece):
            if question := model.take(statement):
                result = model.answer(question)
                is_exercise = self.hide_solutions and "keep" not in options.words
                result.verify(with_steps=not is_exercise)
                self.failures += filter(None, [self.source.failure(piece, options, result, model.values)])
                shown = exercise(question, result) if is_exercise else describe.passage(result)
                passages += [*self._transcript.take(), shown] if is_shown else []
            elif is_shown or statement.children[-1].kind == "problem":
                self._transcript.add(statement, model.knowledge)
        self.notices += [notice for notice in model.notices if notice not in self.notices]
        passages = [*passages, *self._transcript.take()] if is_shown else []
        if not is_cut:
            passages, self._caption = [*self._caption, *passages], []
        if self._is_deck and not is_cut:  # How much room it has depends on all else in its frame.
            writer = SlideWriter(options.style, options.width or self.width, reveal="reveal" in options.words)
            self._results.append(Results(writer, passages))
            return slot(len(self._results) - 1)
        return self._set(self._writer(options).fragment(passages), piece)

    def _set(self, markup: str, piece: Piece) -> str:
        """Markdown's tables and sentences would run into their neighbours without an empty line."""
        if markup and self.kind == "markdown":
            above, below = self._line(piece.start) - 2, self._line(piece.end)
            is_crowded = above >= 0 and self._has_text(above) and not self._has_text(above + 1, piece.start)
            markup = "\n" * is_crowded + markup + "\n" * self._has_text(below)
        markup = in_commands(markup) if self.kind == "latex" else markup
        return markup.replace("\n", self._newline + piece.margin)

    def _has_text(self, index: int, until: int | None = None) -> bool:
        bounds = [*self._starts[index : index + 2], len(self.text), len(self.text)]
        return bool(self.text[bounds[0] : bounds[1] if until is None else until].strip("> \t\r\n"))

    def _inline(self, piece: Piece, options: Options) -> str:
        words, complement = inline_words(self.source, piece, self.model, options, self.hide_solutions)
        writer = replace(self._writer(options), complement=complement)
        shown = writer.value(words, in_math=piece.in_math)
        shown = f"{{{shown}}}" if is_an_argument(self.source, piece) else shown
        if self.kind == "latex":
            return in_commands(shown)
        # GitHub sees no formula straight after a bracket or a letter, and Pandoc none straight before a digit.
        is_crowded = self.text[piece.start - 1 : piece.start].strip() or self.text[piece.end : piece.end + 1].isalnum()
        if self.kind == "markdown" and is_crowded and shown.startswith("$") and not piece.in_math:
            return f"<span>{shown}</span>"
        # A whole number that starts a line and ends a sentence would start a numbered list.
        starts_line = not self._has_text(self._line(piece.start) - 1, piece.start)
        is_risky = shown.isdigit() and starts_line and self.text.startswith((".", ")"), piece.end)
        return writer.words(words) if is_risky and not piece.in_math else shown
