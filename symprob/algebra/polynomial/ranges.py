"""The infimum and supremum of a rational function over the solutions of a polynomial system."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from itertools import combinations, product
from math import comb, prod

import sympy
from flint import fmpq, fmpq_mat

from symprob.algebra.linear.regions import End, NotLinearError
from symprob.algebra.linear.simplex import CONSTANT, Point, UnboundedError
from symprob.algebra.polynomial.points import Columns, Solution, find_solution, satisfies, value_of
from symprob.algebra.polynomial.polynomials import Poly, Quotient, at, constant_of, linear_form, used
from symprob.algebra.polynomial.systems import Constraint, System
from symprob.limits import check_time
from symprob.terms.expressions import Expr
from symprob.terms.functions import to_fmpq, to_sympy
from symprob.terms.space import connected

Ends = tuple[End[Solution], End[Solution]]
_MAX_CORNERS = 1 << 14


def ends(system: System, value: Quotient, start: Solution, enclosure: list[Expr]) -> Ends:
    """`start` is a solution. `enclosure` holds bounds known beforehand, and is narrowed as the work goes on."""
    if not value.unknowns:
        only = End(value_of(value.top, start) / value_of(value.bottom, start), start)
        return only, only
    unknowns, constraints = system.groups(value.unknowns)[0]
    low, high = _part_ends(system, value, unknowns, constraints, enclosure)
    return _extended(low, start), _extended(high, start)


def _extended(end: End[Solution], start: Solution) -> End[Solution]:
    return end if end.point is None else End(end.value, start | end.point)


def _part_ends(
    system: System, value: Quotient, unknowns: list[int], constraints: list[Constraint], enclosure: list[Expr]
) -> Ends:
    for method in (_linear_ends, _corner_ends):
        with suppress(NotLinearError, UnboundedError):
            low, high = method(value, unknowns, constraints)
            enclosure[:] = low.value, high.value
            return _attained(system, value, constraints, low), _attained(system, value, constraints, high)
    from symprob.algebra.polynomial.bisection import Bisection

    return Bisection(value, unknowns, constraints, enclosure).ends()


def _attained(system: System, value: Quotient, constraints: list[Constraint], end: End[Point]) -> End[Solution]:
    """The end was found on the region's closure. It is attained if some point of the region itself gives it."""
    if end.point is None:
        return End(end.value, None)
    if satisfies(constraints, end.point):
        return End(end.value, {i: to_sympy(x) for i, x in end.point.items()})
    level = Constraint(value.top - to_fmpq(end.value) * value.bottom, "=")
    narrowed = System(system.ring, system.parameters, [*constraints, level])
    found = find_solution(narrowed)
    unknowns = end.point.keys()
    return End(end.value, None if found is None else {i: value_of(narrowed.images[i], found) for i in unknowns})


def _linear_ends(value: Quotient, unknowns: list[int], constraints: list[Constraint]) -> tuple[End[Point], End[Point]]:
    columns = Columns(unknowns, constraints)
    top, bottom = columns.forms(value.top, value.bottom)
    start = columns.region.point([bottom])
    assert start is not None
    low, high = (End(v, None if p is None else columns.values(p)) for v, p in columns.region.ends(top, bottom, start))
    return low, high


def _corner_ends(value: Quotient, unknowns: list[int], constraints: list[Constraint]) -> tuple[End[Point], End[Point]]:
    """Where groups of unknowns vary independently and the function is linear in each, the corners decide."""
    walls = [poly for poly, operator in constraints if operator == ">="]
    if any(operator == "=" for _, operator in constraints) or any(poly.total_degree() > 1 for poly in walls):
        raise NotLinearError
    groups = connected([*([i] for i in unknowns), *map(used, walls)])
    monomials = [*value.top.monoms(), *value.bottom.monoms()]
    if any(sum(powers[i] for i in group) > 1 for group in groups for powers in monomials):
        raise NotLinearError
    choices = [_corners(group, [wall for wall in walls if used(wall)[0] in group]) for group in groups]
    matters = [not value.unknowns.isdisjoint(group) for group in groups]
    choices = [corners if counts else corners[:1] for corners, counts in zip(choices, matters, strict=True)]
    if prod(map(len, choices)) > _MAX_CORNERS:
        raise NotLinearError
    found = [(value.top, value.bottom, Point())]
    for corners in choices:
        check_time()
        found = [(at(t, corner), at(b, corner), point | corner) for (t, b, point), corner in product(found, corners)]
    ratios = [(constant_of(top), constant_of(bottom), point) for top, bottom, point in found]
    sign = 1 if any(bottom > 0 for _, bottom, _ in ratios) else -1
    if any(sign * bottom < 0 for _, bottom, _ in ratios):
        raise NotLinearError
    low, high = (_best_corner(ratios, direction, sign, constraints) for direction in (-1, 1))
    return low, high


def _best_corner(
    ratios: Sequence[tuple[fmpq, fmpq, Point]], direction: int, sign: int, constraints: list[Constraint]
) -> End[Point]:
    if any(bottom == 0 and direction * sign * top > 0 for top, bottom, _ in ratios):
        return End(direction * sympy.oo, None)
    values = [(direction * top / bottom, point) for top, bottom, point in ratios if bottom]
    best = max(value for value, _ in values)
    tied = [point for value, point in values if value == best]
    return End(to_sympy(direction * best), next((point for point in tied if satisfies(constraints, point)), tied[0]))


def _corners(group: list[int], walls: list[Poly]) -> list[Point]:
    if not walls or comb(len(walls), len(group)) > _MAX_CORNERS // 8:
        raise NotLinearError
    inside = [Constraint(wall, ">=") for wall in walls]
    columns = Columns(group, inside)
    start = columns.region.point()
    assert start is not None
    for i in group:  # This raises UnboundedError if the corners do not span the region.
        unknown, one = columns.forms(walls[0].context().gen(i), walls[0] ** 0)
        columns.region.ends(unknown, one, start)
    corners: list[Point] = []
    for forms in combinations(map(linear_form, walls), len(group)):
        matrix = fmpq_mat([[form.get(i, 0) for i in group] for form in forms])
        if matrix.det():
            solution = matrix.solve(fmpq_mat([[-form.get(CONSTANT, 0)] for form in forms]))
            corner = dict(zip(group, solution.entries(), strict=True))
            if corner not in corners and satisfies(inside, corner):
                corners.append(corner)
    return corners
