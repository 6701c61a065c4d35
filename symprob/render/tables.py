"""Steps that each have a place in a table, set out as that table under the remark before them."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby

from symprob.render import decimals
from symprob.render.blocks import GAP, Line, Phrase, Table
from symprob.render.rounding import ABOUT, EQUALS, has_long_number
from symprob.render.style import Style
from symprob.terms.derivations import Step
from symprob.terms.expressions import Expr, Number, Vector
from symprob.terms.outcomes import Words
from symprob.terms.rows import entries

_SHORT = 7


def tabulated(lines: Sequence[Line], style: Style) -> list[Line]:
    found: list[Line] = []
    for is_cell, run in groupby(lines, key=lambda line: line.step.place is not None):
        if not is_cell or style.detail == "full" or not found:
            found += run
            continue
        table, is_rounded = _table([line.step for line in run], style)
        found[-1] = found[-1]._replace(rows=table, after=("decimals are rounded",) * is_rounded)
    return found


def _table(steps: Sequence[Step], style: Style) -> tuple[Table, bool]:
    cells = [(step.place, step) for step in steps if step.place]
    columns = list(dict.fromkeys(place.column for place, _ in cells if place.row))
    are_long = {
        place.column for place, step in cells if place.row and any(_is_long(x, style) for x in entries(step.expression))
    }
    if are_long and not any(isinstance(step.expression, Vector) for step in steps):  # A row is read across.
        are_long = {*columns}
    rows, is_rounded = [], False
    for name, own in groupby(cells, key=lambda cell: cell[0].row):
        shown: dict[Words, Phrase] = {}
        for place, step in own if name else ():
            value, is_exact = (
                _in_decimals(step.expression, style) if place.column in are_long else (step.expression, True)
            )
            working = [
                word
                for small in step.substeps
                for word in (small.expression, EQUALS if is_exact else ABOUT)
                if small.expression != value
            ]
            shown[place.column], is_rounded = (*working, value, *place.mark), is_rounded or not is_exact
        rows.append((name, *(shown.get(column, ()) for column in columns)) if name else ((GAP,),) * (len(columns) + 1))
    return Table((cells[0][0].corner, *columns), tuple(rows)), is_rounded


def _is_long(entry: Expr, style: Style) -> bool:
    if style.numbers == "fractions" or not isinstance(entry, Number):
        return has_long_number(entry)
    return has_long_number(entry) or len(entry.text) > _SHORT or (style.in_decimals and "/" in entry.text)


def _in_decimals(term: Expr, style: Style) -> tuple[Expr, bool]:
    pairs = [
        (entry, True)
        if (value := decimals.number_in(entry)) is None
        else decimals.figures(value, style.digits, rounds=True)
        for entry in entries(term)
    ]
    shown = [entry for entry, _ in pairs]
    return Vector(*shown) if isinstance(term, Vector) else shown[0], all(is_exact for _, is_exact in pairs)
