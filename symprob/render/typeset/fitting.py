"""Fitting blocks to a page, for every typeset format. Lengths are in ems."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import count, groupby, zip_longest
from math import ceil, inf
from typing import NamedTuple

from symprob.render import blocks
from symprob.render.blocks import Block, Phrase
from symprob.render.typeset.atoms import QUAD, Atom, Formula, broken, height_of_cases, is_tall, width
from symprob.render.typeset.formulas import FormulaPrinter
from symprob.terms.expressions import Expr, Number, Prob, nodes
from symprob.terms.printer import Sign

LINE, TALL_LINE, CHAIN_GAP = 1.55, 2.7, 0.5
# Between a formula and its reason, and between the columns of a table.
GUTTER, CELL_GAP = 2, 1.25
_NARROWEST_HEADING = 6.5
_QUAD = Atom("space", QUAD)


class Entry(NamedTuple):
    """One item of a display: `left`, then `right`, which starts with the sign that is aligned, then a remark."""

    left: Phrase
    right: Phrase
    reason: Phrase = ()
    indent: int = 0
    opens: bool = False
    changed: frozenset[Expr] = frozenset()
    line: blocks.Line | None = None


class Row(NamedTuple):
    """One line of a display. `step` counts the entries, and a row that `opens` a chain has room above it.

    Where reasons stand below their formulas, a row's right side `is_reason`.
    """

    left: Formula
    right: Formula
    reason: Phrase
    step: int
    opens: bool
    height: float
    line: blocks.Line | None = None
    is_reason: bool = False

    @property
    def margin_and_rest(self) -> tuple[int, Formula]:
        """The right side's indent in ems, and what follows that."""
        start = next((i for i, atom in enumerate(self.right) if atom.kind != "space"), len(self.right))
        return self.right[:start].count(_QUAD), self.right[start:]


@dataclass(frozen=True)
class Display:
    """The `entries` in aligned rows. Reasons stand in a column of width `room`, and `wrap` if one needs more."""

    rows: tuple[Row, ...]
    room: float
    wrap: bool
    entries: Sequence[Entry]
    is_derivation: bool = False


@dataclass(frozen=True)
class Grid:
    """It is one `piece` of a `table`, counting from 0."""

    rows: tuple[tuple[Formula, ...], ...]
    header: int
    stressed: int
    table: blocks.Table
    piece: int


@dataclass(frozen=True)
class Paragraph:
    """`role` is that of its lead, or "title", "wording", "heading" or "item"."""

    words: Phrase
    height: float
    lead: str = ""
    role: str = ""


Part = Paragraph | Display | Grid | blocks.Figure | blocks.Blank


def _leaves(term: Expr) -> set[Expr]:
    return {node for node in nodes(term) if isinstance(node, Prob | Number) or node.is_Symbol}


def _changed(before: Expr, after: Expr) -> frozenset[Expr]:
    """The new terms of a line. Where all are new, none stands out."""
    old, new = _leaves(before), _leaves(after)
    return frozenset(new - old if new & old else ())


@dataclass(frozen=True)
class Fitter:
    """A table taller than `table_height` is split."""

    printer: FormulaPrinter
    width: float
    table_height: float = inf
    highlight: bool = False
    numbered: bool = False

    def inline(self, words: Phrase) -> Formula:
        return self._flat().printer.formula(words)

    def _flat(self) -> Fitter:
        return replace(self, printer=replace(self.printer, room=0))

    def _stated(self, words: Phrase, tag: str) -> list[Entry]:
        """Statements that share a line stay side by side if they fit."""
        parts = [words]
        if width(self.printer.formula(words)) > self.width - 5:
            parts = [tuple(run) for apart, run in groupby(words, key=lambda word: word is blocks.BESIDE) if not apart]
        return [Entry((), part, (tag,) if tag and part is parts[-1] else ()) for part in parts]

    def parts(self, described: Sequence[Block]) -> Iterator[Part]:
        for block, after in zip_longest(described, described[1:]):
            if not isinstance(block, blocks.Heading) or block.label or block.assumed or block.value:
                yield from self._parts(block)
            elif isinstance(after, blocks.Calculation) and len(block.question) == 1:
                first = after.lines[0].step
                if first.goal != block.question[0] or first.is_remark:  # Or else the first line shows the question.
                    yield self.paragraph(("to find ", *block.question, ":"), role="heading")
            elif not isinstance(after, blocks.Figure):
                yield self.heading(block)

    def heading(self, heading: blocks.Heading) -> Paragraph:
        return self.paragraph(heading.words, heading.lead, "heading")

    def _parts(self, block: Block) -> Iterator[Part]:
        match block:
            case blocks.Title():
                yield self.paragraph((block.text,), role="title")
            case blocks.Wording():
                yield self.paragraph((block.text,), role="wording")
            case blocks.Heading() if block.value:
                assumed = ("assuming ", *block.assumed) if block.assumed else ()
                yield self.display([Entry((block.lead, *block.question), block.value, assumed)])
            case blocks.Heading():
                yield self.heading(block)
            case blocks.Prose():
                yield self.paragraph(_as_sentence(block.words), block.lead, block.role)
            case blocks.Calculation():
                yield from self._calculation(block.lines)
            case blocks.Legend():
                yield self._flat().display([Entry(words[:1], words[1:], (name,)) for name, words in block.parts])
            case blocks.Listing() if any(value for _, value in block.items):
                notes = [(note,) if note else () for note in block.notes or [""] * len(block.items)]
                pairs = zip(block.items, notes, strict=True)
                entries = [Entry(name, value, note) if value else Entry((), name) for (name, value), note in pairs]
                yield self._flat().display(entries)
            case blocks.Listing():
                yield from (self.paragraph(name, role="item") for name, _ in block.items)
            case blocks.Statements():
                yield self.display([entry for item in block.items for entry in self._stated(*item)])
            case blocks.Table():
                yield from self.grids(block)
            case _:
                yield block

    def _calculation(self, lines: Sequence[blocks.Line]) -> Iterator[Part]:
        """Labelled rows stand between the displays of the other lines."""
        for has_rows, group in groupby(lines, key=lambda line: line.rows is not None):
            run = list(group)
            if not has_rows:
                yield replace(self.display(self.entries(run)), is_derivation=True)
            for line in run if has_rows else ():
                caption = (f"[{line.number}] ", *line.reason) if self.numbered else line.reason
                for block in (caption and blocks.Prose(caption), line.rows, line.after and blocks.Prose(line.after)):
                    yield from self._parts(block) if block else ()

    def paragraph(self, words: Phrase, lead: str = "", role: str = "") -> Paragraph:
        return Paragraph(words, 0.6 + 1.25 * ceil(width(self.inline((lead, *words))) / (0.85 * self.width)), lead, role)

    def entries(self, lines: Sequence[blocks.Line]) -> list[Entry]:
        entries: list[Entry] = []
        before: Expr | None = None
        for line in lines:
            step, indent = line.step, int(line.indented and not line.main)
            reason = (f"[{line.number}] ", *line.reason) if self.numbered else line.reason
            if step.is_remark:
                entries.append(Entry((), reason, indent=indent, opens=bool(step.within), line=line))
                continue
            if not (line.opens or reason or line.is_answer) and self._looks_alike(before, step.expression):
                continue
            changed = _changed(before, step.expression) if self.highlight and before and not line.opens else frozenset()
            left = (step.goal,) if line.opens else ()
            entries.append(Entry(left, (Sign(line.sign), *line.shown), reason, indent, line.opens, changed, line))
            before = step.expression
        return entries

    def _looks_alike(self, before: Expr | None, after: Expr) -> bool:
        """5 divided by 8 and the fraction 5/8 are two lines of a derivation, but look like one."""
        return before is not None and self.printer(before) == self.printer(after)

    def display(self, entries: Sequence[Entry]) -> Display:
        return _Arrangements(self, entries).best()

    def in_pieces(self, entry: Entry) -> list[Formula]:
        """An entry's goal and right side, in pieces that each fit the width."""
        printer = replace(self.printer, changed=entry.changed, room=min(self.printer.room, self.width - 2))
        return [
            piece for side in (entry.left, entry.right) if side for piece in broken(printer.formula(side), self.width)
        ]

    def grids(self, table: blocks.Table) -> Iterator[Grid]:
        """A table that is too wide or too long comes in pieces, each with its headings."""
        room = self.width / 2 - CELL_GAP
        rows = [[broken(self.inline(cell), room) for cell in row] for row in table.rows]
        if table.header:  # Headings are broken before the table is.
            share = max((self.width - _widths(rows)[0]) / (len(table.header) - 1) - CELL_GAP, _NARROWEST_HEADING)
            heads = [[broken(self.inline(cell), most) for cell in table.header] for most in (room, min(room, share))]
            rows.insert(0, heads[sum(_widths([heads[0], *rows])) > self.width])
        pieces = count()
        for group in blocks.column_groups(_widths(rows), self.width):
            lines = [list(zip_longest(*(row[i] for i in group), fillvalue=())) for row in rows]
            head = lines.pop(0) if table.header else []
            body = [line for row in lines for line in row]
            stressed = sum(map(len, lines[len(lines) - table.stressed - table.totals :]))
            most = max(1, int(min(len(body), (self.table_height - 4) / 1.4 - len(head))))
            most = ceil(len(body) / ceil(len(body) / most))
            for start in range(0, len(body), most):
                part = body[start : start + most]
                own = max(0, start + len(part) - len(body) + stressed)
                yield Grid((*head, *part), len(head), own, table, next(pieces))


def _as_sentence(words: Phrase) -> Phrase:
    """With a full stop, and with quotation marks for a terminal's backticks."""
    stop = "" if words and isinstance(words[-1], str) and words[-1].endswith((":", ".")) else "."
    return (*(re.sub("`([^`]*)`", r"“\1”", word) if isinstance(word, str) else word for word in words), stop)


def _widths(rows: Sequence[Sequence[list[Formula]]]) -> list[float]:
    return [CELL_GAP + max(width(line) for cell in column for line in cell) for column in zip(*rows, strict=True)]


class _Arrangements:
    """Ways to set a display: goals beside or above their lines, and reasons in a wider or narrower column, or below."""

    def __init__(self, fitter: Fitter, entries: Sequence[Entry]) -> None:
        self.fitter, self.entries = fitter, entries
        self.lefts = [fitter.printer.formula(entry.left) for entry in entries]
        self.reasons = [0.95 * width(fitter.inline(entry.reason)) for entry in entries]
        self.rights = [replace(fitter.printer, changed=entry.changed).formula(entry.right) for entry in entries]
        self.lines = cache(self._lines)

    def best(self) -> Display:
        page, longest = self.fitter.width, max(self.reasons)
        goals, formulas = max(map(width, self.lefts)), max(map(width, self.rights))
        if goals + formulas + GUTTER + longest <= page:
            return self._arranged(goals, longest)[1]
        tried = []
        for left in (goals, None) if 0 < goals < page / 2 else (None if goals else 0,):
            spare = page - GUTTER - formulas - (2 if left is None else left) - 0.01
            rooms = {min(longest, room) for room in (spare, 0.4 * page, 0.32 * page, 0.25 * page) if room >= 7}
            rooms = {room for room in rooms | {min(longest, 7), 0} if page - room - (left or 0) > 0.35 * page}
            tried += [self._arranged(left, room) for room in sorted(rooms, reverse=True)]
        return min(tried, key=lambda pair: pair[0])[1]

    def _lines(self, i: int, room: float) -> tuple[list[Formula], float]:
        """An entry's right side in lines, and how much that spoils it."""
        entry, whole = self.entries[i], self.rights[i]
        if width(whole) <= room:
            return [whole], 0
        fitted = replace(self.fitter.printer, changed=entry.changed, room=self._narrowed(room)).formula(entry.right)
        first, *rest = broken(fitted, room, 2)
        # A line that starts with a sign of equality is aligned with the one above.
        later = [line if line[1:2] and line[1].text in ("=", "≈") else (_QUAD, _QUAD, *line) for line in rest]
        return [first, *later], len(rest) + 3 * (fitted != whole)

    def _arranged(self, left: float | None, room: float) -> tuple[float, Display]:
        """With no `left` column, goals stand above. With no `room` for them, reasons stand below."""
        page = self.fitter.width - (left or 0) - (room + GUTTER if room else 0)
        rows: list[Row] = []
        cost = 1.0 * (left is None)
        for i, entry in enumerate(self.entries):
            margin = (_QUAD,) * (2 * entry.indent if left is None else 0)
            above = self._above(entry.left, page - len(margin)) if left is None and entry.left else []
            hang = (*margin, _QUAD) if left is None and entry.right and isinstance(entry.right[0], Sign) else margin
            lines, harm = self.lines(i, page - len(hang))
            below = broken(self.fitter.inline(entry.reason), page - len(hang) - 3) if entry.reason and not room else []
            own = [*((*margin, *line) for line in above), *((*hang, *line) for line in lines)]
            own += [(*hang, _QUAD, _QUAD, _QUAD, *line) for line in below]
            cost += harm + 1.5 * len(below)
            for j, right in enumerate(own):
                goal = self.lefts[i] if j == 0 and left is not None else ()
                reason = entry.reason if room and j == len(above) + len(lines) - 1 else ()
                wrapped = ceil(self.reasons[i] / (0.85 * room)) if reason and self.reasons[i] > room else 1
                opens = entry.opens and j == 0 and bool(rows)
                height = max(TALL_LINE if is_tall((*goal, *right)) else LINE, LINE + 1.15 * (wrapped - 1))
                height = max(height, height_of_cases(right))
                height += 0.6 * (wrapped > 1 and is_tall(right)) + CHAIN_GAP * opens
                rows.append(Row(goal, right, reason, i, opens, height, entry.line, j >= len(above) + len(lines)))
        display = Display(tuple(rows), room, bool(room) and max(self.reasons) > room, self.entries)
        return cost + sum(row.height for row in rows), display

    def _narrowed(self, room: float) -> float:
        """The widest fraction that leaves room for an indent and a sign."""
        return min(self.fitter.printer.room, max(room - 3.5, 1))

    def _above(self, goal: Phrase, room: float) -> list[Formula]:
        first, *rest = broken(replace(self.fitter.printer, room=self._narrowed(room)).formula(goal), room, 2)
        return [first, *((_QUAD, _QUAD, *line) for line in rest)]


def runs(formula: Formula) -> Iterator[tuple[bool, Formula]]:
    """The stretches of a formula that are marked, and those that are not."""
    return ((marked, tuple(run)) for marked, run in groupby(formula, key=lambda atom: atom.marked))
