"""Densities: known, stated, marginal or conditional, by a change of variables, or from the distribution function."""

from __future__ import annotations

import sympy

from symprob.algebra.calculus.neatness import neat
from symprob.algebra.calculus.piecewise import joined
from symprob.derive.calculus.desk import Desk, is_recalled
from symprob.derive.calculus.laws import fixed_by, is_upstream, known_law
from symprob.derive.calculus.named import by_likelihood
from symprob.derive.calculus.probabilities import (
    Lines,
    by_averaging,
    by_cases,
    by_definitions,
    by_dropping_conditions,
    convolution,
    evidence,
    independent_groups,
    is_point,
    why_independent,
)
from symprob.derive.calculus.recalling import by_recalling
from symprob.derive.calculus.sums import set_up
from symprob.derive.rules import calculus as rules
from symprob.derive.rules import general
from symprob.model.laws.recognition import recognised, spelt_law
from symprob.terms.comparisons import Compare
from symprob.terms.events import TRUE, Event, all_of, conjuncts
from symprob.terms.expressions import (
    ALPHA,
    ONE,
    ZERO,
    Binding,
    Density,
    Expr,
    Prob,
    Random,
    Ratio,
    multiply,
    random_variables,
)
from symprob.terms.outcomes import FOUND_EARLIER


def _tests(goal: Density) -> list[Event]:
    return [operand.event for operand in goal.operands]


def _sides(goal: Density) -> tuple[Expr, Expr] | None:
    """What it is the density of, and where, if that is one thing."""
    test, *others = _tests(goal)
    if others or not isinstance(test, Compare) or all(map(random_variables, test.sides)):
        return None
    return (test.sides[0], test.sides[1]) if random_variables(test.sides[0]) else (test.sides[1], test.sides[0])


def by_known_law(goal: Density, desk: Desk) -> Lines:
    sides = _sides(goal)
    if sides is None or (law := known_law(desk, sides[0], goal.given)) is None or desk.value(goal) == ZERO:
        return None
    formula = desk.neat(law.formula("mass", sides[1]))
    return [rules.known(formula, words=(*law.words, "; its density"), facts=law.facts, premises=law.premises)]


def by_stated_formula(goal: Density, desk: Desk) -> Lines:
    fixed, rest = fixed_by(all_of(_tests(goal)))
    law = desk.sources.stated.get(next(iter(fixed))) if fixed and not rest else None
    if law is None or fixed.keys() != {*law.subjects} or fixed_by(goal.given)[0].keys() != {*law.given}:
        return None
    if not is_upstream(desk, fixed, goal.given):
        return None
    words = ("differentiating the distribution function",) if law.is_cumulative else ("given",)
    return [general.given(desk.value(goal), words=words, facts=tuple(law.pieces))]


def by_independence(goal: Density, desk: Desk) -> Lines:
    groups = independent_groups(desk, _tests(goal), goal.given)
    factors = (Density("pdf", tuple(map(Random, group)), goal.given) for group in groups)
    return [rules.apart(multiply(factors), **why_independent(desk, _tests(goal), goal.given))] if groups[1:] else None


def by_bayes(goal: Density, desk: Desk) -> Lines:
    """Where the posterior has a name, only its kernel is worked out."""
    sides, own = _sides(goal), all_of(_tests(goal), commas=True)
    if goal.given is TRUE or not is_upstream(desk, goal.given.variables, own) or fixed_by(own)[1]:
        return None
    top = multiply((evidence(goal.given, own), goal.given_that(TRUE)))
    x = desk.letters.value(sides[1]) if sides and sides[1].is_Symbol else None
    whole = desk.solutions.found[0]
    law = recognised(joined(whole.of(goal), whole.region), x, whole.region) if x is not None and x.is_Symbol else None
    if law is None or x is None or sides is None or desk.by_definition:
        return [rules.with_densities(Ratio(top, evidence(goal.given)))]
    parts = desk.finished(top, [])
    kernel = desk.spelt(_kernel(neat(desk.letters.formula(parts.expression)), x))
    name = spelt_law(law.family, tuple(map(desk.spelt, law.arguments)))
    return [
        rules.with_densities(
            multiply((ALPHA, top)), words=("Bayes' rule; α stands for all that is free of ", sides[1])
        ),
        parts.rewrites[0]._replace(expression=multiply((ALPHA, parts.rewrites[0].expression))),
        general.collecting(multiply((ALPHA, kernel))),
        rules.known(desk.value(goal), words=("the density with that kernel is that of ", name)),
    ]


def _kernel(formula: Expr, x: Expr) -> Expr:
    factors = [factor for factor in sympy.Mul.make_args(sympy.factor_terms(formula)) if factor.has(x)]
    exponent = sympy.expand(sympy.Add(*(factor.args[0] for factor in factors if isinstance(factor, sympy.exp))))
    rest = (factor for factor in factors if not isinstance(factor, sympy.exp))
    return sympy.Mul(*rest) * sympy.exp(sympy.collect(exponent.as_independent(x, as_Add=True)[1], x))


def by_quotient(goal: Density, desk: Desk) -> Lines:
    parts = conjuncts(goal.given)
    if not parts or not all(map(is_point, parts)) or not desk.values.order(goal.given):
        return None
    both = Density("pdf", (*goal.operands, *map(Random, parts)))
    return [rules.conditional(Ratio(both, evidence(goal.given)), words=("definition of a conditional density",))]


def by_distribution_function(goal: Density, desk: Desk) -> Lines:
    sides = _sides(goal)
    if sides is None or not sides[1].is_Symbol or isinstance(sides[0], Random) or not desk.letters.is_asked(sides[1]):
        return None
    line = desk.values.weights(sides[0])
    if line and len(line[1]) > 1:
        return None
    below = desk.derive(Prob(Compare(sides, ("<=",)), goal.given))
    slope = desk.letters.formula(below.expression).diff(desk.letters.symbol(sides[1]))
    if slope.has(sympy.Derivative):
        return None
    if is_recalled(below):
        return [rules.by_density(desk.spelt(slope), words=("differentiating ", below.goal, ", ", FOUND_EARLIER))]
    words = ("differentiating ", below.goal, " in ", sides[1])
    return [rules.by_density(desk.spelt(slope), words=words, premises=(below,))]


def by_integral(goal: Density, desk: Desk) -> Lines:
    total = set_up(desk, ONE, TRUE, goal.given, _tests(goal))
    above, sides = desk.sources.above(goal.variables), _sides(goal)
    if sides and (first := convolution(desk, _tests(goal)[0], goal.given)):
        return [first, rules.by_density(total, words=("where neither is 0",), facts=desk.facts(above))]
    if not fixed_by(all_of(_tests(goal)))[1]:
        words = "the joint density, over the values of the others" if total.has(Binding) else "the joint density"
    elif sides and (line := desk.values.weights(sides[0])) and len(line[1]) > 1:
        words = "the joint density, along the line on which this has that value"
    else:
        words = "change of variables: the density at each solution, over the size of the slope"
    term = total if goal.given is TRUE else Ratio(total, evidence(goal.given))
    return [
        rules.by_density(
            term, words=(words, *desk.in_polar(total)), facts=(*desk.facts(above), *desk.independences(above))
        )
    ]


METHODS = (
    by_recalling,
    by_definitions,
    by_dropping_conditions,
    by_stated_formula,
    by_bayes,
    by_known_law,
    by_likelihood,
    by_independence,
    by_cases,
    by_averaging,
    by_quotient,
    by_distribution_function,
    by_integral,
)
