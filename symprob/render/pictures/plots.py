"""Prior, likelihood and posterior, one above another, with a column for each case."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise, zip_longest
from math import ceil
from typing import Any

from symprob.render.pictures.scene import ACCENT, GREY, INK, RULE, SMALL, TINT, Box, Label, Line, Scene
from symprob.render.pictures.wording import cells, folded, is_unicode, line_of, named, padded
from symprob.terms.pictures import Column, Curve, Plot
from symprob.terms.printer import CODE, Printer
from symprob.terms.results import Words, say
from symprob.terms.values import approximate, written

_HEIGHT, _GAP = 62.0, 14.0
_ACROSS = 4
_MAX_BARS = 130
_PALE, _BAND = "C5CCD3", "9CC3EC"
_BAR_CELLS, _NAME_CELLS = 41, 12


def data(plot: Plot) -> dict[str, Any]:
    def of(curve: Curve) -> dict[str, Any]:
        return {"heights": list(curve.heights), "top": CODE(written(curve.top)), "formula": say(curve.formula, CODE)}

    columns = [
        {
            "title": say(column.title, CODE),
            "variable": column.variable,
            "points": list(column.labels or column.points),
            **{curve.name: of(curve) for curve in column.curves},
            "summary": [say(words, CODE) for words in column.summary],
        }
        for column in plot.columns
    ]
    return {"columns": columns}


def _in_hdi(column: Column, low: float, high: float) -> bool:
    return any(start <= high and low <= end for start, end in column.hdi)


def _tallest(heights: Sequence[float | None]) -> float | None:
    return None if None in heights else max((height or 0 for height in heights), default=0)


def _binned(column: Column, curve: Curve, count: int) -> list[tuple[float, float, float | None]]:
    """Equal stretches of the axis, each with its ends and the greatest height in it."""
    points = column.points
    ends = [points[0] + (points[-1] - points[0]) * i / count for i in range(count)] + [points[-1]]
    return [
        (low, high, _tallest(curve.heights[bisect_left(points, low) : bisect_right(points, high)]))
        for low, high in pairwise(ends)
    ]


def lines(plot: Plot, printer: Printer, width: int) -> Iterator[str]:
    """The cases stand side by side, as many as there is room for."""
    across = max(min(len(plot.columns), (width - _NAME_CELLS + 3) // 24), 1)
    room = max(min((width - _NAME_CELLS + 3) // across - 3, _BAR_CELLS), 8)
    for start in range(0, len(plot.columns), across):
        group = [_strips(column, printer, room) for column in plot.columns[start : start + across]]
        yield from [""] * bool(start)
        for name in ("title", "prior", "likelihood", "posterior", "marks", "axis", "summary"):
            for i, row in enumerate(zip_longest(*(strips.get(name, ()) for strips in group), fillvalue="")):
                lead = name if name in ("prior", "likelihood", "posterior") and not i else ""
                yield padded(lead, _NAME_CELLS) + "   ".join(padded(text, room) for text in row)


def _strips(column: Column, printer: Printer, room: int) -> dict[str, list[str]]:
    levels, band, peak = (" ▁▂▃▄▅▆▇█", "━", "▲") if is_unicode(printer) else (" _.:-=+*#", "=", "^")
    each = min(room // len(column.points), 8) if column.labels else 0
    strips = {"title": folded(line_of(column.title, printer), room)}
    for curve in column.curves:
        bins = (
            [(point, point, height) for point, height in zip(column.points, curve.heights, strict=True)]
            if each
            else _binned(column, curve, room)
        )
        bars = ["?" if height is None else levels[min(ceil(height * 8 - 0.05), 8)] for *_, height in bins]
        strips[curve.name] = ["".join((bar * max(each - 1, 1)).ljust(each) for bar in bars)]
    modes = {next(i for i, (_, high, _) in enumerate(bins) if mode <= high) for mode in column.modes}
    marks = [peak if i in modes else band if _in_hdi(column, *ends) else " " for i, (*ends, _) in enumerate(bins)]
    strips["marks"] = ["".join((mark * max(each - 1, 1)).ljust(each) for mark in marks)] * bool(column.hdi)
    labels = [line_of((label,), printer) for label in column.labels] or ["0", "1"]
    if all(cells(label) < each for label in labels):
        strips["axis"] = ["".join(padded(label, each) for label in labels)]
    else:
        space = (each * len(bins) - (each > 1) if each else room) - cells(labels[0] + labels[-1])
        strips["axis"] = [labels[0] + " " * space + labels[-1]] if space > 0 else folded(", ".join(labels), room)
    formulas = [(f"{curve.name} ", *curve.formula) for curve in column.curves if curve.formula]
    strips["summary"] = [
        line for words in (*formulas, *column.summary) for line in folded(line_of(words, printer), room)
    ]
    return strips


def draw(plot: Plot, scene: Scene) -> None:
    across = ceil(len(plot.columns) / ceil(len(plot.columns) / _ACROSS))
    width = max(130.0, 280.0 / across)
    top = 0.0
    for start in range(0, len(plot.columns), across):
        top = _draw_row(plot.columns[start : start + across], scene, width, top) + 2 * _GAP


def _draw_row(columns: Sequence[Column], scene: Scene, width: float, top: float) -> float:
    letters = int(width / 5)
    scales = {id(c): scene.label((_short(c),), size=SMALL) for column in columns for c in column.curves}
    pitch = width + max(label.width for label in scales.values()) + 1.5 * _GAP
    lefts = [i * pitch for i in range(len(columns))]

    def band(labels: Sequence[Label], y: float, colour: str = INK) -> float:
        for label, left in zip(labels, lefts, strict=True):
            scene.write(label, left + width / 2, y + label.height / 2, colour=colour)
        return y + max(label.height for label in labels)

    y = band([scene.label(column.title, columns=letters) for column in columns], top) + 4
    for name in ("prior", "likelihood", "posterior"):
        curves = [next((curve for curve in column.curves if curve.name == name), None) for column in columns]
        if not any(curves):
            continue
        captions = [(name, *((": ", *c.formula) if c.formula else ())) if c else () for c in curves]
        y = band([scene.label(words, size=SMALL, columns=letters) for words in captions], y, GREY) + 6
        room = 0.0
        for column, curve, left in zip(columns, curves, lefts, strict=True):
            if curve:
                panel = _Panel(scene, column, Box(left, y, width, _HEIGHT, ""))
                room = max(room, panel.draw(curve, scales[id(curve)]))
        y += _HEIGHT + room + 6
    y = band([scene.label(named(column.variable), columns=letters) for column in columns], y - 6) + 3
    return band([scene.label(*column.summary, size=SMALL, columns=letters) for column in columns], y, ACCENT)


def _short(curve: Curve) -> str:
    digits, e, exponent = approximate(curve.top).partition("e")
    return (digits.rstrip("0").rstrip(".") if "." in digits else digits) + e + exponent


class _Panel:
    def __init__(self, scene: Scene, column: Column, box: Box) -> None:
        self.scene, self.column, self.box = scene, column, box
        self.base = box.top + box.height
        points = column.points
        self.step = min((b - a for a, b in pairwise(points)), default=1) if column.labels else 0
        self.low, self.high = points[0] - 0.6 * self.step, points[-1] + 0.6 * self.step

    def x(self, point: float) -> float:
        return self.box.left + self.box.width * (point - self.low) / (self.high - self.low)

    def y(self, height: float) -> float:
        return self.base - self.box.height * height

    def draw(self, curve: Curve, scale: Label) -> float:
        """Gives the height of what stands under the axis."""
        box, is_last = self.box, curve is self.column.curves[-1]
        if self.column.labels:
            self._bars(curve, is_last)
        else:
            self._density(curve, is_last)
        self.scene.add(Line([(box.left - 2, box.top), (box.left, box.top), (box.left, self.base)], GREY, 0.5))
        self.scene.add(Line([(box.left - 2, self.base), (box.left + box.width, self.base)], GREY, 0.5))
        if any(curve.heights):
            self.scene.write(scale, box.left - 4, box.top, "end", GREY)
        self.scene.write(self.scene.label(("0",), size=SMALL), box.left - 4, self.base - 2, "end", GREY)
        for start, end in self.column.hdi if is_last else ():
            ends = (self.x(start - 0.4 * self.step), self.x(end + 0.4 * self.step))
            self.scene.add(Line([(x, self.base + 1) for x in ends], ACCENT, 2))
        return self._ticks()

    def _bars(self, curve: Curve, is_last: bool) -> None:
        column, half = self.column, 0.36 * self.step
        bars = [
            (point - half, point + half, height) for point, height in zip(column.points, curve.heights, strict=True)
        ]
        bars = bars if len(bars) <= _MAX_BARS else _binned(column, curve, _MAX_BARS)
        unknown, free = self.scene.label(("?",), size=SMALL), self.box.left - 1
        for low, high, height in bars:
            left, width = self.x(low), max(self.x(high) - self.x(low), 0.8)
            if height:
                colour = _BAND if is_last and _in_hdi(column, low, high) else _PALE
                colour = ACCENT if is_last and any(low <= mode <= high for mode in column.modes) else colour
                self.scene.add(Box(left, self.y(height), width, self.base - self.y(height), colour))
            elif height is None and left + (width - unknown.width) / 2 > free:
                self.scene.write(unknown, left + width / 2, self.base - 8)
                free = left + width / 2 + unknown.width

    def _density(self, curve: Curve, is_last: bool) -> None:
        heights = dict(zip(self.column.points, curve.heights, strict=True))
        outline = {point: (self.x(point), self.y(height or 0)) for point, height in heights.items()}
        for start, end in self.column.hdi if is_last else ():
            inside = [place for point, place in outline.items() if start <= point <= end]
            self.scene.add(Line([(self.x(start), self.base), *inside, (self.x(end), self.base)], None, fill=TINT))
        for mode in self.column.modes if is_last else ():
            self.scene.add(Line([(self.x(mode), self.base), outline[mode]], ACCENT, 0.8, is_dashed=True))
        self.scene.add(Line(list(outline.values()), ACCENT if is_last else INK, 1.2))

    def _ticks(self) -> float:
        quarters = [(i / 4, (f"{i / 4:g}",)) for i in range(5)]
        ticks = self._value_ticks() if self.column.labels else self._labelled(quarters, 10)
        for point, label in ticks:
            self.scene.add(Line([(self.x(point), self.base), (self.x(point), self.base + 3)], RULE, 0.5))
            self.scene.write(label, self.x(point), self.base + 4 + label.height / 2, colour=GREY)
        return 4 + max(label.height for _, label in ticks)

    def _are_apart(self, ticks: Sequence[tuple[float, Label]]) -> bool:
        return all(
            self.x(b) - self.x(a) >= (one.width + other.width) / 2 + 5 for (a, one), (b, other) in pairwise(ticks)
        )

    def _labelled(self, ticks: Sequence[tuple[float, Words]], letters: int) -> list[tuple[float, Label]]:
        return [(point, self.scene.label(words, size=SMALL, columns=letters)) for point, words in ticks]

    def _value_ticks(self) -> list[tuple[float, Label]]:
        """Every value if there is room, or else every second, fifth, tenth and so on."""
        ticks = [(point, (label,)) for point, label in zip(self.column.points, self.column.labels, strict=True)]
        letters = max(int(self.box.width / len(ticks) / 5.5), 12)
        strides = (first * 10**power for power in range(7) for first in (1, 2, 5))
        choices = (self._labelled(ticks[::n], letters) for n in strides if len(ticks) / n <= 40)
        return next(filter(self._are_apart, choices))
