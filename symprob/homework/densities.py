"""Steps about the density of a continuous chance. One that is proportional to a Beta is that Beta's parameters."""

from __future__ import annotations

from collections.abc import Callable

from symprob.homework.truth import parts
from symprob.terms.events import TRUE, Each, conjuncts
from symprob.terms.expressions import (
    ALPHA,
    ONE,
    Expr,
    Negative,
    Power,
    Prob,
    Product,
    Random,
    Ratio,
    Sum,
    Vector,
    add,
    multiply,
    row_variables,
)
from symprob.terms.variables import are_finite

# For the chance and for one minus it, the terms that add up to its exponent.
_Exponents = tuple[list[Expr], list[Expr]]


def is_density(term: Expr) -> bool:
    return any(isinstance(part, Random) for part in parts(term)) or not are_finite(row_variables(term))


def as_beta(term: Expr, proportional: bool, posterior: Callable[[Prob], Expr | None]) -> Expr | None:
    """The parameters for `α θ^2 (1 − θ)^4` or `α P(e | θ) P(θ)`. None for any other form."""
    factors = [factor for factor in (term.args if isinstance(term, Product) else [term]) if factor is not ALPHA]
    if not (proportional or term.has(ALPHA)):
        return None
    if len(factors) == 2 and all(isinstance(factor, Prob) for factor in factors):
        prior, likelihood = sorted(factors, key=lambda prob: prob.given is not TRUE)
        is_bayes = (
            isinstance(prior.event, Each) and prior.given is TRUE and conjuncts(likelihood.given) == (prior.event,)
        )
        return posterior(Prob(prior.event, likelihood.event)) if is_bayes else None
    exponents: _Exponents = ([], [])
    names = {part for part in parts(term) if isinstance(part, Random)}
    if len(names) != 1 or not all(_collect(factor, ONE, next(iter(names)), exponents) for factor in factors):
        return None
    return Vector(*(add([*terms, ONE]) for terms in exponents))


def _collect(factor: Expr, power: Expr, chance: Expr, exponents: _Exponents) -> bool:
    if not factor.has(chance) and not row_variables(factor):
        return True
    if factor == chance or factor == Sum(ONE, Negative(chance)):
        exponents[factor != chance].append(power)
        return True
    if isinstance(factor, Power) and not factor.args[1].has(chance):
        return _collect(factor.args[0], multiply((power, factor.args[1])), chance, exponents)
    if isinstance(factor, Product | Ratio):
        powers = (power, Negative(power)) if isinstance(factor, Ratio) else (power,) * len(factor.args)
        return all(_collect(part, own, chance, exponents) for part, own in zip(factor.args, powers, strict=True))
    return False
