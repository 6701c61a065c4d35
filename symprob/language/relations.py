"""Equations, inequalities, vectors and weights, as facts with one number each."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import pairwise
from math import prod

from symprob.language.arithmetic import errors_at
from symprob.language.comparisons import NAMED, operator_of
from symprob.language.independence import read_as_independence
from symprob.language.parser import Node
from symprob.language.reader import Reader
from symprob.limits import MAX_ROWS
from symprob.model.names import Use
from symprob.terms.evaluation import evaluate, number, rational
from symprob.terms.events import Each, Variable, conjuncts, worlds
from symprob.terms.expressions import (
    ZERO,
    Expr,
    Prob,
    Ratio,
    add,
    parameters,
    probabilities,
    row_variables,
)
from symprob.terms.facts import Fact, Relation


def rows_of(
    reader: Reader, node: Node, terms: Sequence[Expr], variables: Sequence[Variable], *, single: bool = False
) -> list[dict[Variable, int]]:
    """The rows that these variables give. No other variable may stand in the terms' arithmetic."""
    for symbol in parameters(*terms):
        if (stray := reader.names.variable(symbol.name)) in reader.names.declared and stray not in variables:
            place = next((part for part in node.walk() if part.text == symbol.name), node)
            raise place.error(f"`{stray}` is a random variable, not a number; it belongs inside `P(…)`")
    for variable in variables:
        if single:
            raise node.error(f"give `{variable}` a value in this condition")
        if variable in reader.names.chances:
            raise node.error(
                f"`{variable}` is continuous: ask for `P({variable} | …)` alone, or compare it with a number"
            )
        if not variable.values:
            raise reader.names.not_yet(Node("NAME", node.span, text=variable.name))
    if prod(len(variable.values) for variable in variables) > MAX_ROWS:
        raise node.error(f"this has more than {MAX_ROWS:,} rows")
    return list(worlds(variables))


def relations(reader: Reader, node: Node) -> list[Fact]:
    sides, operators = node.children[::2], [operator_of(sign) for sign in node.children[1::2]]
    if vectors := [side for side in sides if side.kind == "vector"]:
        if len(vectors) > 1 or set(operators) != {"="}:
            raise node.error("a vector gives a distribution, as in `P(X) = <0.2, 0.8>`")
        return [fact for side in sides if side is not vectors[0] for fact in _vector(reader, side, vectors[0])]
    if operators == ["="] and (facts := read_as_independence(reader, node)):
        return facts
    if operators == ["="] and sides[1].kind == "range":
        left, limits = reader.term(sides[0]), cell_values(reader, sides[1])
        return [fact for operator, limit in limits for fact in _single_number(reader, node, left, operator, limit)]
    terms = [reader.term(side) for side in sides]
    links = [(left, operator, right) for (left, right), operator in zip(pairwise(terms), operators, strict=True)]
    if len(terms) > 2 and set(operators) == {"="}:
        # In `P(a) = P(b) = 1/3`, each is given as 1/3.
        value = min(reversed(terms), key=lambda term: (bool(probabilities(term)), bool(parameters(term))))
        links = links if probabilities(value) else [(term, "=", value) for term in terms if term is not value]
    return [fact for left, operator, right in links for fact in _single_number(reader, node, left, operator, right)]


def _single_number(reader: Reader, node: Node, left: Expr, operator: str, right: Expr) -> Iterator[Fact]:
    variables = row_variables(left, right)
    true = {variable: variable.indices["true"] for variable in variables if variable.is_boolean}
    for row in rows_of(reader, node, (left, right), [variable for variable in variables if variable not in true]):
        sides = [reader.names.instantiate(side, row | true) for side in (left, right)]
        yield Relation(sides[0], operator, sides[1], span=node.span)
    for name, value in ((left, right), (right, left)):
        if operator == "=" and name.is_Symbol and not probabilities(value):
            with errors_at(node):
                fixed = evaluate(value, reader.names.constants.get)
            if fixed.is_Rational:
                reader.names.constants.setdefault(name, fixed)


def _distribution(reader: Reader, node: Node) -> Prob:
    """The left of `P(T | d) = <…>`, where a capitalised name before the bar is a variable."""
    if node.kind != "call" or node.children[0].text not in ("P", "Pr", "p"):
        raise node.error("a distribution such as `P(Weather)` is expected here")
    for name in node.children[1].children:
        if name.kind in NAMED and name.text[:1] == name.text[:1].upper() and name.text not in reader.names.owners:
            reader.names.boolean(name, Use.STRUCTURE)
    prob = Reader(reader.names, Use.STRUCTURE).term(node)
    assert isinstance(prob, Prob)
    if not row_variables(prob):
        raise node.error("this is one number, not a distribution; name a variable, as in `P(Cavity) = <0.2, 0.8>`")
    return prob


def _entries(reader: Reader, prob: Prob, node: Node, vector: Node) -> list[tuple[dict[Variable, int], Node]]:
    variables = row_variables(prob)
    rows, cells = rows_of(reader, node, [prob], variables), vector.children[0].children
    if len(rows) != len(cells):
        names = ", ".join(variable.name for variable in variables)
        raise vector.error(f"this vector has {len(cells)} entries, but `{names}` has {len(rows)} values")
    return list(zip(rows, cells, strict=True))


def _vector(reader: Reader, node: Node, vector: Node) -> Iterator[Fact]:
    prob = _distribution(reader, node)
    for row, cell in _entries(reader, prob, node, vector):
        for operator, value in cell_values(reader, cell):
            yield Relation(reader.names.instantiate(prob, row), operator, value, span=cell.span)


def cell_values(reader: Reader, node: Node) -> list[tuple[str, Expr]]:
    """What an entry of a vector or a table says: a value, a range such as `0.1..0.2`, or with `?` nothing."""
    if node.kind == "range":
        return [(">=", single_value(reader, node.children[0])), ("<=", single_value(reader, node.children[2]))]
    return [] if node.kind == "UNKNOWN" else [("=", single_value(reader, node))]


def single_value(reader: Reader, node: Node) -> Expr:
    value = reader.term(node)
    if row_variables(value):
        raise node.error("a single number is expected here")
    rows_of(reader, node, [value], ())
    return value


def weights(reader: Reader, node: Node) -> list[Fact]:
    """`P(theta) ∝ weight`: the weights over their sum, for each row of the condition."""
    left, _, right = node.children
    prob = _distribution(reader, left)
    if right.kind == "vector":
        weighted = [(row, single_value(reader, cell)) for row, cell in _entries(reader, prob, left, right)]
    else:
        weight = reader.term(right)
        if set(row_variables(weight)) - set(row_variables(prob)):
            raise right.error("the weight has a variable that the distribution on the left does not")
        rows = rows_of(reader, node, [weight], row_variables(prob))
        weighted = [(row, reader.names.instantiate(weight, row)) for row in rows]
    conditions = [part.variable for part in conjuncts(prob.given) if isinstance(part, Each)]
    groups: dict[tuple[int, ...], list[tuple[Expr, Expr]]] = {}
    for row, weight in weighted:
        groups.setdefault(tuple(map(row.__getitem__, conditions)), []).append(
            (reader.names.instantiate(prob, row), weight)
        )
    return [fact for group in groups.values() for fact in _normalised(right, node, group)]


def _normalised(place: Node, node: Node, weighted: list[tuple[Expr, Expr]]) -> Iterator[Fact]:
    with errors_at(place):
        values = [rational(weight) for _, weight in weighted]
    numbers = [value for value in values if value is not None]
    if any(value < 0 for value in numbers) or (len(numbers) == len(values) and not any(numbers)):
        raise place.error("weights cannot be negative, or all 0")
    if len(numbers) == len(values):
        total = sum(numbers[1:], numbers[0])
        shares = [number(value / total) for value in numbers]
    else:
        formula = add(weight for _, weight in weighted)
        shares = [Ratio(weight, formula) for _, weight in weighted]
        yield Relation(formula, ">", ZERO, span=node.span)
    for (prob, _), share in zip(weighted, shares, strict=True):
        yield Relation(prob, "=", share, span=node.span)
