"""A quick proof that facts are consistent, for the usual case in which they are rows of conditional tables."""

from __future__ import annotations

from collections.abc import Sequence
from graphlib import CycleError, TopologicalSorter
from itertools import combinations

from flint import fmpq

from symprob.solve.plain import is_listed_probability
from symprob.terms.events import as_value, as_world
from symprob.terms.expressions import Number
from symprob.terms.facts import Fact, Relation
from symprob.terms.variables import Variable


def evidently_consistent(facts: Sequence[Fact]) -> bool:
    """Whether the facts are entries, all strictly between 0 and 1, of the tables of some network.

    Filling in the other entries with positive numbers then gives a distribution that fits them. False proves nothing.
    """
    tables: dict[Variable, dict[frozenset[tuple[Variable, int]], dict[int, fmpq]]] = {}
    for fact in facts:
        entry = fact.entry if isinstance(fact, Relation) else None
        if entry is None or not isinstance(entry[1], Number) or not 0 < entry[1].value < 1:
            return False
        if not is_listed_probability(entry[0]):
            return False
        value, given = as_value(entry[0].event), as_world(entry[0].given)
        if value is None or given is None:
            return False
        row = tables.setdefault(value[0], {}).setdefault(frozenset(given.items()), {})
        if row.setdefault(value[1], entry[1].value) != entry[1].value:
            return False
    parents = {variable: {parent for given in table for parent, _ in given} for variable, table in tables.items()}
    try:
        TopologicalSorter(parents).prepare()
    except CycleError:
        return False
    for variable, table in tables.items():
        whole_rows = all(len(given) == len(parents[variable]) for given in table)
        if not whole_rows and any(len(dict(a | b)) == len(a | b) for a, b in combinations(table, 2)):
            return False
        for row in table.values():
            total = sum(row.values(), fmpq(0))
            if not (total == 1 if len(row) == len(variable.values) else total < 1):
                return False
    return True
