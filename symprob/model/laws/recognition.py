"""Telling which named distribution a density or a mass function is."""

from __future__ import annotations

from collections.abc import Iterator

import sympy

from symprob.algebra.calculus.antiderivatives import bell
from symprob.algebra.calculus.isolation import coefficients
from symprob.algebra.calculus.kernels import around, kernels
from symprob.algebra.calculus.neatness import neat
from symprob.algebra.calculus.pieces import strips
from symprob.algebra.calculus.piecewise import Branches
from symprob.algebra.calculus.regions import Region, is_whole
from symprob.algebra.calculus.series import as_term
from symprob.model.distributions.families import FAMILIES
from symprob.model.laws.named import Named
from symprob.terms.expressions import Expr

_ZERO, _ONE = sympy.S.Zero, sympy.S.One


def recognised(cases: Branches, x: Expr, start: Region) -> Named | None:
    """The cases must be those of a distribution in x, so that its kernel and its range decide it."""
    live = [(value, region) for value, region in cases if value not in (None, 0)]
    found = [(value, strip) for value, region in live for strip in strips(region, x)]
    if len(found) != 1:
        return None
    value, (low, high, _) = found[0]
    if value.has(sympy.Integral, sympy.Sum):
        return None
    options = _of_a_mass(value, x, low, high) if is_whole(x) else _of_a_density(value, x, low, high, live[0][1])
    laws = (Named(family, tuple(map(neat, arguments))) for family, arguments in options)
    return next((law for law in laws if not any(argument.has(x) for argument in law.arguments)), None)


def _of_a_density(
    value: Expr, x: Expr, low: Expr, high: Expr, region: Region
) -> Iterator[tuple[str, tuple[Expr, ...]]]:
    if not value.has(x):
        yield "UniformReal", (low, high)
    if (low, high) == (0, 1):
        slope = sympy.cancel(sympy.together(sympy.expand_log(sympy.log(value), force=True).diff(x)) * x * (1 - x))
        if line := coefficients(sympy.expand(slope), x, 1):
            yield "Beta", (line[0] + 1, 1 - sum(line))
    own = kernels(value, x, region)
    if len(own) != 1:
        return
    ((kernel, terms),) = own.items()
    exponent, powers = coefficients(kernel.exponent, x, 2) or [], dict(kernel.powers)
    degrees = [k for k, c in enumerate(terms) if c != 0]
    if kernel.other != 1 or len(degrees) != 1 or high is not sympy.oo:
        return
    if len(exponent) == 3 and low is -sympy.oo and degrees == [0] and not powers:
        middle, spread, _ = bell(exponent[2], exponent[1])
        yield "Normal", (middle, spread**2)
    if len(exponent) == 2 and low == 0 and powers.keys() <= {x}:
        shape = neat(degrees[0] + powers.get(x, _ZERO) + 1)
        yield ("Exponential", (-exponent[1],)) if shape == 1 else ("Gamma", (shape, -exponent[1]))


def _of_a_mass(value: Expr, k: Expr, low: Expr, high: Expr) -> Iterator[tuple[str, tuple[Expr, ...]]]:
    if not value.has(k):
        yield "Uniform", (low, high)
    terms, ratio, above, below, other = as_term(value, k)
    if other != 1 or above:
        return
    if len(terms) == 1 and (low, high, below) == (0, sympy.oo, [k]):
        yield "Poisson", (ratio,)
    if len(terms) == 1 and low == 0 and {*below} == {k, high - k}:
        yield "Binomial", (high, ratio / (1 + ratio))
    size = sympy.Integer(len(terms))
    for family, start in (("", size), ("Failures", _ZERO)) if high is sympy.oo and not below else ():
        if low == start and all(neat(around(terms, start - j)[0]) == 0 for j in range(1, len(terms))):
            yield (
                ("Geometric" + family, (1 - ratio,)) if size == 1 else ("NegativeBinomial" + family, (size, 1 - ratio))
            )


def spelt_law(family: str, arguments: tuple[Expr, ...]) -> Expr:
    """With the word that tells how to read it, as `Normal(3, var = 2)` has."""
    return FAMILIES[family].spelt(arguments)
