"""A picture laid out: text, lines and boxes. Lengths are in points, and y grows downward."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import fields
from functools import cache
from importlib import resources
from typing import Literal, NamedTuple

from rich.cells import cell_len as cells

from symprob.render.pictures.wording import folded, line_of
from symprob.render.style import StyledPrinter
from symprob.render.typeset.atoms import GREEK
from symprob.terms.outcomes import Words
from symprob.terms.printer import Printer, Sign

Point = tuple[float, float]
Anchor = Literal["start", "middle", "end"]
FONT = "DejaVu Sans"
SIZE, SMALL = 9.0, 8.0
INK, GREY, RULE, PAPER = "1F2328", "59636E", "9AA4AE", "FFFFFF"
ACCENT, TINT, SHADE = "0B5CAD", "DCEBFA", "EEF0F2"
_LEADING = 1.35
_MARGIN = 4.0
_UNITS_AN_EM = 2048
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


class Text(NamedTuple):
    """One line. `y` is its middle, and `left` and `width` are as the widest likely font sets it."""

    words: Words
    left: float
    y: float
    width: float
    anchor: Anchor
    size: float
    colour: str

    @property
    def x(self) -> float:
        return self.left + self.width * {"start": 0, "middle": 0.5, "end": 1}[self.anchor]

    @property
    def baseline(self) -> float:
        return self.y + 0.35 * self.size


class Line(NamedTuple):
    """With a `fill`, it is the edge of a shape."""

    points: Sequence[Point]
    colour: str | None = RULE
    width: float = 0.7
    fill: str | None = None
    is_dashed: bool = False


class Box(NamedTuple):
    left: float
    top: float
    width: float
    height: float
    fill: str
    colour: str | None = None
    radius: float = 0


class Label(NamedTuple):
    """Lines of text, measured."""

    lines: tuple[Words, ...]
    widths: tuple[float, ...]
    size: float

    @property
    def width(self) -> float:
        return max(self.widths, default=0)

    @property
    def height(self) -> float:
        return len(self.lines) * self.size * _LEADING


class _Typeset(StyledPrinter):
    """Names as a book has them: θ, t₁, and no quotes."""

    def name(self, name: str) -> str:
        indexed = re.fullmatch(r"([A-Za-z]+)(?:_?([0-9]+)|\[([0-9]+)\])?", name)
        if not indexed or (len(indexed[1]) > 1 and indexed[1] not in GREEK):
            return name
        return GREEK.get(indexed[1], indexed[1]) + (indexed[2] or indexed[3] or "").translate(_SUBSCRIPTS)


@cache
def widths() -> dict[str, int]:
    """Those of `FONT`. They are kept in a table, since a browser has neither the font's file nor a reader for it."""
    lines = resources.files(__package__).joinpath("widths.txt").read_text(encoding="ascii").splitlines()[1:]
    runs = ((int(first, 16), rest) for first, *rest in map(str.split, lines))
    return {chr(code): int(width) for first, run in runs for code, width in enumerate(run, first)}


def _advance(character: str) -> float:
    """A character's width in ems. Few text fonts are wider than this one, so labels stay apart in others too."""
    return widths()[character] / _UNITS_AN_EM if character in widths() else 0.6 * cells(character)


class Scene:
    def __init__(self, printer: Printer) -> None:
        self.printer: Printer = _Typeset(**{field.name: getattr(printer, field.name) for field in fields(printer)})
        self.shapes: list[Line | Box] = []
        self.texts: list[Text] = []

    def say(self, words: Words) -> str:
        return line_of(words, self.printer)

    def label(self, *paragraphs: Words, size: float = SIZE, columns: int = 28) -> Label:
        """A paragraph longer than so many characters is broken before a sign, or else into lines of plain text."""
        lines: list[Words] = []
        for words in (line for whole in filter(None, paragraphs) for line in self._at_signs(whole, columns)):
            parts = folded(self.say(words), columns)
            lines += [(part,) for part in parts] if parts[1:] else [words]
        return Label(tuple(lines), tuple(size * sum(map(_advance, self.say(line))) for line in lines), size)

    def _at_signs(self, words: Words, columns: int) -> list[Words]:
        cuts = [i for i, word in enumerate(words) if i and isinstance(word, Sign)]
        if not cuts or cells(self.say(words)) <= columns:
            return [words]
        cut = max((i for i in cuts if cells(self.say(words[:i])) <= columns), default=cuts[0])
        return [words[:cut], *self._at_signs(words[cut:], columns)]

    def write(self, label: Label, x: float, y: float, anchor: Anchor = "middle", colour: str = INK) -> None:
        """Set a label with its middle at this height."""
        for i, (words, width) in enumerate(zip(label.lines, label.widths, strict=True)):
            left = x - width * {"start": 0, "middle": 0.5, "end": 1}[anchor]
            middle = y - label.height / 2 + (i + 0.5) * label.size * _LEADING
            self.texts.append(Text(words, left, middle, width, anchor, label.size, colour))

    def add(self, *shapes: Line | Box) -> None:
        self.shapes += shapes

    def note(self, paragraphs: Iterable[Words]) -> None:
        """Add remarks under all that is there."""
        frame = self.frame()
        label = self.label(*paragraphs, columns=max(int(frame.width / SIZE * 1.7), 80))
        self.write(label, frame.left + _MARGIN, frame.top + frame.height + 4 + label.height / 2, "start")

    def _corners(self) -> Iterator[Point]:
        for shape in self.shapes:
            if isinstance(shape, Line):
                yield from shape.points
            else:
                yield from ((shape.left, shape.top), (shape.left + shape.width, shape.top + shape.height))
        for text in self.texts:
            yield from ((text.left, text.y - 0.6 * text.size), (text.left + text.width, text.y + 0.6 * text.size))

    def frame(self) -> Box:
        """The paper: all that is drawn, and a margin."""
        xs, ys = zip(*self._corners(), strict=True)
        left, top = min(xs) - _MARGIN, min(ys) - _MARGIN
        return Box(left, top, max(xs) + _MARGIN - left, max(ys) + _MARGIN - top, PAPER)
