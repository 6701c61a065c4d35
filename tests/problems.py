"""Random distributions, and random facts and questions about them."""

import itertools
import math
from fractions import Fraction

from oracle import Table, Unknowns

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


def linear_problem(chance, *, truthful=True):
    table = any_table(chance, variables(chance, chance.choice([2, 2, 3, 3, 4]), True), chance.choice([0, 0, 0.3]))
    facts = []
    for _ in range(chance.randint(1, len(table.worlds) + 1)):
        event, condition = probability(chance, table)
        value = table.value(text(event, condition))
        value = value if truthful or chance.random() < 0.7 else Fraction(chance.randint(0, 4), 4)
        sign = chance.choice(["="] * 12 + ["<=", ">="])
        facts.append((event, condition, sign, value))
    return table, facts


def lines_of(table, facts):
    return [*declarations(table), *(f"{text(e, c)} {sign} {value}" for e, c, sign, value in facts)]


def region_of(table, facts):
    region = Unknowns(table.variables)
    for fact in facts:
        region.state(*fact)
    return region


def independent_problem(chance, zeros=0.0):
    """A distribution with one of the textbook structures, the lines that state it, and its table entries."""
    names = variables(chance, chance.choice([2, 3, 3, 4]), True)
    first, *others = order = list(names)
    shape = chance.choice(["mutual", "naive", "chain"]) if len(order) > 2 else "mutual"
    if shape == "mutual":
        parents, lines = {name: [] for name in order}, [f"independent {', '.join(order)}"]
    elif shape == "naive":
        parents, lines = (
            {first: []} | {name: [first] for name in others},
            [f"independent {', '.join(others)} | {first}"],
        )
    else:
        parents = {name: order[i - 1 : i] if i else [] for i, name in enumerate(order)}
        lines = [f"{order[i]} _|_ {', '.join(order[: i - 1])} | {order[i - 1]}" for i in range(2, len(order))]
    table = network_table(chance, names, parents, zeros)
    entries = [
        text(spelt(name, value), " & ".join(map(spelt, parents[name], case)) or "true")
        for name in order
        for case in itertools.product(*map(names.get, parents[name]))
        for value in chance.sample(names[name], len(names[name]) - 1)
        if table.value(f"P({' & '.join(map(spelt, parents[name], case)) or 'true'})")
    ]
    return table, declarations(table) + lines, entries
