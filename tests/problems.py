"""Random distributions, and random facts and questions about them."""

import itertools
import math
from fractions import Fraction

from oracle import Table

BOOLEAN = ("true", "false")


def variables(chance, count, many_valued=False):
    found = dict.fromkeys("ABCDFG"[:count], BOOLEAN)
    if many_valued and chance.random() < 0.4:
        found = {"W": ("u", "v", "x"), **dict(list(found.items())[:-1])}
    return found


def declarations(table):
    """Lines that make every name known and say nothing."""
    return [
        f"P({name.lower()}) >= 0" if values == BOOLEAN else f"{name} in {{{', '.join(values)}}}"
        for name, values in table.variables.items()
    ]


def shares(chance, size, zeros=0.0):
    weights = [0 if chance.random() < zeros else chance.randint(1, 9) for _ in range(size)]
    weights[chance.randrange(size)] += not any(weights)
    return [Fraction(weight, sum(weights)) for weight in weights]


def any_table(chance, names, zeros=0.0):
    return Table(names, shares(chance, math.prod(map(len, names.values())), zeros))


def network_table(chance, names, parents, zeros=0.0):
    """A distribution in which each variable depends only on its parents."""
    rows = {
        (name, case): dict(zip(values, shares(chance, len(values), zeros), strict=True))
        for name, values in names.items()
        for case in itertools.product(*map(names.get, parents[name]))
    }
    worlds = Table(names, []).worlds
    return Table(names, [math.prod(rows[n, tuple(map(w.get, parents[n]))][w[n]] for n in names) for w in worlds])


def spelt(name, value):
    return {"true": name.lower(), "false": "~" + name.lower()}.get(value, value)


def literal(chance, table, name):
    return spelt(name, chance.choice(table.variables[name]))


def event(chance, table, names=None):
    names = list(names or table.variables)
    chosen = chance.sample(names, min(len(names), chance.choice([1, 1, 1, 2, 2, 3])))
    parts = [literal(chance, table, name) for name in chosen]
    if len(parts) == 3 and chance.random() < 0.4:
        return f"({parts[0]} or {parts[1]}) & {parts[2]}"
    word = chance.choice(["&", "&", "&", "or", "or", *(["xor", "=>"] if len(parts) == 2 else [])])
    return f" {word} ".join(parts)


def probability(chance, table):
    """An event, and a condition that is possible in the table."""
    names = list(table.variables)
    chance.shuffle(names)
    cut = chance.randrange(1, len(names))
    overlapping = chance.random() < 0.1
    given = event(chance, table, names if overlapping else names[cut:])
    if chance.random() < 0.5 or not table.value(f"P({given})"):
        return event(chance, table), "true"
    return event(chance, table, names[:cut]), given


def text(event, given):
    return f"P({event})" if given == "true" else f"P({event} | {given})"
