"""A network's numbers as its tables: one for each node, with a row for each case of its parents."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from flint import fmpq

from symprob.model.knowledge import Knowledge
from symprob.render.blocks import Phrase, Table
from symprob.render.style import Token
from symprob.terms.events import Each, Event, Is, all_of, as_value, as_world, conjuncts
from symprob.terms.expressions import Expr, Prob
from symprob.terms.facts import Fact, Relation
from symprob.terms.nodes import Tabulated
from symprob.terms.outcomes import linked
from symprob.terms.variables import Variable, worlds
from symprob.terms.writing import number

# A file with more entries than this is only named.
_MOST_ENTRIES = 120


class Cell(NamedTuple):
    """`P(event | given) = value`, where the event is one value of the `node`, and each of `parents` has one."""

    node: Variable
    parents: frozenset[str]
    event: Event
    given: Event
    value: Expr


def cells_of(facts: Sequence[Fact]) -> list[Cell]:
    """Empty, unless all the facts are entries of one table."""
    cells = []
    for fact in facts:
        entry = fact.entry if isinstance(fact, Relation) and fact.table is None else None
        if not (entry and (own := as_value(entry[0].event)) and (world := as_world(entry[0].given))):
            return []
        cells.append(Cell(own[0], frozenset(v.name for v in world), entry[0].event, entry[0].given, entry[1]))
    return cells if len({(cell.node, cell.parents) for cell in cells}) == 1 else []


def stated_table(cells: Sequence[tuple[Cell, str]], knowledge: Knowledge) -> Table | None:
    """Each cell comes with the number of its line. There is no table unless they are a node's, in several rows."""
    first = cells[0][0]
    parents = next((knowledge.parents.get(node, ()) for node in knowledge.nodes if node.name == first.node.name), ())
    rows: dict[Event, list[tuple[Cell, str]]] = {}
    for cell, tag in cells:
        rows.setdefault(next((row for row in rows if as_world(row) == as_world(cell.given)), cell.given), []).append(
            (cell, tag)
        )
    values = {(row, as_value(cell.event)): (cell.value,) for row, own in rows.items() for cell, _ in own}
    is_its_own = {cell.parents for cell, _ in cells} == {frozenset(parent.name for parent in parents)}
    if not is_its_own or len(rows) < 2 or len(values) < len(cells):  # A table cannot show an entry twice.
        return None
    events = {as_value(cell.event): cell.event for cell, _ in cells}
    body = (
        (
            _case(conjuncts(row)),
            *(values.get((row, key), ()) for key in events),
            (" ".join(dict.fromkeys(tag for _, tag in own)),),
        )
        for row, own in rows.items()
    )
    return Table((*_header(list(events.values()), parents), ()), tuple(body))


def loaded(facts: Sequence[Fact]) -> list[Tabulated]:
    """The nodes of a network file. Data are kept in tables too, but as counts."""
    return [fact for fact in facts if isinstance(fact, Tabulated) and fact.is_node and fact.smoothing is None]


def loaded_tables(facts: Sequence[Fact]) -> Iterator[Table]:
    nodes = loaded(facts)
    for node in nodes if sum(len(node.weights) for node in nodes) <= _MOST_ENTRIES else ():
        size, rows = len(node.variable.values), []
        for i, (world, total) in enumerate(zip(worlds(node.parents), node.totals, strict=True)):
            weights = node.weights[i * size : (i + 1) * size]
            entries: list[Phrase] = [(number(fmpq(w, total), True) if total else "?",) for w in weights]
            rows.append((*((Token("value", parent.values[world[parent]].shown),) for parent in node.parents), *entries))
        given = all_of(map(Each, node.parents), commas=True)
        header = (*((Each(p),) for p in node.parents), *((Prob(Is(node.variable, i), given),) for i in range(size)))
        yield Table(header, tuple(rows))


def _case(events: Sequence[Event]) -> Phrase:
    return linked(zip(events), (Token("sign", ", "),))


def _header(events: Sequence[Event], parents: Sequence[Variable]) -> tuple[Phrase, ...]:
    given = all_of(map(Each, parents), commas=True)
    return _case([Each(parent) for parent in parents]), *((Prob(event, given),) for event in events)
