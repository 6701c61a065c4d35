"""Finding a solution of a polynomial system: by simple guesses, by linear programming, and only then by z3."""

from __future__ import annotations

import random
from collections.abc import Iterator, Sequence
from contextlib import suppress

import sympy
from flint import fmpq, fmpq_mat

from symprob.algebra.linear.regions import LinearRegion, NotLinearError
from symprob.algebra.linear.simplex import CONSTANT, Form, Point, UnboundedError, integers
from symprob.algebra.polynomial.polynomials import Poly, as_expr, at, constant_of, linear_form, used
from symprob.algebra.polynomial.systems import Constraint, System
from symprob.terms.evaluation import COMPARE
from symprob.terms.expressions import Expr
from symprob.terms.functions import to_fmpq, to_sympy

# Exact real numbers for a system's unknowns. One that is left out is free, and taken to be `ANY`.
Solution = dict[int, Expr]
ANY = sympy.S.Half
_DENOMINATORS = (2, 4, 3, 4, 5, 10, 10, 10, 20, 100, 100, 1000)


def value_of(poly: Poly, solution: Solution) -> Expr:
    values = {i: solution.get(i, ANY) for i in used(poly)}
    if all(value.is_Rational for value in values.values()):
        return to_sympy(constant_of(at(poly, {i: to_fmpq(value) for i, value in values.items()})))
    return sympy.expand(as_expr(poly, values))


def find_solution(system: System, seed: int = 0) -> Solution | None:
    """A solution in small fractions where that is easy. Another `seed` tends to give another solution."""
    if system.is_empty:
        return None
    solution: Solution = {}
    for unknowns, constraints in system.groups():
        part = _solve_group(system, unknowns, constraints, seed)
        if part is None:
            return None
        solution |= part
    return solution


def _solve_group(system: System, unknowns: list[int], constraints: list[Constraint], seed: int) -> Solution | None:
    if not any(operator == "=" for _, operator in constraints):
        for guess in _guesses(unknowns, seed):
            if satisfies(constraints, guess):
                return _exact(guess)
    try:
        found = _by_linear_programming(unknowns, constraints)
        return None if found is None else _exact(found)
    except NotLinearError:
        pass
    parameters = [i for i in unknowns if i < system.parameters]
    for guess in _guesses(parameters, seed) if 0 < len(parameters) < len(unknowns) else ():
        fixed = [Constraint(at(poly, guess), operator) for poly, operator in constraints]
        try:
            if (found := _by_linear_programming(unknowns, fixed)) is not None:
                return _exact(found | guess)
        except NotLinearError:
            break
    if (found := _on_a_flat(unknowns, constraints, seed)) is not None:
        return _exact(found)
    from symprob.algebra.polynomial import z3_client

    names = [f"x{i}" for i in unknowns]
    values = z3_client.solve(names, map(z3_client.assertion, constraints), names)
    return None if values is None else dict(zip(unknowns, values, strict=True))


def _on_a_flat(unknowns: list[int], constraints: list[Constraint], seed: int) -> Point | None:
    """A variance is linear once the mean is fixed. So where quadratics bend in few directions, fix those by a guess."""
    curved = [poly for poly, operator in constraints if poly.total_degree() > 1 and operator != "!="]
    if not curved or any(poly.total_degree() > 2 for poly in curved):
        return None
    slopes = [slope for poly in curved for i in used(poly) if not (slope := poly.derivative(i)).is_constant()]
    if 2 * fmpq_mat([[form.get(i, 0) for i in unknowns] for form in map(linear_form, slopes)]).rank() > len(unknowns):
        return None
    even = dict.fromkeys(unknowns, fmpq(1, len(unknowns) + 1))
    for guess in (*([] if seed else [even]), *_guesses(unknowns, seed)):
        flat = [Constraint(slope - at(slope, guess), "=") for slope in slopes]
        flat += [Constraint(_tangent(poly, guess) if poly in curved else poly, sign) for poly, sign in constraints]
        with suppress(NotLinearError):
            if (found := _by_linear_programming(unknowns, flat)) is not None and satisfies(constraints, found):
                return found
    return None


def _tangent(poly: Poly, point: Point) -> Poly:
    rises = (at(poly.derivative(i), point) * (poly.context().gen(i) - point[i]) for i in used(poly))
    return sum(rises, at(poly, point))


def _guesses(unknowns: Sequence[int], seed: int) -> Iterator[Point]:
    chance = random.Random(seed)
    for denominator in _DENOMINATORS[4 * bool(seed) :]:
        # Small values as well, since unknowns that share a distribution must sum to at most 1.
        for top in (denominator, min(denominator, max(2, denominator // len(unknowns) + 1))):
            yield {i: fmpq(chance.randrange(1, top), denominator) for i in unknowns}


def satisfies(constraints: Sequence[Constraint], point: Point) -> bool:
    return all(COMPARE[operator](constant_of(at(poly, point)), 0) for poly, operator in constraints)


def _exact(point: Point) -> Solution:
    return {i: to_sympy(value) for i, value in point.items()}


class Columns:
    """Unknowns as columns of a linear program. One that may be negative is the difference of two columns."""

    def __init__(self, unknowns: Sequence[int], constraints: Sequence[Constraint]) -> None:
        if any(poly.total_degree() > 1 and operator != "!=" for poly, operator in constraints):
            raise NotLinearError
        plain = (
            poly for poly, operator in constraints if operator == ">=" and len(poly) == 1 and constant_of(poly) > 0
        )
        signed = {i for poly in plain for i in used(poly)}
        self._plus = {i: j for j, i in enumerate(unknowns)}
        self._minus = {i: j for j, i in enumerate((i for i in unknowns if i not in signed), len(unknowns))}
        linear = [(self.forms(poly)[0], operator) for poly, operator in constraints if poly.total_degree() <= 1]
        self.region = LinearRegion(len(self._plus) + len(self._minus), linear)

    def forms(self, *polys: Poly) -> list[Form]:
        if any(poly.total_degree() > 1 for poly in polys):
            raise NotLinearError
        return [
            {self._plus.get(i, CONSTANT): c for i, c in form.items()}
            | {self._minus[i]: -c for i, c in form.items() if i in self._minus}
            for form in integers(*map(linear_form, polys))
        ]

    def values(self, point: Point) -> Point:
        zero = fmpq(0)
        return {i: point.get(j, zero) - point.get(self._minus.get(i, CONSTANT), zero) for i, j in self._plus.items()}


def _by_linear_programming(unknowns: Sequence[int], constraints: Sequence[Constraint]) -> Point | None:
    columns = Columns(unknowns, constraints)
    try:
        point = columns.region.point()
    except UnboundedError:
        raise NotLinearError from None
    if point is not None and not satisfies(constraints, columns.values(point)):
        raise NotLinearError
    return None if point is None else columns.values(point)
