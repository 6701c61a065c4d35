"""One HTML file that needs no network, with MathML."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from html import escape
from itertools import groupby
from typing import ClassVar

from symprob.render.blocks import Heading, Line, Passage, Phrase, column_groups
from symprob.render.typeset.atoms import (
    CLOSERS,
    OPENERS,
    OPERATORS,
    QUAD,
    RELATIONS,
    THIN,
    Atom,
    Formula,
    broken,
    case_rows,
    is_sign,
    width,
)
from symprob.render.typeset.fitting import CELL_GAP, Display, Grid, Paragraph, Row
from symprob.render.typeset.writer import Writer, template
from symprob.terms.pictures import Picture

_SPACES = {THIN: '<mspace width="0.17em"></mspace>', QUAD: '<mspace width="1em"></mspace>'}
_TALL = 'minsize="2.2em" maxsize="2.2em" stretchy="true" symmetric="true"'
_AROUND = {"sub": "under", "subsup": "underover"}
_CELL = '<mtd style="text-align: left; text-align: -webkit-left" columnalign="left">'
# The ems across a phone, and the most for one formula, which may be indented and in a wider font.
_PHONE, _PIECE = 20, 16
_TAGS = {
    "frac": "mfrac",
    "sqrt": "msqrt",
    "sub": "msub",
    "under": "munder",
    "subsup": "msubsup",
    "underover": "munderover",
    "sup": "msup",
    "letter": "mi",
    "number": "mn",
}


def mathml(formula: Formula) -> str:
    elements: list[str] = []
    opened: list[int] = []
    for before, atom, after in zip((None, *formula), formula, (*formula[1:], None), strict=False):
        own = atom.parts
        if atom.kind == "sub" and after and after.kind == "sup":  # One element takes both.
            continue
        if atom.kind == "sup" and before and before.kind == "sub":
            own, atom = (*before.parts, *own), atom._replace(kind="subsup")
        parts = "".join(f"<mrow>{mathml(part)}</mrow>" for part in own)
        if atom.kind in ("sub", "sup", "subsup"):
            base = elements.pop() if elements else "<mrow></mrow>"
            is_large = base.endswith(("∑</mo>", "∏</mo>", "∑</mo></mrow>", "∏</mo></mrow>"))
            parts, atom = base + parts, atom._replace(kind=_AROUND.get(atom.kind, atom.kind) if is_large else atom.kind)
        if element := _element(atom, parts):
            elements.append(f'<mrow class="changed">{element}</mrow>' if atom.marked else element)
        # Chromium stretches a bracket only in a row, so a power goes on the whole of what is bracketed.
        if atom.tall and is_sign(atom, OPENERS):
            opened.append(len(elements) - 1)
        elif atom.tall:
            start = opened.pop() if opened else 0
            elements[start:] = [f"<mrow>{''.join(elements[start:])}</mrow>"]
    return "".join(elements)


def _element(atom: Atom, parts: str) -> str:
    text = escape(atom.text)
    if atom.kind in _TAGS:
        return f"<{_TAGS[atom.kind]}>{parts or text}</{_TAGS[atom.kind]}>"
    match atom.kind:
        case "binom":
            return f'<mrow><mo>(</mo><mfrac linethickness="0">{parts}</mfrac><mo>)</mo></mrow>'
        case "cases":
            rows = ("".join(f"{_CELL}{mathml(part)}</mtd>" for part in row) for row in case_rows(atom))
            table = "".join(f"<mtr>{row}</mtr>" for row in rows)
            return f'<mrow><mo form="prefix">{{</mo><mtable displaystyle="true">{table}</mtable></mrow>'
        case "abs":
            return f'<mrow><mo form="prefix">|</mo>{parts}<mo form="postfix">|</mo></mrow>'
        case "space":
            return _SPACES.get(atom.text, "")
        case "bold":
            return "<mi>𝐏</mi>"
        case "sign" if atom.text in OPENERS + CLOSERS:
            size = _TALL if atom.tall else 'stretchy="false"'
            return f'<mo form="{"prefix" if atom.text in OPENERS else "postfix"}" {size}>{text}</mo>'
        case "sign" if atom.text in RELATIONS + OPERATORS + ",;∑∏∫":
            gap = ' lspace="0.28em" rspace="0.28em"' * (atom.text in RELATIONS)
            return f'<mo stretchy="false"{gap}>{text}</mo>'
        case "sign" | "value":
            return f'<mi mathvariant="normal">{text}</mi>'
    text = re.sub(r"^ | $|(?<= ) ", "&nbsp;", text)
    return f'<mtext class="{atom.kind}">{text}</mtext>'


def style_sheet(narrow: str = "@media screen and (max-width: 899px)") -> str:
    """For any page that shows what `HtmlWriter` writes. `narrow` is the rule that says when columns have no room."""
    return template("results.css", narrow=narrow)


@dataclass(frozen=True)
class HtmlWriter(Writer):
    """A page that `adapts` has a second, hidden setting of whatever is too wide for a phone."""

    adapts: bool = False
    usual_width: ClassVar[float] = 46

    def document(self, passages: Sequence[Passage]) -> str:
        return template("document.html", styles=style_sheet(), body=replace(self, adapts=True).fragment(passages))

    def passage(self, passage: Passage) -> str:
        """A result folds up under its question."""
        first, *rest = passage.blocks
        if not isinstance(first, Heading) or first.value:
            return f"<section>\n{super().passage(passage)}\n</section>"
        heading = self.fitter.heading(first)
        body = super().passage(passage._replace(blocks=tuple(rest)))
        return f"<details open>\n<summary>{self.sentence(heading)}</summary>\n{body}\n</details>"

    def text(self, text: str) -> str:
        return escape(text.replace("\xa0", " "))

    def words(self, words: Phrase, room: float | None = None) -> str:
        return super().words(words, min(room or _PIECE, _PIECE) if self.adapts else room)

    def strong(self, markup: str) -> str:
        return f"<strong>{markup}</strong>"

    def math(self, formula: Formula, *, display: bool = False) -> str:
        size = ' displaystyle="true"' * display
        return f"<math{size}><mrow>{mathml(formula)}</mrow></math>" if formula else ""

    def paragraph(self, paragraph: Paragraph) -> str:
        if paragraph.role == "title":
            return f"<h1>{self.sentence(paragraph)}</h1>"
        return f'<p class="{paragraph.role}">{self.sentence(paragraph)}</p>'

    def display(self, display: Display) -> str:
        steps = (self._step(list(rows), display) for _, rows in groupby(display.rows, key=lambda row: row.step))
        return "\n".join((f'<div class="display{" derivation" * display.is_derivation}">', *steps, "</div>"))

    def _step(self, rows: Sequence[Row], display: Display) -> str:
        cells = (
            f'<span class="left">{self.math(row.left, display=True)}</span>'
            f'<span class="{"below" * row.is_reason}">{self.math(row.right, display=True)}</span>'
            f'<span class="reason">{self.words(row.reason, display.room + 1)}</span>'
            for row in rows
        )
        inside = self.unfolded(rows[0].line) if rows[0].line else ""
        narrow = ""
        if self.adapts and (rows[1:] or max(width(rows[0].left), width(rows[0].right)) > _PIECE):
            entry = display.entries[rows[0].step]
            pieces = (self.math(piece, display=True) for piece in replace(self.fitter, width=_PIECE).in_pieces(entry))
            is_prose = entry.line is not None and entry.line.step.is_remark
            shown = f"<span>{self.words(entry.right)}</span>" if is_prose else "".join(pieces)
            narrow = f'<div class="narrow" hidden>{shown}<span class="reason">{self.words(entry.reason)}</span></div>'
        return f'<div class="step{" opens" * rows[0].opens}">{"".join(cells)}{narrow}{inside}</div>'

    def unfolded(self, line: Line) -> str:
        """What a step opens to show."""
        small = self.smaller_steps(line)
        return small and f'<details class="inside"><summary title="smaller steps"></summary>{small}</details>'

    def smaller_steps(self, line: Line) -> str:
        if not line.inside:
            return ""
        narrower = replace(self, width=self.fitter.width - 3)
        return narrower.display(narrower.fitter.display(narrower.fitter.entries(line.inside())))

    def grid(self, grid: Grid) -> str:
        """On a phone its cells are broken, and then it comes in pieces, each with the column that names the rows."""
        columns = [CELL_GAP + max(map(width, column)) for column in zip(*grid.rows, strict=True)]
        whole = self._table(grid, [[[cell] for cell in row] for row in grid.rows])
        if not self.adapts or sum(columns) <= _PHONE - 2:
            return f'<div class="wide">{whole}</div>'
        cells = [[broken(cell, _PIECE / 2) for cell in row] for row in grid.rows]
        groups = column_groups([min(column, _PIECE / 2 + CELL_GAP) for column in columns], _PHONE - 2)
        pieces = (self._table(grid, [[row[i] for i in group] for row in cells]) for group in groups)
        return f'<div class="wide">{whole}<div class="narrow" hidden>{"".join(pieces)}</div></div>'

    def _table(self, grid: Grid, cells: Sequence[Sequence[Sequence[Formula]]]) -> str:
        rows = []
        for i, row in enumerate(cells):
            tag = "th" if i < grid.header else "td"
            rule = ' class="rule"' * (i in (grid.header, len(grid.rows) - grid.stressed))
            rows.append(
                f"<tr{rule}>" + "".join(f"<{tag}>{' '.join(map(self.cell, cell))}</{tag}>" for cell in row) + "</tr>"
            )
        return "\n".join(("<table>", *rows, "</table>"))

    def figure(self, picture: Picture) -> str:
        return f"<figure>{self.svg(picture)}</figure>"

    def blank(self) -> str:
        return '<div style="height: 6em"></div>'
