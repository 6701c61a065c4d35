"""`joint`, `counts` and `conditional` tables."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import sympy

from symprob.errors import LimitError
from symprob.model.arithmetic import errors_at
from symprob.model.reader import Reader
from symprob.model.relations import single_value
from symprob.syntax.parser import Node
from symprob.terms.events import Event, all_of, variables_of
from symprob.terms.expressions import ONE, ZERO, Expr, Number, Prob, Ratio, add, multiply, probabilities
from symprob.terms.facts import Exclusion, Fact, Relation
from symprob.terms.space import Space
from symprob.terms.values import COMPARE, evaluate, is_zero, rational, written


class Cell(NamedTuple):
    row: Event
    column: Event
    value: Expr | None
    node: Node


def table(reader: Reader, node: Node, earlier: Sequence[Fact]) -> list[Fact]:
    word, header, *lines = node.children
    rows = _headers(reader, [line.children[0] for line in lines], repeats=word.text == "conditional")
    columns = _headers(reader, header.children)
    grid = []
    for row, line in zip(rows, lines, strict=True):
        entries = line.children[1].children
        if len(entries) != len(columns):
            raise line.children[1].error(f"this row has {len(entries)} cells, but the table has {len(columns)} columns")
        pairs = zip(columns, entries, strict=True)
        grid.append([Cell(row, column, _value(reader, entry), entry) for column, entry in pairs])
    facts = _partition(columns, header)
    if word.text == "conditional":
        return facts + _conditional(grid, earlier)
    facts += _partition(rows, word)
    cells = [cell for line in grid for cell in line]
    if word.text == "counts":
        return facts + list(_counts(word, cells))
    return facts + [
        Relation(_both(cell), "=", cell.value, "joint", word.span, span=cell.node.span)
        for cell in cells
        if cell.value is not None
    ]


def _headers(reader: Reader, nodes: Sequence[Node], repeats: bool = False) -> list[Event]:
    events = [reader.event(node) for node in nodes]
    seen: set[Event] = set()
    for node, event in zip(nodes, events, strict=True):
        if event in seen and not repeats:
            raise node.error("this heading is there twice")
        seen.add(event)
    return events


def _value(reader: Reader, node: Node) -> Expr | None:
    if node.kind == "UNKNOWN":
        return None
    value = single_value(reader, node)
    if probabilities(value):
        raise node.error("a cell holds a number, a formula in parameters, or `?`")
    return value


def _both(cell: Cell) -> Prob:
    return Prob(all_of((cell.row, cell.column)))


def _partition(events: list[Event], node: Node) -> list[Fact]:
    """That the headings are a partition, unless logic says so already."""
    try:
        space = Space.of(events) if len(variables_of(events)) < max(len(events), 2) else None
    except LimitError:
        space = None
    if space is not None:
        masks = [space.mask(event) for event in events]
        if sum(masks) == space.everything and sum(mask.bit_count() for mask in masks) == space.size:
            return []
    return [Exclusion(tuple(events), exhaustive=True, of_table=True, span=node.span)]


def _counts(word: Node, cells: list[Cell]) -> Iterator[Fact]:
    known = [cell for cell in cells if cell.value is not None]
    for cell in known:
        if (rational(cell.value) or 0) < 0:
            raise cell.node.error("a count cannot be negative")
    decimals = any("." in cell.node.span.text for cell in known)
    with errors_at(word):
        total = evaluate(add(cell.value for cell in known))
    if len(known) == len(cells):
        if is_zero(total):
            raise word.error("all the counts are 0")
        divisor = written(total, decimals)
        for cell in known:
            yield Relation(_both(cell), "=", _share(cell.value, divisor), "counts", word.span, span=cell.node.span)
        return
    # With a count missing, the total is unknown: the rest give only the shares within the cells that are known.
    unit = next((cell for cell in known if rational(cell.value)), None)
    if unit is None and not is_zero(total):
        raise word.error("a table of counts with `?` needs a count that is a plain number above 0")
    for cell in known:
        if cell is unit:
            yield Relation(_both(cell), ">", ZERO, span=cell.node.span)
        elif unit is None or rational(cell.value) == 0:
            yield Relation(_both(cell), "=", ZERO, span=cell.node.span)
        else:
            share = multiply((_share(cell.value, unit.value), _both(unit)))
            yield Relation(_both(cell), "=", share, span=cell.node.span)


def _share(count: Expr, total: Expr) -> Expr:
    if isinstance(count, Number) and isinstance(total, Number) and count.text.isdigit() and total.text.isdigit():
        return Number(count.value / total.value, f"{count.text}/{total.text}")
    return Ratio(count, total)


def _conditional(grid: list[list[Cell]], earlier: Sequence[Fact]) -> list[Fact]:
    """A row may have an impossible condition, but it must still be one distribution.

    A row that is not one is stated as ordinary facts, so that it is a contradiction and not a proof that its
    condition never holds.
    """
    facts: list[Fact] = []
    stated = {
        fact.left.identity: fact for fact in earlier if isinstance(fact, Relation) and fact.table == "conditional"
    }
    for line in grid:
        row = [
            Relation(Prob(c.column, c.row), "=", c.value, "conditional", span=c.node.span)
            for c in line
            if c.value is not None
        ]
        limits = [Relation(fact.right, ">=", ZERO, span=fact.span) for fact in row]
        if row:
            total = add(fact.right for fact in row)
            limits.append(
                Relation(
                    total, "=" if len(row) == len(line) else "<=", ONE, span=line[0].node.span.to(line[-1].node.span)
                )
            )
        twins = [(stated.setdefault(fact.left.identity, fact), fact) for fact in row]
        twins = [(first, fact) for first, fact in twins if first is not fact]
        limits += [Relation(first.right, "=", fact.right, span=fact.span) for first, fact in twins]
        verdicts = [_holds(limit) for limit in limits]
        if False in verdicts:
            row = [replace(fact, table=None) for fact in (*(first for first, _ in twins), *row)]
        facts += [*row, *(limit for limit, verdict in zip(limits, verdicts, strict=True) if verdict is None)]
    return facts


def _holds(limit: Relation) -> bool | None:
    difference = sympy.expand(evaluate(limit.left) - evaluate(limit.right))
    return bool(COMPARE[limit.operator](difference, 0)) if difference.is_Rational else None
