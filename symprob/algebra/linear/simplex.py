"""An exact revised simplex method on integers.

No library serves alone: floating-point solvers call a prior of 1e-10 infeasible, and the exact ones are too slow.
"""

from __future__ import annotations

import heapq
import random
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from math import gcd, lcm
from typing import TYPE_CHECKING

from flint import fmpq, fmpq_mat, fmpz_mat

from symprob.caching import cached_property
from symprob.errors import LimitError
from symprob.limits import MAX_MATRIX, check_time

if TYPE_CHECKING:
    from symprob.algebra.linear.guide import Guide

# An affine form maps columns to integer coefficients. A point maps columns to values, and leaves out zeros.
Form = dict[int, int]
Point = dict[int, fmpq]
CONSTANT = -1

# A row of the tableau holds its row of the basis inverse, and under these keys: the right-hand side, a random
# perturbation of that which breaks ties, and the coefficient of the row's own basic variable.
_RHS, _NOISE, _SCALE = -1, -2, -3
_CANDIDATES = 48
# Past this many coefficients, a floating-point guess at the best basis repays the import of its library.
# That library has no build for browsers.
_GUIDED = sys.maxsize if sys.platform == "emscripten" else 5_000


class UnboundedError(ArithmeticError):
    """The form has no maximum."""


def value_at(form: Form, point: Point) -> fmpq:
    return sum((form[j] * point[j] for j in form.keys() & point.keys()), fmpq(form.get(CONSTANT, 0)))


def combine(a: int, first: Form, b: int, second: Form) -> Form:
    """a × first + b × second."""
    result = {j: a * value for j, value in first.items()} if a else {}
    get = result.get
    for j, value in second.items():
        if total := get(j, 0) + b * value:
            result[j] = total
        else:
            result.pop(j, None)
    return result


class Polytope:
    """The points x ≥ 0 in `size` columns at which each equation is 0 and each inequality at least 0."""

    def __init__(self, size: int, equations: Sequence[Form], inequalities: Sequence[Form] = ()) -> None:
        self._size = size
        self._fixed: Point = {}
        self._banned: set[int] = set()
        self._random = random.Random(0)
        rows = self._presolve([*equations, *({**form, size + i: -1} for i, form in enumerate(inequalities))])
        self.is_empty = rows is None
        self._width = size + len(inequalities)
        self._forms = [combine(0, {}, -1, form) if form.get(CONSTANT, 0) > 0 else form for form in rows or ()]
        if len(self._forms) * self._width > MAX_MATRIX:
            raise LimitError("the facts make too large a linear program")
        self._columns: dict[int, list[tuple[int, int]]] = {}
        self._basis: list[int | None] = [None] * len(self._forms)  # None is a row's artificial variable
        self._rows = [{i: 1, _RHS: -form.get(CONSTANT, 0), _SCALE: 1} for i, form in enumerate(self._forms)]
        self._cost: Form = {}
        self._start(feasible=False)
        self._optimize(goal=0, feasible=False)
        self.is_empty |= self._objective.get(_RHS, 0) < 0

    def _presolve(self, forms: list[Form]) -> list[Form] | None:
        """Take out the columns that an equation fixes alone, as the cells of a table do."""
        while True:
            found: Point = {}
            for form in forms:
                if len(form) - (CONSTANT in form) == 1 and (column := max(form)) < self._size:
                    found[column] = fmpq(-form.get(CONSTANT, 0), form[column])
            if any(value < 0 for value in found.values()) or any(form.keys() == {CONSTANT} for form in forms):
                return None
            if not found:
                return [form for form in forms if form]
            self._fixed |= found
            forms = [_substitute(form, found) for form in forms]

    def point(self) -> Point:
        """The current vertex."""
        basic = zip(self._basis, self._rows, strict=True)
        values = {j: fmpq(row.get(_RHS, 0), row[_SCALE]) for j, row in basic if j is not None and j < self._size}
        return {j: value for j, value in (self._fixed | values).items() if value}

    def maximize(self, form: Form, *, until_positive: bool = False) -> Point:
        """A vertex where the form is greatest, or with `until_positive` the first one found where it is above 0."""
        self._cost = _substitute(form, self._fixed)
        self._start(feasible=True)
        self._optimize(goal=1 if until_positive else None, feasible=True)
        return self.point()

    @contextmanager
    def best_face(self) -> Iterator[None]:
        """Within the block, keep to the points where the form last maximised is at its maximum."""
        before = self._banned
        self._banned = before | {j for j, gain in enumerate(self._gains()) if gain < 0}
        try:
            yield
        finally:
            self._banned = before

    def _start(self, *, feasible: bool) -> None:
        """Set up the objective's row: the cost, or until the basis is feasible, minus the artificial variables."""
        if len(self._forms) * self._width > _GUIDED and len(self._forms) > 4:
            self._adopt(*self._guide.basis(self._cost, self._banned), feasible)
        costs = [self._cost.get(j, 0) if j is not None else -(not feasible) for j in self._basis]
        self._objective = {_RHS: self._cost.get(CONSTANT, 0), _SCALE: 1}
        for cost, row in zip(costs, self._rows, strict=True):
            if cost:
                self._objective = _eliminate(self._objective, -cost * self._objective[_SCALE], row, row[_SCALE])

    @cached_property
    def _guide(self) -> Guide:
        from symprob.algebra.linear.guide import Guide

        return Guide(self._forms, self._width)

    def _adopt(self, columns: list[int], artificial: list[int], feasible: bool) -> None:
        """Move to a guessed basis, if exact arithmetic finds that it is one and that it is allowed."""
        size = len(self._forms)
        vectors = [*(dict(self._column(j)) for j in columns), *({i: 1} for i in artificial)]
        if len(vectors) != size or set(columns) == set(self._basis) - {None}:
            return
        try:
            inverse = fmpq_mat([[vector.get(i, 0) for vector in vectors] for i in range(size)]).inv()
        except ZeroDivisionError:
            return
        values = (inverse * fmpq_mat([[-form.get(CONSTANT, 0)] for form in self._forms])).entries()
        basis: list[int | None] = [*columns, *(None for _ in artificial)]
        barred = (j in self._banned or (j is None and feasible) for j in basis)
        if all(value == 0 if zero else value >= 0 for value, zero in zip(values, barred, strict=True)):
            self._basis = basis
            self._rows = [
                integers(dict(enumerate(row)) | {_RHS: value, _SCALE: fmpq(1)})[0]
                for row, value in zip(inverse.tolist(), values, strict=True)
            ]

    def _optimize(self, goal: int | None, *, feasible: bool) -> None:
        self._perturb()
        candidates: list[int] = []
        while goal is None or self._objective.get(_RHS, 0) < goal:
            check_time()
            gain, entering = max(((self._gain(j), j) for j in candidates), default=(0, 0))
            if gain > 0:
                self._pivot(entering, gain, feasible)
                continue
            gains = self._gains()
            improving = [j for j, gain in enumerate(gains) if gain > 0 and j not in self._banned]
            if not improving:
                return
            candidates = heapq.nlargest(_CANDIDATES, improving, key=gains.__getitem__)

    def _perturb(self) -> None:
        for row in self._rows:
            row[_NOISE] = self._random.randrange(1, 1 << 20) * row[_SCALE]

    def _column(self, j: int) -> list[tuple[int, int]]:
        if j not in self._columns:
            self._columns[j] = [(i, form[j]) for i, form in enumerate(self._forms) if j in form]
        return self._columns[j]

    def _entry(self, row: Form, j: int) -> int:
        return sum([row[i] * value for i, value in self._column(j) if i in row])

    def _gain(self, j: int) -> int:
        """The reduced cost of a column, times the objective's scale."""
        return self._cost.get(j, 0) * self._objective[_SCALE] - self._entry(self._objective, j)

    @cached_property
    def _matrix(self) -> fmpz_mat:
        matrix = fmpz_mat(len(self._forms), self._width)
        for i, form in enumerate(self._forms):
            for j, value in form.items():
                if j != CONSTANT:
                    matrix[i, j] = value
        return matrix

    def _gains(self) -> list[int]:
        prices = fmpz_mat(1, len(self._forms), [-self._objective.get(i, 0) for i in range(len(self._forms))])
        gains = list(map(int, (prices * self._matrix).entries()))
        scale = self._objective[_SCALE]
        for j, cost in self._cost.items():
            if j != CONSTANT:
                gains[j] += cost * scale
        return gains

    def _pivot(self, entering: int, gain: int, feasible: bool) -> None:
        rows = self._rows
        entries = {i: entry for i, row in enumerate(rows) if (entry := self._entry(row, entering))}
        # Once the start is feasible, an artificial variable still in the basis is 0, and must stay so.
        artificial = next((i for i in entries if self._basis[i] is None), None) if feasible else None
        leaving = self._tightest(entries) if artificial is None else artificial
        if entries[leaving] < 0:
            rows[leaving], entries[leaving] = combine(0, {}, -1, rows[leaving]), -entries[leaving]
        pivot_row, pivot = rows[leaving], entries.pop(leaving)
        for i, entry in entries.items():
            rows[i] = _eliminate(rows[i], entry, pivot_row, pivot)
        self._objective = _eliminate(self._objective, -gain, pivot_row, pivot)
        pivot_row[_SCALE], self._basis[leaving] = pivot, entering
        if artificial is not None:
            self._perturb()

    def _tightest(self, entries: dict[int, int]) -> int:
        def ratio(i: int) -> tuple[fmpq, fmpq]:
            return fmpq(self._rows[i].get(_RHS, 0), entries[i]), fmpq(self._rows[i].get(_NOISE, 0), entries[i])

        blocking = [i for i, entry in entries.items() if entry > 0]
        if not blocking:
            raise UnboundedError
        return min([i for i in blocking if not self._rows[i].get(_RHS)] or blocking, key=ratio)


def _eliminate(row: Form, entry: int, pivot_row: Form, pivot: int) -> Form:
    common = gcd(entry, pivot)
    result = combine(pivot // common, row, -entry // common, pivot_row)
    result[_SCALE] = row[_SCALE] * (pivot // common)
    divisor = gcd(*result.values())
    return result if divisor == 1 else {j: value // divisor for j, value in result.items()}


def _substitute(form: Form, values: Point) -> Form:
    """The form with these columns fixed, scaled back to integers."""
    if values.keys().isdisjoint(form):
        return form
    constant = value_at(form, values)
    scale = int(constant.q)
    result = {j: value * scale for j, value in form.items() if j not in values and j != CONSTANT}
    return result | {CONSTANT: int(constant.p)} if constant else result


def integers(*forms: dict[int, fmpq]) -> list[Form]:
    """These forms, all times the one number that makes their coefficients whole."""
    scale = lcm(*(int(value.q) for form in forms for value in form.values()))
    return [{j: int(value * scale) for j, value in form.items() if value} for form in forms]
