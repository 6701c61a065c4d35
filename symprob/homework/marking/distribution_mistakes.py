"""The usual mistakes with a named distribution. Each is the true probability of a slightly different event."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from symprob.terms.comparisons import Compare
from symprob.terms.expressions import (
    ONE,
    TWO,
    Call,
    Density,
    Expect,
    Expr,
    Negative,
    Power,
    Prob,
    Product,
    Random,
    Ratio,
    Sum,
    add,
    random_variables,
    rewrite,
    subtract,
)
from symprob.terms.facts import Fact
from symprob.terms.nodes import Definition, Distributed
from symprob.terms.variables import Reals

_OTHER_END = {"<": "<=", "<=": "<", ">": ">=", ">=": ">"}
Terms = Iterator[Expr]


def off_by_one(goal: Prob, facts: Sequence[Fact]) -> Terms:
    """P(N ≥ 2) → P(N > 2)"""
    event = goal.event
    for i, operator in enumerate(event.operators) if isinstance(event, Compare) else ():
        if operator in _OTHER_END and isinstance(event, Compare):
            signs = (*event.operators[:i], _OTHER_END[operator], *event.operators[i + 1 :])
            yield Prob(Compare(event.sides, signs), goal.given)


def density_for_probability(goal: Prob, facts: Sequence[Fact]) -> Terms:
    """P(X ≤ x) → pdf(X = x)"""
    event, laws = goal.event, all(isinstance(variable.domain, Reals) for variable in goal.event.variables)
    if isinstance(event, Compare) and len(event.sides) == 2 and _subject(goal) is not None and laws:
        yield Density("pdf", (Random(Compare(event.sides, ("=",))),), goal.given)


def variance_for_sd(goal: Prob, facts: Sequence[Fact]) -> Terms:
    """Standardising by the variance, or by the root of the standard deviation."""
    if (x := _subject(goal)) is not None and _families(x, facts) == {"Normal"}:
        spread = Expect("SD", (x,))
        yield from (_standardised_by(goal, x, wrong) for wrong in (Expect("Var", (x,)), Call.of("sqrt", spread)))


def added_sds(goal: Prob, facts: Sequence[Fact]) -> Terms:
    """Standardising X + Y by SD[X] + SD[Y]"""
    if (x := _subject(goal)) is not None and _families(x, facts) == {"Normal"}:
        whole = _unfolded(x, facts)
        terms = (term.args[0] if isinstance(term, Negative) else term for term in whole.args)
        if isinstance(whole, Sum):
            yield _standardised_by(goal, x, add(Expect("SD", (term,)) for term in terms))


def rate_for_mean(goal: Prob, facts: Sequence[Fact]) -> Terms:
    """exp(−t/m) → exp(−m t)"""
    if isinstance(x := _subject(goal), Random) and _families(x, facts) == {"Exponential"}:
        yield _moved(goal, lambda end: Product(end, Power(Expect("E", (x,)), TWO)))


def _subject(goal: Prob) -> Expr | None:
    """The one side that is random, where the others are ends."""
    event = goal.event
    sides = (
        list(filter(random_variables, event.sides))
        if isinstance(event, Compare) and "in" not in event.operators
        else []
    )
    return sides[0] if len(sides) == 1 else None


def _unfolded(term: Expr, facts: Sequence[Fact]) -> Expr:
    formulas = {fact.variable: fact.term for fact in facts if isinstance(fact, Definition)}

    def change(node: Expr) -> Expr | None:
        is_defined = isinstance(node, Random) and node.event.is_variable and node.event.variables[0] in formulas
        return rewrite(formulas[node.event.variables[0]], change) if is_defined else None

    return rewrite(term, change)


def _families(term: Expr, facts: Sequence[Fact]) -> set[str | None]:
    named = {fact.variable: fact.family for fact in facts if isinstance(fact, Distributed)}
    return set(map(named.get, random_variables(_unfolded(term, facts))))


def _standardised_by(goal: Prob, x: Expr, wrong: Expr) -> Expr:
    mean = Expect("E", (x,))
    return _moved(goal, lambda end: Sum(mean, Ratio(Product(subtract(end, mean), Expect("SD", (x,))), wrong)))


def _moved(goal: Prob, move: Callable[[Expr], Expr]) -> Expr:
    assert isinstance(goal.event, Compare)
    return Prob(goal.event.with_sides(lambda side: side if random_variables(side) else move(side)), goal.given)


def of_a_moment(goal: Expect, facts: Sequence[Fact]) -> Iterator[tuple[str, Expr]]:
    """The same mistakes, where a mean or a spread is what is asked for."""
    x, given = goal.operands[0], goal.given
    if goal.word in ("Var", "SD"):
        yield "variance-for-sd", Expect("SD" if goal.word == "Var" else "Var", (x,), given)
        if isinstance(whole := _unfolded(x, facts), Sum):
            terms = (term.args[0] if isinstance(term, Negative) else term for term in whole.args)
            spread = add(Expect("SD", (term,), given) for term in terms if random_variables(term))
            yield "added-sds", spread if goal.word == "SD" else Power(spread, TWO)
    if goal.word != "Cov" and isinstance(x, Random) and _families(x, facts) == {"Exponential"}:
        yield "rate-for-mean", Ratio(ONE, goal)


WITH_DISTRIBUTIONS = {
    "off-by-one": off_by_one,
    "density-for-probability": density_for_probability,
    "variance-for-sd": variance_for_sd,
    "added-sds": added_sds,
    "rate-for-mean": rate_for_mean,
}
