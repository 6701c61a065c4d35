"""`joint`, `counts` and `conditional` tables."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import takewhile
from typing import NamedTuple

import sympy

from symprob.errors import LimitError
from symprob.language.arithmetic import errors_at
from symprob.language.comparisons import TRUTHS
from symprob.language.domains import values_of
from symprob.language.lots import has_decimal_point
from symprob.language.parser import NAMED, Node
from symprob.language.reader import Reader, is_probability
from symprob.language.relations import cell_values
from symprob.language.scope import declare, open_variable
from symprob.model.names import lower
from symprob.terms.evaluation import COMPARE, evaluate, is_zero, rational
from symprob.terms.events import TRUE, Event, all_of, as_value, conjuncts, variables_of
from symprob.terms.expressions import (
    EVERYONE,
    ONE,
    ZERO,
    Expr,
    Number,
    Prob,
    Ratio,
    add,
    multiply,
    quantities,
    share_in,
)
from symprob.terms.facts import Exclusion, Fact, Relation
from symprob.terms.printer import CODE
from symprob.terms.space import Space
from symprob.terms.variables import Finite, Variable, count_worlds
from symprob.terms.writing import written


class Cell(NamedTuple):
    row: Event
    column: Event
    value: Expr | None
    node: Node
    limits: tuple[tuple[str, Expr], ...]


def table(reader: Reader, node: Node, earlier: Sequence[Fact]) -> list[Fact]:
    word, header, *lines = node.children
    if _is_one_case_a_line(reader, node):
        return _case_by_case(reader, node)
    if word.text == "conditional" and any(map(is_probability, header.children)):
        return _of_chances(reader, node, earlier)
    stubs = [line.children[0] for line in lines]
    across, down = _is_margin(reader, header.children), word.text != "conditional" and _is_margin(reader, stubs)
    rows = _headers(reader, stubs[: len(stubs) - down], repeats=word.text == "conditional")
    columns = _headers(reader, header.children[: len(header.children) - across])
    grid = []
    for row, line in zip([*rows, *[TRUE] * down], lines, strict=True):
        entries, width = line.children[1].children, len(header.children)
        if len(entries) != width:
            raise line.children[1].error(f"this row has {len(entries)} cells, but the table has {width} columns")
        pairs = zip([*columns, *[TRUE] * across], entries, strict=True)
        grid.append([cell_of(reader, row, column, entry) for column, entry in pairs])
    if across or down:
        _use_margins(grid, across, down)
        grid = [line[: len(columns)] for line in grid[: len(rows)]]
    facts = _partition(columns, header)
    cells = [cell for line in grid for cell in line]
    if word.text == "conditional":
        return facts * bool(columns[1:]) + conditional(grid, earlier)
    return facts + _partition(rows, word) + _joint(word, cells)


def _is_one_case_a_line(reader: Reader, node: Node) -> bool:
    """Whether the first line names variables, and each other line has a value for each and then one number."""
    word, header, *lines = node.children
    names = [name.text for name in header.children if name.kind in NAMED and name.text not in reader.names.owners]
    shapes = {tuple(len(side.children) for side in line.children) for line in lines}
    is_lone = len(names) == 1 and reader.names.variable(names[0]) is None
    return (
        word.text != "conditional"
        and shapes == {(len(names), 1)}
        and len(names) == len(header.children)
        and not is_lone
    )


def _case_by_case(reader: Reader, node: Node) -> list[Fact]:
    word, header, *lines = node.children
    rows = _cases(reader, header.children, [line.children[0] for line in lines], is_partition=True)
    cells = [cell_of(reader, row, TRUE, line.children[1].children[0]) for row, line in zip(rows, lines, strict=True)]
    return _partition(rows, word) + _joint(word, cells)


def _cases(reader: Reader, names: Sequence[Node], stubs: Sequence[Node], *, is_partition: bool) -> list[Event]:
    """Each stub has a value for each name. In a partition, a new variable has just the values in its column."""
    for stub in (stub for stub in stubs if len(stub.children) != len(names)):
        raise stub.error(f"this needs {len(names)} values, one for each variable in the first line")
    columns = []
    for name, column in zip(names, zip(*(stub.children for stub in stubs), strict=True), strict=True):
        if all([part.text for part in value.names()] == [lower(name.text)] for value in column):  # `+x` and `-x`
            columns.append(list(column))
            continue
        is_open = open_variable(reader.names, name.text) and not all(v.text.lower() in TRUTHS for v in column)
        if is_partition and (is_open or not reader.names.is_known(name.text)):
            listed = Node("set", name.span, tuple({value.span.text: value for value in column}.values()))
            declare(reader.names, name, Variable(name.text, Finite(values_of(reader, listed))))
        equals = Node("COMPARE", name.span, text="=")
        columns.append([Node("comparison", value.span, (name, equals, value)) for value in column])
    return _headers(reader, [replace(stub, children=(*case,)) for stub, *case in zip(stubs, *columns, strict=True)])


def _of_chances(reader: Reader, node: Node, earlier: Sequence[Fact]) -> list[Fact]:
    """A node's table as books print it: `A, B, P(C)`, and under that the parents' values and the chances."""
    _, header, *lines = node.children
    names = list(takewhile(lambda part: not is_probability(part), header.children))
    chances, stubs = header.children[len(names) :], [line.children[0] for line in lines]
    for part in (part for part in chances if not is_probability(part)):
        raise part.error("the variables come first, and then the probabilities, as in `A, B, P(C)`")
    for bar in (bar for part in chances for bar in part.all("condition")):
        if {name.text.lower() for name in bar.names()} != {name.text.lower() for name in names or bar.names()}:
            raise bar.error("the rows give the condition, so this must list just the variables before it")
    rows = _cases(reader, names, stubs, is_partition=False) if names else _headers(reader, stubs, repeats=True)
    columns = _headers(reader, [part.children[1] for part in chances])
    grid = []
    for row, line in zip(rows, lines, strict=True):
        if len(entries := line.children[1].children) != len(columns):
            raise line.children[1].error(f"this row has {len(entries)} cells, but the table has {len(columns)} columns")
        grid += [[cell_of(reader, row, column, entry)] for column, entry in zip(columns, entries, strict=True)]
    return conditional(grid, earlier)


def _joint(word: Node, cells: list[Cell]) -> list[Fact]:
    facts: list[Fact] = [Relation(_both(cell), *limit, span=cell.node.span) for cell in cells for limit in cell.limits]
    if word.text == "counts":
        if ranged := [cell for cell in cells if cell.limits]:
            raise ranged[0].node.error("a count is one number, or `?`")
        return facts + list(_counts(word, cells))
    return facts + [
        Relation(_both(cell), "=", cell.value, "joint", word.span, span=cell.node.span)
        for cell in cells
        if cell.value is not None
    ]


def _is_margin(reader: Reader, headings: Sequence[Node]) -> bool:
    """Whether the last row or column holds the totals, as a table in a textbook does."""
    last = headings[-1].bare()
    named = last.kind == "NAME" and last.text.lower() in ("total", "totals", "sum")
    return named and len(headings) > 2 and last.text not in reader.names.owners


def _use_margins(grid: list[list[Cell]], across: bool, down: bool) -> None:
    """Fill in each `?` that the totals settle, and check them. The totals then say nothing more."""
    height, width = len(grid), len(grid[0])
    lines = [[(i, j) for j in range(width)] for i in range(height) if across]
    lines += [[(i, j) for i in range(height)] for j in range(width) if down]
    while lines:
        line = min(lines, key=lambda line: sum(grid[i][j].value is None for i, j in line))
        lines.remove(line)
        *parts, total = cells = [grid[i][j] for i, j in line]
        unknown = [(i, j) for i, j in line if grid[i][j].value is None]
        if len(unknown) > 1 or any(cell.limits for cell in cells):
            if total.value is not None or total.limits:
                raise total.node.error("this total leaves cells open; leave the totals out, and state it as a fact")
            continue
        with errors_at(total.node):
            added = evaluate(add(cell.value for cell in parts if cell.value is not None))
            gap = added if total.value is None else evaluate(total.value) - added
        decimals = any(has_decimal_point(cell.node) for cell in cells)
        for i, j in unknown:
            grid[i][j] = grid[i][j]._replace(value=written(gap, decimals))
        if not unknown and not is_zero(gap):
            advice = "if this is a category and not a total, put its heading in double quotes"
            raise total.node.error(f"the cells of this total add up to {CODE(written(added, decimals))}; {advice}")


def _headers(reader: Reader, nodes: Sequence[Node], repeats: bool = False) -> list[Event]:
    events = [reader.event(node) for node in nodes]
    seen: set[Event] = set()
    for node, event in zip(nodes, events, strict=True):
        if event in seen and not repeats:
            raise node.error("this heading is there twice")
        seen.add(event)
    return events


def cell_of(reader: Reader, row: Event, column: Event, node: Node) -> Cell:
    said = cell_values(reader, node)
    if quantities(*(value for _, value in said)):
        raise node.error("a cell holds a number, a formula in parameters, a range such as `0.1..0.2`, or `?`")
    return Cell(row, column, said[0][1], node, ()) if len(said) == 1 else Cell(row, column, None, node, tuple(said))


def _both(cell: Cell) -> Prob:
    return Prob(cell.row if cell.column is TRUE else all_of((cell.row, cell.column)))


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
    decimals = any(has_decimal_point(cell.node) for cell in known)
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


def as_table(facts: Sequence[Fact]) -> list[Fact] | None:
    """The facts, with head counts that fill a whole table as the cells of a table of `counts`."""
    counted = [fact for fact in facts if EVERYONE in fact.parameters]
    cells = [f for f in counted if isinstance(f, Relation) and f.operator == "=" and isinstance(f.right, Number)]
    shares = [share for cell in cells if (share := share_in(cell.left))]
    values = [list(map(as_value, conjuncts(share.event))) for share in shares]
    found = [dict(filter(None, parts)) for parts in values]
    if not cells or len(counted) > len(cells) + 1 or list(map(len, found)) != list(map(len, values)):
        return None
    variables, total = list(found[0]) if found else [], sum(cell.right.value for cell in cells)
    distinct = {frozenset(world.items()) for world in found if world.keys() == set(variables)}
    if not total or not len(cells) == len(distinct) == count_worlds(variables):
        return None
    return [
        *(fact for fact in facts if fact not in counted),
        *(
            Relation(share, "=", _share(cell.right, Number(total)), "counts", cells[0].span, span=cell.span)
            for share, cell in zip(shares, cells, strict=True)
        ),
    ]


def _share(count: Expr, total: Expr) -> Expr:
    if isinstance(count, Number) and isinstance(total, Number) and count.text.isdigit() and total.text.isdigit():
        return Number(count.value / total.value, f"{count.text}/{total.text}")
    return Ratio(count, total)


def conditional(grid: list[list[Cell]], earlier: Sequence[Fact]) -> list[Fact]:
    """A row may have an impossible condition, but unless it is one cell it must still be one distribution.

    A row that is not one is stated as ordinary facts, so that it is a contradiction and not a proof that its
    condition never holds.
    """
    facts: list[Fact] = []
    stated = {
        fact.left.identity: fact
        for fact in earlier
        if isinstance(fact, Relation) and fact.table == "conditional" and fact.entry
    }
    for line in grid:
        said = [(cell, item) for cell in line for item in (cell.limits if cell.value is None else [("=", cell.value)])]
        row = [Relation(Prob(c.column, c.row), *item, "conditional", span=c.node.span) for c, item in said]
        whole = line[0].node.span.to(line[-1].node.span)
        lows, highs = ([fact.right for fact in row if fact.operator in ("=", side)] for side in (">=", "<="))
        limits = [Relation(high, ">=", ZERO, span=whole) for high in highs]
        limits += [Relation(c.limits[0][1], "<=", c.limits[1][1], span=whole) for c in line if c.limits]
        limits += [Relation(add(lows), "<=", ONE, span=whole)]
        limits += [Relation(add(highs), ">=", ONE, span=whole)] if len(highs) == len(line) > 1 else []
        twins = [(stated.setdefault(fact.left.identity, fact), fact) for fact in row if fact.entry]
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
