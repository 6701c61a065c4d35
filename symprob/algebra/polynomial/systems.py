"""Systems of polynomial constraints, simplified without changing their solutions."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from flint import fmpq_mat

from symprob.algebra.linear.simplex import CONSTANT
from symprob.algebra.polynomial.polynomials import (
    Poly,
    Quotient,
    Ring,
    checked,
    constant_of,
    factors,
    linear_form,
    used,
)
from symprob.limits import check_time
from symprob.terms.evaluation import COMPARE
from symprob.terms.space import connected


class Constraint(NamedTuple):
    """`poly operator 0`, where the operator is `=`, `>=`, `>` or `!=`."""

    poly: Poly
    operator: str


class System:
    """Constraints with as many unknowns substituted away as can be without splitting into cases.

    The first `parameters` unknowns are parameters: they are never expressed in the others. `images` gives each
    original unknown in terms of those that are left. A strict inequality is kept as `>=` and `!=`.
    """

    def __init__(
        self, ring: Ring, parameters: int, constraints: Iterable[Constraint], images: Sequence[Poly] | None = None
    ) -> None:
        self.ring = ring
        self.parameters = parameters
        self.images = list(ring.gens() if images is None else images)
        self._changed = images is not None
        self.is_empty = False
        self.equations: list[Poly] = []
        self.inequalities: list[Poly] = []
        self.nonzero: list[Poly] = []
        self._sort(constraints)
        while not self.is_empty and (values := self._linear_solution() or self._one_solution()):
            check_time(8)
            images = [values.get(i, gen) for i, gen in enumerate(ring.gens())]
            self._changed = True
            self.images = [_compose(image, images) for image in self.images]
            self._sort([Constraint(_compose(poly, images), operator) for poly, operator in self.constraints])

    @property
    def constraints(self) -> list[Constraint]:
        kinds = (("=", self.equations), (">=", self.inequalities), ("!=", self.nonzero))
        return [Constraint(poly, operator) for operator, polys in kinds for poly in polys]

    def reduce(self, poly: Poly) -> Poly:
        return _compose(poly, self.images) if self._changed else poly

    def reduce_quotient(self, value: Quotient) -> Quotient:
        return Quotient.of(self._fixed(self.reduce(value.top)), self.reduce(value.bottom))

    def _fixed(self, poly: Poly) -> Poly:
        """A constant, if the polynomial is one plus multiples of the equations, as Var[X + Y] is of its three parts."""
        if (
            not self.equations
            or poly.is_constant()
            or not set(used(poly)) <= {i for e in self.equations for i in used(e)}
        ):
            return poly
        columns = [part.to_dict() for part in (*self.equations, self.ring.constant(1), poly)]
        monomials = {monomial for column in columns for monomial in column}
        reduced, rank = fmpq_mat([[column.get(monomial, 0) for column in columns] for monomial in monomials]).rref()
        *others, one, own = reduced.tolist()[rank - 1]
        return self.ring.constant(own) if one and not any(others) else poly

    def with_constraints(self, extra: Iterable[Constraint]) -> System:
        more = [Constraint(self.reduce(poly), operator) for poly, operator in extra]
        more = [item for item in more if not (item.poly.is_constant() and _holds(item))]
        if not more or self.is_empty:
            return self
        return System(self.ring, self.parameters, [*self.constraints, *more], self.images)

    def is_parametric(self, poly: Poly) -> bool:
        return all(i < self.parameters for i in used(poly))

    def groups(self, together: Iterable[int] = ()) -> list[tuple[list[int], list[Constraint]]]:
        """The unknowns and constraints of each independent part. The part with `together` comes first."""
        constraints = self.constraints
        unknowns = [used(constraint.poly) for constraint in constraints]
        parts = connected([together, *unknowns])
        place = {i: n for n, part in enumerate(parts) for i in part}
        groups: list[tuple[list[int], list[Constraint]]] = [(sorted(part), []) for part in parts]
        for constraint, own in zip(constraints, unknowns, strict=True):
            groups[place[own[0]]][1].append(constraint)
        return groups

    def _sort(self, constraints: Iterable[Constraint]) -> None:
        """File the constraints by kind, each in one normal form, and draw the plain consequences."""
        equations: list[Poly] = []
        inequalities: dict[str, Poly] = {}
        nonzero: dict[str, Poly] = {}
        for constraint in constraints:
            poly, operator = constraint
            if poly.is_constant():
                self.is_empty |= not _holds(constraint)
                continue
            check_time()
            if operator == "=":
                equations.append(poly)
            if operator in (">=", ">"):
                scaled = poly / abs(poly.leading_coefficient())
                inequalities[str(scaled)] = scaled
            if operator in (">", "!="):
                nonzero.update((str(factor), factor) for factor in factors(poly))
        signed = {
            i
            for poly in inequalities.values()
            if len(poly) == poly.total_degree() == 1
            for i in used(poly)
            if constant_of(poly) > 0
        }
        for poly in inequalities.values():
            if str(-poly) in inequalities or _is_sum_of_signed(-poly, signed):
                equations.append(poly)
        found: dict[str, Poly] = {}
        for poly in equations:
            for part in _terms(poly) if any(_is_sum_of_signed(side, signed) for side in (poly, -poly)) else [poly]:
                left = self.ring.constant(1)
                for factor in factors(part):
                    left *= 1 if str(factor) in nonzero else factor
                self.is_empty |= left.is_constant()
                found[str(left)] = left
        self.equations, self.inequalities, self.nonzero = (
            list(kind.values()) for kind in (found, inequalities, nonzero)
        )

    def _linear_solution(self) -> dict[int, Poly]:
        """Solve all the linear equations at once, for the latest unknowns in terms of the earliest."""
        forms = [linear_form(poly) for poly in self.equations if poly.total_degree() == 1]
        if not forms:
            return {}
        columns = sorted({CONSTANT}.union(*forms), reverse=True)
        reduced, rank = fmpq_mat([[form.get(j, 0) for j in columns] for form in forms]).rref()
        values = {}
        for row in reduced.tolist()[:rank]:
            (pivot, _), *rest = [(j, value) for j, value in zip(columns, row, strict=True) if value]
            if pivot == CONSTANT:
                self.is_empty = True
                return {}
            terms = ((self.ring.constant(1) if j == CONSTANT else self.ring.gen(j)) * -value for j, value in rest)
            values[pivot] = sum(terms, self.ring.constant(0))
        return values

    def _one_solution(self) -> dict[int, Poly]:
        """Solve one equation for an unknown that stands alone in it."""
        for poly in sorted(self.equations, key=len) if not self.is_empty else ():
            for i in reversed(used(poly)):
                slope = poly.derivative(i)
                if slope.is_constant() and (i >= self.parameters or self.is_parametric(poly)):
                    return {i: self.ring.gen(i) - poly / constant_of(slope)}
        return {}


def _holds(constraint: Constraint) -> bool:
    return bool(COMPARE[constraint.operator](constant_of(constraint.poly), 0))


def _compose(poly: Poly, images: Sequence[Poly]) -> Poly:
    return poly if poly.is_constant() else checked(poly.compose(*images))


def _is_sum_of_signed(poly: Poly, signed: set[int]) -> bool:
    """Whether every term is at least 0, because its coefficient and its unknowns are."""
    return all(value > 0 for value in poly.coeffs()) and signed.issuperset(used(poly))


def _terms(poly: Poly) -> list[Poly]:
    return [poly.context().from_dict({powers: 1}) for powers in poly.monoms()]
