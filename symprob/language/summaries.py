"""`E`, `Var`, `SD` and `Cov`, and what each means in probabilities."""

from __future__ import annotations

from math import prod
from typing import TYPE_CHECKING, Any

import sympy
from flint import fmpq
from sympy.functions.combinatorial.numbers import stirling

from symprob.language.arithmetic import errors_at
from symprob.language.parser import Node
from symprob.model.names import Names
from symprob.model.programs import cases_where, function_of, possible_values
from symprob.terms.evaluation import evaluate, number, tidy, written
from symprob.terms.events import FALSE, TRUE, Each, Event, Heads, Symbolic, Test, all_of, conjuncts, restrict, worlds
from symprob.terms.expressions import (
    ONE,
    TWO,
    Call,
    Caption,
    Choice,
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
    rewrite,
    row_variables,
    subtract,
)
from symprob.terms.functions import UndefinedError, rising

if TYPE_CHECKING:
    from symprob.language.reader import Reader

SUMMARIES = ("E", "Var", "SD", "Cov")
_FEW_CELLS = 24


def summary(reader: Reader, node: Node) -> Expr:
    word, listed = node.children[0].text, node.children[1]
    if len(listed.children) != 1 + (word == "Cov"):
        usage = "write `Cov[X, Y]`" if word == "Cov" else f"`{word}` takes one expression, as in `{word}[X | e]`"
        raise listed.error(usage)
    operands = tuple(reader.random_term(child, means=True) for child in listed.children)
    if row_variables(add(operands)):
        raise listed.error("a mean inside another must be one number; give each variable after its `|` a value")
    given = reader.listed(node.all("condition")[0].children[1]) if node.all("condition") else TRUE
    with errors_at(listed):
        return summarised(reader.names, word, operands, given)


def summarised(names: Names, word: str, operands: tuple[Expr, ...], given: Event) -> Expr:
    def mean(term: Expr) -> Expr:
        return summarised(names, "E", (term,), given)

    x, y = operands[0], operands[-1]
    if word == "E":
        meaning = _mean(names, x, given)
    elif word == "SD":
        meaning = Call.of("sqrt", summarised(names, "Var", operands, given))
    elif word == "Var":
        meaning = subtract(mean(Power(x, TWO)), Power(mean(x), TWO))
    else:
        meaning = subtract(mean(Product(x, y)), Product(mean(x), mean(y)))
    return Named(Caption(word, operands, given), meaning)


def _mean(names: Names, term: Expr, given: Event) -> Expr:
    """Each value of the term, times its probability."""
    variables = random_variables(term)
    if not variables:
        return Product(term, Prob(TRUE, given)) if given is not TRUE else term
    if parameters(term) or term.has(Named) or not all(variable.values for variable in variables):
        return _polynomial_mean(names, term, given)
    few = len(variables) == 1 or prod(len(variable.values) for variable in variables) <= _FEW_CELLS
    cases = _by_cell(names, term, given) if few else _by_value(term)
    decimals = not any("/" in variable.values[-1].name for variable in variables) and not term.has(Ratio)
    return add(Product(number(fmpq(value + 0), decimals), Prob(event, given)) for value, event in cases)


def _by_cell(names: Names, term: Expr, given: Event) -> list[tuple[Any, Event]]:
    """What the condition rules out adds nothing, and need not be defined: E[1/X | X > 0]."""
    variables = random_variables(term)
    function = function_of(term, variables)
    own = all_of(part for part in conjuncts(given) if not part.is_variable and set(part.variables) <= {*variables})
    allowed = [(function(*w.values()), w) for w in worlds(variables) if restrict(own, w) is not FALSE]
    cells = allowed or [(0, dict.fromkeys(variables, 0))]
    _check_fractions([value for value, _ in cells])
    if len(variables) > 1:
        cells = [cell for cell in cells if cell[0]] or cells[:1]
    return [(value, all_of(map(names.literal, world, world.values()), commas=True)) for value, world in cells]


def _by_value(term: Expr) -> list[tuple[Any, Event]]:
    variables, values = random_variables(term), list(possible_values(term, {}))
    _check_fractions(values)
    return [(v, Test(variables, (term, number(fmpq(v + 0), True)), ("=",), cases_where)) for v in sorted(values)]


def _check_fractions(values: list[Any]) -> None:
    if any(value is None or isinstance(value, str) for value in values):
        raise UndefinedError("this is not a fraction for every value of its variables")


def _without_choices(term: Expr) -> Expr:
    def change(node: Expr) -> Expr | None:
        if not isinstance(node, Choice):
            return None
        test, yes, no = node.args[0], _without_choices(node.args[1]), _without_choices(node.args[2])
        return add((Product(test, yes), Product(subtract(ONE, test), no)))

    return rewrite(term, change)


def _polynomial_mean(names: Names, term: Expr, given: Event) -> Expr:
    """By linearity. The mean of θ^k is the chance that k more tosses all come up heads."""
    inner: dict[Expr, Expr] = {}  # A mean inside is a constant like any other.
    held = rewrite(term, lambda node: inner.setdefault(node, sympy.Dummy()) if isinstance(node, Named) else None)
    value = evaluate(_without_choices(held))
    leaves = sorted(value.atoms(Random), key=str)
    if not value.is_polynomial(*leaves):
        raise UndefinedError("with a parameter, a mean or a continuous chance in it, this must be a polynomial")
    parts = []
    for powers, coefficient in sympy.Poly(value, *leaves).terms():
        used = {leaf: power for leaf, power in zip(leaves, powers, strict=True) if power}
        mean = _monomial_mean(names, used, given)
        parts.append(
            mean
            if coefficient == 1
            else written(coefficient)
            if mean == ONE
            else multiply((written(coefficient), mean))
        )
    return rewrite(add(parts), {symbol: node for node, symbol in inner.items()}.get)


def _monomial_mean(names: Names, powers: dict[Expr, int], given: Event) -> Expr:
    unlisted = {
        leaf.event.variable: k
        for leaf, k in powers.items()
        if isinstance(leaf.event, Each) and not leaf.event.variable.values
    }
    if not unlisted:
        return _mean(
            names, multiply(leaf if k == 1 else Power(leaf, Number(fmpq(k))) for leaf, k in powers.items()), given
        )
    if len(powers) == 1 and given is TRUE and isinstance(variable := next(iter(unlisted)), Symbolic):
        return written(tidy(_moment(variable, unlisted[variable])))
    if len(unlisted) < len(powers) or not names.chances.issuperset(unlisted):
        raise UndefinedError(
            "this needs a number for the number of trials, or a grid in place of the continuous chance"
        )
    return Prob(all_of(Heads(*pair) for pair in unlisted.items()), given)


def _moment(variable: Symbolic, power: int) -> Expr:
    """E[X^power] for a Beta or a binomial distribution, as a formula in its parameters."""
    first, second = variable.arguments
    if variable.family == "Beta":
        return rising(evaluate(first), power) / rising(evaluate(first) + evaluate(second), power)
    chances = random_variables(second)

    def chance_moment(k: int) -> Expr:
        if not chances:
            return evaluate(second) ** k
        if second != Random(Each(chances[0])) or not isinstance(chances[0], Symbolic):
            return evaluate(_polynomial_mean(Names(chances=set(chances)), Power(second, Number(fmpq(k))), TRUE))
        return _moment(chances[0], k)

    return sum(stirling(power, k) * sympy.ff(evaluate(first), k) * chance_moment(k) for k in range(1, power + 1))
