"""Real algebraic numbers in radicals, where that is simple."""

from __future__ import annotations

import sympy

from symprob.terms.expressions import Expr


def by_radicals(value: Expr) -> Expr:
    """Square roots for a quadratic, and n-th roots for a shifted n-th power. Other roots stay as they are."""
    roots = value.atoms(sympy.CRootOf)
    return sympy.expand(value.xreplace({root: _radical(root) for root in roots})) if roots else value


def _radical(root: Expr) -> Expr:
    poly = root.poly.monic()
    centre = -poly.all_coeffs()[1] / poly.degree()
    shifted = poly.shift(centre)
    powers = [power for (power,), _ in shifted.terms()]
    step = sympy.igcd(*powers)
    if poly.degree() // step > 2:
        return root
    inner = sympy.Poly(shifted.all_coeffs()[::step], poly.gen).real_roots(radicals=True)
    sizes = [abs(value) ** sympy.Rational(1, step) for value in inner]
    options = [centre + sign * sympy.sqrtdenest(size) for size in sizes for sign in (1, -1)]
    target = root.evalf(60)
    best = min(options, key=lambda option: abs(option.evalf(60) - target))
    return (
        best if sympy.minimal_polynomial(best, poly.gen, polys=True).monic().all_coeffs() == poly.all_coeffs() else root
    )
