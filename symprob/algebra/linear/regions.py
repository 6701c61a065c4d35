"""Regions cut out by linear equations, inequalities (strict ones too) and `!=`."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import count
from typing import Generic, NamedTuple, TypeVar

import sympy
from flint import fmpq

from symprob.algebra.linear.simplex import Form, Point, Polytope, combine, value_at
from symprob.terms.expressions import Expr
from symprob.terms.functions import to_sympy

P = TypeVar("P")


class NotLinearError(ArithmeticError):
    """This needs more than linear programming."""


class End(NamedTuple, Generic[P]):
    """An infimum or a supremum, with a point that attains it if there is one."""

    value: Expr
    point: P | None


class LinearRegion:
    """The points of a polytope at which some forms are not 0.

    If there are any, they are dense in the polytope, so the polytope gives the region's bounds.
    """

    def __init__(self, size: int, constraints: Sequence[tuple[Form, str]]) -> None:
        equations = [form for form, operator in constraints if operator == "="]
        inequalities = [form for form, operator in constraints if operator in (">=", ">") and not _never_negative(form)]
        self._polytope = Polytope(size, equations, inequalities)
        self._nonzero = [form for form, operator in constraints if operator in (">", "!=")]

    def point(self, nonzero: Sequence[Form] = ()) -> Point | None:
        """A point of the region at which these forms too are not 0."""
        if self._polytope.is_empty:
            return None
        forms = [*self._nonzero, *nonzero]
        vertices = [self._polytope.point()]
        for form in forms:
            if any(value_at(form, vertex) for vertex in vertices):
                continue
            directions = [form] if _never_negative(form) else [form, _opposite(form)]
            found = (self._polytope.maximize(direction, until_positive=True) for direction in directions)
            vertex = next((vertex for vertex in found if value_at(form, vertex)), None)
            if vertex is None:
                return None
            vertices.append(vertex)
        for vertex in vertices:
            if all(value_at(form, vertex) for form in forms):
                return vertex
        mixtures = (_mix(vertices, base) for base in count(1))
        return next(point for point in mixtures if all(value_at(form, point) for form in forms))

    def ends(
        self, top: Form, bottom: Form, start: Point, nonzero: Sequence[Form] = ()
    ) -> tuple[End[Point], End[Point]]:
        """The least and greatest values of top/bottom, where `nonzero` are not 0, as they are at `start`."""
        if value_at(bottom, start) < 0:
            top, bottom = _opposite(top), _opposite(bottom)
        if not _never_negative(bottom) and value_at(bottom, self._polytope.maximize(_opposite(bottom))) < 0:
            raise NotLinearError
        first = value_at(top, start) / value_at(bottom, start)
        needed = [*nonzero, bottom]
        high = self._greatest(top, bottom, first, needed, start)
        low = self._greatest(_opposite(top), bottom, -first, needed, start)
        return End(-low.value, low.point), high

    def _greatest(self, top: Form, bottom: Form, first: fmpq, nonzero: Sequence[Form], start: Point) -> End[Point]:
        """Dinkelbach's method: the ratio's maximum is the v for which top − v × bottom has the maximum 0."""
        best = first
        while True:
            excess = combine(int(best.q), top, -int(best.p), bottom)
            vertex = self._polytope.maximize(excess)
            if value_at(excess, vertex) == 0:
                break
            if value_at(bottom, vertex) == 0:
                return End(sympy.oo, None)
            best = value_at(top, vertex) / value_at(bottom, vertex)
        if best == first:
            return End(to_sympy(best), start)
        with self._polytope.best_face():
            return End(to_sympy(best), self.point(nonzero))


def _never_negative(form: Form) -> bool:
    return min(form.values(), default=0) >= 0


def _opposite(form: Form) -> Form:
    return {j: -value for j, value in form.items()}


def _mix(vertices: Sequence[Point], base: int) -> Point:
    """An average weighted by the powers of `base`. A form is 0 at only a few of these."""
    total = sum(base**i for i in range(len(vertices)))
    point: Point = {}
    for i, vertex in enumerate(vertices):
        for j, value in vertex.items():
            point[j] = point.get(j, 0) + value * base**i / total
    return point
