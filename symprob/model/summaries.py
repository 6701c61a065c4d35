"""`E`, `Var`, `SD` and `Cov`, as sums over values."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import sympy
from flint import fmpq

from symprob.model.arithmetic import errors_at
from symprob.model.names import Names
from symprob.model.programs import cases_where, function_of, possible_values
from symprob.syntax.parser import Node
from symprob.terms.events import TRUE, Each, Event, Heads, Test, all_of
from symprob.terms.expressions import (
    Call,
    Caption,
    Expr,
    Named,
    Number,
    Power,
    Prob,
    Product,
    Random,
    Ratio,
    add,
    multiply,
    parameters,
    random_variables,
    subtract,
)
from symprob.terms.functions import UndefinedError
from symprob.terms.values import evaluate, number, written

if TYPE_CHECKING:
    from symprob.model.reader import Reader

TWO = Number(fmpq(2))
SUMMARIES = ("E", "Var", "SD", "Cov")


def summary(reader: Reader, node: Node) -> Expr:
    word, listed = node.children[0].text, node.children[1]
    if len(listed.children) != 1 + (word == "Cov"):
        raise listed.error(
            "write `Cov[X, Y]`" if word == "Cov" else f"`{word}` takes one expression, as in `{word}[X | e]`"
        )
    operands = tuple(map(reader.random_term, listed.children))
    given = reader.listed(node.all("condition")[0].children[1]) if node.all("condition") else TRUE

    def mean(term: Expr) -> Expr:
        return Named(Caption("E", (term,), given), _mean(reader, listed, term, given))

    if word == "E":
        return mean(operands[0])
    x, y = operands[0], operands[-1]
    both = Product(x, y) if word == "Cov" else Power(x, TWO)
    meaning = subtract(mean(both), Product(mean(x), mean(y)) if word == "Cov" else Power(mean(x), TWO))
    if word == "SD":
        meaning = Call.of("sqrt", Named(Caption("Var", operands, given), meaning))
    return Named(Caption(word, operands, given), meaning)


def _mean(reader: Reader, node: Node, term: Expr, given: Event) -> Expr:
    variables = random_variables(term)
    if not variables:
        return Product(term, Prob(TRUE, given)) if given is not TRUE else term
    if parameters(term) or not all(variable.values for variable in variables):
        return _polynomial_mean(reader, node, term, given)
    with errors_at(node):
        return mean_of(reader.names, term, given)


def mean_of(names: Names, term: Expr, given: Event) -> Expr:
    """Each value of the term, times its probability."""
    variables = random_variables(term)
    cases: list[tuple[Any, Event]]
    if len(variables) == 1:
        function = function_of(term, variables)
        cases = [(function(i), names.literal(variables[0], i)) for i in range(len(variables[0].values))]
    else:
        found = possible_values(term, {})
        cases = [(value, TRUE) for value in found]
    if any(value is None or isinstance(value, str) for value, _ in cases):
        raise UndefinedError("this is not a fraction for every value of its variables")
    if len(variables) > 1:
        cases = [(v, Test(variables, (term, number(fmpq(v + 0), True)), ("=",), cases_where)) for v in sorted(found)]
    decimals = not any("/" in variable.values[-1].name for variable in variables) and not term.has(Ratio)
    return add(Product(number(fmpq(value + 0), decimals), Prob(event, given)) for value, event in cases)


def _polynomial_mean(reader: Reader, node: Node, term: Expr, given: Event) -> Expr:
    """By linearity. The mean of θ^k is the chance that k more tosses all come up heads."""
    value = evaluate(term)
    leaves = sorted(value.atoms(Random), key=str)
    if not value.is_polynomial(*leaves):
        raise node.error("with a parameter or a continuous chance in it, this must be a polynomial")
    parts = []
    for powers, coefficient in sympy.Poly(value, *leaves).terms():
        used = [(leaf, power) for leaf, power in zip(leaves, powers, strict=True) if power]
        chances = [
            (leaf.event.variable, power)
            for leaf, power in used
            if isinstance(leaf.event, Each) and not leaf.event.variable.values
        ]
        if chances and len(chances) < len(used):
            raise node.error("a continuous chance cannot be multiplied by a discrete variable here")
        monomial = multiply(leaf if power == 1 else Power(leaf, Number(fmpq(power))) for leaf, power in used)
        mean = (
            Prob(all_of(Heads(*pair) for pair in chances), given) if chances else _mean(reader, node, monomial, given)
        )
        parts.append(mean if coefficient == 1 else multiply((written(coefficient), mean)))
    return add(parts)
