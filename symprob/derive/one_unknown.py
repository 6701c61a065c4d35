"""Solving backwards: call one probability unknown, work a stated value out in terms of it, and solve."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import sympy

from symprob.algebra.polynomial.roots import by_radicals
from symprob.derive.reduction import reduce
from symprob.terms.evaluation import evaluate, is_zero, tidy, uses_decimals, written
from symprob.terms.expressions import ZERO, Expr, Prob, Ratio, add, multiply
from symprob.terms.printer import CODE
from symprob.terms.results import Step, Words

_X = sympy.Dummy("x", real=True)


def solve_for(unknown: Expr, equation: Step, expected: Expr) -> list[Step] | None:
    """The steps from an equation in the unknown, and with it, to the unknown's value.

    `expected` only chooses among several roots. None if the equation says nothing of the unknown.
    """
    left, right = equation.goal, equation.expression
    sides = [sympy.together(evaluate(side).xreplace({unknown: _X})).as_numer_denom() for side in (left, right)]
    (a, b), (c, d) = (plain_denominator(*side) for side in sides)
    cleared = sympy.expand(a * d), sympy.expand(c * b)
    if not all(side.is_polynomial(_X) for side in cleared):
        return None
    poly = sympy.Poly(cleared[0] - cleared[1], _X)
    if poly.degree() < 1 or any(isinstance(atom, Prob) for atom in poly.as_expr().atoms()):
        return None
    decimals = uses_decimals(left, right)

    def spelt(value: Expr) -> Expr:
        return written(value.xreplace({_X: unknown}), decimals)

    steps = [equation]
    if b != 1 or d != 1:
        steps.append(Step(spelt(cleared[0]), spelt(cleared[1]), "algebra", ("multiplying out",), depth=1))
    if poly.degree() == 1:
        return [*steps, *_linear(unknown, poly, steps[-1], decimals)]
    roots = _roots(poly)
    root = next((root for root in roots if is_zero(root - expected)), None)
    if root is None:
        return None
    monic = poly if poly.LC().is_positive else -poly
    steps.append(Step(_by_degree(monic, unknown, decimals), ZERO, "algebra", ("collecting terms",), depth=1))
    others = [other for other in roots if other is not root]
    return [
        *steps,
        Step(unknown, written(tidy(root), decimals), "algebra", _why_this_root(unknown, others, decimals), depth=1),
    ]


def plain_denominator(top: Expr, bottom: Expr) -> tuple[Expr, Expr]:
    """Without the whole numbers that SymPy multiplies fractions through by."""
    if not bottom.atoms(sympy.Dummy):
        return top / bottom, sympy.S.One
    content = abs(sympy.expand(bottom).primitive()[0])
    return top / content, bottom / content


def _linear(unknown: Expr, poly: sympy.Poly, equation: Step, decimals: bool) -> Iterator[Step]:
    slope, constant = poly.all_coeffs()
    slope, constant = (-slope, -constant) if slope.could_extract_minus_sign() else (slope, constant)
    top, bottom = written(sympy.factor(-constant), decimals), written(sympy.factor(slope), decimals)
    if slope == 1:
        yield Step(unknown, top, "algebra", ("solving",), depth=1)
        return
    collected = multiply((bottom, unknown))
    if sorted(CODE(collected) + CODE(top)) != sorted(CODE(equation.goal) + CODE(equation.expression)):
        yield Step(collected, top, "algebra", ("collecting terms",), depth=1)
    quotient, value = Ratio(top, bottom), written(tidy(-constant / slope), decimals)
    plain = CODE(quotient) == CODE(value)
    yield Step(unknown, value if plain else quotient, "algebra", ("solving",), depth=1, stands_alone=True)
    yield from () if plain else reduce(unknown, quotient, depth=1)


def _roots(poly: sympy.Poly) -> list[Expr]:
    if poly.domain.is_QQ or poly.domain.is_ZZ:
        return [by_radicals(root) for root in dict.fromkeys(poly.real_roots(radicals=False))]
    return list(sympy.roots(poly, cubics=False, quartics=False))


def _by_degree(poly: sympy.Poly, unknown: Expr, decimals: bool) -> Expr:
    return add(written(value * unknown**power, decimals) for (power,), value in poly.terms())


def _why_this_root(unknown: Expr, others: Sequence[Expr], decimals: bool) -> Words:
    if not others:
        return ("the only real root",)
    if isinstance(unknown, Prob) and all(other.is_number and not 0 <= other <= 1 for other in others):
        return ("the only root from 0 to 1",)
    if len(others) == 1:
        return ("the other root, ", written(tidy(others[0]), decimals), ", does not fit the facts")
    return ("the only root that fits the facts",)
