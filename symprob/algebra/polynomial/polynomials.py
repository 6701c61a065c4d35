"""Polynomials and their quotients, on FLINT."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import sympy
from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx

from symprob.algebra.linear.simplex import CONSTANT
from symprob.errors import LimitError
from symprob.limits import MAX_TERMS, check_time
from symprob.terms.expressions import Expr
from symprob.terms.functions import to_fmpq, to_sympy

Poly: TypeAlias = fmpq_mpoly
Ring: TypeAlias = fmpq_mpoly_ctx
# Factoring more terms than this takes seconds, and cannot be interrupted.
_TOO_LONG = 1_000
# With more, FLINT takes seconds to factor even a short one, and cannot be stopped.
_TOO_MANY_UNKNOWNS = 64


def ring_of(size: int) -> Ring:
    return fmpq_mpoly_ctx.get(("x", size))


def used(poly: Poly) -> list[int]:
    """The unknowns that the polynomial has."""
    return [] if poly.is_constant() else [i for i, degree in enumerate(poly.degrees()) if degree > 0]


def constant_of(poly: Poly) -> fmpq:
    """The value of a constant polynomial."""
    return fmpq(0) if poly.is_zero() else poly.leading_coefficient()


def at(poly: Poly, values: Mapping[int, fmpq]) -> Poly:
    """The polynomial with values for some of its unknowns."""
    return poly.subs({i: values[i] for i in used(poly) if i in values})


def checked(poly: Poly) -> Poly:
    if len(poly) > MAX_TERMS:
        raise LimitError(f"a formula on the way has more than {MAX_TERMS:,} terms")
    return poly


def times(a: Poly, b: Poly) -> Poly:
    if len(a) * len(b) > 100 * MAX_TERMS:
        raise LimitError(f"a formula on the way has more than {MAX_TERMS:,} terms")
    return checked(a * b)


def factors(poly: Poly) -> list[Poly]:
    """The distinct irreducible factors, each with leading coefficient 1. A very large polynomial is left whole."""
    if poly.is_constant():
        return []
    is_large = len(poly) > _TOO_LONG or len(used(poly)) > _TOO_MANY_UNKNOWNS
    found = [poly] if poly.total_degree() == 1 or is_large else [factor for factor, _ in poly.factor()[1]]
    return [factor / factor.leading_coefficient() for factor in found]


def linear_form(poly: Poly) -> dict[int, fmpq]:
    return {powers.index(1) if any(powers) else CONSTANT: value for powers, value in poly.terms()}


def coefficients(poly: Poly, unknown: int) -> list[Poly]:
    """The coefficients of the powers of one unknown, lowest first."""
    found = []
    gen = poly.context().gen(unknown)
    while not poly.is_zero():
        found.append(poly.subs({unknown: 0}))
        poly = (poly - found[-1]) / gen
    return found


def as_expr(poly: Poly, values: Sequence[Expr] | Mapping[int, Expr]) -> Expr:
    """The polynomial with SymPy values, or symbols, for its unknowns."""
    return sympy.Add(
        *(
            sympy.Mul(to_sympy(value), *(values[i] ** int(power) for i, power in enumerate(powers) if power))
            for powers, value in poly.terms()
        )
    )


@dataclass(frozen=True, slots=True)
class Quotient:
    """A rational function in lowest terms. It says nothing of where the formula that it came from is defined."""

    top: Poly
    bottom: Poly

    @classmethod
    def of(cls, top: Poly, bottom: Poly | None = None) -> Quotient:
        if bottom is None:
            return cls(top, top.context().constant(1))
        if bottom.is_zero():
            raise ZeroDivisionError
        if not bottom.is_constant():
            common = top.gcd(bottom)
            top, bottom = top / common, bottom / common
        lead = bottom.leading_coefficient()
        return cls(top / lead, bottom / lead)

    @property
    def unknowns(self) -> set[int]:
        return {*used(self.top), *used(self.bottom)}

    def __add__(self, other: Quotient) -> Quotient:
        if self.bottom == other.bottom:
            return Quotient.of(self.top + other.top, self.bottom)
        top = times(self.top, other.bottom) + times(other.top, self.bottom)
        return Quotient.of(top, times(self.bottom, other.bottom))

    def __mul__(self, other: Quotient) -> Quotient:
        return Quotient.of(times(self.top, other.top), times(self.bottom, other.bottom))

    def __neg__(self) -> Quotient:
        return Quotient(-self.top, self.bottom)

    def __pow__(self, exponent: int) -> Quotient:
        if exponent < 0:
            return Quotient.of(self.bottom, self.top) ** -exponent
        if exponent < 2:
            return self if exponent else Quotient.of(self.top.context().constant(1))
        return (self * self) ** (exponent // 2) * self ** (exponent % 2)

    def substitute(self, unknown: int, value: Quotient) -> Quotient:
        def into(poly: Poly) -> Quotient:
            result = Quotient.of(poly * 0)
            for coefficient in reversed(coefficients(poly, unknown)):
                result = result * value + Quotient.of(coefficient)
            return result

        return into(self.top) * into(self.bottom) ** -1

    def as_expr(self, values: Sequence[Expr] | Mapping[int, Expr]) -> Expr:
        return as_expr(self.top, values) / as_expr(self.bottom, values)


def is_rational_operation(expr: Expr) -> bool:
    return bool(expr.is_Add or expr.is_Mul or (expr.is_Pow and expr.exp.is_Integer))


def quotient(expr: Expr, ring: Ring, leaf: Callable[[Expr], Quotient]) -> Quotient:
    """Ordinary SymPy as a rational function. `leaf` translates all but fractions and the four operations."""
    if expr.is_Rational:
        return Quotient.of(ring.constant(to_fmpq(expr)))
    if not is_rational_operation(expr):
        check_time(0)
        return leaf(expr)
    if expr.is_Pow:
        return quotient(expr.base, ring, leaf) ** int(expr.exp)
    result, *others = (quotient(arg, ring, leaf) for arg in expr.args)
    for other in others:
        check_time(0)
        result = result + other if expr.is_Add else result * other
    return result
