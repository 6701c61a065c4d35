"""One problem as HTML, with one student's numbers: its wording, its parts, and their solutions."""

from __future__ import annotations

import base64
import mimetypes
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from fractions import Fraction
from html import unescape
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from symprob.api import Answer, Model
from symprob.errors import InputError
from symprob.files import read_bytes
from symprob.language.sets import Problem
from symprob.language.variation import Values
from symprob.model.questions import Question
from symprob.notes.documents import Document
from symprob.notes.inline import inline_words, is_an_argument
from symprob.notes.pieces import HEADINGS, Piece
from symprob.render.asking import in_words
from symprob.render.blocks import Heading, Passage
from symprob.render.describe import Describer
from symprob.render.statements import Transcript
from symprob.render.typeset.html import HtmlWriter, mathml
from symprob.sets import wording
from symprob.sets.comments import in_solution, wording_above, wording_of
from symprob.sets.problems import ProblemSet, Said, labelled

# Stands for an inline value while the prose is converted. A number is safe in a sentence and in a formula alike.
_SLOT, _SLOTS = 7_310_500_000, re.compile(r"(<mn>)?73105(\d{5})(</mn>)?")


class Stretch(NamedTuple):
    """A document's prose from `start` up to its next block, as HTML with a slot for each inline value."""

    start: int
    html: str
    in_solution: bool


@dataclass
class Part:
    """A question. `lead` is what stands between it and the one before, and `task` asks it in words."""

    question: Question
    answer: Answer
    model: Model
    prose: str
    lead: str
    task: str
    _facts: list[Passage]
    _solve: Callable[[list[Passage]], str]
    remarks: list[str] = field(default_factory=list)

    @property
    def label(self) -> str:
        return self.question.label or ""

    @property
    def points(self) -> Fraction:
        return Fraction(1) if self.question.points is None else self.question.points

    @property
    def asked(self) -> str:
        return self.lead + self.task

    def solution(self, *, since: Part | None = None) -> str:
        """The facts that it cites, but for those of an earlier part; then the steps, and the author's remarks."""
        return self._solve(self._facts[len(since._facts) if since else 0 :]) + "".join(self.remarks)


@dataclass
class Page:
    """`wording` stands above the first part. `failures` say why these numbers must not be handed out."""

    values: Values
    wording: str = ""
    parts: list[Part] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)


def layout(source: ProblemSet, problem: Problem, mathematics: wording.Mathematics = wording.as_mathml) -> list[Stretch]:
    """A document's prose is the same for all variants. It is plain data, so a site can be built with it ready made."""
    if source.document.kind == "prob":
        return []
    shared = _stretches(source.document, preamble, mathematics) if (preamble := _preamble(source)) else []
    if any(_SLOTS.search(stretch.html) for stretch in shared):
        raise InputError(f"{source.name}: an inline value above the first problem cannot go with each problem")
    return [*shared, *_stretches(source.document, problem, mathematics)]


def _preamble(source: ProblemSet) -> Problem | None:
    """What stands above the first problem holds for them all, as in `cards are drawn without replacement`."""
    first = source.document.problems[0]
    return None if first is source.problems[0] else first


def _stretches(document: Document, problem: Problem, mathematics: wording.Mathematics) -> list[Stretch]:
    extent = document.extents[problem.number]
    heading = HEADINGS[document.kind].match(document.text, extent.start)
    stretches: list[Stretch] = []
    start = place = heading.end() if heading else extent.start
    text = ""
    numbered = [(i, piece) for i, piece in enumerate(document.pieces) if piece.start in extent]
    for i, piece in [*numbered, (0, Piece("end", extent.stop, extent.stop))]:
        text, place = text + document.text[place : piece.start], piece.end
        if piece.kind == "inline":
            text += f"{{{_SLOT + i}}}" if is_an_argument(document, piece) else str(_SLOT + i)
            continue
        if text.strip():
            with document.locating(piece):
                stretches.append(Stretch(start, _as_html(document, text, mathematics), piece.in_solution))
        start, text = place, ""
    return stretches


def _as_html(document: Document, text: str, mathematics: wording.Mathematics) -> str:
    folder = document.path.absolute().parent
    if document.kind == "typst":
        definitions = re.findall(r"(?m)^#(?:let|import)\b.*(?:\n[ \t)\]}].*)*", document.text)
        return wording.from_typst(text, "\n".join(definitions), folder)
    html = (wording.from_markdown if document.kind == "markdown" else wording.from_latex)(text, mathematics)
    return re.sub(r'<img src="([^"]*)"', lambda found: f'<img src="{_embedded(folder, unescape(found[1]))}"', html)


def _embedded(folder: Path, address: str) -> str:
    """A page stands alone, so it holds its pictures."""
    path = folder / unquote(address)
    path = path if path.suffix else path.with_suffix(".png")  # LaTeX leaves the ending out.
    kind = mimetypes.guess_type(path.name)[0] or ""
    if "://" in address or not kind.startswith("image/"):
        raise InputError(f"the picture `{address}` must be a file beside the set, such as a .png or an .svg")
    return f"data:{kind};base64,{base64.b64encode(read_bytes(path)).decode()}"


def page(
    source: ProblemSet, problem: Problem, key: str | None, writer: HtmlWriter, prose: list[Stretch] | None = None
) -> Page:
    """`prose` is the problem's `layout`, which need be made only once."""
    return _Builder(source, problem, source.values(problem, key), writer).page(
        layout(source, problem) if prose is None else prose
    )


class _Builder:
    def __init__(self, source: ProblemSet, problem: Problem, values: Values, writer: HtmlWriter) -> None:
        self.source, self.problem, self.values, self.writer = source, problem, values, writer
        self.shown, self.all = Transcript(), Transcript()
        self.facts: list[Passage] = []
        self.slots: dict[int, tuple[str, str]] = {}
        self.items: list[tuple[int, str | Part, bool]] = []  # each with its place, and whether it is a solution's
        self.found = Page(values)

    def page(self, prose: list[Stretch]) -> Page:
        if self.source.document.kind == "prob" and (preamble := _preamble(self.source)):
            opening = self.source.problems[0].parts[0]
            self._words(-1, [] if preamble.has_statements else wording_above(opening))
        for said in self.source.said(self.problem, self.values, self.writer.style):
            if said.statement is None:
                self._inline(said)
            else:
                self._statement(said)
        self.items += [(start, _SLOTS.sub(self._filled, html), is_hidden) for start, html, is_hidden in prose]
        questions = labelled(tuple(item.question for _, item, _ in self.items if isinstance(item, Part)))
        lead = ""
        for _, item, is_hidden in sorted(self.items, key=lambda item: item[0]):
            parts = self.found.parts
            if isinstance(item, str) and is_hidden:
                self._remark(item)
            elif isinstance(item, str):
                lead += item
            elif item.question in questions:
                self.found.wording += "" if parts else lead
                parts.append(replace(item, question=questions[item.question], lead=lead if parts else ""))
                lead = ""
        for last in self.found.parts[-1:]:  # such as a hint
            last.task += lead
        return self.found

    def _remark(self, html: str) -> None:
        """It goes with the part above it, or else with the first."""
        parts = self.found.parts[-1:] or [item for _, item, _ in self.items if isinstance(item, Part)][:1]
        for part in parts:
            part.remarks.append(html)

    def _filled(self, slot: re.Match[str]) -> str:
        if int(slot[2]) not in self.slots:
            return slot[0]
        usual, as_mathml = self.slots[int(slot[2])]
        return as_mathml if slot[1] and slot[3] else (slot[1] or "") + usual + (slot[3] or "")

    def _inline(self, said: Said) -> None:
        document, piece = self.source.document, said.piece
        with document.locating(piece):
            words, complement = inline_words(document, piece, said.model, said.options, not piece.in_solution)
        writer = replace(self.writer, style=said.options.style, complement=complement)
        in_mathml = f"<mrow>{mathml(writer.fitter.inline(words))}</mrow>"
        self.slots[document.pieces.index(piece)] = writer.value(words, in_math=piece.in_math), in_mathml

    def _statement(self, said: Said) -> None:
        assert said.statement is not None
        place, span, is_plain = said.piece.start, said.statement.span, self.source.document.kind == "prob"
        is_shown = not (said.piece.in_solution or "hide" in said.options.words or (is_plain and in_solution(span)))
        if is_plain:
            self._words(place, (wording_of if said.statement.children[-1].kind == "problem" else wording_above)(span))
        if said.question is None:
            self.all.add(said.statement, said.model.knowledge)
            if is_shown:
                self.shown.add(said.statement, said.model.knowledge)
                self.items += () if is_plain else self._at_the_end(said)
            return
        self.items += self._listed(place)
        self._question(said, said.question, is_shown=is_shown)

    def _words(self, place: int, paragraphs: list[tuple[str, bool]]) -> None:
        for text, is_hidden in (own for own in paragraphs if own[0] != self.source.title):
            self.items += [*self._listed(place), (place, f"<p>{self.writer.text(text)}</p>", is_hidden)]

    def _at_the_end(self, said: Said) -> Iterator[tuple[int, str, bool]]:
        """A block's facts are set together, since they may make a table."""
        assert said.statement is not None
        span = said.statement.span
        if not re.sub(r"#.*|[;.\s]", "", span.source.text[span.end :]):
            yield from self._listed(said.piece.start)

    def _listed(self, place: int) -> Iterator[tuple[int, str, bool]]:
        if passages := self.shown.take():
            yield place, self.writer.fragment(passages), False

    def _question(self, said: Said, question: Question, *, is_shown: bool) -> None:
        answer = said.model.answer(question)  # It cites no earlier part, so that it can be shown alone.
        answer.verify(with_steps=False)
        self.found.failures += filter(
            None, [self.source.document.failure(said.piece, said.options, answer, self.values)]
        )
        writer = replace(self.writer, style=said.options.style)
        if not said.is_set:
            worked = Describer(writer.style, self.shown.places).passage(answer)
            self.items += [(said.piece.start, writer.fragment([worked]), False)] * is_shown
            return
        self.facts = [*self.facts, *self.all.take()]
        places = dict(self.all.places)

        def solve(facts: list[Passage]) -> str:
            return writer.fragment([*facts, Describer(writer.style, places).passage(answer)])

        own = replace(writer, complement=answer.complement)
        asked = own.sentence(own.fitter.heading(Heading(in_words(question, answer)))) if is_shown else ""
        prose = self.source.prose(self.problem, self.values)
        part = Part(question, answer, said.model, prose, "", asked and f"<p>{asked}</p>", self.facts, solve)
        self.items.append((said.piece.start, part, False))
