"""The usual mistakes with a named distribution. Each is the true probability of a slightly different event."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from symprob.derive.board import Board
from symprob.homework.marking.faulty import mistake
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


@mistake(
    "the end of a range wrongly included or left out",
    "That uses {instead} for {goal}. For a count, it matters whether the end itself is included.",
)
def off_by_one(board: Board, goal: Prob) -> Terms:
    """P(N ≥ 2) → P(N > 2)"""
    event = goal.event
    for i, operator in enumerate(event.operators) if isinstance(event, Compare) else ():
        if operator in _OTHER_END and isinstance(event, Compare):
            signs = (*event.operators[:i], _OTHER_END[operator], *event.operators[i + 1 :])
            yield Prob(Compare(event.sides, signs), goal.given)


@mistake(
    "a density taken for a probability",
    "That is the density {instead}. A probability is an area under the density.",
)
def density_for_probability(board: Board, goal: Prob) -> Terms:
    """P(X ≤ x) → pdf(X = x)"""
    event, laws = goal.event, all(isinstance(variable.domain, Reals) for variable in goal.event.variables)
    if isinstance(event, Compare) and len(event.sides) == 2 and _subject(goal) is not None and laws:
        yield Density("pdf", (Random(Compare(event.sides, ("=",))),), goal.given)


@mistake(
    "a variance for a standard deviation, or the reverse",
    "That mixes up the variance and the standard deviation. Standardising divides by the standard deviation, "
    "which is the root of the variance.",
)
def variance_for_sd(board: Board, goal: Prob) -> Terms:
    """Standardising by the variance, or by the root of the standard deviation."""
    if (x := _subject(goal)) is not None and _families(x, board.facts) == {"Normal"}:
        spread = Expect("SD", (x,))
        yield from (_standardised_by(goal, x, wrong) for wrong in (Expect("Var", (x,)), Call.of("sqrt", spread)))


@mistake(
    "standard deviations added",
    "That adds standard deviations. Add the variances, and then take the root.",
)
def added_sds(board: Board, goal: Prob) -> Terms:
    """Standardising X + Y by SD[X] + SD[Y]"""
    if (x := _subject(goal)) is not None and _families(x, board.facts) == {"Normal"}:
        whole = _unfolded(x, board.facts)
        terms = (term.args[0] if isinstance(term, Negative) else term for term in whole.args)
        if isinstance(whole, Sum):
            yield _standardised_by(goal, x, add(Expect("SD", (term,)) for term in terms))


@mistake(
    "a rate for a mean, or the reverse",
    "That mixes up the rate and the mean. Each is 1 over the other.",
)
def rate_for_mean(board: Board, goal: Prob) -> Terms:
    """exp(−t/m) → exp(−m t)"""
    if isinstance(x := _subject(goal), Random) and _families(x, board.facts) == {"Exponential"}:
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
